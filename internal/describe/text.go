package describe

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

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

// Text returns the report for people. emphasize is applied to its headings.
func (r *Report) Text(emphasize func(string) string) string {
	p := &page{emphasize: emphasize}
	fmt.Fprintf(p, "TenantSet %s%s: %s in %s, %s\n", r.Name, onCluster(r.Cluster),
		count(r.Tenants, "tenant"), count(r.Namespaces, "namespace"), count(r.Objects, "object"))
	for _, state := range slices.Sorted(maps.Keys(r.Inactive)) {
		p.wrapped("  "+string(state)+": ", strings.Join(r.Inactive[state], ", "))
	}
	r.writePlacement(p)
	r.writeClasses(p)
	r.writeGPUs(p)
	r.Requests.write(p)
	if len(r.Images) > 0 {
		p.heading("Images")
		fmt.Fprintln(p, "  "+strings.Join(r.Images, "\n  "))
	}
	p.heading("Prerequisites")
	for _, line := range r.Prerequisites {
		p.wrapped("  - ", line)
	}
	p.heading("Who fails with what")
	fmt.Fprintf(p, "```mermaid\n%s```\n", r.Mermaid())
	for _, release := range r.Releases {
		release.writeObjects(p)
	}
	return p.String()
}

func (r *Report) writePlacement(p *page) {
	entry := func(name, what string, tenants []Tenant) {
		fmt.Fprintf(p, "  %s (%s): %s\n", name, what, count(len(tenants), "tenant"))
		var names []string
		for _, tenant := range tenants {
			names = append(names, tenant.text())
		}
		if len(names) > 0 {
			p.wrapped("    ", strings.Join(names, ", "))
		}
	}
	p.heading("Tenants by release")
	for _, release := range r.Releases {
		entry(release.Name, strings.TrimSpace(release.Profile+" "+release.Version)+", "+release.origin(), release.Tenants)
	}
	if len(r.Rollouts) > 0 {
		p.heading("Tenants by rollout")
	}
	for _, rollout := range r.Rollouts {
		entry(rollout.From+" -> "+rollout.To, rollout.conditions(), rollout.Tenants)
	}
	if len(r.Etcd) > 0 {
		p.heading("Tenants by etcd cluster")
	}
	for _, cluster := range r.Etcd {
		entry(cluster.Name, cluster.summary(), cluster.Tenants)
	}
}

// text names the tenant's namespaces, unless it has just one, named as itself.
func (t Tenant) text() string {
	if !t.hasOthers && slices.Equal(t.Namespaces, []string{t.Name}) {
		return t.Name
	}
	return fmt.Sprintf("%s (%s)", t.Name, strings.Join(t.Namespaces, ", "))
}

func (e Etcd) summary() string {
	switch e.Placement {
	case Dedicated:
		return count(int(e.Members), "member") + " in each namespace"
	case Managed:
		return "managed, " + count(int(e.Members), "member")
	}
	return strings.Join(e.Endpoints, ", ")
}

func (r Release) origin() string {
	if r.Install == v1alpha1.External {
		return "External"
	}
	return "from " + cmp.Or(r.Source, "the built-in install")
}

// costRow is a line of a table of costs.
type costRow struct {
	name string
	Cost
}

func (p *page) costTable(rows ...costRow) {
	table := tabwriter.NewWriter(p, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "  \tpods\tCPU\tmemory\tvolumes")
	for _, row := range rows {
		fmt.Fprintf(table, "  %s\t%d\t%s\t%s\t%s\n", row.name, row.Pods, cores(row.CPU), size(row.Memory), size(row.Storage))
	}
	_ = table.Flush() // It writes to memory.
}

func (r Requests) write(p *page) {
	if len(r.Workloads) == 0 {
		return
	}
	p.heading("What the controllers and etcds request")
	var rows []costRow
	for _, name := range slices.Sorted(maps.Keys(r.Workloads)) {
		rows = append(rows, costRow{name, r.Workloads[name]})
	}
	p.costTable(append(rows, costRow{"total", r.Total})...)
	if r.Total.Unsized > 0 {
		fmt.Fprintf(p,
			"  These figures are too low: a container lacks a CPU or memory request in %s.\n",
			count(int(r.Total.Unsized), "pod"))
	}
	fmt.Fprintln(p, "  Models, sidecars and Jobs are not included.")
	if saving := r.EtcdSaving; saving != nil {
		p.heading("A shared etcd would cost less")
		p.costTable(costRow{"now: an etcd in " + count(saving.Namespaces, "namespace"), saving.Dedicated},
			costRow{"one managed etcd", saving.Managed})
		fmt.Fprintln(p, "  Add {name: NAME, managed: {replicas: 3}, restart: Reloader} to spec.etcd, and move the tenants.")
	}
}

func (r Release) writeObjects(p *page) {
	if len(r.Objects) == 0 {
		return
	}
	p.heading("What became of each object of %s, %s", r.Name, r.origin())
	for _, report := range r.Objects {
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
