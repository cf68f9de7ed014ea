package manifest

import "sigs.k8s.io/kustomize/kyaml/yaml"

// slab hands out the nodes of one tree from two allocations, since a render makes millions of them.
type slab struct {
	nodes    []yaml.Node
	children []*yaml.Node
}

func (s *slab) node() *yaml.Node {
	node := &s.nodes[0]
	s.nodes = s.nodes[1:]
	return node
}

// content caps the capacity, so that an append cannot run into a neighbour.
func (s *slab) content(length int) []*yaml.Node {
	content := s.children[:length:length]
	s.children = s.children[length:]
	return content
}

// Clone copies a tree, in two allocations where kyaml's CopyYNode makes one for each node.
func Clone(node *yaml.Node) *yaml.Node {
	all, _ := countNodes(node)
	free := slab{make([]yaml.Node, all), make([]*yaml.Node, all)}
	return free.clone(node, nil)
}

// CloneObject copies an object.
func CloneObject(object *yaml.RNode) *yaml.RNode {
	return yaml.NewRNode(Clone(object.YNode()))
}

// CloneCollections copies a tree's mappings and sequences, with what replace returns in place of each scalar,
// keys included. A scalar that both trees hold must not be changed: use Set, which replaces it.
func CloneCollections(node *yaml.Node, replace func(scalar *yaml.Node) *yaml.Node) *yaml.Node {
	all, collections := countNodes(node)
	free := slab{make([]yaml.Node, collections), make([]*yaml.Node, all)}
	return free.clone(node, replace)
}

func countNodes(node *yaml.Node) (all, collections int) {
	if node.Kind == yaml.ScalarNode {
		return 1, 0
	}
	all, collections = 1+len(node.Content), 1
	for _, child := range node.Content {
		if child.Kind != yaml.ScalarNode {
			inner, innerCollections := countNodes(child)
			all, collections = all+inner-1, collections+innerCollections
		}
	}
	return all, collections
}

func (s *slab) clone(node *yaml.Node, replace func(*yaml.Node) *yaml.Node) *yaml.Node {
	if node.Kind == yaml.ScalarNode && replace != nil {
		return replace(node)
	}
	copied := s.node()
	*copied = *node
	copied.Content = s.content(len(node.Content))
	for i, child := range node.Content {
		copied.Content[i] = s.clone(child, replace)
	}
	return copied
}
