# Written by tenantset as delivery/tenants.yaml. Do not edit.
---
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata:
  name: released.tenants
  namespace: argocd
  labels:
    tenantset.dev/set: released
  annotations:
    argocd.argoproj.io/sync-wave: "6"
spec:
  goTemplate: true
  goTemplateOptions:
  - missingkey=error
  generators:
  - git:
      repoURL: http://127.0.0.1:8000/released
      revision: HEAD
      directories:
      - path: out/tenants/*
  syncPolicy:
    preserveResourcesOnDeletion: true
  template:
    metadata:
      name: released.{{.path.basename}}
      labels:
        tenantset.dev/set: released
        tenantset.dev/tenant: "{{.path.basename}}"
      annotations:
        argocd.argoproj.io/compare-options: ServerSideDiff=true
        argocd.argoproj.io/manifest-generate-paths: "."
    spec:
      project: released
      source:
        repoURL: http://127.0.0.1:8000/released
        targetRevision: HEAD
        path: out/tenants/{{.path.basename}}
      destination:
        server: https://kubernetes.default.svc
      syncPolicy:
        automated:
          prune: true
          selfHeal: true
        syncOptions:
        - ServerSideApply=true
        retry:
          limit: 30
          refresh: true
          backoff:
            duration: "10s"
            factor: 2
            maxDuration: "3m"
      ignoreDifferences:
      - group: admissionregistration.k8s.io
        kind: MutatingWebhookConfiguration
        jqPathExpressions:
        - ".webhooks[]?.clientConfig.caBundle"
      - group: admissionregistration.k8s.io
        kind: ValidatingWebhookConfiguration
        jqPathExpressions:
        - ".webhooks[]?.clientConfig.caBundle"
      - group: apiextensions.k8s.io
        kind: CustomResourceDefinition
        jqPathExpressions:
        - ".spec.conversion.webhook.clientConfig.caBundle"
      - kind: Secret
        name: storage-config
        jqPathExpressions:
        - ".data"
