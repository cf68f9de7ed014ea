# An install with the placeholders that generated manifests often have.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: gauges.example.com, creationTimestamp: null}
spec:
  group: example.com
  scope: Namespaced
  preserveUnknownFields: false
  names: {kind: Gauge, plural: gauges}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            parts: {type: array, items: {type: object, properties: {name: {type: string}, labels: {type: object}}}}
status: {acceptedNames: {kind: "", plural: ""}, conditions: [], storedVersions: []}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: gauges-user}
aggregationRule: {clusterRoleSelectors: [{matchLabels: {example.com/aggregate-to-user: "true"}}]}
rules: []
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: gauges-reader, labels: {example.com/aggregate-to-user: "true"}}
rules: [{apiGroups: [example.com], resources: [gauges], resourceNames: [], verbs: [get]}]
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: gauges, namespace: gauges-system}
imagePullSecrets: []
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: gauges-manager}
rules: [{apiGroups: [example.com], resources: [gauges], verbs: [get, list, watch]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: gauges-manager}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: gauges-manager}
subjects: [{kind: ServiceAccount, name: gauges, namespace: gauges-system}]
---
apiVersion: v1
kind: Secret
metadata: {name: gauges-token, namespace: gauges-system}
data: {token: ""}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: gauges-state, namespace: gauges-system}
data: {}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: gauges, namespace: gauges-system}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1024Mi}}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: gauges, namespace: gauges-system}
spec:
  replicas: 1
  strategy: {}
  selector: {matchLabels: {app: gauges}}
  template:
    metadata: {labels: {app: gauges}, creationTimestamp: null}
    spec:
      serviceAccountName: gauges
      containers:
        - name: manager
          image: registry.example.com/gauges:v1
          args: []
          ports: [{containerPort: 9443}]
          resources: {requests: {cpu: 0.5}}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: gauges, namespace: gauges-system}
spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: gauges}, maxReplicas: 5}
---
apiVersion: v1
kind: Service
metadata: {name: gauges, namespace: gauges-system}
spec: {selector: {app: gauges}, ports: [{port: 443, targetPort: 9443}]}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata: {name: gauges, namespace: gauges-system}
spec: {selfSigned: {}}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {name: gauges, namespace: gauges-system}
spec: {secretName: gauges-tls, dnsNames: [gauges.gauges-system.svc], issuerRef: {name: gauges}}
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: gauges
  annotations: {cert-manager.io/inject-ca-from: gauges-system/gauges}
webhooks:
  - name: gauges.example.com
    admissionReviewVersions: [v1]
    sideEffects: None
    clientConfig: {caBundle: Cg==, service: {name: gauges, namespace: gauges-system}}
    rules: [{apiGroups: [example.com], apiVersions: [v1], operations: [CREATE], resources: [gauges]}]
---
# A server-side apply refuses this null, which a chart prints for an empty value.
apiVersion: example.com/v1
kind: Gauge
metadata: {name: default, namespace: gauges-system}
parts: [{name: one, labels: null}]
