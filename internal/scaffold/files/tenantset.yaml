# Check this file with `tenantset validate FILE`, and expand it with `tenantset render FILE`.
# The cluster needs cert-manager and Seldon Core's CRD. `tenantset status FILE` says what it lacks.
apiVersion: tenantset.dev/v1alpha1
kind: TenantSet
metadata:
  name: ml-platform
spec:
  # The operators that tenants choose from. A namespace gets its own controller for each that it uses.
  operators:
    - {name: seldon, profile: seldon-core}
    # - {name: modelmesh, runtimes: [{name: mlserver-1.x}]}

  # ModelMesh needs an etcd. With these two lines all tenants share one, and each has its own user and keys.
  # That needs Stakater Reloader, and tenantset's image in a registry of yours.
  # etcd: [{name: main, managed: {replicas: 3}, restart: Reloader}]
  # images: {tenantset: "registry.example.com/tenantset:v0.2.0"}

  # NetworkPolicies always keep tenants apart. With Istio, AuthorizationPolicies do too.
  # mesh: {mode: Sidecar}

  # Admission policies keep a tenant's own admins from removing its NetworkPolicies, reaching the node
  # or taking another tenant's traffic. If the namespaces are already in use, begin with Warn.
  guardrails: {mode: Enforce}

  # Sizes for tenants to have. A quota holds for each of the tenant's namespaces.
  # To let tenants borrow idle GPUs, replace the GPU quota with `gpus` and `gpuPools`, which need Kueue.
  classes:
    - name: small
      quota: {requests.cpu: "8", requests.memory: 32Gi, requests.storage: 100Gi, requests.nvidia.com/gpu: "0", pods: "50"}
    - name: large
      quota: {requests.cpu: "64", requests.memory: 256Gi, requests.storage: 1Ti, requests.nvidia.com/gpu: "4", pods: "200"}

  # What every tenant gets, unless its class, its own entry or one of its namespaces says otherwise.
  defaults:
    class: small
    operators: [{name: seldon}]
    objects:
      # A quota refuses a container that requests nothing, so this gives it a request.
      - apiVersion: v1
        kind: LimitRange
        metadata: {name: default-requests}
        spec: {limits: [{type: Container, defaultRequest: {cpu: 100m, memory: 128Mi}}]}
    # The hosts that a tenant's Ingresses and other routes may claim. By default it has none.
    # allow: {hosts: ["*.$(tenantset.tenant).ml.example.com"]}

  # A tenant has one namespace with its own name, unless it lists `namespaces`.
  tenants:
    - name: team-a
      admins: [{kind: Group, name: team-a}]
    - name: team-b
      class: large
      admins: [{kind: Group, name: team-b}]
