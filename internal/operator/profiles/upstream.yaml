# What is known of each project's releases, by profile. The fields are those of fleet.Upstream.
modelmesh:
  oldest: "0.11"
  newest: "0.12"
  settingsIgnoreCase: true
  settings:
    allowAnyPVC: {}
    builtInServerTypes: {}
    enableAccessLogging: {}
    etcdSecretName: {}
    grpcMaxMessageSizeBytes: {}
    headlessService: {}
    imagePullSecrets: {}
    inferenceServiceName: {}
    inferenceServicePort: {}
    internalModelMeshEnvVars: {}
    metrics: {enabled: {}, port: {}, scheme: {}, disablePrometheusOperatorSupport: {}}
    modelMeshEndpoint: {}
    modelMeshImage: &image {name: {}, tag: {}, digest: {}, command: {}}
    modelMeshResources: &resources {requests: {cpu: {}, memory: {}}, limits: {cpu: {}, memory: {}}}
    payloadProcessors: {}
    podsPerRuntime: {}
    restProxy: {enabled: {}, port: {}, image: *image, resources: *resources}
    runtimePodAnnotations: {}
    runtimePodLabels: {}
    scaleToZero: {enabled: {}, gracePeriodSeconds: {}}
    serviceAccountName: {}
    storageHelperImage: *image
    storageHelperResources: *resources
    storageSecretName: {}
    tls: {secretName: {}, clientAuth: {}}
seldon-core:
  namespace: seldon-system
  oldest: "1.17"
  newest: "1.19"
  otherProduct: {from: "2.0", name: Seldon Core 2}
  license: {from: "1.18", name: "the Business Source License, which requires a paid licence for production use"}
  settings: {credentials: {}, explainer: {}, predictor_servers: {}, storageInitializer: {}}
kserve:
  namespace: kserve
