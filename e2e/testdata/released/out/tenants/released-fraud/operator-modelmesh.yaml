# Written by tenantset as tenants/released-fraud/operator-modelmesh.yaml. Do not edit.
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: modelmesh-controller
  namespace: released-fraud
  labels:
    tenantset.dev/set: released
    tenantset.dev/tenant: released-fraud
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: modelmesh
  namespace: released-fraud
  labels:
    tenantset.dev/set: released
    tenantset.dev/tenant: released-fraud
automountServiceAccountToken: false
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: modelmesh-controller-role
  namespace: released-fraud
  labels:
    tenantset.dev/set: released
    tenantset.dev/tenant: released-fraud
rules:
- verbs:
  - get
  - list
  - watch
  apiGroups:
  - ""
  resources:
  - endpoints
  - persistentvolumeclaims
  - secrets
- verbs:
  - get
  - list
  - watch
  - create
  - update
  - delete
  apiGroups:
  - ""
  resources:
  - configmaps
  - services
- verbs:
  - create
  - patch
  apiGroups:
  - ""
  resources:
  - events
- verbs:
  - get
  - list
  - watch
  - create
  - update
  - delete
  apiGroups:
  - apps
  resources:
  - deployments
- verbs:
  - get
  - list
  - watch
  - create
  - update
  - delete
  apiGroups:
  - autoscaling
  resources:
  - horizontalpodautoscalers
- verbs:
  - get
  - create
  - update
  apiGroups:
  - coordination.k8s.io
  resources:
  - leases
- verbs:
  - get
  - list
  - watch
  apiGroups:
  - serving.kserve.io
  resources:
  - inferenceservices
  - predictors
  - servingruntimes
- verbs:
  - update
  apiGroups:
  - serving.kserve.io
  resources:
  - inferenceservices/status
  - predictors/status
- verbs:
  - get
  - list
  - watch
  - create
  - update
  - delete
  apiGroups:
  - monitoring.coreos.com
  resources:
  - servicemonitors
- verbs:
  - update
  apiGroups:
  - ""
  resources:
  - services/finalizers
- verbs:
  - update
  apiGroups:
  - apps
  resources:
  - deployments/finalizers
- verbs:
  - update
  apiGroups:
  - serving.kserve.io
  resources:
  - servingruntimes/finalizers
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: modelmesh-controller-rolebinding
  namespace: released-fraud
  labels:
    tenantset.dev/set: released
    tenantset.dev/tenant: released-fraud
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: modelmesh-controller-role
subjects:
- kind: ServiceAccount
  name: modelmesh-controller
  namespace: released-fraud
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: model-serving-config-defaults
  namespace: released-fraud
  labels:
    tenantset.dev/set: released
    tenantset.dev/tenant: released-fraud
data:
  config-defaults.yaml: |
    serviceAccountName: modelmesh
    headlessService: true
    metrics:
      enabled: true
    modelMeshImage:
      name: kserve/modelmesh
      tag: v0.12.0
    modelMeshResources:
      requests:
        cpu: "300m"
        memory: "448Mi"
      limits:
        cpu: "3"
        memory: "448Mi"
    storageHelperImage:
      name: kserve/modelmesh-runtime-adapter
      tag: v0.12.0
      command:
      - /opt/app/puller
    storageHelperResources:
      requests:
        cpu: "50m"
        memory: "96Mi"
      limits:
        cpu: "2"
        memory: "512Mi"
    restProxy:
      enabled: true
      port: 8008
      image:
        name: kserve/rest-proxy
        tag: v0.12.0
      resources:
        requests:
          cpu: "50m"
          memory: "96Mi"
        limits:
          cpu: "1"
          memory: "512Mi"
    runtimePodAnnotations:
      secret.reloader.stakater.com/reload: model-serving-etcd
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: modelmesh-controller
  namespace: released-fraud
  annotations:
    secret.reloader.stakater.com/reload: model-serving-etcd
    argocd.argoproj.io/sync-wave: "4"
  labels:
    tenantset.dev/set: released
    tenantset.dev/tenant: released-fraud
spec:
  replicas: 1
  selector:
    matchLabels:
      control-plane: modelmesh-controller
  template:
    metadata:
      labels:
        control-plane: modelmesh-controller
        app.kubernetes.io/name: modelmesh-controller
        app.kubernetes.io/managed-by: modelmesh-controller
        tenantset.dev/operator: modelmesh
      annotations:
        tenantset.dev/config: e54133c209
    spec:
      serviceAccountName: modelmesh-controller
      terminationGracePeriodSeconds: 10
      securityContext:
        runAsNonRoot: true
        runAsUser: 2000
        seccompProfile:
          type: RuntimeDefault
      containers:
      - name: manager
        image: docker.io/kserve/modelmesh-controller:v0.12.0
        command:
        - /manager
        args:
        - --enable-leader-election
        env:
        - name: ENABLE_ISVC_WATCH
          value: "true"
        - name: NAMESPACE_SCOPE
          value: "true"
        - name: ENABLE_CSR_WATCH
          value: "false"
        - name: CONTROLLER_DEPLOYMENT
          value: modelmesh-controller
        - name: ETCD_SECRET_NAME
          value: model-serving-etcd
        - name: NAMESPACE
          value: released-fraud
        ports:
        - name: webhook
          containerPort: 9443
        - name: metrics
          containerPort: 8080
        readinessProbe:
          httpGet:
            path: /readyz
            port: 8081
          periodSeconds: 5
        livenessProbe:
          httpGet:
            path: /healthz
            port: 8081
          initialDelaySeconds: 15
        resources:
          requests:
            cpu: "50m"
            memory: "96Mi"
          limits:
            cpu: "1"
            memory: "512Mi"
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities:
            drop:
            - ALL
        volumeMounts:
        - name: config-defaults
          mountPath: /etc/model-serving/config/default
          readOnly: true
        - name: modelmesh-webhook-server-cert
          mountPath: /tmp/k8s-webhook-server/serving-certs
          readOnly: true
      volumes:
      - name: config-defaults
        configMap:
          name: model-serving-config-defaults
      - name: modelmesh-webhook-server-cert
        secret:
          secretName: modelmesh-webhook-server-cert
---
apiVersion: v1
kind: Service
metadata:
  name: modelmesh-webhook-server-service
  namespace: released-fraud
  labels:
    tenantset.dev/set: released
    tenantset.dev/tenant: released-fraud
spec:
  selector:
    control-plane: modelmesh-controller
    tenantset.dev/operator: modelmesh
  ports:
  - port: 9443
    targetPort: webhook
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: modelmesh-selfsigned-issuer
  namespace: released-fraud
  labels:
    tenantset.dev/set: released
    tenantset.dev/tenant: released-fraud
spec:
  selfSigned: {}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: modelmesh-webhook-server-cert
  namespace: released-fraud
  labels:
    tenantset.dev/set: released
    tenantset.dev/tenant: released-fraud
  annotations:
    argocd.argoproj.io/sync-wave: "3"
spec:
  secretName: modelmesh-webhook-server-cert
  issuerRef:
    kind: Issuer
    name: modelmesh-selfsigned-issuer
  dnsNames:
  - modelmesh-webhook-server-service.released-fraud.svc
  - modelmesh-webhook-server-service.released-fraud.svc.cluster.local
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: modelmesh-servingruntime.serving.kserve.io-released-fraud
  annotations:
    cert-manager.io/inject-ca-from: released-fraud/modelmesh-webhook-server-cert
    argocd.argoproj.io/sync-wave: "5"
  labels:
    tenantset.dev/set: released
    tenantset.dev/tenant: released-fraud
webhooks:
- name: servingruntime.modelmesh-webhook-server.default
  admissionReviewVersions:
  - v1
  sideEffects: None
  failurePolicy: Fail
  clientConfig:
    service:
      name: modelmesh-webhook-server-service
      namespace: released-fraud
      port: 9443
      path: /validate-serving-modelmesh-io-v1alpha1-servingruntime
  rules:
  - operations:
    - CREATE
    - UPDATE
    apiGroups:
    - serving.kserve.io
    apiVersions:
    - v1alpha1
    resources:
    - servingruntimes
    scope: Namespaced
  objectSelector:
    matchExpressions:
    - key: tenantset.dev/set
      operator: DoesNotExist
  matchConditions:
  - name: tenantset.dev/not-being-deleted
    expression: object == null || !has(object.metadata) || !has(object.metadata.deletionTimestamp)
  namespaceSelector:
    matchExpressions:
    - key: kubernetes.io/metadata.name
      operator: In
      values:
      - released-fraud
---
apiVersion: v1
kind: Secret
metadata:
  name: storage-config
  namespace: released-fraud
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    kustomize.toolkit.fluxcd.io/prune: disabled
    kustomize.toolkit.fluxcd.io/ssa: IfNotPresent
  labels:
    tenantset.dev/set: released
    tenantset.dev/tenant: released-fraud
---
apiVersion: serving.kserve.io/v1alpha1
kind: ServingRuntime
metadata:
  name: triton-2.x
  namespace: released-fraud
  annotations:
    maxLoadingConcurrency: "2"
    argocd.argoproj.io/sync-wave: "6"
  labels:
    tenantset.dev/set: released
    tenantset.dev/tenant: released-fraud
spec:
  protocolVersions:
  - grpc-v2
  supportedModelFormats:
  - name: keras
    version: "2"
    autoSelect: true
  - name: onnx
    version: "1"
    autoSelect: true
  - name: pytorch
    version: "1"
    autoSelect: true
  - name: tensorflow
    version: "1"
    autoSelect: true
  - name: tensorflow
    version: "2"
    autoSelect: true
  - name: tensorrt
    version: "7"
    autoSelect: true
  - name: lightgbm
    version: "3"
  - name: sklearn
    version: "0"
  - name: xgboost
    version: "1"
  builtInAdapter:
    serverType: triton
    runtimeManagementPort: 8001
    memBufferBytes: 134217728
    modelLoadingTimeoutMillis: 90000
  containers:
  - name: triton
    image: nvcr.io/nvidia/tritonserver:23.04-py3
    command:
    - /bin/sh
    - "-c"
    - mkdir -p "$0" && chmod 777 "$0"; exec tritonserver --model-repository="$0" "$@"
    - /models/_triton_models
    args:
    - --model-control-mode=explicit
    - --strict-model-config=false
    - --strict-readiness=false
    - --allow-http=true
    - --allow-sagemaker=false
    livenessProbe:
      exec:
        command:
        - curl
        - "-fsS"
        - --max-time
        - "9"
        - http://localhost:8000/v2/health/live
      initialDelaySeconds: 5
      periodSeconds: 30
      timeoutSeconds: 10
    resources:
      requests:
        cpu: "500m"
        memory: "1Gi"
      limits:
        cpu: "5"
        memory: "1Gi"
  multiModel: true
  grpcEndpoint: port:8085
  grpcDataEndpoint: port:8001
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: modelmesh-controller
  namespace: released-ranking
  labels:
    tenantset.dev/set: released
    tenantset.dev/tenant: released-fraud
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: modelmesh
  namespace: released-ranking
  labels:
    tenantset.dev/set: released
    tenantset.dev/tenant: released-fraud
automountServiceAccountToken: false
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: modelmesh-controller-role
  namespace: released-ranking
  labels:
    tenantset.dev/set: released
    tenantset.dev/tenant: released-fraud
rules:
- verbs:
  - get
  - list
  - watch
  apiGroups:
  - ""
  resources:
  - endpoints
  - persistentvolumeclaims
  - secrets
- verbs:
  - get
  - list
  - watch
  - create
  - update
  - delete
  apiGroups:
  - ""
  resources:
  - configmaps
  - services
- verbs:
  - create
  - patch
  apiGroups:
  - ""
  resources:
  - events
- verbs:
  - get
  - list
  - watch
  - create
  - update
  - delete
  apiGroups:
  - apps
  resources:
  - deployments
- verbs:
  - get
  - list
  - watch
  - create
  - update
  - delete
  apiGroups:
  - autoscaling
  resources:
  - horizontalpodautoscalers
- verbs:
  - get
  - create
  - update
  apiGroups:
  - coordination.k8s.io
  resources:
  - leases
- verbs:
  - get
  - list
  - watch
  apiGroups:
  - serving.kserve.io
  resources:
  - inferenceservices
  - predictors
  - servingruntimes
- verbs:
  - update
  apiGroups:
  - serving.kserve.io
  resources:
  - inferenceservices/status
  - predictors/status
- verbs:
  - get
  - list
  - watch
  - create
  - update
  - delete
  apiGroups:
  - monitoring.coreos.com
  resources:
  - servicemonitors
- verbs:
  - update
  apiGroups:
  - ""
  resources:
  - services/finalizers
- verbs:
  - update
  apiGroups:
  - apps
  resources:
  - deployments/finalizers
- verbs:
  - update
  apiGroups:
  - serving.kserve.io
  resources:
  - servingruntimes/finalizers
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: modelmesh-controller-rolebinding
  namespace: released-ranking
  labels:
    tenantset.dev/set: released
    tenantset.dev/tenant: released-fraud
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: modelmesh-controller-role
subjects:
- kind: ServiceAccount
  name: modelmesh-controller
  namespace: released-ranking
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: model-serving-config-defaults
  namespace: released-ranking
  labels:
    tenantset.dev/set: released
    tenantset.dev/tenant: released-fraud
data:
  config-defaults.yaml: |
    serviceAccountName: modelmesh
    headlessService: true
    metrics:
      enabled: true
    modelMeshImage:
      name: kserve/modelmesh
      tag: v0.12.0
    modelMeshResources:
      requests:
        cpu: "300m"
        memory: "448Mi"
      limits:
        cpu: "3"
        memory: "448Mi"
    storageHelperImage:
      name: kserve/modelmesh-runtime-adapter
      tag: v0.12.0
      command:
      - /opt/app/puller
    storageHelperResources:
      requests:
        cpu: "50m"
        memory: "96Mi"
      limits:
        cpu: "2"
        memory: "512Mi"
    restProxy:
      enabled: true
      port: 8008
      image:
        name: kserve/rest-proxy
        tag: v0.12.0
      resources:
        requests:
          cpu: "50m"
          memory: "96Mi"
        limits:
          cpu: "1"
          memory: "512Mi"
    runtimePodAnnotations:
      secret.reloader.stakater.com/reload: model-serving-etcd
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: modelmesh-controller
  namespace: released-ranking
  annotations:
    secret.reloader.stakater.com/reload: model-serving-etcd
    argocd.argoproj.io/sync-wave: "4"
  labels:
    tenantset.dev/set: released
    tenantset.dev/tenant: released-fraud
spec:
  replicas: 1
  selector:
    matchLabels:
      control-plane: modelmesh-controller
  template:
    metadata:
      labels:
        control-plane: modelmesh-controller
        app.kubernetes.io/name: modelmesh-controller
        app.kubernetes.io/managed-by: modelmesh-controller
        tenantset.dev/operator: modelmesh
      annotations:
        tenantset.dev/config: e54133c209
    spec:
      serviceAccountName: modelmesh-controller
      terminationGracePeriodSeconds: 10
      securityContext:
        runAsNonRoot: true
        runAsUser: 2000
        seccompProfile:
          type: RuntimeDefault
      containers:
      - name: manager
        image: docker.io/kserve/modelmesh-controller:v0.12.0
        command:
        - /manager
        args:
        - --enable-leader-election
        env:
        - name: ENABLE_ISVC_WATCH
          value: "true"
        - name: NAMESPACE_SCOPE
          value: "true"
        - name: ENABLE_CSR_WATCH
          value: "false"
        - name: CONTROLLER_DEPLOYMENT
          value: modelmesh-controller
        - name: ETCD_SECRET_NAME
          value: model-serving-etcd
        - name: NAMESPACE
          value: released-ranking
        ports:
        - name: webhook
          containerPort: 9443
        - name: metrics
          containerPort: 8080
        readinessProbe:
          httpGet:
            path: /readyz
            port: 8081
          periodSeconds: 5
        livenessProbe:
          httpGet:
            path: /healthz
            port: 8081
          initialDelaySeconds: 15
        resources:
          requests:
            cpu: "50m"
            memory: "96Mi"
          limits:
            cpu: "1"
            memory: "512Mi"
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities:
            drop:
            - ALL
        volumeMounts:
        - name: config-defaults
          mountPath: /etc/model-serving/config/default
          readOnly: true
        - name: modelmesh-webhook-server-cert
          mountPath: /tmp/k8s-webhook-server/serving-certs
          readOnly: true
      volumes:
      - name: config-defaults
        configMap:
          name: model-serving-config-defaults
      - name: modelmesh-webhook-server-cert
        secret:
          secretName: modelmesh-webhook-server-cert
---
apiVersion: v1
kind: Service
metadata:
  name: modelmesh-webhook-server-service
  namespace: released-ranking
  labels:
    tenantset.dev/set: released
    tenantset.dev/tenant: released-fraud
spec:
  selector:
    control-plane: modelmesh-controller
    tenantset.dev/operator: modelmesh
  ports:
  - port: 9443
    targetPort: webhook
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: modelmesh-selfsigned-issuer
  namespace: released-ranking
  labels:
    tenantset.dev/set: released
    tenantset.dev/tenant: released-fraud
spec:
  selfSigned: {}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: modelmesh-webhook-server-cert
  namespace: released-ranking
  labels:
    tenantset.dev/set: released
    tenantset.dev/tenant: released-fraud
  annotations:
    argocd.argoproj.io/sync-wave: "3"
spec:
  secretName: modelmesh-webhook-server-cert
  issuerRef:
    kind: Issuer
    name: modelmesh-selfsigned-issuer
  dnsNames:
  - modelmesh-webhook-server-service.released-ranking.svc
  - modelmesh-webhook-server-service.released-ranking.svc.cluster.local
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: modelmesh-servingruntime.serving.kserve.io-released-ranking
  annotations:
    cert-manager.io/inject-ca-from: released-ranking/modelmesh-webhook-server-cert
    argocd.argoproj.io/sync-wave: "5"
  labels:
    tenantset.dev/set: released
    tenantset.dev/tenant: released-fraud
webhooks:
- name: servingruntime.modelmesh-webhook-server.default
  admissionReviewVersions:
  - v1
  sideEffects: None
  failurePolicy: Fail
  clientConfig:
    service:
      name: modelmesh-webhook-server-service
      namespace: released-ranking
      port: 9443
      path: /validate-serving-modelmesh-io-v1alpha1-servingruntime
  rules:
  - operations:
    - CREATE
    - UPDATE
    apiGroups:
    - serving.kserve.io
    apiVersions:
    - v1alpha1
    resources:
    - servingruntimes
    scope: Namespaced
  objectSelector:
    matchExpressions:
    - key: tenantset.dev/set
      operator: DoesNotExist
  matchConditions:
  - name: tenantset.dev/not-being-deleted
    expression: object == null || !has(object.metadata) || !has(object.metadata.deletionTimestamp)
  namespaceSelector:
    matchExpressions:
    - key: kubernetes.io/metadata.name
      operator: In
      values:
      - released-ranking
---
apiVersion: v1
kind: Secret
metadata:
  name: storage-config
  namespace: released-ranking
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    kustomize.toolkit.fluxcd.io/prune: disabled
    kustomize.toolkit.fluxcd.io/ssa: IfNotPresent
  labels:
    tenantset.dev/set: released
    tenantset.dev/tenant: released-fraud
---
apiVersion: serving.kserve.io/v1alpha1
kind: ServingRuntime
metadata:
  name: triton-2.x
  namespace: released-ranking
  annotations:
    maxLoadingConcurrency: "2"
    argocd.argoproj.io/sync-wave: "6"
  labels:
    tenantset.dev/set: released
    tenantset.dev/tenant: released-fraud
spec:
  protocolVersions:
  - grpc-v2
  supportedModelFormats:
  - name: keras
    version: "2"
    autoSelect: true
  - name: onnx
    version: "1"
    autoSelect: true
  - name: pytorch
    version: "1"
    autoSelect: true
  - name: tensorflow
    version: "1"
    autoSelect: true
  - name: tensorflow
    version: "2"
    autoSelect: true
  - name: tensorrt
    version: "7"
    autoSelect: true
  - name: lightgbm
    version: "3"
  - name: sklearn
    version: "0"
  - name: xgboost
    version: "1"
  builtInAdapter:
    serverType: triton
    runtimeManagementPort: 8001
    memBufferBytes: 134217728
    modelLoadingTimeoutMillis: 90000
  containers:
  - name: triton
    image: nvcr.io/nvidia/tritonserver:23.04-py3
    command:
    - /bin/sh
    - "-c"
    - mkdir -p "$0" && chmod 777 "$0"; exec tritonserver --model-repository="$0" "$@"
    - /models/_triton_models
    args:
    - --model-control-mode=explicit
    - --strict-model-config=false
    - --strict-readiness=false
    - --allow-http=true
    - --allow-sagemaker=false
    livenessProbe:
      exec:
        command:
        - curl
        - "-fsS"
        - --max-time
        - "9"
        - http://localhost:8000/v2/health/live
      initialDelaySeconds: 5
      periodSeconds: 30
      timeoutSeconds: 10
    resources:
      requests:
        cpu: "500m"
        memory: "1Gi"
      limits:
        cpu: "5"
        memory: "1Gi"
  multiModel: true
  grpcEndpoint: port:8085
  grpcDataEndpoint: port:8001
