watch:
  configMap:
    name: flink-operator-config
    setting: kubernetes.operator.watched.namespaces
    files: [config.yaml, flink-conf.yaml]
    unquoted: [flink-conf.yaml]
  list: true
# Java needs a password to open the webhook's keystore. It protects nothing, since
# the same Secret holds the key in the clear, so a constant saves each tenant a Secret.
drop:
  - {kind: Secret, name: flink-operator-webhook-secret, optional: true}
setEnv:
  - {name: WEBHOOK_KEYSTORE_PASSWORD, value: not-a-secret, container: flink-webhook, optional: true}
patches:
  - optional: true
    patch: |
      kind: Certificate
      metadata: {name: flink-operator-serving-cert}
      spec:
        keystores:
          pkcs12: {password: not-a-secret, passwordSecretRef: null}
# The account that jobs run as.
perNamespace:
  - {kind: ServiceAccount, name: flink, optional: true}
  - {kind: Role, name: flink, optional: true}
  - {kind: RoleBinding, name: flink-role-binding, optional: true}
reviewed: true
customResources:
  - flinkbluegreendeployments.flink.apache.org
  - flinkdeployments.flink.apache.org
  - flinksessionjobs.flink.apache.org
  - flinkstatesnapshots.flink.apache.org
pods:
  - name: jobmanager
    podLabels: {component: jobmanager}
    serves:
      # The REST API runs any job that it is sent.
      - {ports: [8081], to: [ManagementShares, Operator]}
      - {ports: [9249], to: [Monitoring]}
  - name: taskmanager
    podLabels: {component: taskmanager}
    serves:
      - {ports: [9249], to: [Monitoring]}
