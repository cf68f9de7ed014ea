package diff

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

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
