watch: {env: WATCH_NAMESPACE}
# With it on, the operator writes a webhook configuration that matches every namespace.
setFlags:
  - {name: --create-resources, value: "false"}
patches:
  - optional: true
    patch: |
      kind: Deployment
      metadata: {name: seldon-controller-manager}
      spec:
        template:
          spec:
            securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
            containers:
              - name: manager
                readinessProbe: {tcpSocket: {port: 4443}}
                securityContext:
                  allowPrivilegeEscalation: false
                  readOnlyRootFilesystem: true
                  capabilities: {drop: [ALL]}
webhookCertificate: {secretName: seldon-webhook-server-cert}
reviewed: true
# This one shapes Ambassador's routes, and not what the operator watches.
acceptedWarnings: [keeps AMBASSADOR_SINGLE_NAMESPACE]
fenceLabel: seldon.io/controller-id
instances:
  label: seldon.io/controller-id
  env: CONTROLLER_ID
  lockFlag: --leader-election-id
  common: [{kind: ConfigMap, name: seldon-config}]
customResources: [seldondeployments.machinelearning.seldon.io]
settingsIn: {configMap: seldon-config}
options:
  # The operator calls no pod, and the API server that calls it has no mesh identity.
  - when: Sidecar
    podLabels: {sidecar.istio.io/inject: "false"}
  - when: OpenShift
    removeEnv: [DEFAULT_USER_ID, EXECUTOR_CONTAINER_USER]
  - when: Gateway
    env: {ISTIO_ENABLED: "true", ISTIO_TLS_MODE: ISTIO_MUTUAL}
  - whenEnv: ISTIO_ENABLED
    rules:
      - {apiGroups: [networking.istio.io], resources: [virtualservices], verbs: [list, watch, create, update, delete]}
      - {apiGroups: [networking.istio.io], resources: [destinationrules], verbs: [list, watch, create, update]}
  - whenEnv: KEDA_ENABLED
    rules:
      - {apiGroups: [keda.sh], resources: [scaledobjects], verbs: [list, watch, create, update, delete]}
  - whenEnv: AMBASSADOR_ENABLED
    rules:
      - {apiGroups: [getambassador.io], resources: [mappings, tlscontexts], verbs: [list, watch, create, update, delete]}
pods:
  - name: model
    podLabels: {app.kubernetes.io/managed-by: seldon-core}
    serves:
      # The executor. Each model container's own ports, from 9000 and 9500, would bypass it.
      - {ports: [5001, 8000], to: [Shares]}
      - {ports: [8000], path: /prometheus, to: [Monitoring]}
      # One port for each container of the pod.
      - {ports: [6000, 6001, 6002, 6003], to: [Monitoring]}
  - name: explainer
    podLabels: {seldon.io/explainer: "true"}
    serves:
      - {ports: [9000], to: [Shares]}
