# Written by tenantset as tenants/released-fraud/.tenantset.yaml. Do not edit.
---
apiVersion: tenantset.dev/v1
kind: UnitRecord
metadata:
  name: released-fraud
  annotations:
    config.kubernetes.io/local-config: "true"
spec:
  set: released
  namespaces:
  - name: released-fraud
    state: Active
    etcd:
      cluster: main
      prefix: tenants/released-fraud
      endpoints:
      - https://etcd.released-etcd.svc:2379
  - name: released-ranking
    state: Active
    etcd:
      cluster: main
      prefix: tenants/released-ranking
      endpoints:
      - https://etcd.released-etcd.svc:2379
  files:
  - kustomization.yaml
  - namespaces.yaml
  - access.yaml
  - network.yaml
  - etcd.yaml
  - operator-modelmesh.yaml
