externalOnly: true
customResources:
  - inferencegraphs.serving.kserve.io
  - inferenceservices.serving.kserve.io
  - servingruntimes.serving.kserve.io
  - trainedmodels.serving.kserve.io
# Istio's selectors cannot say that a label exists, so each component is a group.
pods:
  - name: predictor
    podLabels: {component: predictor}
    serves: &model
      # Knative's queue proxy: requests, the autoscaler's statistics, the drain hook, metrics.
      - {knative: true, ports: [8012, 8013], to: [Activator, Gateways, Shares]}
      - {knative: true, ports: [9090], path: /metrics, to: [Autoscaler]}
      - {knative: true, ports: [8022], path: /wait-for-drain, to: [Kubelet]}
      - {knative: true, ports: [9088, 9091], path: /metrics, to: [Monitoring]}
      # Standard mode: the model server, or the agent that logs and batches for it.
      - {ports: [8080, 9081], to: [Shares]}
      # Triton and TorchServe have metrics ports of their own.
      - {ports: [8002, 8080, 8082], path: /metrics, to: [Monitoring]}
  - {name: transformer, podLabels: {component: transformer}, serves: *model}
  - {name: explainer, podLabels: {component: explainer}, serves: *model}
  # KServe sets the kind only under Knative. In standard mode a pod has it if its InferenceGraph does.
  - name: graph
    podLabels: {serving.kserve.io/kind: InferenceGraph}
    labelKey: serving.kserve.io/inferencegraph
    serves: *model
