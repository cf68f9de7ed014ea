package generators

import (
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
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

// gitOpsMarks is the annotations that most objects get, made once for all of them.
type gitOpsMarks struct {
	waves              map[string]manifest.Marks
	hasSubjects        map[bool]manifest.Marks
	lastApplied, merge manifest.Marks
}

func newGitOpsMarks() gitOpsMarks {
	marks := gitOpsMarks{
		waves: map[string]manifest.Marks{}, hasSubjects: map[bool]manifest.Marks{},
		lastApplied: manifest.Annotations(corev1.LastAppliedConfigAnnotation, ""),
		merge:       manifest.Annotations(manifest.FluxApplyAnnotation, "Merge"),
	}
	for _, wave := range []string{foundationWave, fenceWave, lastWave} {
		marks.waves[wave] = manifest.Annotations(manifest.ArgoSyncWaveAnnotation, wave)
	}
	for _, has := range []bool{false, true} {
		marks.hasSubjects[has] = manifest.Annotations(hasSubjectsAnnotation, strconv.FormatBool(has))
	}
	return marks
}

// preventPruning marks objects that neither Argo CD nor Flux may ever prune or delete.
func preventPruning(objects ...*yaml.RNode) {
	for _, object := range objects {
		addOptions(object, argoSyncOptions, "Prune=false", "Delete=false")
		// Otherwise one that has left its unit would keep the Application OutOfSync for ever.
		addOptions(object, argoCompareOptions, "IgnoreExtraneous")
		manifest.PutAnnotation(object, manifest.FluxPruneAnnotation, "disabled")
	}
}

// recreateOnSync has Argo CD delete and create an object in each full sync.
func recreateOnSync(object *yaml.RNode) {
	addOptions(object, argoSyncOptions, "Force=true", "Replace=true")
}

// deliveredByArgoCD reports whether the set has its own Applications, which hold nothing but its units.
func deliveredByArgoCD(resolved *fleet.Fleet) bool {
	return resolved.Spec.Delivery != nil && resolved.Spec.Delivery.ArgoCD != nil
}

// addOptions adds to one of Argo CD's lists, in which a source or a patch may have options too.
func addOptions(object *yaml.RNode, annotation string, options ...string) {
	nameOf := func(option string) string {
		name, _, _ := strings.Cut(strings.TrimSpace(option), "=")
		return name
	}
	var others []string
	for present := range strings.SplitSeq(manifest.Annotation(object, annotation), ",") {
		replaces := func(option string) bool { return nameOf(option) == nameOf(present) }
		if present != "" && !slices.ContainsFunc(options, replaces) {
			others = append(others, present)
		}
	}
	manifest.PutAnnotation(object, annotation, strings.Join(append(others, options...), ","))
}

// markForGitOps tells Argo CD and Flux how to apply a finished object.
func (g *Generator) markForGitOps(object *yaml.RNode) {
	id := manifest.IDOf(object)
	g.setWave(id, object)
	g.preserveOthersFields(id, object)
	if id.Group == rbacv1.GroupName {
		g.markRBAC(object)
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
func (g *Generator) markRBAC(object *yaml.RNode) {
	if kinds.IsBinding(object) {
		// Argo CD drops an empty list before it compares, so it would not see the last subject go.
		g.marks.hasSubjects[!kinds.IsEmptyBinding(object)].PutOn(object)
	}
	if deliveredByArgoCD(g.fleet) {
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
