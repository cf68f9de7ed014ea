package importer

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// topic is what a note asks of its reader. Notes are read in this order.
type topic int

const (
	deleteFirst topic = iota
	toProvide
	notCarried
	afterwards
	topics
)

func (t topic) String() string {
	return [topics]string{"Delete first, in this order", "Provide or check", "Not carried over", "Afterwards"}[t]
}

// Notes is what an import leaves to its user.
type Notes [topics][]note

// note is said once, for all the namespaces that it holds for.
type note struct {
	text       string
	namespaces []string
}

func (n *Notes) add(about topic, format string, args ...any) {
	n.addFor("", about, format, args...)
}

func (n *Notes) addFor(namespace string, about topic, format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	i := slices.IndexFunc(n[about], func(other note) bool { return other.text == text })
	if i < 0 {
		i, n[about] = len(n[about]), append(n[about], note{text: text})
	}
	if names := &n[about][i].namespaces; namespace != "" && !slices.Contains(*names, namespace) {
		*names = append(*names, namespace)
	}
}

// Text returns the notes with prefix before each line. No text from the dump can end a line early.
func (n *Notes) Text(prefix string) string {
	var text strings.Builder
	for about, notes := range n {
		if len(notes) > 0 {
			fmt.Fprintf(&text, "%s%s:\n", prefix, topic(about))
		}
		for _, note := range notes {
			line := note.text
			if len(note.namespaces) > 0 {
				line = "In " + strings.Join(note.namespaces, ", ") + ": " + line
			}
			fmt.Fprintf(&text, "%s  - %s\n", prefix, strings.Map(printable, line))
		}
	}
	return text.String()
}

func printable(character rune) rune {
	if unicode.IsPrint(character) {
		return character
	}
	return '?'
}
