# A VirtualService claims only the tenant's hosts, or for any host of a gateway the tenant's paths, whoever writes it.
rules:
  - {apiGroups: [networking.istio.io], resources: [virtualservices], operations: [CREATE, UPDATE]}
matchConditions:
  - name: changes-the-spec
    expression: oldObject == null || object.?spec != oldObject.?spec
variables:
  - name: spec
    expression: dyn(object).?spec.orValue({})
  - name: specHosts
    expression: variables.spec.?hosts.orValue([])
  - name: routes
    expression: variables.spec.?http.orValue([])
  # Istio reads a name without a dot as a Service of this namespace.
  - name: claimedHosts
    expression: variables.specHosts.filter(host, host != '*' && !host.matches('^[a-z0-9-]+$'))
  # Knative lists NAME.NAMESPACE beside NAME.NAMESPACE.svc. From a tenant it could be a public name, as example.dev is.
  - name: areKnativesShortNames
    expression: |-
      variables.foreignHosts.all(host,
        host.split('.').size() == 2 && host.endsWith('.' + request.namespace) && !host.contains('*') &&
        host + '.svc' in variables.specHosts) && variables.isPlatformsWork
  - name: isForAnyHost
    expression: size(variables.specHosts) == 0 || '*' in variables.specHosts
  # Without a gateway, it is for every sidecar.
  - name: isForGatewaysOnly
    expression: |-
      size(variables.spec.?gateways.orValue([])) > 0 && !variables.spec.gateways.exists(g, g.matches('(^|/)mesh$')) &&
      variables.routes.all(route, route.?match.orValue([]).all(match,
        !match.?gateways.orValue([]).exists(g, g.matches('(^|/)mesh$'))))
  # Seldon routes gRPC by a header that names the namespace.
  - name: keepsToOwnPaths
    expression: |-
      !has(variables.spec.tcp) && !has(variables.spec.tls) &&
      variables.routes.all(route, size(route.?match.orValue([])) > 0 && route.match.all(match,
        variables.paths.exists(own,
          match.?uri.prefix.orValue('').startsWith(own) || (match.?uri.exact.orValue('') + '/').startsWith(own)) ||
        match.?headers[?'namespace'].?exact.orValue('') == request.namespace))
validations:
  - expression: size(variables.foreignHosts) == 0 || variables.areKnativesShortNames || variables.isAppliedFromGit
    messageExpression: |-
      'The hosts ' + variables.foreignHosts.join(', ') + ' are not allowed. ' + variables.allowedHostsText
  - expression: |-
      !variables.isForAnyHost || variables.isForGatewaysOnly && variables.keepsToOwnPaths || variables.isAppliedFromGit
    messageExpression: "'The host * needs a gateway other than mesh. ' + variables.allowedPathsText"
