package diff

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"k8s.io/apimachinery/pkg/util/sets"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/manifest"
)

const (
	// maxInline is how many tenants are named on a change's own line, and maxMembers how many below it.
	maxInline  = 3
	maxMembers = 10
	// maxSectionBytes keeps nine sections within the 65,536 characters of a GitHub comment.
	maxSectionBytes = 7000

	noChanges   = "No differences.\n"
	lossesTitle = "Refused: this would lose tenants or their data"
)

// sectionText is one section of a report, in no format yet.
type sectionText struct {
	title string
	lines []line
}

type line struct {
	text phrase
	// members follows the last of some lines that are about the same tenants.
	members phrase
}

func (r *Report) sections(complete bool) []sectionText {
	var sections []sectionText
	add := func(title string, next line) {
		if len(sections) == 0 || sections[len(sections)-1].title != title {
			sections = append(sections, sectionText{title: title})
		}
		last := &sections[len(sections)-1]
		last.lines = append(last.lines, next)
	}
	for _, loss := range r.Losses {
		text := diag.Problem{Message: loss.Message, Remedy: loss.Remedy, Clusters: loss.Clusters}.Error()
		add(lossesTitle, line{text: phrasef("%s", untruncated(text))})
	}
	groups := r.groups(!complete)
	for i, g := range groups {
		on := onClusters(g.clusters)
		next := line{text: phrasef("%s%s: %s", tenants(g.units), on, g.text)}
		switch {
		case !isTenant(g.unit):
			next.text = phrasef("%s%s: %s", phrase(g.unit), on, g.text)
		case len(g.members) <= maxInline:
			next.text = phrasef("%s (%s)%s: %s", tenants(g.units), list(g.members, maxInline), on, g.text)
		case i+1 < len(groups) && groups[i+1].section == g.section && slices.Equal(groups[i+1].members, g.members):
		case complete:
			next.members = list(g.members, len(g.members))
		default:
			next.members = list(g.members, maxMembers)
		}
		add(g.section.String(), line{next.text.shown(complete), next.members.shown(complete)})
	}
	return sections
}

func tenants(count int) phrase {
	if count == 1 {
		return "1 tenant"
	}
	return phrasef("%d tenants", count)
}

func (r *Report) summary() string {
	changed := sets.New[string]()
	for _, c := range r.changes {
		changed.Insert(c.unit)
	}
	count := func(units sets.Set[string]) int {
		return units.Delete(manifest.SharedUnit, manifest.DeliveryUnit).Len()
	}
	return fmt.Sprintf("The change reaches %d of %s.\n", count(changed), tenants(count(r.allUnits())-len(r.renamedTo)))
}

// Text returns the report for a terminal. Complete, it names every tenant and value. emphasize is applied to headings.
func (r *Report) Text(complete bool, emphasize func(string) string) string {
	if r.Empty() {
		return noChanges
	}
	var page strings.Builder
	page.WriteString(r.summary())
	for _, section := range r.sections(complete) {
		fmt.Fprintf(&page, "\n%s\n", emphasize(section.title))
		for _, line := range section.lines {
			fmt.Fprintf(&page, "  %s\n", line.text.mapValues(plainValue))
			if line.members != "" {
				fmt.Fprintf(&page, "    %s\n", line.members.mapValues(plainValue))
			}
		}
	}
	return page.String()
}

func plainValue(value string) string {
	if inner, isQuoted := strings.CutPrefix(value, quoteMark); isQuoted {
		return "`" + inner + "`"
	}
	return value
}

// Markdown returns the report for a pull request. Unless complete, it fits in one comment.
func (r *Report) Markdown(complete bool) string {
	if r.Empty() {
		return noChanges
	}
	var page strings.Builder
	page.WriteString(r.summary())
	for _, section := range r.sections(complete) {
		fmt.Fprintf(&page, "\n### %s\n\n", section.title)
		room := maxSectionBytes
		for i, line := range section.lines {
			item := "- " + line.text.mapValues(markdownValue) + "\n"
			if line.members != "" {
				item += "  - " + line.members.mapValues(markdownValue) + "\n"
			}
			if room -= len(item); room < 0 && !complete {
				fmt.Fprintf(&page, "- **%d more lines**, which `tenantset diff --all` shows\n", len(section.lines)-i)
				break
			}
			page.WriteString(item)
		}
	}
	return page.String()
}

// markdownValue shows a value as code, where no link, mention or HTML has any effect. One
// that could end a code span, or mislead a lax renderer, has its punctuation written as entities.
func markdownValue(value string) string {
	value = strings.TrimPrefix(value, quoteMark)
	if !strings.ContainsAny(value, "`<>|") && !strings.Contains(value, "](") {
		return "`" + value + "`"
	}
	var code strings.Builder
	for _, character := range value {
		if unicode.IsLetter(character) || unicode.IsDigit(character) || strings.ContainsRune(" ,-/=;", character) {
			code.WriteRune(character)
		} else {
			fmt.Fprintf(&code, "&#%d;", character)
		}
	}
	return "<code>" + code.String() + "</code>"
}
