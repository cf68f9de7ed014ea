# Written by tenantset as shared/namespaces.yaml. Do not edit.
---
apiVersion: v1
kind: Namespace
metadata:
  name: tenantset-released
  labels:
    pod-security.kubernetes.io/enforce: baseline
    tenantset.dev/set: released
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    kustomize.toolkit.fluxcd.io/prune: disabled
    argocd.argoproj.io/sync-wave: "-2"
