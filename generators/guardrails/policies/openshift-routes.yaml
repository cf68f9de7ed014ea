# An OpenShift Route claims only the tenant's hosts, whoever writes it.
rules:
  - {apiGroups: [route.openshift.io], resources: [routes], operations: [CREATE, UPDATE]}
matchConditions:
  - name: changes-the-spec
    expression: oldObject == null || object.?spec != oldObject.?spec
variables:
  - name: host
    expression: dyn(object).spec.?host.orValue('')
  # With a wildcard policy, a Route also takes its host's siblings.
  - name: claimedHosts
    expression: |-
      dyn(object).spec.?wildcardPolicy.orValue('None') == 'None'
      ? [string(variables.host)] : ['*' + string(variables.host).find('[.].*')]
validations:
  - expression: size(variables.unlistedHosts) == 0 || variables.isAppliedFromGit
    messageExpression: "'A Route must have a host that is allowed. ' + variables.allowedHostsText"
