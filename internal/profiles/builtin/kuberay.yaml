watch: {flag: --watch-namespace, list: true}
# Given a configuration file, the operator ignores every flag, the watch switch too.
removeFlags: [--config]
reviewed: true
customResources: [rayclusters.ray.io, raycronjobs.ray.io, rayjobs.ray.io, rayservices.ray.io]
