package patch

import (
	"cmp"
	"regexp"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/placeholder"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// placeholders returns what placeholders stand for in each of the tenant's namespaces.
func (t *tenantPatcher) placeholders() []placeholder.Values {
	var values []placeholder.Values
	for _, namespace := range t.tenant.Namespaces {
		values = append(values, t.tenant.Placeholders(namespace.Name))
	}
	return values
}

func hasPlaceholders(content *yaml.Node, target *v1alpha1.PatchTarget) (found bool) {
	if target != nil {
		found = slices.ContainsFunc(
			[]string{target.Name, target.Namespace, target.LabelSelector, target.AnnotationSelector}, placeholder.In)
	}
	return found || placeholder.In(content.Value) ||
		slices.ContainsFunc(content.Content, func(node *yaml.Node) bool { return hasPlaceholders(node, nil) })
}

// fill returns a patch that has a form for each namespace. The patch is parsed before it is filled, so
// that a value cannot change its structure.
func (p *Patcher) fill(content *yaml.Node, target *v1alpha1.PatchTarget, all []placeholder.Values) (*patch, error) {
	if err := placeholder.CheckTree(content); err != nil {
		return nil, err
	}
	whole := &patch{forms: map[string]*patch{}}
	for _, values := range all {
		filled, errContent := values.FillTree(content)
		filledTarget, errTarget := fillTarget(target, values)
		if err := cmp.Or(errContent, errTarget); err != nil {
			return nil, err
		}
		form, err := p.newPatch(filled, filledTarget)
		if err != nil {
			return nil, err
		}
		whole.kind, whole.forms[values.Namespace] = form.kind, form
	}
	return whole, nil
}

func fillTarget(target *v1alpha1.PatchTarget, values placeholder.Values) (*v1alpha1.PatchTarget, error) {
	if target == nil {
		return nil, nil
	}
	// A name and a namespace are regular expressions, in which a value must match only itself.
	quoted := func(name string) (string, error) {
		value, err := values.Of(name)
		return regexp.QuoteMeta(value), err
	}
	filled := *target
	var errs [4]error
	filled.Name, errs[0] = placeholder.Replace(target.Name, quoted)
	filled.Namespace, errs[1] = placeholder.Replace(target.Namespace, quoted)
	filled.LabelSelector, errs[2] = values.Fill(target.LabelSelector)
	filled.AnnotationSelector, errs[3] = values.Fill(target.AnnotationSelector)
	return &filled, cmp.Or(errs[:]...)
}

// contentFor returns what the patch does to an object, or nil if it does not select that.
func (p *patch) contentFor(object *yaml.RNode) *yaml.Node {
	form := p
	if p.forms != nil {
		form = p.forms[manifest.IDOf(object).Namespace]
	}
	if form == nil || !form.selects(object) {
		return nil
	}
	return form.content
}
