apiVersion: argoproj.io/v1alpha1
kind: ConfigManagementPlugin
metadata:
  name: tenantset
spec:
  version: v1
  discover:
    fileName: ./tenantset.yaml
  generate:
    command: [tenantset, argocd, .]
  parameters:
    static:
      - name: only
        title: Units
        tooltip: shared, delivery or tenants' names, separated by commas. Left out, shared and every tenant.
      - name: cluster
        title: Cluster
        tooltip: A name from spec.clusters. Required where the TenantSet has several.
