# An operator's cluster-wide install, with something for most passes of the engine.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: gadgets.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Gadget, plural: gadgets}
  versions:
    - name: v1
      served: true
      storage: true
      schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: gadgetclasses.example.com}
spec:
  group: example.com
  scope: Cluster
  names: {kind: GadgetClass, plural: gadgetclasses}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
---
{apiVersion: v1, kind: ServiceAccount, metadata: {name: gadgets, namespace: gadgets-system}}
---
{apiVersion: v1, kind: ServiceAccount, metadata: {name: worker, namespace: gadgets-system}}
---
{apiVersion: v1, kind: Secret, metadata: {name: gadgets-state, namespace: gadgets-system}, data: {key: ""}}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: gadgets, namespace: gadgets-system}
data:
  url: https://gadgets.gadgets-system.svc/
  verbose: "no"
  config.yaml: |
    workers: 2
  flat.conf: |
    workers: 2
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: gadgets}
rules:
  - {apiGroups: [example.com], resources: [gadgets, gadgetclasses], verbs: ["*"]}
  - {apiGroups: [""], resources: [pods, nodes, namespaces], verbs: [get, list, watch, patch]}
  - {nonResourceURLs: [/metrics], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: gadgets}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: gadgets}
subjects:
  - {kind: ServiceAccount, name: gadgets, namespace: gadgets-system}
  - {kind: ServiceAccount, name: worker, namespace: gadgets-system}
  - {kind: ServiceAccount, name: prometheus, namespace: monitoring}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: gadgets-view
  labels: {rbac.authorization.k8s.io/aggregate-to-view: "true"}
rules: [{apiGroups: [example.com], resources: [gadgets], verbs: [get, list]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: gadget-runner}
rules: [{apiGroups: [""], resources: [pods], verbs: [get]}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: gadgets, namespace: gadgets-system}
spec:
  selector:
    matchLabels: {app: gadgets}
  template:
    metadata:
      labels: {app: gadgets}
    spec:
      serviceAccountName: gadgets
      securityContext: {runAsNonRoot: true, runAsUser: 1000, seccompProfile: {type: RuntimeDefault}}
      containers:
        - name: manager
          image: example/gadgets:v1
          args: [--lock-namespace, gadgets-system]
          env: [{name: LOG_LEVEL, value: info}, {name: JOBS_ENABLED, value: "true"}]
          envFrom: [{configMapRef: {name: gadgets}}]
          ports: [{name: webhook, containerPort: 9443}, {name: metrics, containerPort: 8080}]
          securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
          volumeMounts: [{name: cert, mountPath: /certs}]
      volumes: [{name: cert, secret: {secretName: webhook-server-cert}}]
---
apiVersion: v1
kind: Service
metadata: {name: gadgets, namespace: gadgets-system}
spec: {selector: {app: gadgets}, ports: [{port: 443, targetPort: webhook}]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: gadgets}
webhooks:
  - name: gadgets.example.com
    admissionReviewVersions: [v1]
    sideEffects: None
    clientConfig:
      service: {name: gadgets, namespace: gadgets-system}
    rules: [{apiGroups: [example.com], apiVersions: [v1], operations: [CREATE], resources: ["*"]}]
