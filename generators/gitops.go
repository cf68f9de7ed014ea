package generators

import (
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/fleet"
	"tenantset.dev/tenantset/internal/kinds"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/operator"
)

const (
	argoSyncOptions    = manifest.ArgoSyncOptionsAnnotation
	argoCompareOptions = "argocd.argoproj.io/compare-options"
	fluxGroup          = "kustomize.toolkit.fluxcd.io"

	hasSubjectsAnnotation = manifest.MarkPrefix + "has-subjects"
)

// The annotations that most objects get, made once for all of them.
var (
	neverPruned = manifest.Annotations(
		argoSyncOptions, "Prune=false,Delete=false",
		// Otherwise one that has left its unit would keep the Application OutOfSync for ever.
		argoCompareOptions, "IgnoreExtraneous",
		manifest.FluxPruneAnnotation, "disabled",
	)
	withSubjects    = manifest.Annotations(hasSubjectsAnnotation, "true")
	withoutSubjects = manifest.Annotations(hasSubjectsAnnotation, "false")
)

// preventPruning marks objects that neither Argo CD nor Flux may ever prune or delete.
func preventPruning(objects ...*yaml.RNode) {
	for _, object := range objects {
		keys := [...]string{argoSyncOptions, argoCompareOptions}
		before := [...]string{manifest.Annotation(object, keys[0]), manifest.Annotation(object, keys[1])}
		neverPruned.PutOn(object)
		for i, key := range keys {
			if before[i] != "" {
				manifest.PutAnnotation(object, key, joinOptions(before[i], manifest.Annotation(object, key)))
			}
		}
	}
}

// recreateOnSync has Argo CD delete and create an object in each full sync.
func recreateOnSync(object *yaml.RNode) {
	options := joinOptions(manifest.Annotation(object, argoSyncOptions), "Force=true,Replace=true")
	manifest.PutAnnotation(object, argoSyncOptions, options)
}

// deliveredByArgoCD reports whether the set has its own Applications, which hold nothing but its units.
func deliveredByArgoCD(resolved *fleet.Fleet) bool {
	return resolved.Spec.Delivery != nil && resolved.Spec.Delivery.ArgoCD != nil
}

// joinOptions adds ours to one of Argo CD's lists, in which a source or a patch may have options too.
func joinOptions(list, ours string) string {
	options := strings.Split(ours, ",")
	nameOf := func(option string) string {
		name, _, _ := strings.Cut(strings.TrimSpace(option), "=")
		return name
	}
	var others []string
	for present := range strings.SplitSeq(list, ",") {
		replaces := func(option string) bool { return nameOf(option) == nameOf(present) }
		if present != "" && !slices.ContainsFunc(options, replaces) {
			others = append(others, present)
		}
	}
	return strings.Join(append(others, options...), ",")
}

// markForGitOps tells Argo CD and Flux how to apply a finished object.
func markForGitOps(resolved *fleet.Fleet, object *yaml.RNode) {
	id := manifest.IDOf(object)
	setWave(resolved, id, object)
	preserveOthersFields(id, object)
	if id.Group == rbacv1.GroupName {
		markRBAC(resolved, object)
	}
	// A Job cannot be changed. Ours are named by their content, and an operator's must be made anew.
	if id.Kind == "Job" &&
		manifest.Text(object.YNode(), "spec", "template", "metadata", "labels", operator.OperatorLabel) != "" {
		recreateOnSync(object)
		manifest.PutAnnotation(object, fluxGroup+"/force", "enabled")
	}
	if looksLikeSubstitution(object.YNode()) {
		manifest.PutAnnotation(object, fluxGroup+"/substitute", "disabled")
	}
}

// markRBAC works around Argo CD's way of applying RBAC objects. It runs
// `kubectl auth reconcile` first, which becomes a second owner of each field
// that it writes. A later apply can change such a field, but cannot remove it.
func markRBAC(resolved *fleet.Fleet, object *yaml.RNode) {
	// Argo CD drops an empty list before it compares, so it would not see the last subject go.
	switch {
	case !kinds.IsBinding(object):
	case kinds.IsEmptyBinding(object):
		withoutSubjects.PutOn(object)
	default:
		withSubjects.PutOn(object)
	}
	if deliveredByArgoCD(resolved) {
		// An empty value replaces the marks against pruning that a namespace's move left.
		for _, key := range []string{argoSyncOptions, argoCompareOptions} {
			manifest.PutAnnotation(object, key, manifest.Annotation(object, key))
		}
	}
}

// looksLikeSubstitution reports whether Flux's postBuild would rewrite any text, to which "$$" is an escape.
func looksLikeSubstitution(node *yaml.Node) bool {
	return manifest.AnyTextWith(node, '$', func(text string) bool {
		return strings.Contains(text, "${") || strings.Contains(text, "$$")
	})
}
