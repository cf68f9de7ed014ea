package manifest

import "sigs.k8s.io/kustomize/kyaml/yaml"

// slab hands out the nodes of one tree from two allocations, since a render makes millions of them.
type slab struct {
	nodes    []yaml.Node
	children []*yaml.Node
}

func newSlab(nodes int) slab {
	return slab{make([]yaml.Node, nodes), make([]*yaml.Node, nodes)}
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
	free := newSlab(countNodes(node))
	return free.clone(node)
}

// CloneObject copies an object.
func CloneObject(object *yaml.RNode) *yaml.RNode {
	return yaml.NewRNode(Clone(object.YNode()))
}

func countNodes(node *yaml.Node) int {
	count := 1
	for _, child := range node.Content {
		count += countNodes(child)
	}
	return count
}

func (s *slab) clone(node *yaml.Node) *yaml.Node {
	copied := s.node()
	*copied = *node
	copied.Content = s.content(len(node.Content))
	for i, child := range node.Content {
		copied.Content[i] = s.clone(child)
	}
	return copied
}
