apiVersion: tenantset.dev/v1alpha1
kind: TenantSet
metadata:
  name: ml
spec:
  operators:
    - name: modelmesh
  tenants:
    - name: fraud
    - name: search
