package generators

import (
	"sigs.k8s.io/kustomize/kyaml/yaml"
	"tenantset.dev/tenantset/schemas"
)

func networkPolicies(site) []*yaml.RNode                                           { return nil }
func meshPolicies(site) []*yaml.RNode                                              { return nil }
func meshLabels(site) map[string]string                                            { return nil }
func sharedPolicies(*schemas.Fleet) []*yaml.RNode                                  { return nil }
func sharesWithGateway(*schemas.ResolvedNamespace, *schemas.ResolvedOperator) bool { return false }
