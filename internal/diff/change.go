package diff

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// section is a kind of change. Reports have them in this order.
type section int

const (
	deletions section = iota
	gpuQuota
	newRights
	newPaths
	egressPaths
	restarts
	additions
	others
)

func (s section) String() string {
	return [...]string{
		"Deletions", "GPU quota", "New rights", "New paths between tenants", "Egress", "Restarts", "Additions",
		"Other changes",
	}[s]
}

// place is a unit, and one of its own namespaces if the change is inside one.
type place struct{ unit, namespace string }

// change is one thing that happens in one place.
type change struct {
	place
	section section
	text    phrase
	// generic is the text without the tenant's own names.
	generic phrase
	// topic, if set, stands for many changes that differ only in their values.
	topic phrase
	// dangerous changes come first in their section.
	dangerous bool
	shownIn   detail
	// clusters is those that have the change, where the sides name any.
	clusters []string
}

// detail says which reports show a change.
type detail int

const (
	everyReport detail = iota
	shortReport
	completeReport
)

// shown returns the changes as a short or a complete report has them.
func (r *Report) shown(complete bool) (changes []change) {
	for _, c := range r.changes {
		if c.shownIn == everyReport || (c.shownIn == completeReport) == complete {
			c.text, c.generic, c.topic = c.text.shown(complete), c.generic.shown(complete), c.topic.shown(complete)
			changes = append(changes, c)
		}
	}
	return changes
}

// currentName returns a renamed tenant's new name, so that it counts once, and any other name as it is.
func (r *Report) currentName(unit string) string { return cmp.Or(r.renamedTo[unit], unit) }

func (r *Report) add(c change) {
	c.generic = r.generalize(c.place, c.text)
	c.unit = r.currentName(c.unit)
	r.changes = append(r.changes, c)
}

// hashSuffix ends the names that derive from content, as a Job's does.
var hashSuffix = regexp.MustCompile(`-[0-9a-f]{10}\b`)

// generalize puts placeholders for a tenant's own names, so that the same change reads the same in every tenant.
func (r *Report) generalize(at place, text phrase) phrase {
	if !isTenant(at.unit) {
		return text
	}
	var names []string
	for _, namespace := range slices.Concat(r.before.units[at.unit].Namespaces, r.after.units[at.unit].Namespaces) {
		names = append(names, namespace.Name)
	}
	slices.SortFunc(names, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	return phrase(text.mapValues(func(value string) string {
		for _, name := range append(names, at.unit) {
			value = replaceWord(value, name, "NAME")
		}
		return valueMark + hashSuffix.ReplaceAllString(value, "-HASH") + valueMark
	}))
}

// replaceWord replaces word wherever no letter or digit touches it.
func replaceWord(text, word, with string) string {
	inWord := func(i int) bool {
		return i >= 0 && i < len(text) && (unicode.IsLetter(rune(text[i])) || unicode.IsDigit(rune(text[i])))
	}
	var replaced strings.Builder
	for i := 0; i < len(text); {
		if word != "" && strings.HasPrefix(text[i:], word) && !inWord(i-1) && !inWord(i+len(word)) {
			replaced.WriteString(with)
			i += len(word)
		} else {
			replaced.WriteByte(text[i])
			i++
		}
	}
	return replaced.String()
}
