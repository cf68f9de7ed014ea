externalOnly: true
writesRoutes: true
# A config holds presets for the services of its own namespace.
customResources: [llminferenceserviceconfigs.serving.kserve.io, llminferenceservices.serving.kserve.io]
pods:
  # Leaders, workers, prefill and decode call each other by IP, mostly on ports that they choose as they start.
  - name: all
    podLabels: {app.kubernetes.io/part-of: llminferenceservice}
    plaintextExcept: [8000, 9090]
  # The members of an InferencePool: a single node, prefill, decode, or a group's leader.
  - name: model
    podLabels: {app.kubernetes.io/part-of: llminferenceservice, kserve.io/component: workload}
    serves:
      - {ports: [8000], to: [Shares]}
      # The scheduler reads each pod's metrics by its IP.
      - {ports: [8000], path: /metrics, to: [Monitoring, Peers]}
  # A decode pod sends each prompt here first.
  - name: prefill
    podLabels: {app.kubernetes.io/part-of: llminferenceservice, llm-d.ai/role: prefill}
    serves:
      - {ports: [8000], to: [Peers]}
  - name: scheduler
    podLabels:
      app.kubernetes.io/part-of: llminferenceservice
      app.kubernetes.io/component: llminferenceservice-router-scheduler
    serves:
      # The gateway asks which pod gets a request. If it cannot, it picks one itself and nothing reports that.
      - {ports: [9002], to: [GatewayShares]}
      - {ports: [9090], path: /metrics, to: [Monitoring]}
  # After v0.20 this is a pod of its own, which the scheduler calls.
  - name: tokenizer
    podLabels: {app.kubernetes.io/part-of: llminferenceservice, app.kubernetes.io/component: tokenizer}
    serves:
      - {ports: [8000], to: [Peers]}
