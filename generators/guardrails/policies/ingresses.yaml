# An Ingress claims only the tenant's hosts, or without a host the tenant's paths, whoever writes it.
rules:
  - {apiGroups: [networking.k8s.io], resources: [ingresses], operations: [CREATE, UPDATE]}
matchConditions:
  - name: changes-the-route
    expression: |-
      oldObject == null || object.?spec != oldObject.?spec ||
      object.metadata.?annotations != oldObject.metadata.?annotations
variables:
  - name: rules
    expression: object.?spec.rules.orValue([])
  - name: claimedHosts
    expression: |-
      variables.rules.map(rule, has(rule.host), rule.host) +
      object.?spec.tls.orValue([]).map(tls, tls.?hosts.orValue([]).join(' ')).join(' ').split(' ').filter(h, h != '')
  # An annotation can have a controller read any path as a regular expression.
  - name: takesOthersPaths
    expression: |-
      variables.rules.exists(rule, !has(rule.host) && !(has(rule.http) && rule.http.paths.all(p,
        p.?path.orValue('').matches('^[A-Za-z0-9_/.-]+$') && variables.paths.exists(own, p.path.startsWith(own)))))
  - name: claimsByAnnotation
    expression: object.metadata.?annotations.orValue({}).exists(key, key.matches('/server-alias$|-snippets?$'))
validations:
  - expression: size(variables.foreignHosts) == 0 || variables.isAppliedFromGit
    messageExpression: "'The host ' + variables.foreignHosts[0] + ' is not allowed. ' + variables.allowedHostsText"
  - expression: "!variables.takesOthersPaths || variables.isAppliedFromGit"
    messageExpression: variables.allowedPathsText
  - expression: "!has(object.spec.defaultBackend) && !variables.claimsByAnnotation || variables.isAppliedFromGit"
    messageExpression: |-
      'An Ingress may not have a defaultBackend, a server-alias or a snippet, which can take requests for any host. ' +
      variables.allowedHostsText
