package input

import (
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/manifest"
)

// Sources returns every path that the TenantSet names as a source, of an operator or of objects, for any cluster.
// The files there are input, and are never applied as they are.
func (s *Set) Sources() []string { return s.sources }

func sourcesIn(set *yaml.Node) []string {
	sources := appendSources(nil, manifest.Get(set, "spec"))
	slices.Sort(sources)
	return slices.Compact(sources)
}

func appendSources(sources []string, node *yaml.Node) []string {
	for key, value := range manifest.Fields(node) {
		listsObjects := key == "objects" || key == "clusterObjects"
		for _, item := range manifest.Items(value) {
			source := manifest.Text(item, "source")
			if source != "" && (key == "operators" || listsObjects && manifest.Get(item, "kind") == nil) {
				sources = append(sources, source)
			} else if !listsObjects && key != "operators" {
				sources = appendSources(sources, item)
			}
		}
		sources = appendSources(sources, value)
	}
	return sources
}
