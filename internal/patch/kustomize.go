package patch

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/api/filters/patchjson6902"
	"sigs.k8s.io/kustomize/api/filters/patchstrategicmerge"
	"sigs.k8s.io/kustomize/kyaml/kio"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/manifest"
)

// patched returns a patched copy of an object, or nil if the patch deletes it.
//
// kustomize takes longer over one Deployment than the generators over a whole tenant. But it only moves strings
// and compares them with each other, so it is run once on inputs whose strings are masked, and the result serves
// all inputs that differ in nothing but those strings.
func (p *Patcher) patched(object, content *yaml.Node) (*yaml.Node, error) {
	masks := newMasking(object, content)
	if masks.ambiguous {
		return runKustomize(object, content)
	}
	result, found := p.results.Get(string(masks.key))
	if !found {
		masked, err := runKustomize(masks.mask(object), masks.mask(content))
		if err != nil {
			// The message must quote the real values.
			return runKustomize(object, content)
		}
		result = masked
		p.results.Add(string(masks.key), result)
	}
	return masks.unmask(result.(*yaml.Node)), nil
}

// runKustomize changes neither input.
func runKustomize(object, content *yaml.Node) (patched *yaml.Node, err error) {
	// kustomize's filters panic on some malformed patches.
	defer func() {
		if failure := recover(); failure != nil {
			err = fmt.Errorf("the patch is malformed: %v", failure)
		}
	}()
	var filter kio.Filter
	if content.Kind == yaml.SequenceNode {
		// As JSON, because the filter would read YAML as version 1.1.
		operations, err := manifest.AppendJSON(nil, content)
		if err != nil {
			return nil, err
		}
		filter, object = patchjson6902.Filter{Patch: string(operations)}, manifest.Styled(object)
	} else {
		filter, object = patchstrategicmerge.Filter{Patch: addressedTo(object, content)}, manifest.Clone(object)
	}
	results, err := filter.Filter([]*yaml.RNode{yaml.NewRNode(object)})
	if err != nil || len(results) == 0 || results[0].IsNilOrEmpty() {
		return nil, err
	}
	return results[0].YNode(), nil
}

// addressedTo returns a copy of a strategic merge patch with the object's own version, kind and name.
func addressedTo(object, content *yaml.Node) *yaml.RNode {
	content = manifest.Clone(content)
	for _, path := range [][]string{{"apiVersion"}, {"kind"}, {"metadata", "name"}, {"metadata", "namespace"}} {
		manifest.Delete(content, path...)
		if value := manifest.Text(object, path...); value != "" {
			manifest.SetText(content, value, path...)
		}
	}
	return yaml.NewRNode(content)
}

// maskPrefix and a number stand for a string.
const maskPrefix = "tenantset-mask-"

// masking numbers the strings of an object and a patch, so that equal ones get one number.
type masking struct {
	// numbers gives each text's index in texts, or unmasked.
	numbers map[string]int
	texts   []string
	// key is equal for two maskings only if their masked trees are.
	key []byte
	// ambiguous says that the input has a text that looks like a mask.
	ambiguous bool
}

const unmasked = -1

func newMasking(object, content *yaml.Node) *masking {
	m := &masking{numbers: make(map[string]int, 128), key: make([]byte, 0, 8<<10)}
	m.numbers[""] = unmasked
	for _, tree := range []*yaml.Node{object, content} {
		m.keepMeaningful(tree, "")
	}
	for _, tree := range []*yaml.Node{object, content} {
		m.number(tree, false)
	}
	return m
}

// keepMeaningful leaves unmasked each text that kustomize interprets, or may compare with what is no string.
func (m *masking) keepMeaningful(node *yaml.Node, key string) {
	interpreted := slices.Contains([]string{"apiVersion", "kind", "$patch", "op", "path", "from"}, key)
	if node.Kind == yaml.ScalarNode && (interpreted || node.Tag != yaml.NodeTagString) {
		m.numbers[node.Value] = unmasked
	}
	for _, item := range manifest.Items(node) {
		m.keepMeaningful(item, "")
	}
	for key, value := range manifest.Fields(node) {
		m.keepMeaningful(value, key)
	}
}

// number numbers a tree's strings, and adds the masked tree to the key. Comments count, since one can set a schema.
func (m *masking) number(node *yaml.Node, isKey bool) {
	number, text := len(node.Content), node.Value
	m.ambiguous = m.ambiguous || strings.HasPrefix(text, maskPrefix)
	if node.Kind == yaml.ScalarNode && !isKey {
		var known bool
		if number, known = m.numbers[text]; !known {
			number, m.texts = len(m.texts), append(m.texts, text)
			m.numbers[text] = number
		}
		if number != unmasked {
			text = ""
		}
	}
	m.key = binary.AppendVarint(append(m.key, byte(node.Kind)), int64(number))
	for _, part := range [...]string{node.Tag, text, node.HeadComment, node.LineComment} {
		m.key = append(binary.AppendUvarint(m.key, uint64(len(part))), part...)
	}
	for i, child := range node.Content {
		m.number(child, node.Kind == yaml.MappingNode && i%2 == 0)
	}
}

func (m *masking) mask(tree *yaml.Node) *yaml.Node {
	tree = manifest.Clone(tree)
	manifest.Walk(tree, func(node *yaml.Node) {
		if number := m.numbers[node.Value]; number != unmasked {
			node.Value = maskPrefix + strconv.Itoa(number)
		}
	})
	return tree
}

// unmask returns a copy of a masked tree with this masking's strings.
func (m *masking) unmask(tree *yaml.Node) *yaml.Node {
	if tree == nil {
		return nil
	}
	tree = manifest.Clone(tree)
	manifest.Walk(tree, func(node *yaml.Node) {
		if digits, masked := strings.CutPrefix(node.Value, maskPrefix); masked {
			number, _ := strconv.Atoi(digits)
			node.Value = m.texts[number]
		}
	})
	return tree
}
