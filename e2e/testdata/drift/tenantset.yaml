# Every kind of object that the output holds, with values that the API server rewrites.
apiVersion: tenantset.dev/v1alpha1
kind: TenantSet
metadata: {name: TOOL}
spec:
  clusterID: prod-eu
  images: {tenantset: "registry.example.com/tenantset:v0.1.0", pullSecrets: [{name: mirror}]}
  mesh: {mode: Sidecar, knative: {meshed: true, localCalls: OwnTenantBestEffort}}
  delivery: DELIVERY
  operators:
    - name: modelmesh
      resources: {requests: {cpu: "0.1"}, limits: {memory: 1024Mi}}
      runtimes:
        - {name: triton-2.x, spec: {replicas: 2, tolerations: []}}
    - {name: seldon, profile: seldon-core}
    - {name: kserve}
    - {name: gauges, source: gauges.yaml, watch: {env: WATCH_NAMESPACE}}
  etcd:
    - name: main
      endpoints: ["https://etcd.etcd.svc:2379"]
      adminSecretRef: {name: etcd-admin}
      credentials:
        certManager:
          issuerRef: {name: TOOL-clients}
          password: {secretStoreRef: {name: passwords}, key: etcd/$(NAMESPACE)}
      restart: Reloader
    - {name: private, dedicated: {replicas: 3}}
  defaults:
    admins: [{kind: Group, name: platform}, {kind: ServiceAccount, name: pipeline}]
    quota: {requests.cpu: "0.5", requests.memory: 2048Mi, pods: "1000"}
  tenants:
    - name: TOOL-a
      operators: [{name: modelmesh}, {name: seldon}, {name: gauges}]
      etcd: {cluster: main}
      patches:
        - target: {kind: Deployment}
          patch: '{spec: {template: {spec: {tolerations: [], nodeSelector: {}}}}}'
    - name: TOOL-b
      operators: [{name: modelmesh}, {name: kserve}]
      etcd: {cluster: private}
