package describe

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/fleet"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/render"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// Values says where some tenants' values come from.
type Values struct {
	// Tenants has an entry for each tenant on each of its clusters.
	Tenants []TenantValues `json:"tenants"`
}

// TenantValues is one tenant on one cluster.
type TenantValues struct {
	Name    string `json:"name"`
	Cluster string `json:"cluster,omitempty"`
	// Percentile is the lowest percent of a rollout that reaches the tenant.
	Percentile int32             `json:"percentile"`
	Values     []Value           `json:"values"`
	Namespaces []NamespaceValues `json:"namespaces"`
}

// NamespaceValues is what a namespace sets over its tenant's values, and the releases that it ends up with.
type NamespaceValues struct {
	Name   string  `json:"name"`
	Values []Value `json:"values"`
}

// Value is one value, as it is written, and its layer. A built-in default is written nowhere.
type Value struct {
	Field string `json:"field"`
	Value any    `json:"value"`
	Layer string `json:"layer"`
	File  string `json:"file,omitempty"`
	Line  int    `json:"line,omitempty"`
	// Path is the field as that file has it.
	Path string `json:"path,omitempty"`
}

// Tenants describes the tenants that the plans have selected.
func Tenants(plans render.Plans) *Values {
	all := &Values{}
	for _, plan := range plans {
		for _, name := range plan.Selected {
			all.Tenants = append(all.Tenants, origins{plan.Fleet}.tenant(plan.Fleet.Tenant(name)))
		}
	}
	slices.SortStableFunc(all.Tenants, func(a, b TenantValues) int { return cmp.Compare(a.Name, b.Name) })
	return all
}

// origins finds where one cluster's values are written.
type origins struct{ *fleet.Fleet }

func (o origins) tenant(tenant *fleet.ResolvedTenant) TenantValues {
	described := TenantValues{
		Name: tenant.Name, Cluster: o.ListedCluster(), Percentile: fleet.Percentile(tenant.Name),
		Values: o.values(tenant.Layers.Values()),
	}
	for field, value := range map[string]any{
		"state": v1alpha1.Active, "isolation": v1alpha1.Enforced, "namespaceOwner": v1alpha1.OwnedByTenantSet,
	} {
		if !slices.ContainsFunc(described.Values, func(v Value) bool { return v.Field == field }) {
			described.Values = append(described.Values, Value{Field: field, Value: value, Layer: "built-in default"})
		}
	}
	slices.SortStableFunc(described.Values, func(a, b Value) int { return cmp.Compare(a.Field, b.Field) })
	for _, namespace := range tenant.Namespaces {
		isInherited := func(value fleet.Value) bool { return value.Layer.Level != fleet.NamespaceLevel }
		own := o.values(slices.DeleteFunc(namespace.Layers.Values(), isInherited))
		described.Namespaces = append(described.Namespaces,
			NamespaceValues{namespace.Name, orEmpty(append(own, o.releases(namespace)...))})
	}
	return described
}

func (o origins) values(values []fleet.Value) (described []Value) {
	for _, value := range values {
		field, written := value.Field.String(), value.Value
		// The values of these lists' entries have lines of their own.
		if field == "clusters" || field == "namespaces" {
			names := []string{}
			for _, entry := range manifest.Items(manifest.Value(written)) {
				names = append(names, manifest.Text(entry, "name"))
			}
			written = names
		}
		if name := objectName(manifest.Value(written)); name != "" {
			// The nearer wins among objects of one kind and name.
			described = slices.DeleteFunc(described, func(v Value) bool {
				return v.Field == field && objectName(manifest.Value(v.Value)) == name
			})
		}
		described = append(described, o.value(field, written, layerName(value.Layer), value.At))
	}
	return described
}

// releases returns what serves a namespace after the rollouts.
func (o origins) releases(namespace *fleet.ResolvedNamespace) (described []Value) {
	choice := "the only release"
	for _, value := range namespace.Layers.Values() {
		if value.Field.String() == "operators" {
			choice = layerName(value.Layer)
		}
	}
	for _, operator := range namespace.Operators {
		release, layer, at := operator.Release, choice, operator.At
		if count := len(operator.Rollouts); count > 0 {
			layer, at = "rollout from "+operator.Rollouts[0].From, operator.Rollouts[count-1].At
		}
		described = append(described, o.value("release", release.Name, layer, at))
		if field := "version of " + release.Name; operator.Tuning.Version != release.Version {
			described = append(described, o.value(field, operator.Tuning.Version, choice, operator.At.Child("version")))
		} else if release.Version != "" {
			described = append(described, o.value(field, release.Version, "release", release.At.Child("version")))
		}
	}
	return described
}

func (o origins) value(field string, value any, layer string, at *diag.Path) Value {
	if o.Input.WrittenAt(at).String() != at.String() {
		layer += ", as cluster " + o.Cluster() + " has it"
	}
	place := o.Locate(diag.Problems{{At: at}})[0]
	return Value{field, value, layer, place.File, place.Line, place.Field}
}

func layerName(layer fleet.Layer) string {
	switch layer.Level {
	case fleet.SpecLevel:
		return "spec"
	case fleet.DefaultsLevel:
		return "defaults"
	case fleet.ClusterDefaultsLevel:
		return "defaults of cluster " + layer.Settings.Name
	case fleet.ClassLevel:
		return "class " + layer.Settings.Name
	case fleet.TenantLevel:
		return "tenant"
	case fleet.TenantDocumentLevel:
		return "Tenant document"
	case fleet.TenantClusterLevel:
		return "entry for cluster " + layer.Settings.Name
	default:
		return "namespace"
	}
}

// objectName returns a manifest's kind and name, or "" for any other value.
func objectName(value *yaml.Node) string {
	if name := manifest.Text(value, "metadata", "name"); name != "" {
		return manifest.Text(value, "kind") + " " + name
	}
	return ""
}

// WriteJSON writes the values as one object.
func (v *Values) WriteJSON(out io.Writer) error { return writeJSON(out, v) }

// Text returns a table for each tenant and each of its namespaces. emphasize is applied to their headings.
func (v *Values) Text(emphasize func(string) string) string {
	p := &page{emphasize: emphasize}
	for _, tenant := range v.Tenants {
		p.heading("Tenant %s%s", tenant.Name, onCluster(tenant.Cluster))
		p.valueTable(tenant.Values)
		fmt.Fprintf(p, "  A rollout by percent reaches it from %d on.\n", tenant.Percentile)
		for _, namespace := range tenant.Namespaces {
			p.heading("Namespace %s%s, beside its tenant's values", namespace.Name, onCluster(tenant.Cluster))
			p.valueTable(namespace.Values)
		}
	}
	return strings.TrimPrefix(p.String(), "\n")
}

// maxValueWidth keeps a table readable. JSON has each value whole.
const maxValueWidth = 48

func (p *page) valueTable(values []Value) {
	table := tabwriter.NewWriter(p, 0, 0, 2, ' ', 0)
	for _, value := range values {
		text := []rune(flowText(manifest.Value(value.Value)))
		if len(text) > maxValueWidth {
			text = append(text[:maxValueWidth-1], '…')
		}
		fmt.Fprintf(table, "  %s\t%s\t%s", value.Field, string(text), value.Layer)
		if value.Line > 0 {
			fmt.Fprintf(table, " (%s:%d)", value.File, value.Line)
		}
		fmt.Fprintln(table)
	}
	_ = table.Flush() // It writes to memory.
}

// flowText writes a value on one line, for people. An entry that has only a name is that name.
func flowText(value *yaml.Node) string {
	var parts []string
	for _, item := range manifest.Items(value) {
		parts = append(parts, flowText(item))
	}
	for key, inner := range manifest.Fields(value) {
		parts = append(parts, key+": "+flowText(inner))
	}
	switch quoted := strconv.Quote(value.Value); {
	case objectName(value) != "":
		return objectName(value)
	case value.Kind == yaml.SequenceNode:
		return "[" + strings.Join(parts, ", ") + "]"
	case len(parts) == 1 && manifest.Text(value, "name") != "":
		return manifest.Text(value, "name")
	case value.Kind == yaml.MappingNode:
		return "{" + strings.Join(parts, ", ") + "}"
	case value.Value == "" || quoted != `"`+value.Value+`"`:
		return quoted
	}
	return value.Value
}
