# Written by tenantset as delivery/.tenantset.yaml. Do not edit.
---
apiVersion: tenantset.dev/v1
kind: UnitRecord
metadata:
  name: delivery
  annotations:
    config.kubernetes.io/local-config: "true"
spec:
  set: released
  deliveryName: released
  files:
  - kustomization.yaml
  - project.yaml
  - shared.yaml
  - tenants.yaml
