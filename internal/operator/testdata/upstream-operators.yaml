# The eight real operators, with sources named as upstream's folder of manifests has them.
apiVersion: tenantset.dev/v1alpha1
kind: TenantSet
metadata:
  name: real
spec:
  operators:
    - {name: modelmesh, source: modelmesh/cluster-scope}
    - {name: seldon-core, source: seldon/install-clusterwide.yaml}
    - {name: kuberay, source: operators/kuberay/install.yaml}
    - {name: spark, source: operators/spark-operator/install.yaml}
    - {name: argo-workflows, source: operators/argo-workflows/install.yaml}
    - {name: flink, source: operators/flink/install.yaml}
    - name: strimzi
      source: operators/strimzi/install.yaml
      watch: {env: STRIMZI_NAMESPACE, list: true}
      keepClusterRoles: [strimzi-kafka-broker, strimzi-kafka-client, strimzi-entity-operator]
      reviewed: true
    - name: cloudnative-pg
      source: operators/cloudnative-pg/install.yaml
      watch: {env: WATCH_NAMESPACE, list: true}
      clusterReads: [nodes, clusterimagecatalogs.postgresql.cnpg.io]
      # Given a folder, the operator leaves certificates and webhook configurations alone.
      setEnv: [{name: WEBHOOK_CERT_DIR, value: /run/secrets/cnpg.io/webhook}]
      webhookCertificate: {secretName: cnpg-webhook-cert}
      acceptedWarnings: [writes webhook configurations]
      patches:
        - patch: |
            kind: Deployment
            metadata: {name: cnpg-controller-manager}
            spec:
              template:
                spec:
                  volumes:
                    - name: webhook-certificates
                      secret:
                        optional: false
                        items: [{key: tls.crt, path: apiserver.crt}, {key: tls.key, path: apiserver.key}]
      reviewed: true
  defaults:
    operators:
      - {name: modelmesh}
      - {name: seldon-core}
      - {name: kuberay}
      - {name: spark}
      - {name: argo-workflows}
      - {name: flink}
      - {name: strimzi}
      - {name: cloudnative-pg}
  tenants:
    - name: tenant-a
