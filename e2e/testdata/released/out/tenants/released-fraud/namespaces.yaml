# Written by tenantset as tenants/released-fraud/namespaces.yaml. Do not edit.
---
apiVersion: v1
kind: Namespace
metadata:
  name: released-fraud
  labels:
    pod-security.kubernetes.io/enforce: baseline
    tenantset.dev/set: released
    tenantset.dev/tenant: released-fraud
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    kustomize.toolkit.fluxcd.io/prune: disabled
    argocd.argoproj.io/sync-wave: "-2"
---
apiVersion: v1
kind: ResourceQuota
metadata:
  name: tenantset
  namespace: released-fraud
  labels:
    tenantset.dev/set: released
    tenantset.dev/tenant: released-fraud
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
spec:
  hard:
    pods: "20"
---
apiVersion: v1
kind: Namespace
metadata:
  name: released-ranking
  labels:
    pod-security.kubernetes.io/enforce: baseline
    tenantset.dev/set: released
    tenantset.dev/tenant: released-fraud
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    kustomize.toolkit.fluxcd.io/prune: disabled
    argocd.argoproj.io/sync-wave: "-2"
---
apiVersion: v1
kind: ResourceQuota
metadata:
  name: tenantset
  namespace: released-ranking
  labels:
    tenantset.dev/set: released
    tenantset.dev/tenant: released-fraud
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
spec:
  hard:
    pods: "20"
