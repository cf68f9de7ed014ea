package manifest

import (
	"bytes"

	"tenantset.dev/tenantset/internal/diag"
)

// Limits on the keys and values of anyone's manifests. A document is parsed whole, at some 200 bytes for each,
// however short their text. The documents of a stream are parsed one at a time.
const (
	maxDocumentValues = 10_000_000
	maxFileValues     = 50_000_000
)

// CountValues estimates the keys and values of YAML or JSON by its punctuation.
func CountValues(text []byte) int {
	count := func(mark string) int { return bytes.Count(text, []byte(mark)) }
	const utf16Dash = "-\x00"
	return 2*(count(":")+count("? ")) + count(",") + count("[") +
		count("- ") + count("-\n") + count("-\r") + count(utf16Dash)
}

// valueCounter counts a file part by part while it is read, so that a refusal needs no second copy of it.
type valueCounter struct {
	file               string
	inFile, inDocument int
}

func (c *valueCounter) add(part []byte) error {
	const marker = "\n---"
	for len(part) > 0 {
		text, rest, endsDocument := bytes.Cut(part, []byte(marker))
		count := CountValues(text) + 1
		c.inFile, c.inDocument, part = c.inFile+count, c.inDocument+count, rest
		switch {
		case c.inDocument > maxDocumentValues:
			return diag.InFile(c.file, 0, "split it into several files, such as one for each kind or namespace",
				"has a document or List with more than %d keys and values, which is the limit", maxDocumentValues)
		case c.inFile > maxFileValues:
			return diag.InFile(c.file, 0, "split it into several files",
				"has more than %d keys and values, which is the limit", maxFileValues)
		case endsDocument:
			c.inDocument = 0
		}
	}
	return nil
}
