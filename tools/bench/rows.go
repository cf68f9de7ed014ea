package main

import "fmt"

// row is one command to measure. Its name ends with the number of tenants.
type row struct {
	name string
	runs int
	// prepare writes the command's inputs.
	prepare func() command
	// verify, if set, checks the command's output.
	verify func()
	// slow rows run only on request.
	slow bool
}

// rows lists what is measured. A child's peak of memory includes this process's own, so the
// rivals come last: making their inputs reads large texts.
func (w *workspace) rows() []row {
	return []row{
		w.renderRow("render", plain(), 100, 5),
		w.renderRow("render", plain(), 1000, 5),
		{name: "generator-1000", runs: 5, prepare: func() command {
			return command{args: []string{w.binary}, stdin: w.resourceList(plain(), 1000)}
		}},
		w.renderRow("render", plain(), 10_000, 3),
		{name: "render-only-10000", runs: 5, prepare: func() command {
			return w.tenantset("render", w.source(plain(), 10_000), "--only", tenantName(w.size(5000)))
		}},
		{name: "decode-10000", runs: 5, prepare: func() command {
			return command{args: []string{w.self, "-decode", w.source(plain(), 10_000) + "/" + setFile}}
		}},
		w.renderRow("one-patch", onePatch(), 1000, 5),
		w.renderRow("own-patches", ownPatches(), 1000, 3),
		w.treeRow("tree", plain(), 1000, 3),
		w.treeRow("five-trees", fiveClusters(), 1000, 3),
		{name: "audit-set-1000", runs: 1, prepare: func() command {
			return w.tenantset("audit", w.source(plain(), 1000))
		}},
		{name: "audit-1000", runs: 3, prepare: func() command { return w.tenantset("audit", w.rendered(plain(), 1000)) }},
		{name: "audit-3000", runs: 1, prepare: func() command { return w.tenantset("audit", w.rendered(plain(), 3000)) }},
		w.diffRow("diff", plain(), 1000, 3),

		w.renderRow("realistic-render", realistic(), 300, 5),
		w.renderRow("realistic-render", realistic(), 3000, 3),
		w.auditTreeRow("realistic-audit", realistic(), 300, 3),
		w.auditTreeRow("realistic-audit", realistic(), 3000, 1),
		w.diffRow("realistic-diff", realistic(), 300, 3),
		w.diffRow("realistic-diff", realistic(), 3000, 1),

		{
			name: "helm-1000", runs: 3,
			prepare: func() command { return command{args: []string{"helm", "template", "bench", w.chart(1000)}} },
			verify:  func() { w.checkSameObjects(w.rendered(plain(), 1000), outputFile) },
		},
		{name: "kustomize-100", runs: 1, slow: true, prepare: func() command {
			return command{args: []string{"kustomize", "build", w.overlays(100)}}
		}},
	}
}

func (w *workspace) renderRow(name string, f fleet, tenants, runs int) row {
	return row{name: fmt.Sprint(name, "-", tenants), runs: runs, prepare: func() command {
		return w.tenantset("render", w.source(f, tenants))
	}}
}

// treeRow writes a fleet's trees into an empty folder.
func (w *workspace) treeRow(name string, f fleet, tenants, runs int) row {
	return row{name: fmt.Sprint(name, "-", tenants), runs: runs, prepare: func() command {
		render := w.tenantset("render", w.source(f, tenants), "--out", name)
		render.fresh = name
		return render
	}}
}

func (w *workspace) auditTreeRow(name string, f fleet, tenants, runs int) row {
	return row{name: fmt.Sprint(name, "-", tenants), runs: runs, prepare: func() command {
		return w.tenantset("audit", w.tree(f, tenants))
	}}
}

// diffRow compares a fleet's trees before and after a new version of Seldon.
func (w *workspace) diffRow(name string, f fleet, tenants, runs int) row {
	return row{name: fmt.Sprint(name, "-", tenants), runs: runs, prepare: func() command {
		diff := w.tenantset("diff", w.tree(f, tenants), w.tree(f.upgraded(), tenants))
		diff.exitCode = 1 // there are differences
		return diff
	}}
}
