# Valid objects with many fields, which the differential test changes at random.
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, labels: {app: web}, annotations: {example.com/note: text}, finalizers: [example.com/keep]}
spec:
  replicas: 2
  minReadySeconds: 5
  revisionHistoryLimit: 3
  progressDeadlineSeconds: 300
  strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 25%, maxUnavailable: 0}}
  selector: {matchLabels: {app: web}, matchExpressions: [{key: tier, operator: In, values: [front]}]}
  template:
    metadata: {labels: {app: web, tier: front}, annotations: {example.com/note: text}}
    spec:
      serviceAccountName: web
      restartPolicy: Always
      terminationGracePeriodSeconds: 20
      priorityClassName: high
      runtimeClassName: gvisor
      schedulerName: other
      hostname: web
      subdomain: all
      os: {name: linux}
      dnsPolicy: None
      dnsConfig: {nameservers: [10.0.0.10], searches: [example.com], options: [{name: ndots, value: "2"}]}
      hostAliases: [{ip: 10.0.0.1, hostnames: [db.example.com]}]
      imagePullSecrets: [{name: mirror}]
      readinessGates: [{conditionType: example.com/ready}]
      schedulingGates: [{name: example.com/wait}]
      nodeSelector: {pool: web}
      tolerations:
        - {key: gpu, operator: Exists, effect: NoSchedule}
        - {key: example.com/spot, operator: Equal, value: "true", effect: NoExecute, tolerationSeconds: 30}
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchExpressions: [{key: pool, operator: In, values: [a]}, {key: cores, operator: Gt, values: ["4"]}]
                matchFields: [{key: metadata.name, operator: NotIn, values: [node-1]}]
          preferredDuringSchedulingIgnoredDuringExecution:
            - {weight: 10, preference: {matchExpressions: [{key: zone, operator: NotIn, values: [b]}]}}
        podAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - topologyKey: zone
              namespaces: [db]
              labelSelector: {matchLabels: {app: db}}
              matchLabelKeys: [version]
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              podAffinityTerm:
                topologyKey: kubernetes.io/hostname
                labelSelector: {matchExpressions: [{key: app, operator: In, values: [web]}]}
                namespaceSelector: {matchExpressions: [{key: team, operator: Exists}]}
      topologySpreadConstraints:
        - maxSkew: 1
          minDomains: 2
          topologyKey: zone
          whenUnsatisfiable: DoNotSchedule
          nodeTaintsPolicy: Honor
          labelSelector: {matchLabels: {app: web}}
      securityContext:
        runAsUser: 1000
        fsGroup: 1000
        supplementalGroups: [5]
        fsGroupChangePolicy: Always
        seccompProfile: {type: Localhost, localhostProfile: web.json}
        sysctls: [{name: net.ipv4.tcp_syncookies, value: "1"}]
      volumes:
        - {name: cache, emptyDir: {sizeLimit: 1Gi, medium: Memory}}
        - {name: tls, secret: {secretName: tls, defaultMode: 420, items: [{key: a, path: a.pem, mode: 256}]}}
        - {name: config, configMap: {name: web}}
        - {name: data, persistentVolumeClaim: {claimName: data}}
        - {name: models, nfs: {server: nfs.example.com, path: /models}}
        - {name: store, csi: {driver: secrets-store.csi.k8s.io}}
        - {name: self, downwardAPI: {items: [{path: labels, fieldRef: {fieldPath: metadata.labels}}]}}
        - name: all
          projected:
            sources: [{serviceAccountToken: {path: token, expirationSeconds: 3600}}, {configMap: {name: ca}}]
        - name: scratch
          ephemeral: {volumeClaimTemplate: {spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}}
      initContainers:
        - {name: proxy, image: proxy, restartPolicy: Always, startupProbe: {grpc: {port: 9000}}}
      containers:
        - name: manager
          image: example.com/web:1
          imagePullPolicy: IfNotPresent
          terminationMessagePolicy: File
          ports: [{name: http, containerPort: 8080, protocol: TCP}, {containerPort: 53}]
          env:
            - {name: A, value: a}
            - {name: POD, valueFrom: {fieldRef: {apiVersion: v1, fieldPath: metadata.name}}}
            - {name: APP, valueFrom: {fieldRef: {fieldPath: "metadata.labels['app']"}}}
            - {name: CPU, valueFrom: {resourceFieldRef: {resource: limits.cpu, divisor: 1m}}}
            - {name: KEY, valueFrom: {secretKeyRef: {name: s3, key: id}}}
          envFrom: [{prefix: WEB_, configMapRef: {name: web}}, {secretRef: {name: web}}]
          resources:
            requests: {cpu: 100m, memory: 64Mi, nvidia.com/gpu: "1"}
            limits: {cpu: "1", memory: 1Gi, nvidia.com/gpu: "1", hugepages-2Mi: 4Mi}
          volumeMounts:
            - {name: cache, mountPath: /cache, subPath: web}
            - {name: tls, mountPath: /tls, readOnly: true, mountPropagation: None}
          livenessProbe:
            httpGet: {path: /, port: http, scheme: HTTP, httpHeaders: [{name: X-Probe, value: "1"}]}
            successThreshold: 1
            periodSeconds: 5
            terminationGracePeriodSeconds: 5
          readinessProbe: {tcpSocket: {port: 8080}, successThreshold: 2, initialDelaySeconds: 1}
          lifecycle: {postStart: {exec: {command: [init]}}, preStop: {sleep: {seconds: 5}}}
          securityContext: {runAsGroup: 1000, allowPrivilegeEscalation: false, appArmorProfile: {type: RuntimeDefault}}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  serviceName: db
  replicas: 1
  podManagementPolicy: Parallel
  updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 1}}
  persistentVolumeClaimRetentionPolicy: {whenDeleted: Retain, whenScaled: Delete}
  selector: {matchLabels: {app: db}}
  template:
    metadata: {labels: {app: db}}
    spec: {containers: [{name: db, image: db, volumeMounts: [{name: data, mountPath: /data}]}]}
  volumeClaimTemplates:
    - {metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: agent}
spec:
  updateStrategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}
  selector: {matchLabels: {app: agent}}
  template: {metadata: {labels: {app: agent}}, spec: {containers: [{name: agent, image: agent}]}}
---
apiVersion: batch/v1
kind: Job
metadata: {name: once}
spec:
  parallelism: 2
  completions: 2
  backoffLimit: 1
  activeDeadlineSeconds: 60
  ttlSecondsAfterFinished: 60
  completionMode: NonIndexed
  template: {spec: {restartPolicy: Never, activeDeadlineSeconds: 60, containers: [{name: job, image: job}]}}
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: nightly}
spec:
  schedule: 0 3 * * *
  concurrencyPolicy: Forbid
  startingDeadlineSeconds: 60
  failedJobsHistoryLimit: 1
  jobTemplate: {spec: {template: {spec: {restartPolicy: OnFailure, containers: [{name: job, image: job}]}}}}
---
apiVersion: v1
kind: Service
metadata: {name: web}
spec:
  type: LoadBalancer
  sessionAffinity: ClientIP
  trafficDistribution: PreferClose
  externalTrafficPolicy: Cluster
  internalTrafficPolicy: Local
  loadBalancerSourceRanges: [10.0.0.0/8]
  selector: {app: web}
  ports: [{name: http, port: 80, targetPort: http, appProtocol: http}, {name: dns, port: 53, targetPort: 53, protocol: UDP}]
---
apiVersion: v1
kind: Service
metadata: {name: db}
spec: {type: ExternalName, externalName: db.example.com}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: web}
data: {a.yaml: text}
binaryData: {b: dGV4dA==}
---
apiVersion: v1
kind: Secret
metadata: {name: tls}
type: kubernetes.io/tls
stringData: {tls.crt: "", tls.key: ""}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: web}
automountServiceAccountToken: false
imagePullSecrets: [{name: mirror}]
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data}
spec:
  accessModes: [ReadWriteOnce, ReadOnlyMany]
  storageClassName: fast
  volumeMode: Block
  selector: {matchLabels: {disk: ssd}}
  resources: {requests: {storage: 1Gi}}
---
apiVersion: v1
kind: LimitRange
metadata: {name: sizes}
spec:
  limits:
    - type: Container
      min: {cpu: 10m}
      defaultRequest: {cpu: 100m}
      default: {cpu: "1", memory: 1Gi}
      max: {cpu: "4"}
      maxLimitRequestRatio: {cpu: "10"}
    - {type: PersistentVolumeClaim, max: {storage: 1Ti}}
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: batch}
spec:
  hard: {pods: "10", requests.cpu: "4"}
  scopes: [Terminating]
  scopeSelector: {matchExpressions: [{scopeName: PriorityClass, operator: In, values: [low]}]}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: web}
spec: {minAvailable: 50%, unhealthyPodEvictionPolicy: AlwaysAllow, selector: {matchLabels: {app: web}}}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  minReplicas: 2
  maxReplicas: 5
  metrics: [{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 70}}}]
  behavior:
    scaleDown: {stabilizationWindowSeconds: 60, selectPolicy: Min, policies: [{type: Pods, value: 1, periodSeconds: 60}]}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: web}
spec:
  podSelector: {matchLabels: {app: web}}
  policyTypes: [Ingress, Egress]
  ingress: [{from: [{namespaceSelector: {matchLabels: {team: a}}}], ports: [{port: http, protocol: TCP}]}]
  egress: [{to: [{ipBlock: {cidr: 10.0.0.0/8, except: [10.1.0.0/16]}}], ports: [{port: 80, endPort: 90}]}]
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: web}
spec:
  ingressClassName: public
  tls: [{hosts: [web.example.com], secretName: tls}]
  rules:
    - host: "*.example.com"
      http: {paths: [{path: /api, pathType: Prefix, backend: {service: {name: web, port: {number: 80}}}}]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: reader}
rules: [{apiGroups: [""], resources: [configmaps], resourceNames: [web], verbs: [get]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: reader}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: reader}
subjects: [{kind: ServiceAccount, name: web, namespace: a}, {kind: Group, apiGroup: rbac.authorization.k8s.io, name: team}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: widgets}
webhooks:
  - name: widgets.example.com
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Ignore
    matchPolicy: Exact
    reinvocationPolicy: Never
    timeoutSeconds: 5
    objectSelector: {matchLabels: {app: web}}
    clientConfig: {service: {name: web, namespace: a, port: 443, path: /mutate}}
    rules: [{operations: [CREATE], apiGroups: [example.com], apiVersions: ["*"], resources: [widgets], scope: Namespaced}]
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: fast}
provisioner: example.com/disk
reclaimPolicy: Retain
volumeBindingMode: WaitForFirstConsumer
parameters: {type: ssd}
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: high}
value: 1000
preemptionPolicy: Never
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: sized}
spec:
  selector: {matchLabels: {app: sized}}
  template:
    metadata: {labels: {app: sized}}
    spec:
      hostUsers: false
      hostPID: false
      hostNetwork: false
      shareProcessNamespace: true
      resources: {requests: {cpu: 200m}, limits: {cpu: "1", memory: 1Gi}}
      containers:
        - name: manager
          image: example.com/web:1
          resources: {requests: {cpu: 100m}, limits: {memory: 512Mi}}
          resizePolicy: [{resourceName: memory, restartPolicy: RestartContainer}]
          securityContext: {procMount: Unmasked}
