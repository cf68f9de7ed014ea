# An operator that knows nothing of Istio, with a webhook and two kinds of Job.
apiVersion: v1
kind: ServiceAccount
metadata: {name: widgets, namespace: widgets-system}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: widgets, namespace: widgets-system}
spec:
  selector: {matchLabels: {app: widgets}}
  template:
    metadata: {labels: {app: widgets}}
    spec:
      serviceAccountName: widgets
      containers:
        - name: manager
          image: example.com/widgets:1
          ports: [{name: webhook, containerPort: 9443}, {name: metrics, containerPort: 8080}]
          volumeMounts: [{name: cert, mountPath: /cert}]
      volumes: [{name: cert, secret: {secretName: widgets-cert}}]
---
apiVersion: v1
kind: Service
metadata: {name: widgets, namespace: widgets-system}
spec:
  selector: {app: widgets}
  ports: [{port: 443, targetPort: webhook}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: widgets}
webhooks:
  - name: widgets.example.com
    admissionReviewVersions: [v1]
    sideEffects: None
    clientConfig: {service: {name: widgets, namespace: widgets-system}}
    rules: [{apiGroups: [""], apiVersions: [v1], resources: [configmaps], operations: [CREATE]}]
---
apiVersion: batch/v1
kind: Job
metadata: {name: migrate, namespace: widgets-system}
spec:
  template:
    spec: {restartPolicy: Never, containers: [{name: job, image: "example.com/widgets:1"}]}
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: sweep, namespace: widgets-system}
spec:
  schedule: "@daily"
  jobTemplate:
    spec:
      template:
        spec: {restartPolicy: Never, containers: [{name: job, image: "example.com/widgets:1"}]}
