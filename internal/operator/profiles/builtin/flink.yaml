watch:
  configMap:
    name: flink-operator-config
    setting: kubernetes.operator.watched.namespaces
    files: [config.yaml, flink-conf.yaml]
    unquoted: [flink-conf.yaml]
  list: true
# The chart's keystore password is the same in every install. cert-manager and Java
# both refuse an empty one, so each namespace brings its own Secret of this name.
drop:
  - {kind: Secret, name: flink-operator-webhook-secret, optional: true}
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
