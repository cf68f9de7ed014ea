package diff

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"

	"tenantset.dev/tenantset/internal/manifest"
)

const (
	// maxEdits is how many of one object's fields are listed. A CRD's upgrade changes thousands.
	maxEdits = 20
	// maxNames is how many objects of one kind are named where they are added.
	maxNames = 12
	// routePrefix and a namespace's name make that of its policy on Knative's activator.
	routePrefix = "tenantset.activator."
)

// comparison is some linked units, before and after.
type comparison struct {
	*Report
	units    []string
	old, new objects
	// changed has the new versions.
	removed, added, changed objects
	// rightsReported says that lines on rights stand for the changes to roles and bindings.
	rightsReported bool
	// egressReported is the namespaces in which lines on egress stand for the changes to the fence's rules.
	egressReported map[string]bool
	// gpusReported is the units in which lines on pools stand for the changes to the queue's quotas.
	gpusReported map[string]bool
}

func (o objects) sorted() []object {
	return slices.SortedFunc(maps.Values(o), func(a, b object) int {
		return cmp.Or(cmp.Compare(a.id.Namespace, b.id.Namespace), cmp.Compare(a.id.Kind, b.id.Kind),
			cmp.Compare(a.id.Name, b.id.Name), cmp.Compare(a.id.Group, b.id.Group))
	})
}

func (r *Report) newComparison(units []string, was, now objects) *comparison {
	c := &comparison{Report: r, units: units, old: was, new: now, removed: was.without(now), added: now.without(was)}
	c.changed = now.filter(func(o object) bool {
		former, stays := was[o.id]
		return stays && !equal(former.YNode(), o.YNode())
	})
	return c
}

func (c *comparison) run(sharedRolesChanged bool) {
	c.compareRecords()
	if len(c.touched()) == 0 && !sharedRolesChanged {
		return
	}
	c.markForAudit()
	if sharedRolesChanged || c.touchesRBAC() {
		c.compareRights()
	}
	c.compareCapabilities()
	c.comparePaths()
	c.compareEgress()
	c.compareGPUs()
	c.pairJobs()
	c.reportRemoved()
	c.reportAdded()
	c.reportAllChanged()
	c.reportReloads()
}

func (c *comparison) touched() []object {
	return slices.Concat(c.removed.sorted(), c.added.sorted(), c.changed.sorted())
}

func (c *comparison) touchesRBAC() bool {
	return slices.ContainsFunc(c.touched(), func(o object) bool { return o.id.Group == rbacv1.GroupName })
}

// markForAudit leaves out only what cannot open anything.
func (c *comparison) markForAudit() {
	harmless := []string{"ResourceQuota", "Job", "PodDisruptionBudget", "ServingRuntime"}
	for _, o := range c.touched() {
		c.needsAudit[o.unit] = c.needsAudit[o.unit] || !slices.Contains(harmless, o.id.Kind)
	}
}

func (o objects) filter(keep func(object) bool) objects {
	kept := objects{}
	for id, entry := range o {
		if keep(entry) {
			kept[id] = entry
		}
	}
	return kept
}

func (o objects) without(other objects) objects {
	return o.filter(func(entry object) bool { return other[entry.id].RNode == nil })
}

// isNew reports whether a tenant arrives with nothing that another had.
func (c *comparison) isNew(unit string) bool {
	return len(c.units) == 1 && isTenant(unit) && !c.before.has(unit)
}

// placeOf says where a change to an object is reported. An Application or a Kustomization counts as its tenant's,
// and so does the policy on the activator that is named for a tenant's namespace.
func (c *comparison) placeOf(o object) place {
	tenant := manifest.Label(o.RNode, manifest.TenantLabel)
	if o.unit == manifest.DeliveryUnit && (c.after.has(tenant) || c.before.has(tenant)) {
		return place{unit: tenant}
	}
	if namespace, isRoute := strings.CutPrefix(o.id.Name, routePrefix); isRoute && o.unit == manifest.SharedUnit {
		if tenant := cmp.Or(c.after.unitOf[namespace], c.before.unitOf[namespace]); tenant != "" {
			return place{unit: tenant, namespace: namespace}
		}
	}
	if o.id.Kind == "Namespace" {
		return c.placeIn(o.unit, o.id.Name)
	}
	return c.placeIn(o.unit, o.id.Namespace)
}

func (c *comparison) placeIn(unit, namespace string) place {
	if c.before.unitOf[namespace] != unit && c.after.unitOf[namespace] != unit {
		namespace = ""
	}
	return place{unit: unit, namespace: namespace}
}

// shortName leaves out a namespace that the place already says.
func (c *comparison) shortName(o object) string {
	if o.id.Namespace == c.placeOf(o).namespace || o.id.Namespace == "" {
		return o.id.Name
	}
	return o.id.Namespace + "/" + o.id.Name
}

func (c *comparison) nameOf(o object) untruncated {
	return untruncated(o.id.Kind + " " + c.shortName(o))
}

// pairJobs finds the Jobs that were replaced because their names derive from their content.
func (c *comparison) pairJobs() {
	withoutHash := func(o object) manifest.ID {
		return manifest.ID{Kind: o.id.Kind, Namespace: o.id.Namespace, Name: hashSuffix.ReplaceAllString(o.id.Name, "")}
	}
	for _, now := range c.added.filter(func(o object) bool { return o.id.Kind == "Job" }).sorted() {
		former := c.removed.filter(func(was object) bool { return withoutHash(was) == withoutHash(now) }).sorted()
		if len(former) == 0 {
			continue
		}
		was := former[0]
		delete(c.removed, was.id)
		delete(c.added, now.id)
		found := edits(was.get("spec", "template"), now.get("spec", "template"))
		if len(found) == 0 {
			found = edits(was.YNode(), now.YNode())
		}
		c.reportEdits(now, restarts, phrasef("%s runs again:", untruncated("Job "+withoutHash(now).Name)), found)
	}
}

func (c *comparison) reportRemoved() {
	kept := c.removed.filter(func(o object) bool {
		return manifest.Annotation(o.RNode, manifest.FluxPruneAnnotation) == "disabled"
	})
	c.reportByKind(c.removed.without(kept), deletions, "deletes %s %s", len(c.removed))
	c.reportByKind(kept, deletions, "stops managing %s %s, which Argo CD and Flux leave in the cluster", len(c.removed))
}

func (c *comparison) reportByKind(all objects, in section, format string, limit int) {
	type batch struct {
		place
		kind string
	}
	var order []batch
	names := map[batch][]untruncated{}
	for _, o := range all.sorted() {
		key := batch{c.placeOf(o), o.id.Kind}
		if names[key] == nil {
			order = append(order, key)
		}
		names[key] = append(names[key], untruncated(c.shortName(o)))
	}
	for _, key := range order {
		c.add(change{place: key.place, section: in, text: phrasef(format, key.kind, list(names[key], limit))})
	}
}

func (c *comparison) reportChanged(was, now object) {
	var restarting, ofGPUs, other []edit
	for _, found := range edits(was.YNode(), now.YNode()) {
		isGrant := found.path.isIn("rules") || found.path.isIn("subjects")
		switch path := found.path; {
		case now.id.Group == rbacv1.GroupName && c.rightsReported && isGrant:
		case was.unit != now.unit && path.isIn("metadata", "labels", manifest.TenantLabel):
		case c.egressReported[now.id.Namespace] && now.id.Name == manifest.EgressFenceName &&
			now.id.Kind == "NetworkPolicy" && path.isIn("spec", "egress"):
		case now.id.Kind == "Secret" && !path.isIn("metadata"):
			other = append(other, edit{path: path, what: "changes"})
		case c.isReportedAsGPUs(now, path):
		case concernsGPUs(now, path):
			ofGPUs = append(ofGPUs, found)
		case restartsPods(now.id.Kind, path):
			found.path = path.below("spec", "template")
			restarting = append(restarting, found)
		default:
			other = append(other, found)
		}
	}
	c.reportEdits(now, restarts, phrasef("%s restarts:", c.nameOf(now)), restarting)
	c.reportEdits(now, gpuQuota, phrasef("%s:", c.nameOf(now)), ofGPUs)
	c.reportEdits(now, others, phrasef("%s:", c.nameOf(now)), other)
}

func restartsPods(kind string, path fieldPath) bool {
	switch kind {
	case "Deployment", "StatefulSet", "DaemonSet":
		return path.isIn("spec", "template")
	case "ServingRuntime":
		return path.isIn("spec") && !path.isIn("spec", "supportedModelFormats") && !path.isIn("spec", "replicas")
	}
	return false
}

func (c *comparison) reportEdits(o object, in section, subject phrase, found []edit) {
	at := c.placeOf(o)
	for i, each := range found {
		shownIn := everyReport
		if i >= maxEdits {
			shownIn = completeReport
		}
		field := phrasef("%s", untruncated(each.path.below("spec").String()))
		if in == others {
			field = phrasef("%s", untruncated(each.path.String()))
		}
		switch {
		case len(each.path) == 4 && each.path.isIn("spec", "containers") && each.path[3].Key == "image":
			field = "image"
		case in == restarts && each.path.isIn("metadata", "annotations", manifest.MarkPrefix+"config"):
			field, each.what = "its configuration", "changes"
		}
		c.add(change{
			place: at, section: in, shownIn: shownIn, text: phrasef("%s %s %s", subject, field, each.what),
			topic: phrasef("%s %s changes, in ways that differ", c.generalize(at, subject), field),
		})
	}
	if len(found) > maxEdits {
		c.add(change{place: at, section: in, shownIn: shortReport,
			text: phrasef("%s %d more fields change", subject, len(found)-maxEdits)})
	}
}

// reportReloads finds the workloads that Reloader restarts because their Secret will change.
func (c *comparison) reportReloads() {
	renewed := map[manifest.ID]bool{}
	for id, now := range c.changed {
		secret, content := id.Name, []string{"data", "stringData"}
		switch id.Kind {
		case "Secret":
		case "Certificate", "ExternalSecret":
			spec := now.get("spec")
			secret = cmp.Or(manifest.Text(spec, "secretName"), manifest.Text(spec, "target", "name"), id.Name)
			content = []string{"spec"}
		default:
			continue
		}
		if slices.ContainsFunc(content, func(key string) bool { return !equal(c.old[id].get(key), now.get(key)) }) {
			renewed[manifest.ID{Namespace: id.Namespace, Name: secret}] = true
		}
	}
	reloadedFor := func(o object) string { return manifest.Annotation(o.RNode, "secret.reloader.stakater.com/reload") }
	for _, workload := range c.new.filter(func(o object) bool { return reloadedFor(o) != "" }).sorted() {
		for secret := range strings.SplitSeq(reloadedFor(workload), ",") {
			if renewed[manifest.ID{Namespace: workload.id.Namespace, Name: secret}] {
				c.add(change{place: c.placeOf(workload), section: restarts,
					text: phrasef("%s restarts, and so do its other readers, when %s changes", c.nameOf(workload), "Secret "+secret)})
			}
		}
	}
}
