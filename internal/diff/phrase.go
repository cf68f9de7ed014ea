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

// phrase is our words with the input's values between them. Each value lies between two
// valueMarks, so that every format can keep it from being read as anything but text.
type phrase string

// The marks are control characters, which no value keeps.
const (
	valueMark = "\x00"
	quoteMark = "\x01"
	// From restMark to insteadMark is what only a complete report shows, and from there to endMark what stands for it.
	restMark, insteadMark, endMark = "\x02", "\x03", "\x04"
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
			filled[i] = valueMark + truncate(value) + valueMark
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
		return printable(string(runes[:maxValue])) + shortened(printable(string(runes[maxValue:])), "…")
	}
	return printable(value)
}

// shortened is rest in a complete report, and instead in a short one.
func shortened(rest, instead string) string {
	return restMark + string(phrase(rest).shown(true)) + insteadMark + instead + endMark
}

var shortenedPart = regexp.MustCompile(restMark + "(.*?)" + insteadMark + "(.*?)" + endMark)

// shown returns a phrase as a complete or a short report has it.
func (p phrase) shown(complete bool) phrase {
	if !strings.Contains(string(p), restMark) {
		return p
	}
	if complete {
		return phrase(shortenedPart.ReplaceAllString(string(p), "$1"))
	}
	return phrase(shortenedPart.ReplaceAllString(string(p), "$2"))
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

// list joins values. A short report has at most limit of them, and counts the rest.
func list[T ~string](values []T, limit int) phrase {
	shown := make([]string, len(values))
	for i := range shown {
		shown[i] = string(phrasef("%s", values[i]))
	}
	if len(values) > limit {
		rest := shortened(", "+strings.Join(shown[limit:], ", "), fmt.Sprintf(" and %d more", len(values)-limit))
		return phrase(strings.Join(shown[:limit], ", ") + rest)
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
