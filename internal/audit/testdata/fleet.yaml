# The sound fleet that the mutation tests break. It has every kind of fence.
apiVersion: tenantset.dev/v1alpha1
kind: TenantSet
metadata:
  name: ml
spec:
  clusterID: prod
  images: {tenantset: registry.example.com/tenantset:v0.1.0}
  operators:
    - name: modelmesh
    - {name: seldon, profile: seldon-core}
    - name: kserve
  etcd:
    - name: main
      endpoints: [https://etcd-0.etcd.svc:2379, https://etcd-1.etcd.svc:2379]
      adminSecretRef: {name: etcd-admin}
      credentials: {certManager: {issuerRef: {name: etcd-clients}}}
      restart: Reloader
  mesh:
    mode: Sidecar
    knative: {localCalls: OwnTenantBestEffort}
  defaults:
    operators: [{name: modelmesh}, {name: seldon}, {name: kserve}]
    etcd: {cluster: main}
  tenants:
    - {name: a, admins: [{kind: Group, name: a-team}]}
    - {name: b, admins: [{kind: Group, name: b-team}]}
    - {name: c}
