package manifest

import (
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// readDirectly reads the block YAML that Append writes itself, and gives the nodes that the library would. The
// library needs nearly half of helm's time to parse a fleet once, and diff reads two. Any other text is declined, so
// that the library alone decides what is an error.
func (p *Pool) readDirectly(file, text string) (documents []Document, ok bool) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for linesBefore := 0; text != ""; {
		if rest, isMarker := strings.CutPrefix(text, "---\n"); isMarker {
			text, linesBefore = rest, linesBefore+1
			continue
		}
		body := text
		if end := strings.Index(text, "\n---\n"); end >= 0 {
			body = text[:end+1]
		}
		read, ok := p.readDocument(body)
		if !ok {
			return nil, false
		}
		if read.root != nil {
			documents = append(documents, Document{Object: rootAt(read.root, linesBefore+read.rootLine), File: file})
		}
		text, linesBefore = text[len(body):], linesBefore+strings.Count(body, "\n")
	}
	return documents, true
}

// blockDocument has no root if it is only comments.
type blockDocument struct {
	root     *yaml.Node
	rootLine int
}

// readDocument remembers its answers, since most objects are the same on both sides of a diff.
func (p *Pool) readDocument(text string) (document blockDocument, ok bool) {
	if document, ok = p.documents[text]; ok {
		return document, true
	}
	r := blockReader{pool: p, unread: text, declined: !strings.HasSuffix(text, "\n"), children: make([]*yaml.Node, 0, 64)}
	if r.advance(); r.indent != endOfText {
		r.rootLine = r.number
		document = blockDocument{r.mapping(0), r.rootLine}
	}
	if r.declined || r.indent != endOfText || isList(document.root) {
		return document, false
	}
	p.documents[text] = document
	return document, true
}

// endOfText stands in place of a line's indentation, and so ends every open collection.
const endOfText = -1

type blockReader struct {
	pool *Pool
	// unread is the text after the current line.
	unread string
	// rest is what is left of the current line, from the column indent on.
	rest   string
	indent int
	// number is the current line's, and rootLine that of the document's first key.
	number, rootLine int
	// children is a stack with the nodes of the open collections.
	children []*yaml.Node
	declined bool
}

func (r *blockReader) takeLine() string {
	line, unread, _ := strings.Cut(r.unread, "\n")
	r.unread, r.number, r.declined = unread, r.number+1, r.declined || !isPrintableASCII(line)
	return line
}

// advance moves to the next line that is neither empty nor a comment.
func (r *blockReader) advance() {
	for r.unread != "" && !r.declined {
		line := r.takeLine()
		r.rest = strings.TrimLeft(line, " ")
		r.indent = len(line) - len(r.rest)
		if r.rest != "" && r.rest[0] != '#' {
			return
		}
	}
	r.indent = endOfText
}

func (r *blockReader) decline() *yaml.Node {
	r.declined, r.indent = true, endOfText
	return Map()
}

func (r *blockReader) node(kind yaml.Kind, style yaml.Style, tag, value string) yaml.Node {
	return yaml.Node{Kind: kind, Style: style, Tag: tag, Value: value, Line: relativeLine(r.number, r.rootLine)}
}

// finish makes a collection of the nodes that were pushed since the stack had the given height.
func (r *blockReader) finish(collection *yaml.Node, height int) *yaml.Node {
	children := r.children[height:]
	r.children = r.children[:height]
	return r.pool.intern(collection, children)
}

func (r *blockReader) atItem() bool { return strings.HasPrefix(r.rest, "- ") }

func (r *blockReader) collection() *yaml.Node {
	switch {
	case r.indent > MaxDepth/2:
		return r.decline()
	case r.atItem():
		return r.sequence(r.indent)
	}
	return r.mapping(r.indent)
}

func (r *blockReader) sequence(indent int) *yaml.Node {
	sequence, height := r.node(yaml.SequenceNode, 0, yaml.NodeTagSeq, ""), len(r.children)
	for r.indent == indent && r.atItem() {
		r.rest, r.indent = r.rest[2:], indent+2
		var item *yaml.Node
		if _, _, isEntry := cutKey(r.rest); isEntry || r.atItem() {
			item = r.collection()
		} else {
			item = r.leaf(indent)
		}
		r.children = append(r.children, item)
	}
	return r.finish(&sequence, height)
}

func (r *blockReader) mapping(indent int) *yaml.Node {
	mapping, height := r.node(yaml.MappingNode, 0, yaml.NodeTagMap, ""), len(r.children)
	for r.indent == indent {
		keyText, rest, isEntry := cutKey(r.rest)
		if !isEntry || len(keyText) > maxSimpleKey {
			return r.decline()
		}
		r.rest = rest
		key := r.inlineString(keyText)
		value := r.value(indent)
		r.children = append(r.children, key, value)
	}
	return r.finish(&mapping, height)
}

// cutKey splits "key: value" or "key:". It does not look for a key that has ": " between its quotes.
func cutKey(text string) (key, value string, isEntry bool) {
	if key, value, isEntry = strings.Cut(text, ": "); !isEntry {
		key, isEntry = strings.CutSuffix(text, ":")
	}
	isOpenQuote := key != "" && (key[0] == '"' || key[0] == '\'') && (len(key) == 1 || key[len(key)-1] != key[0])
	return key, value, isEntry && !isOpenQuote
}

// value reads what follows a key, on the same line or below it.
func (r *blockReader) value(indent int) *yaml.Node {
	if r.rest != "" {
		return r.leaf(indent)
	}
	if r.advance(); r.indent > indent || r.indent == indent && r.atItem() {
		return r.collection()
	}
	return r.decline()
}

// leaf reads a scalar or an empty collection, in a collection of the given indentation.
func (r *blockReader) leaf(indent int) *yaml.Node {
	defer r.advance()
	node := r.node(yaml.ScalarNode, 0, yaml.NodeTagInt, r.rest)
	switch r.rest {
	case "{}":
		node = r.node(yaml.MappingNode, yaml.FlowStyle, yaml.NodeTagMap, "")
	case "[]":
		node = r.node(yaml.SequenceNode, yaml.FlowStyle, yaml.NodeTagSeq, "")
	case "null":
		node.Tag = yaml.NodeTagNull
	case "true", "false":
		node.Tag = yaml.NodeTagBool
	case "|":
		node.Style, node.Tag, node.Value = yaml.LiteralStyle, yaml.NodeTagString, r.literalBlock(indent+2)+"\n"
	case "|-":
		node.Style, node.Tag, node.Value = yaml.LiteralStyle, yaml.NodeTagString, r.literalBlock(indent+2)
	default:
		if !isCanonicalLiteral(r.rest) {
			return r.inlineString(r.rest)
		}
	}
	return r.pool.intern(&node, nil)
}

// inlineString reads a string that is plain, or quoted and without backslash escapes.
func (r *blockReader) inlineString(text string) *yaml.Node {
	node := r.node(yaml.ScalarNode, 0, yaml.NodeTagString, text)
	if inner, ok := unquote(text, '"'); ok && !strings.ContainsAny(inner, `"\`) {
		node.Style, node.Value = yaml.DoubleQuotedStyle, inner
	} else if inner, ok := unquote(text, '\''); ok && !strings.Contains(strings.ReplaceAll(inner, "''", ""), "'") {
		node.Style, node.Value = yaml.SingleQuotedStyle, strings.ReplaceAll(inner, "''", "'")
	} else if !isSafelyPlain(text) {
		return r.decline()
	}
	return r.pool.intern(&node, nil)
}

func unquote(text string, quote byte) (inner string, isQuoted bool) {
	if len(text) < 2 || text[0] != quote || text[len(text)-1] != quote {
		return "", false
	}
	return text[1 : len(text)-1], true
}

// literalBlock reads the lines of a block scalar, without the line ends after the last.
func (r *blockReader) literalBlock(indent int) string {
	margin := strings.Repeat(" ", indent)
	var block strings.Builder
	for strings.HasPrefix(r.unread, margin) || strings.HasPrefix(r.unread, "\n") {
		block.WriteString(strings.TrimPrefix(r.takeLine(), margin))
		block.WriteByte('\n')
	}
	// A line of fewer spaces than the margin does not end the block, and a deeper first line would set another margin.
	text := strings.TrimRight(block.String(), "\n")
	if text == "" || text[0] == ' ' || text[0] == '\n' || strings.HasPrefix(strings.TrimLeft(r.unread, " "), "\n") {
		r.decline()
	}
	return text
}
