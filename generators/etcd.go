package generators

import (
	"sigs.k8s.io/kustomize/kyaml/yaml"
	"tenantset.dev/tenantset/schemas"
)

func etcdObjects(site) []*yaml.RNode                 { return nil }
func sharedEtcdObjects(*schemas.Fleet) []*yaml.RNode { return nil }
