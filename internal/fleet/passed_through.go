package fleet

import (
	"strings"

	"k8s.io/apimachinery/pkg/api/validation"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/placeholder"
	"tenantset.dev/tenantset/internal/validate/apirules"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// checkAnnotationKey is checkKey for an annotation, whose domain may have capitals.
func (r *resolver) checkAnnotationKey(at *diag.Path, key string) {
	r.checkKey(at, strings.ToLower(key))
}

// checkNamespaceLabels checks labels without placeholders.
func (r *resolver) checkNamespaceLabels(at *diag.Path, labels map[string]string) {
	before := len(r.Problems)
	if r.checkLabels(at, labels); len(r.Problems) == before {
		r.Add(apirules.PodSecurityLabels(at, labels)...)
	}
}

// checkOption checks what an option of a release puts into its objects.
func (r *resolver) checkOption(at *diag.Path, option v1alpha1.Option) {
	r.Add(apirules.Annotations(at.Child("annotations"), option.Annotations)...)
	for name := range sortedEntries(option.Env) {
		if !placeholder.In(name) {
			r.check(variableName, at.Child("env", name), name)
		}
	}
	for i, rule := range option.Rules {
		if len(rule.APIGroups) == 0 || len(rule.Resources) == 0 || len(rule.Verbs) == 0 {
			r.Fail(at.Child("rules").Index(i), `list at least one of each; the core group is ""`,
				"has no apiGroups, no resources or no verbs")
		}
	}
}

// LargeAnnotationsAt returns the field of the Namespace's largest annotation if all of them together
// are near the API server's limit, and otherwise nil.
func (n *ResolvedNamespace) LargeAnnotationsAt() *diag.Path {
	size, largest := 0, ""
	for key, value := range n.Annotations {
		size += len(key) + len(value)
		if most := len(n.Annotations[largest]); len(value) > most || len(value) == most && key > largest {
			largest = key
		}
	}
	if size < validation.TotalAnnotationSizeLimitB/2 {
		return nil
	}
	sets := func(s *settings) bool { _, set := s.NamespaceAnnotations[largest]; return set }
	return n.Layers.find(sets).At.Child("namespaceAnnotations", largest)
}
