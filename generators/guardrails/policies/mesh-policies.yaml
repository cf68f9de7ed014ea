# A tenant's Istio policies may narrow what the fences admit, and may not reach other namespaces' sidecars.
rules:
  - apiGroups: [security.istio.io]
    resources: [authorizationpolicies, peerauthentications]
    operations: [CREATE, UPDATE]
  - {apiGroups: [networking.istio.io], resources: [serviceentries], operations: [CREATE, UPDATE]}
matchConditions:
  - name: changes-the-spec
    expression: oldObject == null || object.?spec != oldObject.?spec
variables:
  - name: spec
    expression: dyn(object).?spec.orValue({})
  - name: isFenced
    expression: "!('Ingress' in variables.unfenced)"
  # All fields of a source must match, so one that names only the tenant is enough.
  - name: admitsOthers
    expression: |-
      request.kind.kind == 'AuthorizationPolicy' && variables.spec.?action.orValue('ALLOW') == 'ALLOW' &&
      !variables.spec.?rules.orValue([]).all(rule, size(rule.?from.orValue([])) > 0 && rule.from.all(from,
        size(from.?source.namespaces.orValue([])) > 0 &&
          from.source.namespaces.all(name, name in variables.ownNamespaces) ||
        size(from.?source.principals.orValue([])) > 0 &&
          from.source.principals.all(name,
            name.matches('^[^/]+/ns/[^/]+/sa/[^/]+$') && name.split('/')[2] in variables.ownNamespaces)))
  - name: takesPlaintext
    expression: |-
      request.kind.kind == 'PeerAuthentication' && (
        variables.spec.?mtls.mode.orValue('') != 'STRICT' ||
        variables.spec.?portLevelMtls.orValue({}).exists(port,
          variables.spec.portLevelMtls[port].?mode.orValue('') != 'STRICT'))
  - name: isExported
    expression: request.kind.kind == 'ServiceEntry' && variables.spec.?exportTo.orValue([]) != ['.']
validations:
  - expression: "!variables.isFenced || !variables.admitsOthers || variables.isPlatformsWork"
    messageExpression: |-
      'Each rule of an ALLOW policy must name its callers, by namespaces or principals in ' +
      variables.ownNamespaces.join(', ') + '. shares in the TenantSet admits others.'
  - expression: "!variables.isFenced || !variables.takesPlaintext || variables.isPlatformsWork"
    message: >-
      A PeerAuthentication may only be STRICT. modelStores and shares in the TenantSet admit callers without a sidecar.
  - expression: "!variables.isExported || variables.isPlatformsWork"
    message: >-
      A ServiceEntry must have exportTo: ["."], or it would redirect other tenants' calls. Only guardrails.mode in the
      TenantSet changes that.
