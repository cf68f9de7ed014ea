# Has Flux apply a unit's fences and rights before its workloads, so that a refused workload holds up neither.
# List this folder under components: beside gotk-components.yaml. It needs kustomize-controller 1.8 or later.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - target: {kind: Deployment, name: kustomize-controller}
    patch: |
      - op: add
        path: /spec/template/spec/containers/0/args/-
        value: --custom-apply-stage-kinds=LimitRange,networking.k8s.io/NetworkPolicy,security.istio.io/AuthorizationPolicy,security.istio.io/PeerAuthentication,rbac.authorization.k8s.io/Role,rbac.authorization.k8s.io/RoleBinding
