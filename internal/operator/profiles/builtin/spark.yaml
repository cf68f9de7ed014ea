watch: {flag: --namespaces, list: true}
# A selector makes the cache cluster-wide again.
removeFlags: [--namespace-selector]
setFlags:
  # Otherwise the webhook server writes its CA into webhook configurations.
  - {name: --enable-cert-manager, value: "true", workload: spark-operator-webhook, optional: true}
webhookCertificate: {secretName: spark-operator-webhook-certs}
# The chart makes the account that drivers run as only where it is told the namespaces.
objects:
  - {apiVersion: v1, kind: ServiceAccount, metadata: {name: spark-operator-spark}}
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: Role
    metadata: {name: spark-operator-spark}
    rules:
      - apiGroups: [""]
        resources: [configmaps, persistentvolumeclaims, pods, services]
        verbs: [get, list, watch, create, update, patch, delete, deletecollection]
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: RoleBinding
    metadata: {name: spark-operator-spark}
    roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: spark-operator-spark}
    subjects: [{kind: ServiceAccount, name: spark-operator-spark}]
perNamespace:
  - {kind: ServiceAccount, name: spark-operator-spark, optional: true}
  - {kind: Role, name: spark-operator-spark, optional: true}
  - {kind: RoleBinding, name: spark-operator-spark, optional: true}
reviewed: true
customResources:
  - scheduledsparkapplications.sparkoperator.k8s.io
  - sparkapplications.sparkoperator.k8s.io
  - sparkconnects.sparkoperator.k8s.io
pods:
  - name: application
    podLabels: {sparkoperator.k8s.io/launched-by-spark-operator: "true"}
    serves:
      - {ports: [8090], to: [Monitoring]}
      # The web interface can kill jobs.
      - {ports: [4040], to: [ManagementShares]}
