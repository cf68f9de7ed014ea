# When Kueue admits a Job, it puts the label local-queue-name on the Job's template, and gpu-pods.yaml admits the pods
# for that. So nobody else may put it there, or run more pods under it than Kueue counts.
rules:
  - {apiGroups: [batch], resources: [jobs], operations: [CREATE, UPDATE, DELETE]}
variables:
  - name: job
    expression: "dyn(object != null ? object : oldObject)"
  - name: podSpec
    expression: variables.job.spec.template.spec
  - name: isAdmitted
    expression: |-
      'kueue.x-k8s.io/local-queue-name' in variables.job.spec.template.?metadata.?labels.orValue({}) &&
      size(variables.gpus) > 0
  - name: staysAsAdmitted
    expression: |-
      object.spec.template == oldObject.spec.template && object.spec.parallelism <= oldObject.spec.parallelism &&
      (object.spec.suspend || !oldObject.spec.suspend) &&
      object.metadata.?ownerReferences == oldObject.metadata.?ownerReferences &&
      object.metadata.?labels[?'kueue.x-k8s.io/queue-name'] == oldObject.metadata.?labels[?'kueue.x-k8s.io/queue-name']
  # Unless a request says otherwise, a Job's pods outlive it.
  - name: leavesPods
    expression: |-
      variables.job.?status.?active.orValue(0) > 0 &&
      !(dyn(request).?options.?propagationPolicy.orValue('') in ['Background', 'Foreground'])
validations:
  - expression: |-
      request.operation == 'DELETE' || !variables.isAdmitted ||
      request.operation == 'UPDATE' && (variables.staysAsAdmitted || variables.isPlatformsWork)
    message: >-
      Only Kueue may start a Job with GPUs, or give it more pods. Create a Job with the label
      kueue.x-k8s.io/queue-name: gpus, and without kueue.x-k8s.io/local-queue-name in its template. Only
      guardrails.mode in the TenantSet changes that.
  - expression: request.operation != 'DELETE' || !variables.isAdmitted || !variables.leavesPods
    message: >-
      The Job's pods would keep their GPUs outside the queue. Delete it with the propagation policy Background, as
      kubectl does. Only guardrails.mode in the TenantSet changes that.
