watch: {env: NAMESPACE}
setEnv:
  # Any other spelling means cluster scope.
  - {name: NAMESPACE_SCOPE, value: "true"}
  # With the watch on, the controller would list Namespaces.
  - {name: ENABLE_CSR_WATCH, value: "false"}
  # If it does not find its Deployment, it reports Ready and does nothing.
  - {name: CONTROLLER_DEPLOYMENT, value: modelmesh-controller}
  - {name: ETCD_SECRET_NAME, value: model-serving-etcd}
drop:
  - {kind: Secret, name: model-serving-etcd, optional: true}
objects:
  # Runtime pods do not start without it. Its content is the tenant's.
  - {apiVersion: v1, kind: Secret, metadata: {name: storage-config, annotations: {tenantset.dev/filled-by: tenant}}}
patches:
  - optional: true
    patch: |
      kind: Deployment
      metadata: {name: modelmesh-controller}
      spec:
        template:
          spec:
            securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
            containers:
              - name: manager
                securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true}
webhookCertificate: {secretName: modelmesh-webhook-server-cert}
reviewed: true
# The ports under pods take the place of these.
acceptedWarnings:
  - drops NetworkPolicy modelmesh-controller
  - drops NetworkPolicy modelmesh-runtimes
  - drops NetworkPolicy modelmesh-webhook
exclusive: true
usesEtcd: true
customResources:
  - inferenceservices.serving.kserve.io
  - predictors.serving.kserve.io
  - servingruntimes.serving.kserve.io
# The defaults, not model-serving-config, which is left to the tenant.
settingsIn: {configMap: model-serving-config-defaults, file: config-defaults.yaml, pullSecrets: imagePullSecrets}
runtimeKind: {apiVersion: serving.kserve.io/v1alpha1, kind: ServingRuntime, clusterKind: ClusterServingRuntime}
options:
  # Runtime pods call each other by IP on a port that no Service has, which a sidecar would break.
  - when: Sidecar
    podLabels: {sidecar.istio.io/inject: "false"}
    settings:
      runtimePodLabels: {sidecar.istio.io/inject: "false"}
  - when: Reloader
    annotations: {secret.reloader.stakater.com/reload: model-serving-etcd}
    settings:
      runtimePodAnnotations: {secret.reloader.stakater.com/reload: model-serving-etcd}
pods:
  - name: runtime
    podLabels: {modelmesh-service: modelmesh-serving}
    outsideMesh: true
    serves:
      - {ports: [8008], to: [Shares]}
      # gRPC inference and the management API are one port, with no authentication.
      - {ports: [8033], to: [ManagementShares, Operator]}
      - {ports: [8080], to: [Peers]}
      - {ports: [2112], to: [Monitoring]}
externalController: {namespace: modelmesh-serving, podLabels: {control-plane: modelmesh-controller}}
