# A pod gets GPUs only through its namespace's queue, and only on its tenant's pools. Kueue holds a pod back in one of
# two ways: with a scheduling gate, or by suspending its Job, which gpu-jobs.yaml guards. The pods of any other kind
# that Kueue suspends cannot be told from forged ones, so those take the queue's label themselves and get the gate.
#
# This is apart from pods.yaml so that only a set with pools pays for it.
rules:
  - {apiGroups: [""], resources: [pods], operations: [CREATE, UPDATE]}
variables:
  - name: podSpec
    expression: dyn(object.spec)
  - name: labels
    expression: object.metadata.?labels.orValue({})
  - name: isNew
    expression: oldObject == null && size(variables.gpus) > 0
  - name: isChanged
    expression: oldObject != null && size(variables.gpus) > 0 && !has(object.metadata.deletionTimestamp)

  - name: isGated
    expression: variables.podSpec.?schedulingGates.orValue([]).exists(gate, gate.name == 'kueue.x-k8s.io/admission')
  - name: losesGate
    expression: |-
      variables.isChanged && !variables.isGated &&
      dyn(oldObject.spec).?schedulingGates.orValue([]).exists(gate, gate.name == 'kueue.x-k8s.io/admission')
  # Kueue labels the pods of a StatefulSet only after they are created.
  - name: namesTheQueue
    expression: |-
      'kueue.x-k8s.io/queue-name' in variables.labels ? variables.labels['kueue.x-k8s.io/queue-name'] == 'gpus'
      : 'kueue.x-k8s.io/pod-suspending-parent' in object.metadata.?annotations.orValue({})
  - name: isOfAJob
    expression: |-
      (oldObject == null ? object : oldObject).metadata.?ownerReferences.orValue([]).exists(owner,
        owner.apiVersion == 'batch/v1' && owner.kind == 'Job' && owner.?controller.orValue(false))
  # Kueue adds this label to what it admits.
  - name: isAdmitted
    expression: "'kueue.x-k8s.io/local-queue-name' in variables.labels"

  # While a pod has the gate, Kueue has yet to add a pool's labels to its nodeSelector.
  - name: selector
    expression: variables.podSpec.?nodeSelector.orValue({})
  - name: selected
    expression: variables.selector.map(key, key + '=' + variables.selector[key])
  - name: isOnOwnPools
    expression: |-
      variables.gpus.all(gpu, variables.gpuPools.map(pool, pool.split(',')).exists(pool, pool[0] == gpu &&
        pool.all(part, part == gpu || part in variables.selected ||
          variables.isGated && !(part.split('=')[0] in variables.selector))))
  - name: hasPoolsOfEachResource
    expression: variables.gpus.all(gpu, variables.gpuPools.exists(pool, pool.split(',')[0] == gpu))

  # Without these, Kueue could no longer stop the pod. It stops a Job's pods through the Job, which finds them by label.
  - name: keepsKueuesMarks
    expression: |-
      ['labels', 'annotations'].all(field, [object, oldObject].all(pod,
        dyn(pod.metadata)[?field].orValue({}).all(key, !key.startsWith('kueue.x-k8s.io/') ||
          dyn(object.metadata)[?field][?key] == dyn(oldObject.metadata)[?field][?key])))
  - name: keepsOwner
    expression: |-
      object.metadata.?ownerReferences == oldObject.metadata.?ownerReferences && (!variables.isOfAJob ||
        oldObject.metadata.?labels.orValue({}).all(key, variables.labels[?key] == oldObject.metadata.labels[?key]))
validations:
  - expression: |-
      !variables.isNew || !variables.hasPoolsOfEachResource ||
      (variables.isAdmitted
       ? !variables.isGated && variables.isOfAJob && variables.byPlatform
       : variables.isGated && variables.namesTheQueue)
    message: >-
      A pod that requests a GPU must wait in its namespace's queue. Put the label kueue.x-k8s.io/queue-name: gpus on
      its Deployment, StatefulSet, LeaderWorkerSet or Job, and for any other kind on the pod's template alone. If the
      label is there, Kueue does not manage this namespace's pods. Only guardrails.mode in the TenantSet changes that.
  # During a StatefulSet's rollout, Kueue itself opens the gate of an old pod that it has not admitted.
  - expression: "!variables.losesGate || variables.isAdmitted"
    message: >-
      A pod with GPUs keeps its scheduling gate until Kueue has admitted it. You may delete the pod. Only
      guardrails.mode in the TenantSet changes that.
  - expression: "!variables.isNew && !variables.losesGate || variables.isOnOwnPools"
    messageExpression: |-
      'A pod may request GPUs only from a pool of its tenant. Allowed resources, each with its node labels: ' +
      (size(variables.gpuPools) > 0 ? variables.gpuPools.join('; ') : 'none') + '. gpus in the TenantSet changes that.'
  - expression: |-
      !variables.isChanged || !variables.losesGate && variables.keepsKueuesMarks && variables.keepsOwner ||
      variables.byPlatform
    message: >-
      Only Kueue may take a pod with GPUs out of its queue. Leave its scheduling gate, its owner, its Job's labels and
      all that begins with kueue.x-k8s.io/ as they are; you may delete the pod. Only guardrails.mode in the TenantSet
      changes that.
