# Written by tenantset as delivery/project.yaml. Do not edit.
---
apiVersion: argoproj.io/v1alpha1
kind: AppProject
metadata:
  name: released
  namespace: argocd
  labels:
    tenantset.dev/set: released
  annotations:
    argocd.argoproj.io/sync-wave: "-2"
spec:
  description: The units of TenantSet released
  sourceRepos:
  - http://127.0.0.1:8000/released
  destinations:
  - server: https://kubernetes.default.svc
    namespace: "*"
  clusterResourceWhitelist:
  - group: "*"
    kind: "*"
