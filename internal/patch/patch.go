// Package patch applies what users supply, and refuses what it may not do.
//
// A Patcher applies kustomize's two kinds of patch, and holds each result against the object's Go type. Tenant
// does that for a tenant's unit, and also guards the fields that no patch may touch. Whether a patched unit is
// still isolated is for package render to ask of the audit.
package patch

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/lru"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/placeholder"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// cacheSize bounds each cache, so that memory stays flat when every tenant has patches of its own.
const cacheSize = 256

// Patcher applies patches. It remembers the work that tenants have in common, and is safe for concurrent use.
type Patcher struct {
	selectors *lru.Cache // by v1alpha1.PatchTarget
	results   *lru.Cache // by masking.key
}

// New returns a Patcher.
func New() *Patcher { return &Patcher{selectors: lru.New(cacheSize), results: lru.New(cacheSize)} }

// List is patches that are ready to apply.
type List struct {
	patcher *Patcher
	patches []*patch
	// offered is every object that the patches could have matched.
	offered []*yaml.RNode
	// textSize is the bytes of all patches as written.
	textSize int64
}

type selector func(*yaml.RNode) bool

type patch struct {
	content           *yaml.Node
	selects           selector
	kind              string
	at                *diag.Path
	optional, matched bool
	// forms stands in for content and selects, by namespace, where the patch has placeholders.
	forms map[string]*patch
}

// Change is what patches did to one object.
type Change struct {
	// Object was changed in place, or is as it was if Deleted is set.
	Object, Before *yaml.RNode
	Deleted        bool
	// By is the patches that matched the object, in order.
	By []*diag.Path

	// results is the object after each patch that changed it, and malformed says that one set a wrong type or name.
	results   []result
	malformed bool
}

// Last returns the patch that had the last word.
func (c Change) Last() *diag.Path { return c.By[len(c.By)-1] }

// Parse reads patches. pathOf gives the field that each one stands in. Given the values for some namespaces, it
// fills the placeholders for the objects in each. Otherwise it leaves them.
func (p *Patcher) Parse(
	entries []v1alpha1.Patch, pathOf func(index int) *diag.Path, values ...placeholder.Values,
) (*List, diag.Problems) {
	list := &List{patcher: p}
	var found diag.Collector
	for i, entry := range entries {
		parsed, err := p.parse(entry, values)
		// Only a placeholder's error is a Problem itself, with a remedy of its own.
		if _, unfilled := err.(diag.Problem); unfilled { //nolint:errorlint // A wrapped one is a syntax error.
			found.Add(placeholder.ProblemAt(pathOf(i), err))
			continue
		}
		if err != nil {
			found.Fail(pathOf(i), "write one strategic merge patch, or one JSON 6902 patch with a target", "%v", err)
			continue
		}
		parsed.at, parsed.optional = pathOf(i), entry.Optional
		list.patches = append(list.patches, parsed)
		list.textSize += int64(len(entry.Patch))
	}
	return list, found.Problems
}

func (p *Patcher) parse(entry v1alpha1.Patch, values []placeholder.Values) (*patch, error) {
	content, err := manifest.ParseValue(entry.Patch)
	if err != nil {
		return nil, fmt.Errorf("the patch cannot be read: %w", err)
	}
	if content == nil || len(content.Content) == 0 {
		return nil, errors.New("the patch is neither a mapping nor a list of operations")
	}
	if len(values) > 0 && hasPlaceholders(content, entry.Target) {
		return p.fill(content, entry.Target, values)
	}
	return p.newPatch(content, entry.Target)
}

func (p *Patcher) newPatch(content *yaml.Node, target *v1alpha1.PatchTarget) (*patch, error) {
	if target != nil {
		selects, err := p.selectorOf(*target)
		return &patch{content: content, kind: target.Kind, selects: selects}, err
	}
	id := manifest.IDOf(yaml.NewRNode(content))
	if id.Kind == "" || id.Name == "" {
		return nil, errors.New("the patch has no target, and no kind and name of its own")
	}
	return &patch{content: content, kind: id.Kind, selects: func(object *yaml.RNode) bool {
		got := manifest.IDOf(object)
		return got.Kind == id.Kind && got.Name == id.Name && (id.Namespace == "" || id.Namespace == got.Namespace)
	}}, nil
}

func (p *Patcher) selectorOf(target v1alpha1.PatchTarget) (selector, error) {
	if cached, found := p.selectors.Get(target); found {
		return cached.(selector), nil
	}
	gvk := resid.Gvk{Group: target.Group, Version: target.Version, Kind: target.Kind}
	names, errNames := types.NewSelectorRegex(&types.Selector{
		ResId: resid.ResId{Gvk: gvk, Name: target.Name, Namespace: target.Namespace},
	})
	byLabel, errLabel := labels.Parse(target.LabelSelector)
	byAnnotation, errAnnotation := labels.Parse(target.AnnotationSelector)
	if err := errors.Join(errNames, errLabel, errAnnotation); err != nil {
		return nil, fmt.Errorf("the target is not valid: %w", err)
	}
	var selects selector = func(object *yaml.RNode) bool {
		id, node := manifest.IDOf(object), object.YNode()
		_, version := resid.ParseGroupVersion(manifest.Text(node, "apiVersion"))
		return names.MatchGvk(resid.Gvk{Group: id.Group, Version: version, Kind: id.Kind}) &&
			names.MatchName(id.Name) && names.MatchNamespace(id.Namespace) &&
			byLabel.Matches(labels.Set(manifest.TextMap(node, "metadata", "labels"))) &&
			byAnnotation.Matches(labels.Set(manifest.TextMap(node, "metadata", "annotations")))
	}
	p.selectors.Add(target, selects)
	return selects, nil
}

// Apply patches objects in place, and returns a change for each one that a patch matched.
func (l *List) Apply(objects []*yaml.RNode) ([]Change, diag.Problems) {
	if tooLarge := l.checkSize(objects); tooLarge != nil {
		return nil, tooLarge
	}
	l.offered = append(l.offered, objects...)
	var changes []Change
	var problems diag.Problems
	for _, object := range objects {
		change := Change{Object: object}
		for _, patch := range l.patches {
			if content := patch.contentFor(object); content != nil && !change.Deleted {
				patch.matched = true
				problems = append(problems, l.applyOne(patch, content, &change)...)
			}
		}
		if change.By != nil {
			changes = append(changes, change)
		}
	}
	return changes, problems
}

func (l *List) applyOne(patch *patch, content *yaml.Node, change *Change) diag.Problems {
	object, id := change.Object, manifest.IDOf(change.Object)
	if change.By = append(change.By, patch.at); change.Before == nil {
		// A patch gives the object a new tree, so the old root keeps all that it had.
		change.Before = yaml.NewRNode(new(*object.YNode()))
	}
	var found diag.Collector
	switch patched, err := l.patcher.patched(object.YNode(), content); {
	case err != nil:
		found.Fail(patch.at, "correct the patch or narrow its target", "does not apply to %s: %v", id, err)
	case patched == nil:
		change.Deleted = true
	case manifest.IDOf(yaml.NewRNode(patched)) != id:
		found.Fail(patch.at, "leave those fields as they are", "changes the kind, name or namespace of %s", id)
	default:
		found.Add(checkTypes(patch.at, object, yaml.NewRNode(patched))...)
		if status := manifest.Get(patched, "status"); status != nil && len(status.Content) > 0 {
			found.Warn(patch.at, "remove it from the patch", "sets status, which has no effect since only controllers write it")
		}
		*object.YNode() = *manifest.Tidy(patched).YNode()
		change.results = append(change.results, result{patch.at, yaml.NewRNode(patched)})
		change.malformed = change.malformed || found.Problems.Err() != nil
	}
	return found.Problems
}

// Unmatched reports each patch that has matched nothing and is not optional.
func (l *List) Unmatched() diag.Problems {
	var found diag.Collector
	for _, patch := range l.patches {
		if !patch.matched && !patch.optional {
			found.Fail(patch.at, l.targets(patch.kind)+"; correct the target, or set optional: true", "matches no object")
		}
	}
	return found.Problems
}

// targets lists what a patch for a kind could have matched.
func (l *List) targets(kind string) string {
	var kinds, names []string
	for _, object := range l.offered {
		id := manifest.IDOf(object)
		kinds = append(kinds, id.Kind)
		if id.Kind == kind {
			names = append(names, id.Name)
		}
	}
	if len(names) == 0 {
		kind, names = "the kinds", kinds
	}
	slices.Sort(names)
	return "it can reach " + kind + " " + strings.Join(slices.Compact(names), ", ")
}
