package diag

import (
	"cmp"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// Source is a parsed document, in which paths have lines.
type Source struct {
	File string
	Root *yaml.Node
}

type place struct {
	source Source
	path   *Path
}

// WrittenAt returns a path that reads as p, for a field that the user wrote at another path, or in another document.
// Problems with it, and with the fields below it, are located there.
func (p *Path) WrittenAt(source Source, path *Path) *Path {
	return &Path{parent: p.parent, step: p.step, elsewhere: &place{source, path}}
}

// IsElsewhere reports whether p is, or lies below, a path from WrittenAt.
func (p *Path) IsElsewhere() bool {
	return p != nil && (p.elsewhere != nil || p.parent.IsElsewhere())
}

// placeIn returns where the field is written, which is at p in set unless WrittenAt says otherwise.
func (p *Path) placeIn(set Source) place {
	switch {
	case !p.IsElsewhere():
		return place{set, p}
	case p.elsewhere != nil:
		return *p.elsewhere
	}
	outer := p.parent.placeIn(set)
	return place{outer.source, &Path{parent: outer.path, step: p.step}}
}

// line returns the line of the field, or of the nearest thing around it that exists.
func (p place) line() int {
	node := p.source.Root
	line := node.Line
	for _, step := range p.path.Steps() {
		start, value := step.find(node)
		if value == nil {
			break
		}
		line, node = start.Line, value
	}
	return line
}

// find returns the node with which a step's entry begins, and its value. The last of duplicate keys wins.
func (s Step) find(node *yaml.Node) (start, value *yaml.Node) {
	if s.InList && node.Kind == yaml.SequenceNode && s.Index < len(node.Content) {
		return node.Content[s.Index], node.Content[s.Index]
	}
	for i := len(node.Content) - 2; i >= 0 && !s.InList && node.Kind == yaml.MappingNode; i -= 2 {
		if node.Content[i].Value == s.Key {
			return node.Content[i], node.Content[i+1]
		}
	}
	return nil, nil
}

// Locate gives the problems that have a path their file and line, drops repeats, and sorts them as the files read.
func (ps Problems) Locate(set Source) Problems {
	located := make(Problems, 0, len(ps))
	seen := map[Problem]bool{}
	for _, problem := range ps {
		if problem.At != nil && problem.File == "" && problem.Line == 0 {
			place := problem.At.placeIn(set)
			problem.File, problem.Line, problem.Field = place.source.File, place.line(), place.path.String()
		}
		// Equal paths are different pointers, and Field has their text.
		key := problem
		key.At = nil
		if !seen[key] {
			seen[key] = true
			located = append(located, problem)
		}
	}
	located.sortByPosition()
	return located
}

func (ps Problems) sortByPosition() {
	slices.SortStableFunc(ps, func(a, b Problem) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
	})
}
