# The API server has filled in the default class by now. The old annotation outranks the field.
rules:
  - {apiGroups: [""], resources: [persistentvolumeclaims], operations: [CREATE, UPDATE]}
variables:
  - name: classes
    expression: |-
      (oldObject == null ? [object] : [object, oldObject]).map(claim,
        claim.metadata.?annotations[?'volume.beta.kubernetes.io/storage-class']
          .orValue(claim.spec.?storageClassName.orValue('')))
  - name: keepsClass
    expression: oldObject != null && variables.classes[0] == variables.classes[1]
validations:
  - expression: |-
      '*' in variables.storageClasses || variables.classes[0] in variables.storageClasses || variables.keepsClass ||
      variables.isAppliedFromGit
    messageExpression: |-
      'Allowed storage classes: ' +
      (size(variables.storageClasses) > 0 ? variables.storageClasses.join(', ') : 'none') +
      '. allow.storageClasses in the TenantSet changes that.'
