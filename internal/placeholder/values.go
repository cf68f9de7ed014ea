package placeholder

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/manifest"
)

const labelPrefix = "labels."

// Values is what the placeholders stand for in one tenant.
type Values struct {
	// Cluster is empty in a set that names none, and Namespace for what a tenant has only once.
	Set, Cluster, Tenant, Namespace string
	Labels                          map[string]string
}

// Of returns the value of the placeholder with a name.
func (v Values) Of(name string) (string, error) {
	switch {
	case name == "set":
		return v.Set, nil
	case name == "tenant":
		return v.Tenant, nil
	case name == "cluster" && v.Cluster != "":
		return v.Cluster, nil
	case name == "cluster":
		return "", diag.Errorf(nil, "set spec.clusterID", "uses %scluster), and the cluster has no name", Start)
	case name == "namespace" && v.Namespace != "":
		return v.Namespace, nil
	case name == "namespace":
		return "", diag.Errorf(nil, "use "+Start+"tenant)",
			"uses %snamespace), but is made once for the tenant and not for each namespace", Start)
	}
	if err := CheckName(name); err != nil {
		return "", err
	}
	key := strings.TrimPrefix(name, labelPrefix)
	value, found := v.Labels[key]
	if !found {
		return "", diag.Errorf(nil, "add it to the tenant's labels, or to those of its class or the defaults",
			"uses the label %s, which tenant %s does not have", key, v.Tenant)
	}
	return value, nil
}

// CheckName returns an error for a name that no tenant could give a value. more is the caller's own names.
func CheckName(name string, more ...string) error {
	known := append([]string{"namespace", "tenant", "cluster", "set"}, more...)
	key, isLabel := strings.CutPrefix(name, labelPrefix)
	if slices.Contains(known, name) || isLabel && len(validation.IsQualifiedName(key)) == 0 {
		return nil
	}
	return diag.Errorf(nil, diag.Suggest(name, append(known, labelPrefix+"KEY"), "write $"+Start+" to keep the text"),
		"%.80q is not a known placeholder", Start+name+")")
}

// Check returns the error that a text would have for every tenant.
func Check(text string) error {
	_, err := Replace(text, func(name string) (string, error) { return "", CheckName(name) })
	return err
}

// Fill returns a text with its placeholders filled.
func (v Values) Fill(text string) (string, error) {
	if !In(text) {
		return text, nil
	}
	return Replace(text, v.Of)
}

// FillTree returns a copy of a tree in which the string values are filled, and stay strings.
// It shares the other scalars with the tree, so change it only through manifest.Set.
func (v Values) FillTree(tree *yaml.Node) (*yaml.Node, error) {
	var first error
	filled := manifest.NewCopier(tree, In).Copy(func(original string) string {
		text, err := v.Fill(original)
		first = cmp.Or(first, err)
		return text
	})
	return filled, first
}

// CheckTree is Check for each string of a tree. It must pass before FillTree, since it also refuses a placeholder
// in a key, where a value could overwrite another field.
func CheckTree(tree *yaml.Node) error {
	var first error
	manifest.Walk(tree, func(node *yaml.Node) {
		first = cmp.Or(first, Check(node.Value))
		for key := range manifest.Fields(node) {
			if In(key) && first == nil {
				first = diag.Errorf(nil, "use placeholders in values only", "has a placeholder in the key %.80q", key)
			}
		}
	})
	return first
}
