# ModelMesh v0.12.0. Names and the Deployment's selector are upstream's, so that
# a namespace which runs upstream's install is taken over in place.
apiVersion: v1
kind: ServiceAccount
metadata: {name: modelmesh-controller, namespace: modelmesh-serving}
---
# Runtime pods run tenants' code, so their account has no rights. Its token must be mounted all the same:
# without that folder, ModelMesh's start script has runtimes call each other on a random port and not on 8080.
apiVersion: v1
kind: ServiceAccount
metadata: {name: modelmesh, namespace: modelmesh-serving}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: modelmesh-controller-role}
rules:
  - {apiGroups: [""], resources: [endpoints, persistentvolumeclaims, secrets], verbs: [get, list, watch]}
  - {apiGroups: [""], resources: [configmaps, services], verbs: [get, list, watch, create, update, delete]}
  - {apiGroups: [""], resources: [events], verbs: [create, patch]}
  - {apiGroups: [apps], resources: [deployments], verbs: [get, list, watch, create, update, delete]}
  - {apiGroups: [autoscaling], resources: [horizontalpodautoscalers], verbs: [get, list, watch, create, update, delete]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, create, update]}
  - {apiGroups: [serving.kserve.io], resources: [inferenceservices, predictors, servingruntimes], verbs: [get, list, watch]}
  - {apiGroups: [serving.kserve.io], resources: [inferenceservices/status, predictors/status], verbs: [update]}
  # Where Prometheus Operator is installed, it keeps a ServiceMonitor for the runtimes.
  - {apiGroups: [monitoring.coreos.com], resources: [servicemonitors], verbs: [get, list, watch, create, update, delete]}
  # OwnerReferencesPermissionEnforcement asks for these of whoever makes the owner's children.
  - {apiGroups: [""], resources: [services/finalizers], verbs: [update]}
  - {apiGroups: [apps], resources: [deployments/finalizers], verbs: [update]}
  - {apiGroups: [serving.kserve.io], resources: [servingruntimes/finalizers], verbs: [update]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: modelmesh-controller-rolebinding}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: modelmesh-controller-role}
subjects:
  - {kind: ServiceAccount, name: modelmesh-controller, namespace: modelmesh-serving}
---
# The controller has no built-in default for any image or size.
apiVersion: v1
kind: ConfigMap
metadata: {name: model-serving-config-defaults, namespace: modelmesh-serving}
data:
  config-defaults.yaml: |
    serviceAccountName: modelmesh
    headlessService: true
    metrics: {enabled: true}
    modelMeshImage: {name: kserve/modelmesh, tag: v0.12.0}
    modelMeshResources:
      requests: {cpu: 300m, memory: 448Mi}
      limits: {cpu: "3", memory: 448Mi}
    storageHelperImage: {name: kserve/modelmesh-runtime-adapter, tag: v0.12.0, command: [/opt/app/puller]}
    storageHelperResources:
      requests: {cpu: 50m, memory: 96Mi}
      limits: {cpu: "2", memory: 512Mi}
    restProxy:
      enabled: true
      port: 8008
      image: {name: kserve/rest-proxy, tag: v0.12.0}
      resources:
        requests: {cpu: 50m, memory: 96Mi}
        limits: {cpu: "1", memory: 512Mi}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: modelmesh-controller, namespace: modelmesh-serving}
spec:
  replicas: 1
  selector:
    matchLabels: {control-plane: modelmesh-controller}
  template:
    metadata:
      labels:
        control-plane: modelmesh-controller
        app.kubernetes.io/name: modelmesh-controller
        app.kubernetes.io/managed-by: modelmesh-controller
    spec:
      serviceAccountName: modelmesh-controller
      terminationGracePeriodSeconds: 10
      securityContext:
        runAsNonRoot: true
        runAsUser: 2000
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: manager
          image: docker.io/kserve/modelmesh-controller:v0.12.0
          command: [/manager]
          args: [--enable-leader-election]
          env:
            # Left to probe once at start, it would miss a CRD that is installed a moment later.
            - {name: ENABLE_ISVC_WATCH, value: "true"}
          ports:
            - {name: webhook, containerPort: 9443}
            - {name: metrics, containerPort: 8080}
          # /readyz can pass before the webhook listens.
          startupProbe:
            tcpSocket: {port: webhook}
            periodSeconds: 1
            failureThreshold: 600
          readinessProbe:
            httpGet: {path: /readyz, port: 8081}
            periodSeconds: 5
          livenessProbe:
            httpGet: {path: /healthz, port: 8081}
            initialDelaySeconds: 15
          resources:
            requests: {cpu: 50m, memory: 96Mi}
            limits: {cpu: "1", memory: 512Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: config-defaults, mountPath: /etc/model-serving/config/default, readOnly: true}
            - {name: modelmesh-webhook-server-cert, mountPath: /tmp/k8s-webhook-server/serving-certs, readOnly: true}
      volumes:
        - name: config-defaults
          configMap: {name: model-serving-config-defaults}
        - name: modelmesh-webhook-server-cert
          secret: {secretName: modelmesh-webhook-server-cert}
---
apiVersion: v1
kind: Service
metadata: {name: modelmesh-webhook-server-service, namespace: modelmesh-serving}
spec:
  selector: {control-plane: modelmesh-controller}
  ports:
    - {port: 9443, targetPort: webhook}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata: {name: modelmesh-selfsigned-issuer, namespace: modelmesh-serving}
spec:
  selfSigned: {}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {name: modelmesh-webhook-server-cert, namespace: modelmesh-serving}
spec:
  secretName: modelmesh-webhook-server-cert
  issuerRef: {kind: Issuer, name: modelmesh-selfsigned-issuer}
  dnsNames:
    - modelmesh-webhook-server-service.modelmesh-serving.svc
    - modelmesh-webhook-server-service.modelmesh-serving.svc.cluster.local
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: modelmesh-servingruntime.serving.kserve.io
  annotations: {cert-manager.io/inject-ca-from: modelmesh-serving/modelmesh-webhook-server-cert}
webhooks:
  - name: servingruntime.modelmesh-webhook-server.default
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Fail
    clientConfig:
      service:
        name: modelmesh-webhook-server-service
        namespace: modelmesh-serving
        port: 9443
        path: /validate-serving-modelmesh-io-v1alpha1-servingruntime
    rules:
      - {apiGroups: [serving.kserve.io], apiVersions: [v1alpha1], resources: [servingruntimes], operations: [CREATE, UPDATE]}
---
# The runtimes have the names, ports and folders that the built-in adapters expect.
apiVersion: serving.kserve.io/v1alpha1
kind: ServingRuntime
metadata: {name: mlserver-1.x, namespace: modelmesh-serving}
spec:
  <<: &served
    multiModel: true
    grpcEndpoint: port:8085
    grpcDataEndpoint: port:8001
  protocolVersions: [grpc-v2]
  supportedModelFormats:
    - {name: lightgbm, version: "3", autoSelect: true}
    - {name: sklearn, version: "0", autoSelect: true}
    - {name: xgboost, version: "1", autoSelect: true}
  builtInAdapter:
    <<: &adapter {memBufferBytes: 134217728, modelLoadingTimeoutMillis: 90000}
    serverType: mlserver
    runtimeManagementPort: 8001
  containers:
    - name: mlserver
      image: docker.io/seldonio/mlserver:1.3.2
      env:
        - {name: MLSERVER_HOST, value: 127.0.0.1}
        - {name: MLSERVER_GRPC_PORT, value: "8001"}
        - {name: MLSERVER_HTTP_PORT, value: "8002"}
        - {name: MLSERVER_GRPC_MAX_MESSAGE_LENGTH, value: "-1"}
        - {name: MLSERVER_MODELS_DIR, value: /models/_mlserver_models/}
        - {name: MLSERVER_LOAD_MODELS_AT_STARTUP, value: "false"}
        # It needs a model's name to start, although it loads none.
        - {name: MLSERVER_MODEL_NAME, value: placeholder}
      resources: &resources
        requests: {cpu: 500m, memory: 1Gi}
        limits: {cpu: "5", memory: 1Gi}
---
apiVersion: serving.kserve.io/v1alpha1
kind: ServingRuntime
metadata: {name: ovms-1.x, namespace: modelmesh-serving}
spec:
  <<: *served
  protocolVersions: [grpc-v1]
  supportedModelFormats:
    - {name: onnx, version: "1"}
    - {name: openvino_ir, version: opset1, autoSelect: true}
  builtInAdapter: {<<: *adapter, serverType: ovms, runtimeManagementPort: 8888}
  containers:
    - name: ovms
      image: docker.io/openvino/model_server:2022.2
      args:
        - --grpc_bind_address=127.0.0.1
        - --port=8001
        - --rest_bind_address=127.0.0.1
        - --rest_port=8888
        - --config_path=/models/model_config_list.json
        - --file_system_poll_wait_seconds=0
      resources: *resources
---
apiVersion: serving.kserve.io/v1alpha1
kind: ServingRuntime
metadata: {name: torchserve-0.x, namespace: modelmesh-serving}
spec:
  <<: *served
  grpcDataEndpoint: port:7070
  supportedModelFormats:
    - {name: pytorch-mar, version: "0", autoSelect: true}
  builtInAdapter: {<<: *adapter, serverType: torchserve, runtimeManagementPort: 7071}
  containers:
    - name: torchserve
      image: docker.io/pytorch/torchserve:0.7.1-cpu
      # The adapter writes the file after this container has started.
      command: [/bin/sh, -c, 'until test -e "$TS_CONFIG_FILE"; do sleep 1; done; exec torchserve --start --foreground']
      env:
        - {name: TS_CONFIG_FILE, value: /models/_torchserve_models/mmconfig.properties}
      resources: *resources
---
apiVersion: serving.kserve.io/v1alpha1
kind: ServingRuntime
metadata:
  name: triton-2.x
  namespace: modelmesh-serving
  annotations: {maxLoadingConcurrency: "2"}
spec:
  <<: *served
  protocolVersions: [grpc-v2]
  supportedModelFormats:
    - {name: keras, version: "2", autoSelect: true}
    - {name: onnx, version: "1", autoSelect: true}
    - {name: pytorch, version: "1", autoSelect: true}
    - {name: tensorflow, version: "1", autoSelect: true}
    - {name: tensorflow, version: "2", autoSelect: true}
    - {name: tensorrt, version: "7", autoSelect: true}
    - {name: lightgbm, version: "3"}
    - {name: sklearn, version: "0"}
    - {name: xgboost, version: "1"}
  builtInAdapter: {<<: *adapter, serverType: triton, runtimeManagementPort: 8001}
  containers:
    - name: triton
      image: nvcr.io/nvidia/tritonserver:23.04-py3
      # The adapter runs as another user and writes models into the folder.
      command: [/bin/sh, -c, 'mkdir -p "$0" && chmod 777 "$0"; exec tritonserver --model-repository="$0" "$@"', /models/_triton_models]
      args:
        - --model-control-mode=explicit
        - --strict-model-config=false
        - --strict-readiness=false
        - --allow-http=true
        - --allow-sagemaker=false
      livenessProbe:
        exec:
          command: [curl, -fsS, --max-time, "9", "http://localhost:8000/v2/health/live"]
        initialDelaySeconds: 5
        periodSeconds: 30
        timeoutSeconds: 10
      resources: *resources
