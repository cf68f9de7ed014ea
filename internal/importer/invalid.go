package importer

import (
	"cmp"
	"maps"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/render"
)

// removeInvalid leaves out what a cluster may have and a TenantSet may not, such as a
// tenant in kube-system, and says so. Asking the render keeps its rules in one place.
func (m *importer) removeInvalid(set *yaml.RNode) error {
	for {
		_, err := render.Prepare(render.Input{Documents: []manifest.Document{{Object: set}}})
		if err == nil {
			return nil
		}
		unwanted := map[*yaml.Node]bool{}
		for _, problem := range diag.ProblemsOf(err) {
			if node := m.leaveOut(set.YNode(), problem); node != nil {
				unwanted[node] = true
			}
		}
		if len(unwanted) == 0 {
			return slices.DeleteFunc(diag.ProblemsOf(err), func(problem diag.Problem) bool { return problem.Warning })
		}
		remove(set.YNode(), unwanted)
		if len(manifest.Items(set.YNode(), "spec", "tenants")) == 0 {
			return diag.Problem{
				Message: "no namespace of the dump can be a tenant:\n" + (&Notes{notCarried: m.notes[notCarried]}).Text(""),
			}
		}
	}
}

// leaveOut returns the smallest part of the set without which a problem is gone, or nil.
func (m *importer) leaveOut(set *yaml.Node, problem diag.Problem) *yaml.Node {
	if !problem.Warning && problem.Field == "spec.mesh.knative.localCalls" {
		m.notes.add(notCarried, "spec.mesh.knative, since localCalls %s. Add it with another localCalls.", problem.Message)
		return manifest.Get(set, "spec", "mesh", "knative")
	}
	// The steps of spec.tenants[2].admins[1] and of any shorter path, padded with empty ones.
	steps := append(problem.At.Steps(), make([]diag.Step, 5)...)
	list, index, field, item := steps[1].Key, steps[2], steps[3].Key, steps[4]
	if !problem.Warning && index.InList && field == "quota" && item.Key != "" {
		entry := manifest.Items(set, "spec", list)[index.Index]
		m.notes.add(notCarried, "The quota on %s of %s, which %s.", item.Key, manifest.Text(entry, "name"), problem.Message)
		return manifest.Get(entry, field, item.Key)
	}
	if problem.Warning || !index.InList || list != "tenants" && list != "operators" {
		return nil
	}
	entry := manifest.Items(set, "spec", list)[index.Index]
	name, part := manifest.Text(entry, "name"), manifest.Get(entry, field)
	if item.InList && item.Index < len(manifest.Items(part)) {
		part = part.Content[item.Index]
	}
	switch {
	case list == "operators" && part != nil && field != "name":
		m.notes.add(notCarried, "The %s of release %s: %s.", field, name, problem.Message)
	case list == "operators":
		return nil
	case field == "etcd" && manifest.Get(part, "prefix") != nil:
		m.notes.addFor(name, notCarried,
			"the etcd prefix: %s. The namespace gets a prefix of its own and must load its models again.", problem.Message)
		return manifest.Get(part, "prefix")
	case part != nil && (field == "admins" || field == "viewers" || field == "operators"):
		m.notes.addFor(name, notCarried, "one of the %s: %s.", field, problem.Message)
	default:
		m.notes.add(notCarried, "The namespace %s: %s.", cmp.Or(name, `""`), problem.Message)
		return entry
	}
	return part
}

// remove takes nodes out of the lists and mappings that hold them.
func remove(root *yaml.Node, unwanted map[*yaml.Node]bool) {
	manifest.Walk(root, func(node *yaml.Node) {
		for key, value := range maps.Collect(manifest.Fields(node)) {
			if unwanted[value] {
				manifest.Delete(node, key)
			}
		}
		node.Content = slices.DeleteFunc(node.Content, func(item *yaml.Node) bool { return unwanted[item] })
	})
}
