# Only the platform changes or deletes the set's objects. The selector also sees the labels that an object had before.
rules:
  - {apiGroups: ["*"], resources: ["*/*"], operations: [CREATE, UPDATE, DELETE]}
objectSelector:
  matchExpressions: [{key: tenantset.dev/set, operator: Exists}]
matchConditions:
  # A kubelet's rights are for single objects, so it would not count as the platform.
  - name: not-a-kubelet
    expression: "!('system:nodes' in request.userInfo.groups)"
variables:
  # None of the set's objects has an owner. One that does got the label from a controller that copies labels.
  - name: wasOurs
    expression: |-
      oldObject != null && 'tenantset.dev/set' in oldObject.metadata.?labels.orValue({}) &&
      (!has(oldObject.metadata.ownerReferences) || request.kind.kind in
        ['NetworkPolicy', 'AuthorizationPolicy', 'PeerAuthentication', 'ResourceQuota', 'LimitRange'])
  - name: becomesOurs
    expression: |-
      object != null && 'tenantset.dev/set' in object.metadata.?labels.orValue({}) &&
      !has(object.metadata.ownerReferences) && !variables.wasOurs
  - name: namespaceIsBeingDeleted
    expression: has(dyn(namespaceObject).metadata.deletionTimestamp)
  - name: oldAnnotations
    expression: oldObject.metadata.?annotations.orValue({})
  - name: newAnnotations
    expression: object.metadata.?annotations.orValue({})
  - name: toolsKeys
    expression: "'(tenantset[.]dev|argoproj[.]io|fluxcd[.]io)/'"
  # It stays ours, gets no owner that the garbage collector would follow, and tells the GitOps tool nothing new.
  - name: keepsMarks
    expression: |-
      request.operation == 'UPDATE' && !has(object.metadata.ownerReferences) &&
      oldObject.metadata.labels.all(key, object.metadata.?labels[?key] == oldObject.metadata.labels[?key]) &&
      object.metadata.labels.all(key, key in oldObject.metadata.labels || !key.matches(variables.toolsKeys)) &&
      [variables.oldAnnotations, variables.newAnnotations].all(annotations, annotations.all(key,
        !key.matches(variables.toolsKeys) || variables.oldAnnotations[?key] == variables.newAnnotations[?key]))
  - name: isFilledByOthers
    expression: request.kind.kind + '/' + oldObject.metadata.name in variables.filledByOthers
  # An operator keeps status and finalizers on its own resources, and may hold a lock in a ConfigMap's annotation.
  - name: isOperatorsBookkeeping
    expression: |-
      request.resource.resource + '.' + request.resource.group in variables.operatorResources
      ? object.?spec == oldObject.?spec
      : request.kind.kind == 'ConfigMap' &&
        ['data', 'binaryData', 'immutable'].all(field, dyn(object)[?field] == dyn(oldObject)[?field])
validations:
  - expression: |-
      !variables.wasOurs || variables.namespaceIsBeingDeleted || variables.byPlatform ||
      variables.keepsMarks && (variables.isFilledByOthers || variables.isOperatorsBookkeeping)
    message: >-
      This object comes from the TenantSet, so it can be changed only there: see the tenant's operators, patches,
      shares, admins and quota. You may create objects of your own, and restart a controller by deleting its pod.
  - expression: "!variables.becomesOurs || variables.byPlatform"
    message: >-
      The label tenantset.dev/set marks the objects that come from the TenantSet. Remove it from an object of your own.
