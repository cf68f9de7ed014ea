package describe

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"k8s.io/apimachinery/pkg/util/sets"

	"tenantset.dev/tenantset/schemas/v1alpha1"
)

const pageWidth = 110

// page builds the text of a description.
type page struct {
	strings.Builder
	emphasize func(string) string
}

func (p *page) heading(format string, args ...any) {
	fmt.Fprintf(p, "\n%s\n", p.emphasize(fmt.Sprintf(format, args...)))
}

// wrapped writes text after prefix, and indents its further lines as far.
func (p *page) wrapped(prefix, text string) {
	line := prefix
	for word := range strings.FieldsSeq(text) {
		if len(line) > len(prefix) && len(line)+len(word) > pageWidth {
			fmt.Fprintln(p, strings.TrimRight(line, " "))
			line = strings.Repeat(" ", len(prefix))
		}
		line += word + " "
	}
	fmt.Fprintln(p, strings.TrimRight(line, " "))
}

// Text returns the whole description. emphasize is applied to its headings.
func (d *Description) Text(emphasize func(string) string) string {
	p := &page{emphasize: emphasize}
	fmt.Fprintf(p, "TenantSet %s: %s in %s, %s\n",
		d.plan.Fleet.Name, count(len(d.plan.Fleet.Tenants), "tenant"),
		count(len(d.namespaces), "namespace"), count(d.objects, "object"))
	for _, state := range slices.Sorted(maps.Keys(d.inactive)) {
		p.wrapped("  "+string(state)+": ", strings.Join(d.inactive[state], ", "))
	}
	d.writePlacement(p)
	d.writeCosts(p)
	if len(d.images) > 0 {
		p.heading("Images")
		fmt.Fprintln(p, "  "+strings.Join(sets.List(d.images), "\n  "))
	}
	p.heading("Prerequisites")
	for _, line := range d.prerequisites() {
		p.wrapped("  - ", line)
	}
	p.heading("Who fails with what")
	fmt.Fprintf(p, "```mermaid\n%s```\n", d.Mermaid())
	for _, release := range d.releases {
		release.writeReports(p)
	}
	return p.String()
}

func (d *Description) writePlacement(p *page) {
	entry := func(name, what string, users []string) {
		fmt.Fprintf(p, "  %s (%s): %s\n", name, what, count(len(users), "tenant"))
		if len(users) > 0 {
			p.wrapped("    ", strings.Join(users, ", "))
		}
	}
	p.heading("Tenants by release")
	for _, release := range d.releases {
		entry(release.Name, strings.TrimSpace(release.ProfileName+" "+release.Version)+", "+release.origin(), release.users)
	}
	if len(d.etcds) > 0 {
		p.heading("Tenants by etcd cluster")
	}
	for _, cluster := range d.etcds {
		what := strings.Join(cluster.Endpoints, ", ")
		if cluster.Dedicated != nil {
			what = count(int(cluster.Dedicated.Replicas), "member") + " in each namespace"
		}
		entry(cluster.Name, what, cluster.users)
	}
}

func (r release) origin() string {
	if r.Install == v1alpha1.External {
		return "External"
	}
	return "from " + cmp.Or(r.Source, "the built-in install")
}

func (d *Description) writeCosts(p *page) {
	if len(d.costs) == 0 {
		return
	}
	p.heading("What the controllers and dedicated etcds request")
	table := tabwriter.NewWriter(p, 0, 0, 2, ' ', 0)
	row := func(name string, c cost) {
		fmt.Fprintf(table, "  %s\t%d\t%s\t%s\t%s\n", name, c.pods, cores(c.cpu), size(c.memory), size(c.storage))
	}
	fmt.Fprintln(table, "  \tpods\tCPU\tmemory\tvolumes")
	var total cost
	for _, name := range slices.Sorted(maps.Keys(d.costs)) {
		row(name, d.costs[name])
		total = total.plus(d.costs[name], 1)
	}
	row("total", total)
	_ = table.Flush() // It writes to memory.
	if total.unsized > 0 {
		fmt.Fprintf(p,
			"  Too low: no CPU or no memory is requested by a container in %s.\n", count(int(total.unsized), "pod"))
	}
	fmt.Fprintln(p, "  Models, sidecars and Jobs come on top.")
}

func (r release) writeReports(p *page) {
	if len(r.reports) == 0 {
		return
	}
	p.heading("What became of each object of %s, %s", r.Name, r.origin())
	for _, report := range r.reports {
		fmt.Fprintf(p, "  %-8s  %s: %s\n", report.Disposition, report.Object, report.Reason)
		for _, part := range report.Parts {
			fmt.Fprintf(p, "    %-8s  %s: %s\n", part.Disposition, part.What, part.Reason)
		}
	}
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return strconv.Itoa(n) + " " + noun + "s"
}

func cores(milli int64) string {
	if milli > 0 && milli < 1000 {
		return fmt.Sprintf("%dm", milli)
	}
	return strconv.FormatFloat(float64(milli)/1000, 'f', -1, 64)
}

// size is exact to the MiB below 10Gi, and to a tenth of a GiB above.
func size(bytes int64) string {
	const mebi, gibi = 1 << 20, 1 << 30
	switch {
	case bytes == 0:
		return "-"
	case bytes%gibi == 0:
		return fmt.Sprintf("%dGi", bytes/gibi)
	case bytes < 10*gibi:
		return fmt.Sprintf("%.0fMi", float64(bytes)/mebi)
	}
	return fmt.Sprintf("%.1fGi", float64(bytes)/gibi)
}
