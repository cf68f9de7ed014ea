package importer

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/manifest"
)

// object is one object of a dump.
type object struct {
	manifest.ID
	node *yaml.Node
}

func (o object) label(key string) string { return manifest.Text(o.node, "metadata", "labels", key) }

// deletion is the command that deletes the object.
func (o object) deletion() string {
	command := "kubectl delete " + strings.TrimSuffix(strings.ToLower(o.Kind)+"."+o.Group, ".") + " " + o.Name
	if o.Namespace != "" {
		command += " -n " + o.Namespace
	}
	return "`" + command + "`"
}

// dump is a cluster's objects. Of two with one identity, the later counts.
type dump struct {
	byID map[manifest.ID]object
	// byKind is sorted, so that the order of the dump does not matter.
	byKind map[schema.GroupKind][]object
}

// checkKeys refuses a key in the wrong case, or a kind that is garbled or missing, which would drop a tenant
// or its people without a word.
func checkKeys(documents []manifest.Document) error {
	var problems diag.Problems
	for _, document := range documents {
		node := document.Object.YNode()
		key, want := manifest.Miscased(node)
		if isObject := manifest.Get(node, "kind") != nil || want == "apiVersion" || want == "kind"; key != "" && isObject {
			problems = append(problems, diag.Problem{
				File: document.File, Line: document.Line(), Field: key,
				Message: "is not a known field", Remedy: diag.Suggest(key, []string{want}, ""),
			})
		}
		if id := manifest.IDOf(document.Object); id.Kind == "" && manifest.Get(node, "apiVersion") != nil && id.Name != "" {
			problems = append(problems, diag.Problem{
				File: document.File, Line: document.Line(), Field: "kind", Message: "is missing", Remedy: "add it",
			})
		} else if manifest.HasGarbledKind(id) || id.Kind != "Profile" && strings.EqualFold(id.Kind, "Profile") {
			problems = append(problems, diag.Problem{
				File: document.File, Line: document.Line(), Field: "kind",
				Message: fmt.Sprintf("%.80q is a kind that no cluster serves", id.Kind), Remedy: "correct its spelling",
			})
		}
	}
	return problems.Err()
}

func newDump(documents []manifest.Document) dump {
	d := dump{byID: map[manifest.ID]object{}, byKind: map[schema.GroupKind][]object{}}
	for _, document := range documents {
		if id := manifest.IDOf(document.Object); id.Name != "" {
			d.byID[id] = object{id, document.Object.YNode()}
		}
	}
	byName := func(a, b object) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	}
	for _, o := range slices.SortedFunc(maps.Values(d.byID), byName) {
		kind := schema.GroupKind{Group: o.Group, Kind: o.Kind}
		d.byKind[kind] = append(d.byKind[kind], o)
	}
	return d
}

func (d dump) all(group, kind string) []object {
	return d.byKind[schema.GroupKind{Group: group, Kind: kind}]
}

// core returns an object of the core group. Its node is nil if the dump lacks it.
func (d dump) core(kind, namespace, name string) object {
	return d.byID[manifest.ID{Kind: kind, Namespace: namespace, Name: name}]
}

func (d dump) namespace(name string) object { return d.core("Namespace", "", name) }

// controller is an operator's Deployment, and the container that is the operator.
type controller struct {
	object
	container *yaml.Node
}

// controllers finds an operator by its image, or by upstream's name for its Deployment.
func (d dump) controllers(image, deployment string) []controller {
	var found []controller
	for _, o := range d.all("apps", "Deployment") {
		containers := manifest.Items(o.node, "spec", "template", "spec", "containers")
		i := slices.IndexFunc(containers, func(container *yaml.Node) bool {
			name, _ := manifest.SplitImage(manifest.Text(container, "image"))
			return strings.Contains(name[strings.LastIndex(name, "/")+1:], image)
		})
		if i < 0 && o.Name == deployment && len(containers) > 0 {
			i = max(0, slices.IndexFunc(containers, func(container *yaml.Node) bool {
				return manifest.Text(container, "name") == "manager"
			}))
		}
		if i >= 0 {
			found = append(found, controller{o, containers[i]})
		}
	}
	return found
}

// env returns a variable's value, where the Deployment alone can tell it.
func (c controller) env(name string) string {
	for _, variable := range slices.Backward(manifest.Items(c.container, "env")) {
		if manifest.Text(variable, "name") != name {
			continue
		}
		field := manifest.Text(variable, "valueFrom", "fieldRef", "fieldPath")
		if key, isAnnotation := strings.CutPrefix(field, "metadata.annotations"); isAnnotation {
			return manifest.Text(c.node, "spec", "template", "metadata", "annotations", strings.Trim(key, "[]'"))
		}
		if field == "metadata.namespace" {
			return c.Namespace
		}
		return manifest.Text(variable, "value")
	}
	return ""
}

// flag returns a flag's value, with a $(VARIABLE) filled in.
func (c controller) flag(name string) (value string) {
	args := slices.Concat(manifest.Texts(c.container, "command"), manifest.Texts(c.container, "args"))
	for i, arg := range args {
		if given, inline := strings.CutPrefix(arg, name+"="); inline {
			value = given
		} else if arg == name && i+1 < len(args) {
			value = args[i+1]
		}
	}
	if variable, isVariable := strings.CutPrefix(value, "$("); isVariable {
		return c.env(strings.TrimSuffix(variable, ")"))
	}
	return value
}
