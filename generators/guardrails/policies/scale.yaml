# A Scale has no labels, so the set's workloads are known by name. An autoscaler would scale on the tenant's behalf.
rules:
  - {apiGroups: [apps], resources: [deployments/scale, statefulsets/scale], operations: [UPDATE]}
  - {apiGroups: [autoscaling], resources: [horizontalpodautoscalers], operations: [CREATE, UPDATE]}
matchConditions:
  - name: changes-the-spec
    expression: oldObject == null || object.?spec != oldObject.?spec
variables:
  - name: target
    expression: |-
      variables.subresource == 'scale'
      ? (request.resource.resource == 'deployments' ? 'Deployment/' : 'StatefulSet/') + request.name
      : dyn(object).spec.scaleTargetRef.kind + '/' + dyn(object).spec.scaleTargetRef.name
  # The autoscaler also finds a kind that is written in lower case.
  - name: isOurs
    expression: variables.workloads.exists(workload, workload.lowerAscii() == variables.target.lowerAscii())
  - name: hasParameters
    expression: size(variables.tenantNamespaces) > 0
validations:
  - expression: variables.hasParameters && !variables.isOurs || variables.isPlatformsWork
    message: >-
      This workload comes from the TenantSet, where the operator's replicas changes its size. You may scale workloads of
      your own, and restart a controller by deleting its pod.
