# Check this file with `tenantset validate FILE`, and expand it with `tenantset render FILE`.
# The cluster needs cert-manager, and ModelMesh's and Seldon Core's CRDs.
apiVersion: tenantset.dev/v1alpha1
kind: TenantSet
metadata:
  name: ml
spec:
  # The releases that tenants choose from. Each namespace gets a controller of its own.
  operators:
    - name: modelmesh
    - name: seldon
      profile: seldon-core

  # Each ModelMesh namespace gets a small etcd of its own. For many tenants, one shared etcd costs
  # far less: uncomment these lines, and the set runs it. It needs Stakater Reloader and tenantset's image.
  # etcd: [{name: main, managed: {replicas: 3}, restart: Reloader}]
  # images: {tenantset: "registry.example.com/tenantset:v0.2.0"}

  # NetworkPolicies always keep tenants apart. With Istio, AuthorizationPolicies do too.
  # mesh:
  #   mode: Sidecar

  # Admission policies keep a tenant's own admins from lifting its fences, reaching the node
  # or taking another tenant's traffic. On a cluster that is in use, begin with Warn.
  guardrails: {mode: Enforce}

  # For every tenant. The nearer value wins: namespace, tenant, defaults.
  defaults:
    operators: [{name: modelmesh}, {name: seldon}]
    # allow: {hosts: ["*.$(tenantset.tenant).ml.example.com"]}   # for Ingresses and other routes

  tenants:
    - name: team-a
      admins: [{kind: Group, name: team-a}]
    - name: team-b
      admins: [{kind: Group, name: team-b}]
      viewers: [{kind: User, name: auditor@example.com}]
      namespaces:
        - name: team-b-prod
        - name: team-b-dev
          operators: [{name: seldon}]
