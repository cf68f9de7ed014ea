# A command in Istio's init container would have its capabilities.
rules:
  - {apiGroups: [""], resources: [pods/exec], operations: [CONNECT]}
validations:
  - expression: dyn(object).?container.orValue('') != 'istio-init' || size(variables.istioImages) == 0
    message: >-
      You may run a command in any container but istio-init, which can change the pod's network. Only guardrails.mode in
      the TenantSet changes that.
