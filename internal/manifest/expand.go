package manifest

import (
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/diag"
)

// Limits on the shape of a file. The deepest CRDs nest about 40 levels.
const (
	MaxDepth = 200
	// MaxAliasNodes and MaxAliasBytes bound what aliases may add to one file.
	MaxAliasNodes = 1_000_000
	MaxAliasBytes = 64 << 20
)

// expander replaces aliases and merge keys by what they stand for. It measures
// first, so that a file built to explode is refused before it takes any memory.
type expander struct {
	file       string
	anchors    map[*yaml.Node]extent
	added      extent
	hasAliases bool
}

type extent struct{ nodes, bytes, depth int }

func newExpander(file string) *expander {
	return &expander{file: file, anchors: map[*yaml.Node]extent{}}
}

func (e *expander) expand(node *yaml.Node) error {
	e.hasAliases = false
	if _, err := e.measure(node, 0); err != nil {
		return err
	}
	if e.hasAliases {
		*node = *resolved(node)
	}
	return nil
}

func (e *expander) measure(node *yaml.Node, depth int) (extent, error) {
	size := extent{nodes: 1, bytes: len(node.Value)}
	if node.Kind == yaml.AliasNode {
		var err error
		if size, err = e.measureAlias(node, depth); err != nil {
			return size, err
		}
	}
	if depth+size.depth > MaxDepth {
		return size, tooDeep(e.file, node.Line, "flatten it, and let no alias refer to itself")
	}
	for i, child := range node.Content {
		if node.Kind == yaml.MappingNode && i%2 == 0 {
			if err := e.checkKey(child, node.Content[i+1]); err != nil {
				return size, err
			}
		}
		inner, err := e.measure(child, depth+1)
		if err != nil {
			return size, err
		}
		size = extent{size.nodes + inner.nodes, size.bytes + inner.bytes, max(size.depth, inner.depth+1)}
	}
	if node.Anchor != "" {
		e.anchors[node] = size
	}
	return size, nil
}

func (e *expander) measureAlias(alias *yaml.Node, depth int) (extent, error) {
	e.hasAliases = true
	size, known := e.anchors[alias.Alias]
	if !known {
		var err error
		if size, err = e.measure(alias.Alias, depth+1); err != nil {
			return size, err
		}
	}
	e.added.nodes += size.nodes
	e.added.bytes += size.bytes
	if e.added.nodes > MaxAliasNodes || e.added.bytes > MaxAliasBytes {
		return size, diag.InFile(e.file, alias.Line, "use fewer or smaller aliases",
			"aliases expand to more than %d values or %d MiB", MaxAliasNodes, MaxAliasBytes>>20)
	}
	return size, nil
}

func (e *expander) checkKey(key, value *yaml.Node) error {
	if target(key).Kind != yaml.ScalarNode {
		return diag.InFile(e.file, key.Line, "quote the text, or render the template first if it is one",
			"has a list or a mapping as a key")
	}
	if !isMergeKey(key) {
		return nil
	}
	e.hasAliases = true
	for _, source := range mergeSources(value) {
		if target(source).Kind != yaml.MappingNode {
			return diag.InFile(e.file, key.Line, "give it an alias of a mapping", `"<<" merges something that is not a mapping`)
		}
	}
	return nil
}

func isMergeKey(key *yaml.Node) bool { return key.Value == "<<" && key.Tag == yaml.MergeTag }

func target(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func mergeSources(value *yaml.Node) []*yaml.Node {
	if value = target(value); value.Kind == yaml.SequenceNode {
		return value.Content
	}
	return []*yaml.Node{value}
}

// resolved copies a measured tree without its aliases and merge keys.
func resolved(node *yaml.Node) *yaml.Node {
	copied := *target(node)
	children := copied.Content
	copied.Anchor, copied.Content = "", make([]*yaml.Node, 0, len(children))
	var merged []*yaml.Node
	for i := 0; i < len(children); i++ {
		if copied.Kind == yaml.MappingNode && i%2 == 0 && isMergeKey(children[i]) {
			i++
			merged = append(merged, mergeSources(children[i])...)
			continue
		}
		copied.Content = append(copied.Content, resolved(children[i]))
	}
	if len(merged) > 0 {
		addMissingKeys(&copied, merged)
	}
	return &copied
}

// addMissingKeys follows YAML's merge: a mapping's own keys win, then the earlier source.
func addMissingKeys(mapping *yaml.Node, sources []*yaml.Node) {
	present := map[string]bool{}
	for key := range Fields(mapping) {
		present[key] = true
	}
	for _, source := range sources {
		entries := resolved(source).Content
		for i := 0; i < len(entries); i += 2 {
			if key := entries[i].Value; !present[key] {
				present[key] = true
				mapping.Content = append(mapping.Content, entries[i], entries[i+1])
			}
		}
	}
}
