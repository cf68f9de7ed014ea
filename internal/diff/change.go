package diff

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// section is a kind of change. Reports have them in this order.
type section int

const (
	deletions section = iota
	newRights
	newPaths
	restarts
	additions
	others
)

func (s section) String() string {
	return [...]string{"Deletions", "New rights", "New paths between tenants", "Restarts", "Additions", "Other changes"}[s]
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
}

func (r *Report) add(c change) {
	c.generic = r.generalize(c.place, c.text)
	r.changes = append(r.changes, c)
}

// phrase is our words with the input's values between them. Each value lies between two
// valueMarks, so that every format can keep it from being read as anything but text.
type phrase string

// The marks are control characters, which no value keeps.
const (
	valueMark = "\x00"
	quoteMark = "\x01"
)

// maxValue is the characters shown of a value that is truncated.
const maxValue = 160

// Values that phrasef writes in another way than strings.
type (
	// untruncated is shown whole, however long.
	untruncated string
	// quoted is untruncated, and has backquotes in plain text too.
	quoted string
)

// phrasef fills a format of our own with values, and with other phrases and numbers.
func phrasef(format string, args ...any) phrase {
	filled := slices.Clone(args)
	for i, arg := range args {
		switch value := arg.(type) {
		case string:
			filled[i] = valueMark + printable(truncate(value)) + valueMark
		case untruncated:
			filled[i] = valueMark + printable(string(value)) + valueMark
		case quoted:
			filled[i] = valueMark + quoteMark + printable(string(value)) + valueMark
		}
	}
	return phrase(fmt.Sprintf(format, filled...))
}

func truncate(value string) string {
	if runes := []rune(value); len(runes) > maxValue {
		return string(runes[:maxValue]) + "…"
	}
	return value
}

// printable spells out line breaks, escape codes and invisible characters.
func printable(value string) string {
	var text strings.Builder
	for _, character := range cmp.Or(value, `""`) {
		if unicode.IsPrint(character) {
			text.WriteRune(character)
		} else {
			text.WriteString(strings.Trim(strconv.QuoteRune(character), "'"))
		}
	}
	return text.String()
}

// list joins at most limit values, and counts the rest.
func list[T ~string](values []T, limit int) phrase {
	shown := make([]string, min(len(values), limit))
	for i := range shown {
		shown[i] = string(phrasef("%s", values[i]))
	}
	if len(values) > limit {
		return phrasef("%s and %d more", phrase(strings.Join(shown, ", ")), len(values)-limit)
	}
	return phrase(strings.Join(shown, ", "))
}

// mapValues rewrites each value of a phrase, with its marks.
func (p phrase) mapValues(rewrite func(value string) string) string {
	parts := strings.Split(string(p), valueMark)
	for i := 1; i < len(parts); i += 2 {
		parts[i] = rewrite(parts[i])
	}
	return strings.Join(parts, "")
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
