package operator

import (
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/kinds"
	"tenantset.dev/tenantset/internal/manifest"
)

func replicasOf(object *yaml.RNode) string {
	if replicas := manifest.Get(object.YNode(), "spec", "replicas"); replicas != nil {
		return replicas.Value
	}
	return ""
}

// recordReplicas runs before the patches, so that removeContestedFields can tell the install's replicas from the user's.
func (c *compiler) recordReplicas() {
	c.installedReplicas = map[*yaml.RNode]string{}
	for _, object := range c.objects {
		c.installedReplicas[object] = replicasOf(object)
	}
}

// removeContestedFields removes fields of an install that a GitOps tool and a controller would set in turn, for ever.
func (c *compiler) removeContestedFields() {
	for _, object := range c.objects {
		switch node := object.YNode(); kinds.Of(object) {
		case "HorizontalPodAutoscaler":
			target := manifest.Get(node, "spec", "scaleTargetRef")
			scaled := find(c.objects, ref{manifest.Text(target, "kind"), manifest.Text(target, "name")})
			if scaled != nil && replicasOf(scaled) == c.installedReplicas[scaled] {
				manifest.Delete(scaled.YNode(), "spec", "replicas")
			}
		case "ServiceAccount":
			// OpenShift adds to this list, which has one owner even when it is empty.
			if len(manifest.Items(node, "imagePullSecrets")) == 0 {
				manifest.Delete(node, "imagePullSecrets")
			}
		}
	}
}
