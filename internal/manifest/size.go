package manifest

import "sigs.k8s.io/kustomize/kyaml/yaml"

// MaxUnitMiB is the largest Size that a tenant's unit may have.
const MaxUnitMiB = 128

// Size returns the bytes of all keys and values under a node.
func Size(node *yaml.Node) int64 {
	if summary := summaryOf(node); summary != nil {
		return int64(summary.Line)
	}
	size := int64(len(node.Value))
	for _, child := range node.Content {
		size += Size(child)
	}
	return size
}

// Size returns the bytes of all keys and values of a unit.
func (u *Unit) Size() (size int64) {
	for object := range u.All() {
		size += Size(object.YNode())
	}
	return size
}
