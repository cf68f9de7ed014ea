package input

import (
	"bytes"
	"regexp"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// maxValues bounds the memory for parsing, which is some 200 bytes for a key or value, however short its text.
const maxValues = 2_500_000

func checkValueCount(file string, count int) error {
	if count <= maxValues {
		return nil
	}
	return diag.InFile(file, 0, "split the tenants among several TenantSets",
		"brings the TenantSet to about %d keys and values, and the limit is %d", count, maxValues)
}

var setKindLine = regexp.MustCompile(`^([ -]*)"?kind"?: *["']?` + v1alpha1.TenantSetKind + `\b`)

// tenantSetText returns the part of a stream or a ResourceList that is its largest TenantSet, by indentation alone.
func tenantSetText(text []byte) (largest []byte) {
	if isOneObject := bytes.HasPrefix(text, []byte("{")) && !bytes.Contains(text, []byte("items")); isOneObject &&
		bytes.Count(text, []byte("apiVersion")) == 1 {
		return text
	}
	for from := 0; ; {
		found := bytes.Index(text[from:], []byte(v1alpha1.TenantSetKind))
		if found < 0 {
			return largest
		}
		start := from + bytes.LastIndexByte(text[from:from+found], '\n') + 1
		from += found + len(v1alpha1.TenantSetKind)
		if match := setKindLine.FindSubmatch(text[start:min(from+1, len(text))]); match != nil {
			var block []byte
			if block, from = blockAround(text, start, len(match[1])); len(block) > len(largest) {
				largest = block
			}
		}
	}
}

// blockAround returns the lines around the one at start that are indented at least as far, and where they end.
func blockAround(text []byte, start, indent int) (block []byte, end int) {
	isInside := func(line []byte) bool {
		content := bytes.TrimLeft(line, " ")
		return !bytes.HasPrefix(line, []byte("---")) &&
			(len(line)-len(content) >= indent || len(bytes.TrimSpace(content)) == 0 || content[0] == '#')
	}
	end = start
	for line := range bytes.Lines(text[start:]) {
		if end > start && !isInside(line) {
			break
		}
		end += len(line)
	}
	for start > 0 && isInside(text[start:end]) {
		start = bytes.LastIndexByte(text[:start-1], '\n') + 1
	}
	return text[start:end], end
}
