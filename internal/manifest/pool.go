package manifest

import (
	"hash/maphash"
	"slices"
	"strings"
	"sync"
	"unique"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// maxPoolNodes bounds what a pool keeps alive. A full pool starts again, and soon holds the common nodes once more.
const maxPoolNodes = 30_000

// Pool stores equal parts of objects once. Tenants are mostly alike, so a fleet takes a tenth of its usual memory.
//
// An object from a pool must not be changed, and has no comments. Only its root has an absolute line: ask LineOf
// for the others. A pool is safe for concurrent use.
type Pool struct {
	mutex     sync.Mutex
	seed      maphash.Seed
	nodes     map[uint64]*yaml.Node
	documents map[string]blockDocument
}

// NewPool returns an empty pool.
func NewPool() *Pool {
	return &Pool{seed: maphash.MakeSeed(), nodes: map[uint64]*yaml.Node{}, documents: map[string]blockDocument{}}
}

// Parse is the package's Parse, with the objects stored in the pool.
func (p *Pool) Parse(file string, data []byte) ([]Document, error) {
	text := string(data)
	if documents, ok := p.readDirectly(file, text); ok {
		return documents, nil
	}
	keep := func(object *yaml.RNode) *yaml.RNode { return p.add(object, object.YNode().Line, true) }
	return parse(file, []byte(text), keep)
}

// ReadFile parses one file into the pool.
func (p *Pool) ReadFile(path string) ([]Document, error) {
	name, data, err := ReadObjectsFile(path, nil)
	if err != nil {
		return nil, err
	}
	return p.Parse(name, data)
}

// AddAt stores a copy of an object that is in no file, with all of its parts on one line.
func (p *Pool) AddAt(object *yaml.RNode, line int) *yaml.RNode { return p.add(object, line, false) }

func (p *Pool) add(object *yaml.RNode, rootLine int, keepLines bool) *yaml.RNode {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return rootAt(p.addTree(object.YNode(), rootLine, keepLines), rootLine)
}

func (p *Pool) addTree(node *yaml.Node, rootLine int, keepLines bool) *yaml.Node {
	copied := yaml.Node{Kind: node.Kind, Style: node.Style, Tag: node.Tag, Value: node.Value}
	if keepLines && node.Line >= rootLine {
		copied.Line = relativeLine(node.Line, rootLine)
	} else if keepLines {
		copied.Line = node.Line // an alias of something in an earlier object
	}
	children := make([]*yaml.Node, 0, 16)
	for _, child := range node.Content {
		children = append(children, p.addTree(child, rootLine, keepLines))
	}
	return p.intern(&copied, children)
}

// intern returns the pool's node that equals node with the given children, which are the pool's already.
func (p *Pool) intern(node *yaml.Node, children []*yaml.Node) *yaml.Node {
	const prime = 1099511628211
	hash := (maphash.String(p.seed, node.Value)+uint64(node.Line))*prime + uint64(node.Kind)<<8 + uint64(node.Style)
	for _, child := range children {
		hash = hash*prime + maphash.Comparable(p.seed, child)
	}
	known := p.nodes[hash]
	if known != nil && known.Kind == node.Kind && known.Style == node.Style && known.Tag == node.Tag &&
		known.Value == node.Value && known.Line == node.Line && slices.Equal(known.Content, children) {
		return known
	}
	if len(p.nodes) >= maxPoolNodes {
		clear(p.nodes)
		clear(p.documents)
	}
	// The value and the tag are copied, since a part of a file or of a packed unit would keep all of that in memory.
	p.nodes[hash] = &yaml.Node{
		Kind: node.Kind, Style: node.Style, Tag: unique.Make(node.Tag).Value(), Value: strings.Clone(node.Value),
		Line: node.Line, Content: append([]*yaml.Node(nil), children...),
	}
	return p.nodes[hash]
}

func rootAt(node *yaml.Node, line int) *yaml.RNode {
	root := *node
	root.Line = line
	return yaml.NewRNode(&root)
}

// relativeLine is -1 for the root's line, -2 for the next, and so on. Equal objects on different lines of a file
// can then share their nodes.
func relativeLine(line, rootLine int) int { return rootLine - line - 1 }

// LineOf returns the line of a node in an object, whether or not that is from a pool. A node that is nil or has no
// line gets the object's.
func LineOf(object, node *yaml.Node) int {
	switch {
	case node == nil || node.Line == 0:
		return object.Line
	case node.Line < 0:
		return object.Line - node.Line - 1
	}
	return node.Line
}

// Unpooled returns an ordinary copy of an object from a pool.
func Unpooled(object *yaml.RNode) *yaml.RNode {
	root := Clone(object.YNode())
	Walk(root, func(node *yaml.Node) {
		for _, child := range node.Content {
			if child.Line < 0 {
				child.Line = LineOf(root, child)
			}
		}
	})
	return yaml.NewRNode(root)
}
