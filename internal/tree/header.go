package tree

import (
	"bytes"
	"slices"
	"unicode"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/manifest"
)

// storedFile is a file of a tree, which a licence tool or an editor may have saved again.
type storedFile struct {
	// header is the comments above the banner, such as a licence.
	header    []byte
	hasBanner bool
	// body is the text from the first line that means something to YAML.
	body []byte
}

func splitFile(file string, data []byte) (stored storedFile) {
	text, err := manifest.Normalize(data)
	if err != nil {
		return storedFile{body: data}
	}
	for line := range bytes.Lines(text) {
		content := bytes.TrimSpace(line)
		isMarker := string(bytes.TrimRight(line, " \n")) == "---"
		// YAML 1.1 ends a comment at these characters too.
		isComment := bytes.HasPrefix(content, []byte("#")) && !bytes.ContainsAny(line, "\u0085\u2028\u2029")
		if len(content) > 0 && !isMarker && !isComment {
			break
		}
		text = text[len(line):]
		if stored.hasBanner = stored.hasBanner || string(content) == banner(file); !stored.hasBanner && !isMarker {
			stored.header = append(stored.header, line...)
		}
	}
	if !stored.hasBanner {
		stored.header = nil
	}
	stored.body = text
	return stored
}

// says reports whether the file means what a rendered one does, whatever its comments and layout.
func (s storedFile) says(rendered storedFile) bool {
	if !s.hasBanner || !hasWordsOf(s.body, rendered.body) {
		return false
	}
	present, err := manifest.Parse("", s.body)
	wanted, _ := manifest.Parse("", rendered.body) // The encoder wrote it.
	return err == nil && slices.EqualFunc(present, wanted, func(a, b manifest.Document) bool {
		return sameValue(a.Object.YNode(), b.Object.YNode())
	})
}

// hasWordsOf reports whether text has all letters and digits of another, in order. Most real changes
// fail this, which spares parsing a whole fleet.
func hasWordsOf(text, other []byte) bool {
	for _, character := range other {
		if unicode.IsLetter(rune(character)) || unicode.IsDigit(rune(character)) {
			found := bytes.IndexByte(text, character)
			if found < 0 {
				return false
			}
			text = text[found+1:]
		}
	}
	return true
}

// sameValue counts a string that has lost its quotes as changed, since Kubernetes reads a bare "no" as a boolean.
func sameValue(present, wanted *yaml.Node) bool {
	lostQuotes := present.Kind == yaml.ScalarNode && present.Style == 0 && wanted.Style != 0
	return present.Kind == wanted.Kind && present.ShortTag() == wanted.ShortTag() && present.Value == wanted.Value &&
		!lostQuotes && slices.EqualFunc(present.Content, wanted.Content, sameValue)
}
