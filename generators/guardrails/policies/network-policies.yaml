# NetworkPolicies add up, so one of the tenant's may name only peers that the fences admit anyway.
rules:
  - {apiGroups: [networking.k8s.io], resources: [networkpolicies], operations: [CREATE, UPDATE]}
matchConditions:
  - name: changes-the-spec
    expression: oldObject == null || object.?spec != oldObject.?spec
variables:
  # The peers of each rule, by direction. A rule with none is for everyone.
  - name: peers
    expression: |-
      {'Ingress': object.?spec.ingress.orValue([]).map(rule, rule.?from.orValue([])),
       'Egress': object.?spec.egress.orValue([]).map(rule, rule.?to.orValue([]))}
  # All parts of a selector must hold, so one that names the tenant's namespaces is enough.
  - name: opened
    expression: |-
      ['Ingress', 'Egress'].filter(direction, !(direction in variables.unfenced) &&
        !variables.peers[direction].all(peers, size(peers) > 0 && peers.all(peer, !has(peer.ipBlock) && (
          !has(peer.namespaceSelector) ||
          peer.namespaceSelector.?matchLabels[?'kubernetes.io/metadata.name'].orValue('') in variables.ownNamespaces ||
          peer.namespaceSelector.?matchExpressions.orValue([]).exists(e,
            e.key == 'kubernetes.io/metadata.name' && e.operator == 'In' &&
            e.values.all(name, name in variables.ownNamespaces))))))
validations:
  - expression: "!('Ingress' in variables.opened) || variables.isPlatformsWork"
    messageExpression: |-
      'A NetworkPolicy may admit only pods of this namespace or, by kubernetes.io/metadata.name, of ' +
      variables.ownNamespaces.join(', ') + '. shares in the TenantSet admits others.'
  - expression: "!('Egress' in variables.opened) || variables.isPlatformsWork"
    messageExpression: |-
      'A NetworkPolicy may allow egress only to pods of this namespace or, by kubernetes.io/metadata.name, of ' +
      variables.ownNamespaces.join(', ') + '. egress.to in the TenantSet allows more.'
