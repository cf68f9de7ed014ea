package objects

import (
	"k8s.io/apimachinery/pkg/runtime"

	"tenantset.dev/tenantset/internal/fleet"
	"tenantset.dev/tenantset/internal/manifest"
)

// Sizes returns a function that gives the bytes of the keys and values of a namespace's objects, without making them.
func (c *Catalog) Sizes() func(*fleet.ResolvedNamespace) int64 {
	sizes := map[*runtime.RawExtension]int64{}
	for entry, templates := range c.templates {
		for _, template := range templates {
			sizes[entry] += manifest.Size(template.YNode())
		}
	}
	return func(namespace *fleet.ResolvedNamespace) (size int64) {
		if len(sizes) == 0 {
			return 0
		}
		for _, list := range namespace.Objects() {
			for i := range list.Entries {
				size += sizes[&list.Entries[i]]
			}
		}
		return size
	}
}
