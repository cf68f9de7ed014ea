# kube-proxy sends a Service the traffic for any address in its externalIPs or its load balancer's status.
rules:
  - {apiGroups: [""], resources: [services, services/status], operations: [CREATE, UPDATE]}
variables:
  - name: keepsType
    expression: oldObject != null && object.spec.type == oldObject.spec.type
  - name: claimedHosts
    expression: "[object.spec.?externalName.orValue('')]"
  # KServe and Knative give each model such a Service, which leads to their gateway. Knative's first names the
  # model's public host.
  - name: isPlatformsAlias
    expression: |-
      object.spec.type == 'ExternalName' && (size(variables.unlistedHosts) == 0 ||
        variables.clusterDomains.exists(domain, object.spec.externalName.endsWith('.svc.' + domain))) &&
      variables.isPlatformsWork
validations:
  - expression: |-
      object.spec.type in variables.serviceTypes || variables.keepsType && object.spec == oldObject.spec ||
      variables.isPlatformsAlias || variables.isAppliedFromGit
    messageExpression: |-
      'Allowed Service types: ' + (size(variables.serviceTypes) > 0 ? variables.serviceTypes.join(', ') : 'none') +
      '. allow.serviceTypes in the TenantSet changes that.'
  - expression: |-
      object.spec.?externalIPs.orValue([]).all(ip, oldObject != null && ip in oldObject.spec.?externalIPs.orValue([]))
    message: >-
      A Service may not have externalIPs, since it would take the traffic for those addresses. Use a route, or a type
      that allow.serviceTypes in the TenantSet lists.
  - expression: |-
      variables.subresource != 'status' || object.?status.loadBalancer == oldObject.?status.loadBalancer ||
      variables.byPlatform
    message: >-
      Only the cluster's load balancer controller may set a Service's addresses. Only guardrails.mode in the TenantSet
      changes that.
