package status

import (
	"regexp"
	"slices"
	"strings"
)

// group is findings that some units have alike, in the words of the first of them.
type group struct {
	units    []Unit
	findings []Finding
}

// groupFindings puts a finding with those of other tenants that differ only in names, and then joins the findings that
// the same tenants have. The groups are in the order of their first units.
func groupFindings(units []Unit, findingsOf func(Unit) []Finding) []group {
	type alike struct {
		first Finding
		units []Unit
	}
	var all []*alike
	byKey, generated := map[string]*alike{}, generatedParts()
	for _, unit := range units {
		// Two findings of one unit are never alike, or one would not be shown.
		seen := map[string]bool{}
		for _, finding := range findingsOf(unit) {
			key := keyOf(unit, finding, generated)
			for seen[key] {
				key += "+"
			}
			if seen[key] = true; byKey[key] == nil {
				byKey[key] = &alike{first: finding}
				all = append(all, byKey[key])
			}
			byKey[key].units = append(byKey[key].units, unit)
		}
	}
	var groups []group
	position := map[string]int{}
	for _, each := range all {
		names := strings.Join(namesOf(each.units), " ")
		if _, exists := position[names]; !exists {
			position[names], groups = len(groups), append(groups, group{units: each.units})
		}
		groups[position[names]].findings = append(groups[position[names]].findings, each.first)
	}
	return groups
}

// generatedParts matches what differs between two pods with one trouble: the hashes and random endings of
// names, UIDs, and addresses.
func generatedParts() *regexp.Regexp {
	return regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|-[0-9a-f]{10}\b|` +
		`-[bcdfghjklmnpqrstvwxz2456789]{5,10}\b|\b\d+(\.\d+){3}(:\d+)?|\]:\d+`)
}

func keyOf(unit Unit, finding Finding, generated *regexp.Regexp) string {
	if !unit.isTenant && !unit.Removed {
		return unit.Name + " " + finding.Object
	}
	// The message of what has a cause changes as time passes, and the cause does not.
	said := []string{finding.Object, finding.Message}
	if len(finding.Causes) > 0 {
		said = said[:1]
	}
	for _, cause := range finding.Causes {
		said = append(said, cause.Object, cause.Message)
	}
	names := append(slices.Clone(unit.namespaces), unit.Name)
	// A namespace's name often begins with its tenant's.
	slices.SortFunc(names, func(a, b string) int { return len(b) - len(a) })
	text, values := strings.Join(said, "\n"), finding.Field+"\n"+string(finding.Expected)+"\n"+string(finding.Found)
	for _, name := range names {
		text, values = withoutWord(text, name), withoutWord(values, name)
	}
	if unit.Removed {
		values += "removed"
	}
	return string(finding.Type) + "\n" + generated.ReplaceAllString(text, "") + "\n" + values
}

// withoutWord puts a mark in the place of a name, wherever it is not part of a longer word.
func withoutWord(text, word string) string {
	isLetter := func(text string, i int) bool {
		return i >= 0 && i < len(text) && (text[i] >= 'a' && text[i] <= 'z' || text[i] >= '0' && text[i] <= '9' ||
			text[i] >= 'A' && text[i] <= 'Z')
	}
	var out strings.Builder
	for i := 0; i < len(text); {
		if strings.HasPrefix(text[i:], word) && !isLetter(text, i-1) && !isLetter(text, i+len(word)) {
			out.WriteByte(0)
			i += len(word)
		} else {
			out.WriteByte(text[i])
			i++
		}
	}
	return out.String()
}

func namesOf(units []Unit) []string {
	names := make([]string, len(units))
	for i, unit := range units {
		names[i] = unit.Name
	}
	return names
}
