package status

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"tenantset.dev/tenantset/internal/diag"
)

// What the text cuts short, unless it is to have all.
const (
	maxPrerequisites = 30
	maxFindings      = 12
	maxValueLength   = 100
	maxMessageLength = 400
)

// printer writes a report for people.
type printer struct {
	strings.Builder
	all       bool
	emphasize func(string) string
}

// Text returns one line for a set that is ready and has no retired tenant with anything left. With all it leaves
// nothing out. The failures are for the caller to print.
func (r *Report) Text(all bool, emphasize func(string) string) string {
	p := &printer{all: all, emphasize: emphasize}
	// Before a first apply, the reader wants the whole checklist.
	listsUnchecked := all || r.hasUnappliedUnit() || len(r.prerequisitesIn(Unmet)) > 0
	p.prerequisites("Prerequisites that are not met", r.prerequisitesIn(Unmet))
	p.prerequisites("Prerequisites that cannot be told, since a request failed", r.prerequisitesIn(Unknown))
	if all {
		p.prerequisites("Prerequisites that are met", r.prerequisitesIn(Met))
	}
	if listsUnchecked {
		p.prerequisites("Prerequisites that status cannot check", r.prerequisitesIn(NotChecked))
	}
	for _, each := range groupFindings(r.Units, func(unit Unit) []Finding { return unit.Troubles }) {
		p.group(each, "")
	}
	for _, each := range groupFindings(r.Units, func(unit Unit) []Finding { return notesOf(unit, isOfRetired) }) {
		p.group(each, ", retired")
	}
	if all {
		isOther := func(note Finding) bool { return !isOfRetired(note) }
		for _, each := range groupFindings(r.Units, func(unit Unit) []Finding { return notesOf(unit, isOther) }) {
			p.group(each, ", notes")
		}
	}
	p.WriteString(r.verdict())
	if !listsUnchecked {
		p.WriteString(r.whatIsLeftOut())
	}
	return p.String() + "\n"
}

func (r *Report) hasUnappliedUnit() bool {
	return slices.ContainsFunc(r.Units, func(unit Unit) bool {
		return len(unit.Troubles) > 0 && unit.Troubles[0].Type == NotApplied
	})
}

func isOfRetired(note Finding) bool {
	return note.Type == Access || note.Type == Workload || note.Type == Volume
}

func notesOf(unit Unit, keep func(Finding) bool) []Finding {
	return slices.DeleteFunc(slices.Clone(unit.Notes), func(note Finding) bool { return !keep(note) })
}

func (r *Report) verdict() string {
	name := "TenantSet " + r.Set
	if r.Cluster != "" {
		name += " on " + diag.NameClusters(r.Cluster)
	}
	switch r.Result {
	case Ready:
		return fmt.Sprintf("%s is ready: %s, %s.", name, counted(r.Tenants, "tenant"), counted(r.Objects, "object"))
	case CannotTell:
		return fmt.Sprintf("Cannot tell whether %s is ready: %s.", name, r.Progress())
	}
	return fmt.Sprintf("%s is not ready: %s.", name, r.Progress())
}

// Progress says in a few words how much is still not ready.
func (r *Report) Progress() string {
	if r.Result == CannotTell {
		return "part of the cluster could not be read"
	}
	var parts []string
	if unmet := len(r.prerequisitesIn(Unmet)); unmet > 0 {
		parts = append(parts, counted(unmet, "prerequisite")+" not met")
	} else if r.hasUnappliedUnit() {
		parts = append(parts, "all checked prerequisites met")
	}
	var removed int
	for _, unit := range r.Units {
		if unit.Result == NotReady && unit.Removed {
			removed++
		} else if unit.Result == NotReady && !unit.isTenant {
			parts = append(parts, "the "+unit.Name+" unit not ready")
		}
	}
	if removed > 0 {
		parts = append(parts, "objects left of "+counted(removed, "removed tenant"))
	}
	if r.Tenants > 0 {
		parts = append(parts, fmt.Sprintf("%d of %s ready", r.ReadyTenants, counted(r.Tenants, "tenant")))
	}
	return strings.Join(parts, ", ")
}

// whatIsLeftOut keeps a short report from promising more than was seen.
func (r *Report) whatIsLeftOut() string {
	var parts []string
	unchecked := r.prerequisitesIn(NotChecked)
	if len(unchecked) > 0 {
		parts = append(parts, counted(len(unchecked), "prerequisite")+" that status cannot check")
	}
	if slices.ContainsFunc(unchecked, func(p Prerequisite) bool { return p.Name == enforcingPlugin }) {
		parts[0] += ", such as whether NetworkPolicy is enforced"
	}
	notes := 0
	for _, unit := range r.Units {
		notes += len(unit.Notes) - len(notesOf(unit, isOfRetired))
	}
	if notes > 0 {
		parts = slices.Insert(parts, 0, counted(notes, "note"))
	}
	if len(parts) == 0 {
		return ""
	}
	return " --all lists " + strings.Join(parts, " and ") + "."
}

func counted(count int, noun string) string {
	if count == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", count, noun)
}

func (p *printer) names(names []string) string {
	if p.all {
		return strings.Join(names, ", ")
	}
	return diag.Examples(names)
}

func (p *printer) prerequisites(heading string, list []Prerequisite) {
	if len(list) == 0 {
		return
	}
	fmt.Fprintln(p, p.emphasize(heading))
	for i, each := range list {
		if i == maxPrerequisites && !p.all {
			fmt.Fprintf(p, "  and %d more, which --all lists\n", len(list)-i)
			break
		}
		line := each.Name
		if each.Message != "" {
			line += ": " + each.Message
		}
		if len(each.Namespaces) > 0 {
			line += " (for " + p.names(each.Namespaces) + ")"
		}
		fmt.Fprintf(p, "  %s\n", p.clean(line, maxMessageLength))
		if each.Remedy != "" {
			fmt.Fprintf(p, "    to fix: %s\n", each.Remedy)
		}
	}
	fmt.Fprintln(p)
}

func (p *printer) group(g group, suffix string) {
	first := g.units[0]
	heading := "Tenant " + first.Name + suffix
	if first.Removed {
		suffix = ", no longer in the set"
		heading = "Tenant " + first.Name + suffix
	}
	switch {
	case len(g.units) > 1 && g.findings[0].Type == NotApplied && len(g.findings) == 1:
		heading = "Tenants " + p.names(namesOf(g.units))
	case len(g.units) > 1:
		heading = "Tenants " + p.names(namesOf(g.units)) + suffix + " (shown for " + first.Name + ")"
	case !first.isTenant && !first.Removed:
		heading = "The " + first.Name + " unit" + suffix
	}
	fmt.Fprintln(p, p.emphasize(p.clean(heading, len(heading))))
	shown, left := map[Type]int{}, 0
	for _, finding := range g.findings {
		// Who has access is never cut short.
		if shown[finding.Type]++; shown[finding.Type] > maxFindings && !p.all && finding.Type != Access {
			left++
			continue
		}
		p.finding(finding)
	}
	if left > 0 {
		fmt.Fprintf(p, "  and %d more, which --all lists\n", left)
	}
	fmt.Fprintln(p)
}

func (p *printer) finding(finding Finding) {
	label := map[Type]string{NotApplied: "not applied", Unready: "not ready", LeftOver: "left over"}[finding.Type]
	if label == "" {
		label = strings.ToLower(string(finding.Type))
	}
	message := finding.Message
	if finding.Type == Changed && message == "" {
		message = p.change(finding.Expected, finding.Found)
	}
	parts := slices.DeleteFunc([]string{finding.Object, strings.TrimSpace(finding.Field + " " + message)},
		func(part string) bool { return part == "" })
	limit := maxMessageLength
	if finding.Type == Access {
		limit = len(message) + maxMessageLength
	}
	fmt.Fprintf(p, "  %-12s %s\n", label, p.clean(strings.Join(parts, ": "), limit))
	last := finding.Object
	for _, cause := range finding.Causes {
		line := cause.Message
		if cause.Object != last {
			line = cause.Object + ": " + line
		}
		last = cause.Object
		fmt.Fprintf(p, "  %-12s   %s\n", "", p.clean(line, maxMessageLength))
	}
}

func (p *printer) change(expected, found json.RawMessage) string {
	switch {
	case found == nil:
		return "lacks " + p.clean(string(expected), maxValueLength)
	case expected == nil:
		return "has " + p.clean(string(found), maxValueLength) + ", which the set does not"
	}
	// Of two long texts, such as a ConfigMap's files, the part that differs is shown.
	same := 0
	for same < min(len(expected), len(found)) && expected[same] == found[same] {
		same++
	}
	cut := func(value json.RawMessage) string {
		if !p.all && same > maxValueLength*2/3 {
			return "…" + p.clean(strings.ToValidUTF8(string(value[same-maxValueLength/3:]), ""), maxValueLength)
		}
		return p.clean(string(value), maxValueLength)
	}
	return "is " + cut(found) + ", and should be " + cut(expected)
}

// clean makes one harmless line of a text, which a tenant may have written.
func (p *printer) clean(text string, limit int) string {
	runes := []rune(strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) {
			return ' '
		}
		return r
	}, text))
	if !p.all && len(runes) > limit {
		return string(runes[:limit]) + "…"
	}
	return string(runes)
}
