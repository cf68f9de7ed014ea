# Written by tenantset as delivery/shared.yaml. Do not edit.
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: released.shared
  namespace: argocd
  annotations:
    argocd.argoproj.io/compare-options: ServerSideDiff=true
    argocd.argoproj.io/manifest-generate-paths: "."
    argocd.argoproj.io/sync-wave: "6"
  labels:
    tenantset.dev/set: released
spec:
  project: released
  source:
    repoURL: http://127.0.0.1:8000/released
    targetRevision: HEAD
    path: out/shared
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
