package manifest

import (
	"encoding/binary"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// A packed node is one of these bytes. A collection's length and items follow, or a scalar's text.
const (
	packedMapping byte = iota
	packedSequence
	packedString
	// packedLiteral is any other scalar. Its tag comes before its text.
	packedLiteral
)

// AppendPacked appends a unit in a form that takes a twentieth of the memory of its nodes, and that is read
// back far faster than YAML. It keeps all that Append writes, and no line, style or comment. It is never stored.
func AppendPacked(out []byte, unit *Unit) []byte {
	components, size := Map(), 0
	for _, component := range unit.Components {
		objects := List()
		for _, object := range component.Objects {
			objects.Content = append(objects.Content, object.YNode())
		}
		components.Content = append(components.Content, String(component.Name), objects)
	}
	start := len(out)
	out = packNode(append(out, 0, 0, 0, 0), List(String(unit.Name), Strings(unit.Folders...), components), &size)
	binary.LittleEndian.PutUint32(out[start:], uint32(size))
	return out
}

// packNode adds the number of nodes that it packs to size.
func packNode(out []byte, node *yaml.Node, size *int) []byte {
	*size++
	switch {
	case node.Kind == yaml.MappingNode:
		out = append(out, packedMapping)
	case node.Kind == yaml.SequenceNode:
		out = append(out, packedSequence)
	case IsString(node):
		return packText(append(out, packedString), node.Value)
	default:
		return packText(packText(append(out, packedLiteral), node.ShortTag()), node.Value)
	}
	out = binary.AppendUvarint(out, uint64(len(node.Content)))
	for _, child := range node.Content {
		out = packNode(out, child, size)
	}
	return out
}

func packText(out []byte, text string) []byte {
	return append(binary.AppendUvarint(out, uint64(len(text))), text...)
}

type unpacker struct {
	free   slab
	packed []byte
	// text is a copy of packed, which the unit's strings point into.
	text string
	at   int
}

// Unpack returns the unit that AppendPacked wrote.
func Unpack(packed []byte) *Unit { return new(UnitMemory).Unpack(packed) }

// UnitMemory holds the nodes of one unit at a time. The zero value is ready to use.
type UnitMemory struct{ all slab }

// Unpack is the package's Unpack, but overwrites the unit that it returned before.
func (m *UnitMemory) Unpack(packed []byte) *Unit {
	if size := int(binary.LittleEndian.Uint32(packed)); size > len(m.all.nodes) {
		m.all = newSlab(size)
	} else {
		clear(m.all.nodes[:size])
	}
	u := unpacker{free: m.all, packed: packed, text: string(packed), at: 4}
	parts := u.node().Content
	unit := &Unit{Name: parts[0].Value, Folders: Texts(parts[1])}
	for name, list := range Fields(parts[2]) {
		component := Component{Name: name, Objects: make([]*yaml.RNode, len(list.Content))}
		for i, object := range list.Content {
			component.Objects[i] = yaml.NewRNode(object)
		}
		unit.Components = append(unit.Components, component)
	}
	return unit
}

func (u *unpacker) node() *yaml.Node {
	node, form := u.free.node(), u.packed[u.at]
	u.at++
	switch form {
	case packedString:
		node.Kind, node.Tag, node.Value = yaml.ScalarNode, yaml.NodeTagString, u.string()
		return node
	case packedLiteral:
		node.Kind, node.Tag, node.Value = yaml.ScalarNode, u.string(), u.string()
		return node
	case packedMapping:
		node.Kind, node.Tag = yaml.MappingNode, yaml.NodeTagMap
	default:
		node.Kind, node.Tag = yaml.SequenceNode, yaml.NodeTagSeq
	}
	node.Content = u.free.content(u.length())
	for i := range node.Content {
		node.Content[i] = u.node()
	}
	return node
}

func (u *unpacker) length() int {
	length, width := binary.Uvarint(u.packed[u.at:])
	u.at += width
	return int(length)
}

func (u *unpacker) string() string {
	length := u.length()
	u.at += length
	return u.text[u.at-length : u.at]
}
