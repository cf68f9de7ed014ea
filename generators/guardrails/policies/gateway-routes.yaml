# A Gateway API route claims only the tenant's hosts, or without a host the tenant's paths, whoever writes it.
rules:
  - apiGroups: [gateway.networking.k8s.io]
    resources: [httproutes, grpcroutes, tlsroutes, tcproutes, udproutes]
    operations: [CREATE, UPDATE]
matchConditions:
  - name: changes-the-spec
    expression: oldObject == null || object.?spec != oldObject.?spec
variables:
  - name: spec
    expression: dyn(object).spec
  - name: claimedHosts
    expression: variables.spec.?hostnames.orValue([])
  # In a mesh, such a route changes only calls to or from its own namespace.
  - name: isForServices
    expression: |-
      size(variables.spec.?parentRefs.orValue([])) > 0 && !has(variables.spec.useDefaultGateways) &&
      variables.spec.parentRefs.all(parent, parent.?group == optional.of('') && parent.?kind == optional.of('Service'))
  # KServe also routes by a header that names the model, on all paths or on those of the inference APIs.
  # Neither the path nor the header may be another tenant's, even if the other is the tenant's own.
  - name: keepsToOwnPaths
    expression: |-
      request.kind.kind == 'HTTPRoute' && size(variables.spec.?rules.orValue([])) > 0 &&
      variables.spec.rules.all(rule, size(rule.?matches.orValue([])) > 0 && rule.matches.all(match,
        match.?path.type.orValue('') in ['PathPrefix', 'Exact'] &&
        [match.?headers.orValue([]).filter(h, h.name.lowerAscii() == 'x-gateway-model-name')].all(models,
          models.all(model, model.?type.orValue('Exact') == 'Exact' && model.value.startsWith(variables.ownModels)) &&
          (variables.paths.exists(own, (match.path.value + '/').startsWith(own)) ||
           size(models) > 0 && match.path.value.matches('^/(v[12](/.*)?)?$')))))
  - name: ownModels
    expression: "'publishers/' + request.namespace + '/'"
validations:
  - expression: size(variables.foreignHosts) == 0 || variables.isAppliedFromGit
    messageExpression: "'The host ' + variables.foreignHosts[0] + ' is not allowed. ' + variables.allowedHostsText"
  - expression: |-
      size(variables.claimedHosts) > 0 || variables.isForServices || variables.keepsToOwnPaths ||
      variables.isAppliedFromGit
    messageExpression: |-
      variables.allowedPathsText + ' The header X-Gateway-Model-Name must be exact and begin with ' +
      variables.ownModels + '. With it, the path may also be / or under /v1 or /v2.'
