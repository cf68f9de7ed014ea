package diff

import (
	"maps"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/manifest"
)

func (c *comparison) reportAdded() {
	shownIn := everyReport
	if len(c.units) == 1 && c.isNew(c.units[0]) {
		c.add(change{place: place{unit: c.units[0]}, section: additions, dangerous: true,
			text: phrasef("new tenant, with %d objects", len(c.added))})
		shownIn = completeReport
	}
	first := len(c.changes)
	c.reportByKind(c.added, additions, "adds %s %s", maxNames)
	for i := range c.changes[first:] {
		c.changes[first+i].shownIn = shownIn
	}
	for _, o := range c.added.sorted() {
		c.reportValues(o)
	}
}

// reportValues shows what a reviewer must know of a new object beyond its name.
func (c *comparison) reportValues(o object) {
	report := func(shownIn detail, what phrase, values []string) {
		if len(values) > 0 {
			c.add(change{
				place: c.placeOf(o), section: additions, shownIn: shownIn,
				text:  phrasef("%s has %s %s", c.nameOf(o), what, list(values, maxNames)),
				topic: phrasef("adds a %s, with values that differ", o.id.Kind),
			})
		}
	}
	switch o.id.Kind {
	case "ResourceQuota":
		if !isGPUCeiling(o) {
			report(everyReport, "the limits", assignments(o.get("spec", "hard")))
		}
	case "LimitRange":
		report(completeReport, "the limits", itemsOnlyIn(manifest.Items(o.get("spec", "limits")), nil))
	case "Namespace":
		report(completeReport, "the labels", assignments(o.get("metadata", "labels")))
		report(completeReport, "the annotations", assignments(o.get("metadata", "annotations")))
	case "Deployment", "StatefulSet", "DaemonSet":
		for _, container := range manifest.Items(o.get("spec", "template", "spec", "containers")) {
			report(completeReport, "the image", []string{manifest.Text(container, "image")})
			report(completeReport, "the requests", assignments(manifest.Get(container, "resources", "requests")))
			report(completeReport, "the limits", assignments(manifest.Get(container, "resources", "limits")))
		}
	}
}

// assignments returns a mapping as key=value, without the marks that tenantset puts on everything.
func assignments(mapping *yaml.Node) (entries []string) {
	values := manifest.TextMap(mapping)
	for _, key := range slices.Sorted(maps.Keys(values)) {
		if domain, _, _ := strings.Cut(key, "/"); !slices.Contains([]string{
			"tenantset.dev", "argocd.argoproj.io", "kustomize.toolkit.fluxcd.io", "kubectl.kubernetes.io",
		}, domain) {
			entries = append(entries, key+"="+values[key])
		}
	}
	return entries
}
