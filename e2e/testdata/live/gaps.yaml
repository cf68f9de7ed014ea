# A cluster-scope ModelMesh with one tenant, and gaps in the namespace fraud of fixtures/mesh-sidecar.
apiVersion: v1
kind: Namespace
metadata: {name: legacy}
---
apiVersion: v1
kind: Namespace
metadata: {name: legacy-a, labels: {modelmesh-enabled: "true"}}
---
apiVersion: kubeflow.org/v1
kind: Profile
metadata: {name: legacy-a}
spec: {owner: {kind: User, name: alice@example.com}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: modelmesh-controller, namespace: legacy}
spec:
  selector: {matchLabels: {control-plane: modelmesh-controller}}
  template:
    metadata: {labels: {control-plane: modelmesh-controller}}
    spec:
      containers: [{name: manager, image: "kserve/modelmesh-controller:v0.12.0"}]
---
apiVersion: v1
kind: Secret
metadata: {name: model-serving-etcd, namespace: legacy}
stringData:
  etcd_connection: '{"endpoints": "https://etcd.legacy.svc:2379", "root_prefix": "mm", "userid": "root", "password": "hunter2"}'
---
apiVersion: v1
kind: Secret
metadata: {name: model-serving-etcd, namespace: legacy-a}
stringData:
  etcd_connection: '{"endpoints": "https://etcd.legacy.svc:2379", "root_prefix": "mm/mm_ns/legacy-a", "userid": "root", "password": "hunter2"}'
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: own, namespace: legacy-a}
spec: {podSelector: {}, ingress: [{from: [{podSelector: {}}]}]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: neighbour, namespace: fraud}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: edit}
subjects: [{kind: ServiceAccount, name: default, namespace: legacy-a}]
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: on-the-node, namespace: legacy-a}
spec:
  schedule: "@daily"
  suspend: true
  jobTemplate:
    spec:
      template:
        spec:
          restartPolicy: Never
          hostPID: true
          containers: [{name: main, image: "registry.example.com/main:1"}]
---
# A kind that only the cluster's CRDs name. This CRD stands in for Calico's, and takes any spec.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: globalnetworkpolicies.crd.projectcalico.org}
spec:
  group: crd.projectcalico.org
  scope: Cluster
  names: {kind: GlobalNetworkPolicy, plural: globalnetworkpolicies}
  versions:
    - name: v1
      served: true
      storage: true
      schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
---
apiVersion: crd.projectcalico.org/v1
kind: GlobalNetworkPolicy
metadata: {name: open}
spec: {ingress: [{action: Allow}]}
