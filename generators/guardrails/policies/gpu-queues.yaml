# A LocalQueue named default would capture the set's own pods, and a Workload is Kueue's record of who holds which GPUs.
# An admin has no right to write them by default, so this holds where one of Kueue's roles gives it.
rules:
  - apiGroups: [kueue.x-k8s.io]
    resources: [localqueues, workloads, workloads/status]
    operations: [CREATE, UPDATE]
validations:
  - expression: variables.isPlatformsWork
    message: >-
      Only the platform may write Kueue's objects. Give a workload the label kueue.x-k8s.io/queue-name: gpus; gpus in
      the TenantSet changes what that queue holds.
