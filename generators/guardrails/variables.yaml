# The variables that several policies use. A policy gets those that it refers to, and each parameter of
# guardrails_parameters.go is a variable too. A message cannot use one that asks the authorizer.
variables:
  - name: parameters
    expression: >-
      (params != null ? dyn(params) : dyn(namespaceObject)).metadata.?annotations.orValue({})
  - name: subresource
    expression: request.?subResource.orValue('')
  - name: ownNamespaces
    expression: >-
      request.namespace in variables.tenantNamespaces ? variables.tenantNamespaces : [request.namespace]

  # Who asks. The platform is whoever may do the same in every namespace, so nobody has to be listed.
  # An admin can act as any ServiceAccount of the tenant's, so those never count, whatever rights they have.
  - name: byOwnServiceAccount
    expression: >-
      variables.ownNamespaces.exists(n, request.userInfo.username.startsWith('system:serviceaccount:' + n + ':'))
  - name: verbs
    expression: >-
      {'CREATE': ['create'], 'UPDATE': ['update', 'patch'], 'DELETE': ['delete', 'deletecollection']}[request.operation]
  - name: byPlatform
    expression: |-
      !variables.byOwnServiceAccount && variables.verbs.exists(verb,
        authorizer.group(request.resource.group).resource(request.resource.resource)
          .subresource(variables.subresource).check(verb).allowed())

  # The GitOps tool also applies what a team wrote in its Tenant document, and render marks that.
  - name: isPlatformsWork
    expression: |-
      !('tenantset.dev/written-by-team' in object.metadata.?annotations.orValue({})) && variables.byPlatform
  # The GitOps tool is applying one of the set's own objects. It tries that in a dry run before it applies new
  # parameters, so they must not judge it. A controller may have copied the label from a tenant, so this also takes
  # the right to change the guardrails themselves.
  - name: isAppliedFromGit
    expression: |-
      'tenantset.dev/set' in object.metadata.?labels.orValue({}) && !has(object.metadata.ownerReferences) &&
      variables.isPlatformsWork && variables.mayChangeGuardrails
  - name: mayChangeGuardrails
    expression: |-
      authorizer.group('admissionregistration.k8s.io').resource('validatingadmissionpolicies').check('patch').allowed()

  # For routes. The policy defines claimedHosts.
  - name: unlistedHosts
    expression: |-
      variables.claimedHosts.filter(host, !variables.hosts.exists(allowed,
        allowed.startsWith('*') ? host.endsWith(allowed.substring(1)) : host == allowed))
  # A Service's name inside the cluster belongs to its namespace.
  - name: foreignHosts
    expression: |-
      variables.unlistedHosts.filter(host,
        !host.endsWith('.' + request.namespace + '.svc') &&
        !variables.clusterDomains.exists(domain, host.endsWith('.' + request.namespace + '.svc.' + domain)))
  - name: allowedHostsText
    expression: |-
      'Allowed hosts: ' + (size(variables.hosts) > 0 ? variables.hosts.join(', ') : 'none') +
      '. allow.hosts in the TenantSet changes that.'
  - name: allowedPathsText
    expression: |-
      'A route without a host may match only plain paths under ' + variables.paths.join(', ') + '. ' +
      variables.allowedHostsText

  # The pools' resources that a pod requests. The policy defines podSpec. An extended resource always has a limit.
  - name: gpus
    expression: |-
      variables.gpuResources.filter(gpu,
        (variables.podSpec.containers + variables.podSpec.?initContainers.orValue([])).exists(c,
          string(c.?resources.?limits[?gpu].orValue('0')) != '0'))
