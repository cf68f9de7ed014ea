apiVersion: tenantset.dev/v1alpha1
kind: TenantSet
metadata:
  name: ml
  annotations:
    config.kubernetes.io/function: |
      exec:
        path: tenantset
spec:
  operators:
    - name: modelmesh
  tenants:
    - name: fraud
    - name: search
