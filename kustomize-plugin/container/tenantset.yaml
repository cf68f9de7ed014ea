apiVersion: tenantset.dev/v1alpha1
kind: TenantSet
metadata:
  name: ml
  annotations:
    config.kubernetes.io/function: |
      container:
        image: registry.example.com/tenantset:v0.1.0
spec:
  operators:
    - name: modelmesh
  tenants:
    - name: fraud
    - name: search
