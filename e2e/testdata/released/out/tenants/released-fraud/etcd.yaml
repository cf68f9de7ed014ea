# Written by tenantset as tenants/released-fraud/etcd.yaml. Do not edit.
---
apiVersion: batch/v1
kind: Job
metadata:
  name: etcd-apply-released-fraud-0c54da4b37
  namespace: tenantset-released
  labels:
    app.kubernetes.io/name: tenantset-etcd
    tenantset.dev/namespace: released-fraud
    tenantset.dev/set: released
    tenantset.dev/tenant: released-fraud
  annotations:
    argocd.argoproj.io/sync-wave: "4"
spec:
  backoffLimit: 10
  template:
    metadata:
      labels:
        app.kubernetes.io/name: tenantset-etcd
        sidecar.istio.io/inject: "false"
        tenantset.dev/namespace: released-fraud
    spec:
      volumes:
      - name: admin
        secret:
          secretName: etcd-admin
      containers:
      - name: tenantset
        image: localhost/tenantset:e2e
        args:
        - etcd
        - apply
        - --endpoints=https://etcd.released-etcd.svc:2379
        - --admin-dir=/var/run/tenantset/admin
        - --cluster-id=live
        - --set=released
        - --namespace=released-fraud
        - --prefix=tenants/released-fraud
        - --timeout=5m
        resources:
          limits:
            cpu: "500m"
            memory: "128Mi"
          requests:
            cpu: "10m"
            memory: "32Mi"
        volumeMounts:
        - name: admin
          readOnly: true
          mountPath: /var/run/tenantset/admin
        terminationMessagePolicy: FallbackToLogsOnError
        securityContext:
          capabilities:
            drop:
            - ALL
          readOnlyRootFilesystem: true
          allowPrivilegeEscalation: false
      restartPolicy: Never
      automountServiceAccountToken: false
      securityContext:
        runAsUser: 65534
        runAsGroup: 65534
        runAsNonRoot: true
        fsGroup: 65534
        seccompProfile:
          type: RuntimeDefault
      enableServiceLinks: false
---
apiVersion: v1
kind: Secret
metadata:
  name: model-serving-etcd
  namespace: released-fraud
  labels:
    tenantset.dev/set: released
    tenantset.dev/tenant: released-fraud
data:
  endpoints: aHR0cHM6Ly9ldGNkLnJlbGVhc2VkLWV0Y2Quc3ZjOjIzNzk=
  etcd_connection: eyJlbmRwb2ludHMiOiJodHRwczovL2V0Y2QucmVsZWFzZWQtZXRjZC5zdmM6MjM3OSIsInJvb3RfcHJlZml4IjoidGVuYW50cy9yZWxlYXNlZC1mcmF1ZCIsImNlcnRpZmljYXRlX2ZpbGUiOiJjYS5jcnQiLCJjbGllbnRfY2VydGlmaWNhdGVfZmlsZSI6InRscy5jcnQiLCJjbGllbnRfa2V5X2ZpbGUiOiJ0bHMua2V5In0=
  root_prefix: dGVuYW50cy9yZWxlYXNlZC1mcmF1ZA==
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: model-serving-etcd
  namespace: released-fraud
  labels:
    tenantset.dev/set: released
    tenantset.dev/tenant: released-fraud
  annotations:
    argocd.argoproj.io/sync-wave: "3"
spec:
  secretName: model-serving-etcd
  commonName: "_released-fraud"
  duration: "2160h0m0s"
  renewBefore: "711h25m0s"
  usages:
  - digital signature
  - client auth
  privateKey:
    algorithm: RSA
    size: 2048
    encoding: PKCS8
    rotationPolicy: Always
  issuerRef:
    name: released-etcd
    kind: ClusterIssuer
    group: cert-manager.io
---
apiVersion: batch/v1
kind: Job
metadata:
  name: etcd-apply-released-ranking-d44975b8c8
  namespace: tenantset-released
  labels:
    app.kubernetes.io/name: tenantset-etcd
    tenantset.dev/namespace: released-ranking
    tenantset.dev/set: released
    tenantset.dev/tenant: released-fraud
  annotations:
    argocd.argoproj.io/sync-wave: "4"
spec:
  backoffLimit: 10
  template:
    metadata:
      labels:
        app.kubernetes.io/name: tenantset-etcd
        sidecar.istio.io/inject: "false"
        tenantset.dev/namespace: released-ranking
    spec:
      volumes:
      - name: admin
        secret:
          secretName: etcd-admin
      containers:
      - name: tenantset
        image: localhost/tenantset:e2e
        args:
        - etcd
        - apply
        - --endpoints=https://etcd.released-etcd.svc:2379
        - --admin-dir=/var/run/tenantset/admin
        - --cluster-id=live
        - --set=released
        - --namespace=released-ranking
        - --prefix=tenants/released-ranking
        - --timeout=5m
        resources:
          limits:
            cpu: "500m"
            memory: "128Mi"
          requests:
            cpu: "10m"
            memory: "32Mi"
        volumeMounts:
        - name: admin
          readOnly: true
          mountPath: /var/run/tenantset/admin
        terminationMessagePolicy: FallbackToLogsOnError
        securityContext:
          capabilities:
            drop:
            - ALL
          readOnlyRootFilesystem: true
          allowPrivilegeEscalation: false
      restartPolicy: Never
      automountServiceAccountToken: false
      securityContext:
        runAsUser: 65534
        runAsGroup: 65534
        runAsNonRoot: true
        fsGroup: 65534
        seccompProfile:
          type: RuntimeDefault
      enableServiceLinks: false
---
apiVersion: v1
kind: Secret
metadata:
  name: model-serving-etcd
  namespace: released-ranking
  labels:
    tenantset.dev/set: released
    tenantset.dev/tenant: released-fraud
data:
  endpoints: aHR0cHM6Ly9ldGNkLnJlbGVhc2VkLWV0Y2Quc3ZjOjIzNzk=
  etcd_connection: eyJlbmRwb2ludHMiOiJodHRwczovL2V0Y2QucmVsZWFzZWQtZXRjZC5zdmM6MjM3OSIsInJvb3RfcHJlZml4IjoidGVuYW50cy9yZWxlYXNlZC1yYW5raW5nIiwiY2VydGlmaWNhdGVfZmlsZSI6ImNhLmNydCIsImNsaWVudF9jZXJ0aWZpY2F0ZV9maWxlIjoidGxzLmNydCIsImNsaWVudF9rZXlfZmlsZSI6InRscy5rZXkifQ==
  root_prefix: dGVuYW50cy9yZWxlYXNlZC1yYW5raW5n
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: model-serving-etcd
  namespace: released-ranking
  labels:
    tenantset.dev/set: released
    tenantset.dev/tenant: released-fraud
  annotations:
    argocd.argoproj.io/sync-wave: "3"
spec:
  secretName: model-serving-etcd
  commonName: "_released-ranking"
  duration: "2160h0m0s"
  renewBefore: "853h29m0s"
  usages:
  - digital signature
  - client auth
  privateKey:
    algorithm: RSA
    size: 2048
    encoding: PKCS8
    rotationPolicy: Always
  issuerRef:
    name: released-etcd
    kind: ClusterIssuer
    group: cert-manager.io
