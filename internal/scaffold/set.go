package scaffold

import (
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/fleet"
	"tenantset.dev/tenantset/internal/input"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/render"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// tenantSet is the file that a repository begins with.
type tenantSet struct {
	name, clusterID string
	text            string
	documents       []manifest.Document
	// root is the TenantSet among the documents.
	root     *yaml.Node
	warnings diag.Problems
}

// readSet reads a TenantSet's file, or for no file the starter.
func readSet(from string) (tenantSet, error) {
	data := []byte(Starter())
	if from != "" {
		var err error
		if data, err = readChecked(from); err != nil {
			return tenantSet{}, err
		}
	}
	documents, err := manifest.Parse(from, data)
	if err != nil {
		return tenantSet{}, err
	}
	// Errors are shown here, at the lines of the user's own file.
	loaded := render.LoadClusters(documents, fleet.Choice{})
	if err := loaded.Problems.Err(); err != nil {
		return tenantSet{}, err
	}
	root := documents[slices.IndexFunc(documents, input.IsTenantSet)].Object.YNode()
	for _, field := range []string{"delivery", "clusters"} {
		if node := manifest.Get(root, "spec", field); node != nil {
			return tenantSet{}, diag.InFile(from, node.Line,
				"run init without --from, then put this file in the place of "+setFile+" and set its delivery's path",
				"has spec.%s, and init lays out a repository only for a TenantSet without it", field)
		}
	}
	return tenantSet{
		name: manifest.Text(root, "metadata", "name"), clusterID: manifest.Text(root, "spec", "clusterID"),
		text: string(data), documents: documents, root: root, warnings: leftBehind(from, loaded.Fleets[0].Input),
	}, nil
}

// leftBehind warns of teams' files beside the one that is copied, since those teams would lose their access.
func leftBehind(from string, set *input.Set) (warnings diag.Problems) {
	if from == "" {
		return nil
	}
	for _, warning := range set.IgnoredInput(from) {
		if warning.File != "" && warning.File != from {
			warning.Remedy = "--from copies one file, so copy the teams' files to " + setFolder + "/ and render again"
			warnings = append(warnings, warning)
		}
	}
	return warnings
}

func readChecked(file string) ([]byte, error) {
	_, data, err := manifest.ReadFile(file, nil, input.MaxTenantSetMiB<<20)
	if err != nil {
		return nil, err
	}
	if err := input.CheckLimits(file, data); err != nil {
		return nil, err
	}
	return manifest.Normalize(data)
}

// withDelivery returns the file's text with spec.delivery added.
func (s tenantSet) withDelivery(tool, url string) (string, error) {
	delivery := v1alpha1.Delivery{ArgoCD: &v1alpha1.ArgoCD{RepoURL: url, Path: treeFolder}}
	if tool == Flux {
		delivery = v1alpha1.Delivery{Flux: &v1alpha1.Flux{SourceRef: v1alpha1.FluxSource{Name: s.name}, Path: treeFolder}}
	}
	if line, indent, found := s.startOfSpec(); found {
		// An encoder would drop the user's comments and empty lines, so the new lines go between the old ones.
		field := manifest.Map()
		manifest.Set(field, manifest.Value(delivery), "delivery")
		encoded, err := manifest.Append([]byte("# How the GitOps tool finds what `tenantset render` writes.\n"), field)
		var added []string
		for text := range strings.Lines(string(encoded)) {
			added = append(added, indent+text)
		}
		return strings.Join(slices.Insert(slices.Collect(strings.Lines(s.text)), line, append(added, "\n")...), ""), err
	}
	manifest.Set(s.root, manifest.Value(delivery), "spec", "delivery")
	var objects []*yaml.RNode
	for _, document := range s.documents {
		objects = append(objects, document.Object)
	}
	encoded, err := manifest.AppendDocuments(nil, objects)
	return string(encoded), err
}

// startOfSpec returns the line of the key `spec` and the indent of its fields, if those are lines below it.
func (s tenantSet) startOfSpec() (line int, indent string, found bool) {
	for pair := range slices.Chunk(s.root.Content, 2) {
		key, spec := pair[0], pair[1]
		if key.Value != "spec" || spec.Style&yaml.FlowStyle != 0 {
			continue
		}
		// JSON's nodes have no column.
		if first := spec.Content[0]; first.Line > key.Line && first.Column > key.Column {
			return key.Line, strings.Repeat(" ", first.Column-1), true
		}
	}
	return 0, "", false
}
