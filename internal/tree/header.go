package tree

import (
	"bytes"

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

// says reports whether the file means what a rendered one does.
func (s storedFile) says(rendered storedFile) bool {
	// Line ends after a block of text are part of its value.
	endsInBlock := bytes.Contains(rendered.body, []byte(" |")) && bytes.HasPrefix(lastLine(rendered.body), []byte(" "))
	if endsInBlock && (!bytes.HasSuffix(s.body, []byte("\n")) || bytes.Contains(rendered.body, []byte("|+"))) {
		return s.hasBanner && bytes.Equal(s.body, rendered.body)
	}
	return s.hasBanner && bytes.Equal(bytes.TrimRight(s.body, "\n"), bytes.TrimRight(rendered.body, "\n"))
}

func lastLine(text []byte) []byte {
	text = bytes.TrimRight(text, "\n")
	return text[bytes.LastIndexByte(text, '\n')+1:]
}
