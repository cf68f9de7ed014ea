package operator

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/kustomize/api/filters/patchjson6902"
	"sigs.k8s.io/kustomize/api/filters/patchstrategicmerge"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/kio"
	"sigs.k8s.io/kustomize/kyaml/resid"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// Patches is a list of kustomize-style patches, and what they have done so far.
type Patches struct {
	entries []*patch
	touched map[*yaml.RNode][]*diag.Path
	deleted map[*yaml.RNode]bool
	offered []manifest.ID
}

type patch struct {
	content  *yaml.Node
	selects  func(*yaml.RNode) bool
	kind     string
	optional bool
	path     *diag.Path
	matched  bool
}

// ParsePatches reads patches. pathOf gives the field that each one stands in.
func ParsePatches(list []v1alpha1.Patch, pathOf func(index int) *diag.Path) (*Patches, diag.Problems) {
	patches := &Patches{touched: map[*yaml.RNode][]*diag.Path{}, deleted: map[*yaml.RNode]bool{}}
	var problems diag.Problems
	for i, entry := range list {
		parsed, err := parsePatch(entry)
		if err != nil {
			problems = append(problems, diag.Errorf(pathOf(i), "write one strategic merge patch, or one JSON 6902 patch with a target", "%v", err))
			continue
		}
		parsed.path = pathOf(i)
		patches.entries = append(patches.entries, parsed)
	}
	return patches, problems
}

func parsePatch(entry v1alpha1.Patch) (*patch, error) {
	content, err := manifest.ParseValue(entry.Patch)
	if err != nil {
		return nil, fmt.Errorf("the patch cannot be read: %w", err)
	}
	if content == nil || len(content.Content) == 0 {
		return nil, errors.New("the patch is neither a mapping nor a list of operations")
	}
	target := entry.Target
	if target == nil {
		id := manifest.IDOf(yaml.NewRNode(content))
		if id.Kind == "" || id.Name == "" {
			return nil, errors.New("the patch has no target, and no kind and name of its own")
		}
		return &patch{content: content, kind: id.Kind, optional: entry.Optional, selects: func(object *yaml.RNode) bool {
			got := manifest.IDOf(object)
			return got.Kind == id.Kind && got.Name == id.Name && (id.Namespace == "" || id.Namespace == got.Namespace)
		}}, nil
	}
	selects, err := targetSelector(target)
	if err != nil {
		return nil, fmt.Errorf("the target is not valid: %w", err)
	}
	return &patch{content: content, kind: target.Kind, optional: entry.Optional, selects: selects}, nil
}

func targetSelector(target *v1alpha1.PatchTarget) (func(*yaml.RNode) bool, error) {
	names, errNames := types.NewSelectorRegex(&types.Selector{ResId: resid.ResId{
		Gvk: resid.Gvk{Group: target.Group, Version: target.Version, Kind: target.Kind}, Name: target.Name, Namespace: target.Namespace,
	}})
	byLabel, errLabel := labels.Parse(target.LabelSelector)
	byAnnotation, errAnnotation := labels.Parse(target.AnnotationSelector)
	return func(object *yaml.RNode) bool {
		id, node := manifest.IDOf(object), object.YNode()
		_, version := resid.ParseGroupVersion(manifest.Text(node, "apiVersion"))
		return names.MatchGvk(resid.Gvk{Group: id.Group, Version: version, Kind: id.Kind}) &&
			names.MatchName(id.Name) && names.MatchNamespace(id.Namespace) &&
			byLabel.Matches(labels.Set(manifest.TextMap(node, "metadata", "labels"))) &&
			byAnnotation.Matches(labels.Set(manifest.TextMap(node, "metadata", "annotations")))
	}, errors.Join(errNames, errLabel, errAnnotation)
}

// Apply patches objects in place. One that a patch deletes is left as it was; see Deleted.
func (p *Patches) Apply(objects []*yaml.RNode) diag.Problems {
	var problems diag.Problems
	for _, object := range objects {
		p.offered = append(p.offered, manifest.IDOf(object))
		for _, entry := range p.entries {
			if p.deleted[object] || !entry.selects(object) {
				continue
			}
			entry.matched, p.touched[object] = true, append(p.touched[object], entry.path)
			switch patched, err := entry.apply(object); {
			case err != nil:
				problems = append(problems, diag.Errorf(entry.path, "correct the patch or narrow its target", "does not apply to %s: %v", manifest.IDOf(object), err))
			case patched == nil:
				p.deleted[object] = true
			case manifest.IDOf(patched) != manifest.IDOf(object):
				problems = append(problems, diag.Errorf(entry.path, "leave those fields as they are", "changes the kind, name or namespace of %s", manifest.IDOf(object)))
			default:
				for _, problem := range newMisfits(object, patched) {
					problem.At, problem.Field = entry.path, entry.path.String()
					problems = append(problems, problem)
				}
				*object.YNode() = *manifest.Tidy(patched.YNode()).YNode()
			}
		}
	}
	return problems
}

// apply returns the patched copy of an object, or nil if the patch deletes it.
func (p *patch) apply(object *yaml.RNode) (patched *yaml.RNode, err error) {
	// kustomize's filters panic on some malformed patches.
	defer func() {
		if failure := recover(); failure != nil {
			err = fmt.Errorf("the patch is malformed: %v", failure)
		}
	}()
	var filter kio.Filter
	var input *yaml.RNode
	if p.content.Kind == yaml.SequenceNode {
		// As JSON, because the filter would read YAML as version 1.1.
		operations, err := manifest.AppendJSON(nil, p.content)
		if err != nil {
			return nil, err
		}
		filter, input = patchjson6902.Filter{Patch: string(operations)}, yaml.NewRNode(manifest.Styled(object.YNode()))
	} else {
		content := manifest.Clone(p.content)
		for _, path := range [][]string{{"apiVersion"}, {"kind"}, {"metadata", "name"}, {"metadata", "namespace"}} {
			manifest.Delete(content, path...)
			if value := manifest.Text(object.YNode(), path...); value != "" {
				manifest.SetText(content, value, path...)
			}
		}
		filter, input = patchstrategicmerge.Filter{Patch: yaml.NewRNode(content)}, manifest.CloneObject(object)
	}
	results, err := filter.Filter([]*yaml.RNode{input})
	if err != nil || len(results) == 0 || results[0].IsNilOrEmpty() {
		return nil, err
	}
	return results[0], nil
}

// Deleted reports whether a patch deleted an object.
func (p *Patches) Deleted(object *yaml.RNode) bool { return p.deleted[object] }

// Touched returns the fields of the patches that matched an object, in order.
func (p *Patches) Touched(object *yaml.RNode) []*diag.Path { return p.touched[object] }

// Unmatched reports each patch that has matched nothing and is not optional.
func (p *Patches) Unmatched() diag.Problems {
	var problems diag.Problems
	for _, entry := range p.entries {
		if !entry.matched && !entry.optional {
			problems = append(problems, diag.Errorf(entry.path, p.targets(entry.kind)+"; correct the target, or set optional: true", "matches no object"))
		}
	}
	return problems
}

// targets lists what a patch for a kind could have matched.
func (p *Patches) targets(kind string) string {
	var kinds, names []string
	for _, id := range p.offered {
		kinds = append(kinds, id.Kind)
		if id.Kind == kind {
			names = append(names, id.Name)
		}
	}
	if len(names) == 0 {
		return "it can reach the kinds " + strings.Join(slices.Compact(slices.Sorted(slices.Values(kinds))), ", ")
	}
	return "it can reach " + kind + " " + strings.Join(slices.Compact(slices.Sorted(slices.Values(names))), ", ")
}
