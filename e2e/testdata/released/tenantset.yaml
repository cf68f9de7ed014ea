# out/ is what the release a6ac863 rendered from this file. Never render it again: tests upgrade from it.
apiVersion: tenantset.dev/v1alpha1
kind: TenantSet
metadata: {name: released}
spec:
  clusterID: live
  images: {tenantset: "localhost/tenantset:e2e"}
  delivery: {name: released, argocd: {repoURL: "http://127.0.0.1:8000/released", path: out}}
  operators: [{name: modelmesh, version: v0.12.0, runtimes: [{name: triton-2.x}]}]
  etcd:
    - name: main
      endpoints: ["https://etcd.released-etcd.svc:2379"]
      adminSecretRef: {name: etcd-admin}
      restart: Reloader
      credentials: {certManager: {issuerRef: {name: released-etcd}, exemptNamespaces: [released-etcd]}}
  defaults: {etcd: {cluster: main}, quota: {pods: "20"}}
  tenants:
    - name: released-fraud
      admins: [{kind: User, name: alice}, {kind: User, name: bob}]
      namespaces: [{name: released-fraud}, {name: released-ranking}]
