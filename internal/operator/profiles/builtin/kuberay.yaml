watch: {flag: --watch-namespace, list: true}
# Given a configuration file, the operator ignores every flag, the watch switch too.
removeFlags: [--config]
reviewed: true
customResources: [rayclusters.ray.io, raycronjobs.ray.io, rayjobs.ray.io, rayservices.ray.io]
pods:
  - name: head
    podLabels: {ray.io/node-type: head}
    serves:
      # The dashboard and the client port run any code that they are sent.
      - {ports: [8265], to: [ManagementShares, Operator]}
      - {ports: [10001], to: [ManagementShares]}
      # The operator checks Ray Serve by the pod's IP, and so without an identity.
      - {ports: [8000], path: /-/healthz, to: [Operator, Peers]}
  - name: node
    podLabels: {ray.io/is-ray-node: "yes"}
    serves:
      - {ports: [8000], to: [Shares]}
      - {ports: [8080], to: [Monitoring]}
