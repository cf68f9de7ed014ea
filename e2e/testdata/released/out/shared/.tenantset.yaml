# Written by tenantset as shared/.tenantset.yaml. Do not edit.
---
apiVersion: tenantset.dev/v1
kind: UnitRecord
metadata:
  name: shared
  annotations:
    config.kubernetes.io/local-config: "true"
spec:
  set: released
  adminNamespace: tenantset-released
  files:
  - kustomization.yaml
  - namespaces.yaml
  - etcd.yaml
