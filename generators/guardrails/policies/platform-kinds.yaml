# These kinds can undo a fence or claim a host in more ways than a policy could check. An admin has no right to them
# by default, so this holds where an operator's role or an aggregated one gives it.
rules:
  - apiGroups: [networking.istio.io]
    resources: [envoyfilters, gateways, sidecars, workloadentries, workloadgroups]
    operations: &writes [CREATE, UPDATE]
  - {apiGroups: [extensions.istio.io], resources: [wasmplugins], operations: *writes}
  - {apiGroups: [gateway.networking.k8s.io], resources: [gateways, listenersets], operations: *writes}
  - {apiGroups: [cilium.io], resources: [ciliumnetworkpolicies], operations: *writes}
  - {apiGroups: [k8s.ovn.org], resources: [egressfirewalls], operations: *writes}
  - apiGroups: [projectcalico.org, crd.projectcalico.org, crd.antrea.io]
    resources: [networkpolicies]
    operations: *writes
matchConditions:
  # A CiliumNetworkPolicy may have its rules in specs.
  - name: changes-the-spec
    expression: oldObject == null || object.?spec != oldObject.?spec || object.?specs != oldObject.?specs
validations:
  - expression: variables.isPlatformsWork
    message: >-
      Only the platform may write this kind. You may write NetworkPolicies, AuthorizationPolicies and routes; shares,
      egress and allow.hosts in the TenantSet open more.
