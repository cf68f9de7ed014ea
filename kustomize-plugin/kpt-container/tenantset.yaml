apiVersion: tenantset.dev/v1alpha1
kind: TenantSet
metadata:
  name: ml
  annotations:
    config.kubernetes.io/local-config: "true"
spec:
  operators:
    - name: modelmesh
  tenants:
    - name: fraud
    - name: search
