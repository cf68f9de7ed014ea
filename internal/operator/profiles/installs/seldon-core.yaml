# Seldon Core 1.17.1, the last release under Apache-2.0. Names and the Deployment's
# selector are the chart's, so that a namespace which runs it is taken over in place.
apiVersion: v1
kind: ServiceAccount
metadata: {name: seldon-manager, namespace: seldon-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: seldon-manager-role}
rules:
  - {apiGroups: [machinelearning.seldon.io], resources: [seldondeployments], verbs: [list, watch]}
  - {apiGroups: [machinelearning.seldon.io], resources: [seldondeployments/finalizers, seldondeployments/status], verbs: [update]}
  - {apiGroups: [""], resources: [services], verbs: &manage [list, watch, create, update, delete]}
  - {apiGroups: [apps], resources: [deployments], verbs: *manage}
  # Without these two, a reconcile hangs even for a model that uses neither.
  - {apiGroups: [autoscaling], resources: [horizontalpodautoscalers], verbs: *manage}
  - {apiGroups: [policy], resources: [poddisruptionbudgets], verbs: *manage}
  - {apiGroups: [""], resources: [configmaps], verbs: [get, list, watch]}
  # It finds a model's storage credentials through the model's ServiceAccount.
  - {apiGroups: [""], resources: [secrets, serviceaccounts], verbs: [get]}
  - {apiGroups: [""], resources: [events], verbs: [create, patch]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, create, update]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: seldon-manager-rolebinding}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: seldon-manager-role}
subjects:
  - {kind: ServiceAccount, name: seldon-manager, namespace: seldon-system}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: seldon-config, namespace: seldon-system}
data:
  credentials: |
    {"gcs": {"gcsCredentialFileName": "gcloud-application-credentials.json"},
     "s3": {"s3AccessKeyIDName": "awsAccessKeyID", "s3SecretAccessKeyName": "awsSecretAccessKey"}}
  storageInitializer: |
    {"image": "seldonio/rclone-storage-initializer:1.17.1",
     "cpuRequest": "100m", "cpuLimit": "1", "memoryRequest": "100Mi", "memoryLimit": "1Gi"}
  explainer: |
    {"image": "seldonio/alibiexplainer:1.17.1", "image_v2": "seldonio/mlserver:1.3.5-alibi-explain"}
  predictor_servers: |
    {"SKLEARN_SERVER": {"protocols": {
       "seldon": {"image": "seldonio/sklearnserver", "defaultImageVersion": "1.17.1"},
       "v2": {"image": "seldonio/mlserver", "defaultImageVersion": "1.3.5-sklearn"}}},
     "XGBOOST_SERVER": {"protocols": {
       "seldon": {"image": "seldonio/xgboostserver", "defaultImageVersion": "1.17.1"},
       "v2": {"image": "seldonio/mlserver", "defaultImageVersion": "1.3.5-xgboost"}}},
     "MLFLOW_SERVER": {"protocols": {
       "seldon": {"image": "seldonio/mlflowserver", "defaultImageVersion": "1.17.1"},
       "v2": {"image": "seldonio/mlserver", "defaultImageVersion": "1.3.5-mlflow"}}},
     "TENSORFLOW_SERVER": {"protocols": {
       "seldon": {"image": "seldonio/tfserving-proxy", "defaultImageVersion": "1.17.1"},
       "tensorflow": {"image": "tensorflow/serving", "defaultImageVersion": "2.1.0"}}},
     "HUGGINGFACE_SERVER": {"protocols": {"v2": {"image": "seldonio/mlserver", "defaultImageVersion": "1.3.5-huggingface"}}},
     "TEMPO_SERVER": {"protocols": {"v2": {"image": "seldonio/mlserver", "defaultImageVersion": "1.3.5-slim"}}},
     "TRITON_SERVER": {"protocols": {"v2": {"image": "nvcr.io/nvidia/tritonserver", "defaultImageVersion": "21.08-py3"}}}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: seldon-controller-manager, namespace: seldon-system}
spec:
  replicas: 1
  selector:
    matchLabels: &pods
      app: seldon
      app.kubernetes.io/instance: seldon1
      app.kubernetes.io/name: seldon
      app.kubernetes.io/version: v0.5
      control-plane: seldon-controller-manager
  template:
    metadata:
      labels: *pods
    spec:
      serviceAccountName: seldon-manager
      terminationGracePeriodSeconds: 10
      securityContext:
        runAsNonRoot: true
        runAsUser: 8888
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: manager
          image: docker.io/seldonio/seldon-core-operator:1.17.1
          command: [/manager]
          args:
            - --webhook-port=4443
            - --metrics-addr=:8080
            - --enable-leader-election
            # The default lock also takes a ConfigMap, and so the right to write them.
            - --leader-election-resource-lock=leases
          env:
            - name: POD_NAMESPACE
              valueFrom:
                fieldRef: {fieldPath: metadata.namespace}
            - {name: EXECUTOR_CONTAINER_IMAGE_AND_VERSION, value: "docker.io/seldonio/seldon-core-executor:1.17.1"}
            - {name: DEFAULT_USER_ID, value: "8888"}
            - {name: EXECUTOR_CONTAINER_USER, value: "8888"}
            - {name: ISTIO_GATEWAY, value: istio-system/seldon-gateway}
          ports:
            - {name: webhook-server, containerPort: 4443}
            - {name: metrics, containerPort: 8080}
          # The operator has no health endpoint. The startup probe saves a new pod the wait for its second readiness probe.
          startupProbe:
            tcpSocket: {port: webhook-server}
            periodSeconds: 1
            failureThreshold: 600
          readinessProbe:
            tcpSocket: {port: webhook-server}
          livenessProbe:
            tcpSocket: {port: metrics}
            initialDelaySeconds: 30
          resources:
            requests: {cpu: 100m, memory: 200Mi}
            limits: {cpu: 500m, memory: 300Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: cert, mountPath: /tmp/k8s-webhook-server/serving-certs, readOnly: true}
      volumes:
        - name: cert
          secret: {secretName: seldon-webhook-server-cert}
---
apiVersion: v1
kind: Service
metadata: {name: seldon-webhook-service, namespace: seldon-system}
spec:
  selector: {control-plane: seldon-controller-manager}
  ports:
    - {port: 443, targetPort: 4443}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata: {name: seldon-selfsigned-issuer, namespace: seldon-system}
spec:
  selfSigned: {}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {name: seldon-serving-cert, namespace: seldon-system}
spec:
  secretName: seldon-webhook-server-cert
  issuerRef: {kind: Issuer, name: seldon-selfsigned-issuer}
  dnsNames:
    - seldon-webhook-service.seldon-system.svc
    - seldon-webhook-service.seldon-system.svc.cluster.local
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: seldon-validating-webhook-configuration
  annotations: {cert-manager.io/inject-ca-from: seldon-system/seldon-serving-cert}
webhooks:
  - name: v1.vseldondeployment.kb.io
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Fail
    clientConfig:
      service:
        name: seldon-webhook-service
        namespace: seldon-system
        path: /validate-machinelearning-seldon-io-v1-seldondeployment
    # The API server converts the older versions to v1 for it.
    rules:
      - {apiGroups: [machinelearning.seldon.io], apiVersions: [v1], resources: [seldondeployments], operations: [CREATE, UPDATE]}
