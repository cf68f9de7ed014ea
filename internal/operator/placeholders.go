package operator

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/kinds"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/placeholder"
)

// The placeholders that a template is compiled with. Profiles and patches may use them, and a tenant's own too.
const (
	placeholderStart = placeholder.Start
	// namespacePlaceholder stands for the namespace that the copy runs in.
	namespacePlaceholder = placeholderStart + "namespace)"
	// herePlaceholder stands for the object's own namespace, which differs where each watched one has it.
	herePlaceholder = placeholderStart + "here)"
	// watchedPlaceholder stands for the namespaces that it watches, separated by commas.
	watchedPlaceholder = placeholderStart + "watched)"

	// scalarPlaceholder is watchedPlaceholder as a YAML value, quoted only where a name such as "no" needs it.
	scalarPlaceholder = placeholderStart + "watchedScalar)"
	// itemsPlaceholder, in double quotes, is watchedPlaceholder as the items of a list.
	itemsPlaceholder = placeholderStart + "watchedItems)"
)

// prepareCopiers comes after the last change to a template's objects.
func (t *Template) prepareCopiers() {
	t.copiers, t.clusterScoped = make([]*manifest.Copier, len(t.objects)), nil
	for i, entry := range t.objects {
		t.copiers[i] = manifest.NewCopier(entry.object.YNode(), placeholder.In)
		if entry.placement == clusterScoped {
			t.clusterScoped = append(t.clusterScoped, manifest.IDOf(entry.object))
		}
	}
}

// shareConstantParts comes just before prepareCopiers, in a template that many copies are made of.
func (t *Template) shareConstantParts() {
	for _, entry := range t.objects {
		manifest.ShareConstantParts(entry.object.YNode(), placeholder.In, editedParts(entry.object)...)
	}
}

// editedParts returns the parts of an object, beside its root, in which the edits of a copy begin.
func editedParts(object *yaml.RNode) []*yaml.Node {
	node := object.YNode()
	return slices.Concat(
		[]*yaml.Node{manifest.Get(node, "metadata"), kinds.PodTemplate(object)},
		kinds.Containers(kinds.PodSpec(object)), manifest.Items(node, "webhooks"),
	)
}

// fill returns an object of a copy, for the namespace here. The error is that of its first placeholder without a value.
func (i Instance) fill(object *manifest.Copier, here string) (*yaml.RNode, error) {
	var first error
	filled := object.Copy(func(original string) string {
		text, err := placeholder.Replace(i.fillLists(original), func(name string) (string, error) {
			return i.valueOf(name, here)
		})
		if err != nil {
			first = cmp.Or(first, err)
			return original
		}
		return text
	})
	return yaml.NewRNode(filled), first
}

func (i Instance) valueOf(name, here string) (string, error) {
	switch name {
	case "namespace":
		return i.Watches[0], nil
	case "here":
		return here, nil
	case "watched":
		return strings.Join(i.Watches, ","), nil
	}
	return i.Tenant.Of(name)
}

// blockItem is itemsPlaceholder in a file that was written again for its settings or images.
var blockItem = regexp.MustCompile(`(?m)^([ \t]*- )"` + regexp.QuoteMeta(itemsPlaceholder) + `"$`)

// fillLists fills the placeholders that a configuration file has for the watched namespaces.
func (i Instance) fillLists(text string) string {
	if strings.Contains(text, itemsPlaceholder) {
		text = blockItem.ReplaceAllString(text, `${1}"`+strings.Join(i.Watches, "\"\n${1}\"")+`"`)
		text = strings.ReplaceAll(text, itemsPlaceholder, strings.Join(i.Watches, `", "`))
	}
	if strings.Contains(text, scalarPlaceholder) {
		scalar, _ := manifest.Append(nil, manifest.String(strings.Join(i.Watches, ","))) // any string can be written
		text = strings.ReplaceAll(text, `"`+scalarPlaceholder+`"`, scalarPlaceholder)
		text = strings.ReplaceAll(text, scalarPlaceholder, strings.TrimSpace(string(scalar)))
	}
	return text
}

// checkPlaceholders refuses a placeholder that nothing would fill.
func (c *compiler) checkPlaceholders() {
	for _, object := range c.objects {
		manifest.Walk(object.YNode(), func(node *yaml.Node) {
			if !placeholder.In(node.Value) {
				return
			}
			_, err := placeholder.Replace(Instance{}.fillLists(node.Value), func(name string) (string, error) {
				return "", placeholder.CheckName(name, "watched", "here")
			})
			for _, problem := range diag.ProblemsOf(err) {
				c.refuse(object, "has an unknown placeholder: "+problem.Message, problem.Remedy)
			}
		})
	}
	for _, object := range c.shared {
		if hasPlaceholder(object) {
			c.refuse(object, "has a placeholder, but is shared by the whole cluster and belongs to no tenant's namespace",
				"remove the placeholder, or list the object under drop")
		}
	}
}

func hasPlaceholder(object *yaml.RNode) (found bool) {
	manifest.Walk(object.YNode(),
		func(node *yaml.Node) { found = found || strings.Contains(node.Value, placeholderStart) })
	return found
}
