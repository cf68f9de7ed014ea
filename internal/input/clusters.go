package input

import (
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// partialSuffix ends the name of a definition in the schema whose required fields may come from a cluster's entry.
const partialSuffix = "Partial"

// definitionFor names the schema of a TenantSet. With clusters, required fields are looked for in each one's spec.
func definitionFor(set *yaml.Node) string {
	if len(manifest.Items(set, "spec", "clusters")) > 0 {
		return v1alpha1.TenantSetKind + partialSuffix
	}
	return v1alpha1.TenantSetKind
}

// OnCluster returns the set as it is on one entry of spec.clusters: with that entry laid over spec, and its name as
// the clusterID. The entry's defaults are left where they are, since they are a layer of their own. The result's
// Problems are those that only the merged spec has.
func (s *Set) OnCluster(index int) *Set {
	merged := *s
	merged.Collector, merged.overridden = diag.Collector{}, map[string]*diag.Path{}
	spec := manifest.Get(s.checked, "spec")
	entry := withoutKeys(manifest.Items(spec, "clusters")[index], "name", "defaults")
	own := merged.overrides(diag.Spec(), diag.Spec("clusters").Index(index)).mapping(withoutKeys(spec, "clusters"), entry)
	// Tenants are most of a set, and the same on every cluster.
	manifest.Set(own, manifest.List(), "tenants")

	whole := s.schema.Definitions[v1alpha1.TenantSetKind].Properties["spec"].Definition()
	_, missing, rejected := checkSchema(s.schema, whole, "", own, diag.Spec())
	for _, problem := range missing {
		problem.Line = 0
		if !merged.Rejected(problem) {
			merged.Add(problem)
		}
	}
	merged.incomplete = rejected
	merged.Spec = v1alpha1.TenantSetSpec{}
	if err := manifest.Decode(own, &merged.Spec); err != nil {
		merged.Add(undecodable(s.document, err))
	}
	merged.Spec.Clusters, merged.Spec.Tenants = s.Spec.Clusters, s.Spec.Tenants
	merged.Spec.ClusterID = s.Spec.Clusters[index].Name
	return &merged
}

// override is one field of a merge: where it lies in the result, and where the cluster's entry has it.
// The merge works on nodes and knows no field by name, so that every field of spec can differ by cluster.
type override struct {
	*Set
	at, writtenAt *diag.Path
}

func (s *Set) overrides(at, writtenAt *diag.Path) override { return override{s, at, writtenAt} }

// value keeps a null, which decodes as a field that is left out, and in an operator's settings removes a key.
func (o override) value(base, over *yaml.Node) *yaml.Node {
	switch isInSpec := o.at.Parent().Parent() == nil; {
	case base != nil && base.Kind == yaml.MappingNode && over.Kind == yaml.MappingNode:
		return o.mapping(base, over)
	case isInSpec && hasNamedEntries(base) && hasNamedEntries(over):
		return o.namedList(base, over)
	}
	o.overridden[o.at.String()] = o.writtenAt
	return over
}

func (o override) mapping(base, over *yaml.Node) *yaml.Node {
	merged := withoutKeys(base)
	for key, value := range manifest.Fields(over) {
		manifest.Set(merged, o.overrides(o.at.Child(key), o.writtenAt.Child(key)).value(manifest.Get(base, key), value), key)
	}
	return merged
}

// namedList keeps the base's entries at their indexes. A name that the cluster repeats stays repeated, to be reported.
func (o override) namedList(base, over *yaml.Node) *yaml.Node {
	merged := manifest.List(slices.Clone(base.Content)...)
	for j, entry := range over.Content {
		i := slices.IndexFunc(base.Content, func(other *yaml.Node) bool {
			return manifest.Text(other, "name") == manifest.Text(entry, "name")
		})
		if i < 0 || merged.Content[i] != base.Content[i] {
			i, merged.Content = len(merged.Content), append(merged.Content, nil)
		}
		merged.Content[i] = o.overrides(o.at.Index(i), o.writtenAt.Index(j)).value(merged.Content[i], entry)
	}
	return merged
}

func hasNamedEntries(list *yaml.Node) bool {
	return slices.ContainsFunc(manifest.Items(list), func(entry *yaml.Node) bool {
		return manifest.Get(entry, "name") != nil
	})
}

// WrittenAt returns where a field of the set is written, which on a cluster may be in that cluster's entry.
func (s *Set) WrittenAt(at *diag.Path) *diag.Path {
	if at == nil || len(s.overridden) == 0 || at.IsElsewhere() {
		return at
	}
	if written := s.overridden[at.String()]; written != nil {
		return written
	}
	return s.WrittenAt(at.Parent()).Follow(at.Last())
}

// ClusterNames returns the names in a TenantSet's spec.clusters, unchecked.
func ClusterNames(set manifest.Document) (names []string) {
	for _, entry := range manifest.Items(set.Object.YNode(), "spec", "clusters") {
		names = append(names, manifest.Text(entry, "name"))
	}
	return names
}
