package diff

import (
	"cmp"
	"maps"
	"slices"
	"strings"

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
	// explained says that lines on rights stand for the changes to roles and bindings.
	explained bool
}

func (o objects) sorted() []object {
	return slices.SortedFunc(maps.Values(o), func(a, b object) int {
		return cmp.Or(cmp.Compare(a.id.Namespace, b.id.Namespace), cmp.Compare(a.id.Kind, b.id.Kind),
			cmp.Compare(a.id.Name, b.id.Name), cmp.Compare(a.id.Group, b.id.Group))
	})
}

func (c *comparison) run(sharedRolesChanged bool) {
	c.compareRecords()
	gone, come := c.old.without(c.new), c.new.without(c.old)
	changed := maps.Clone(c.new)
	maps.DeleteFunc(changed, func(id manifest.ID, now object) bool {
		was, stays := c.old[id]
		return !stays || equal(was.YNode(), now.YNode())
	})
	if len(gone)+len(come)+len(changed) == 0 && !sharedRolesChanged {
		return
	}
	for _, touched := range slices.Concat(gone.sorted(), come.sorted(), changed.sorted()) {
		c.exposed[touched.unit] = c.exposed[touched.unit] || bearsOnIsolation(touched)
	}
	c.compareRights()
	c.comparePaths()
	c.pairJobs(gone, come)
	c.reportDeleted(gone)
	c.reportAdded(come)
	for _, now := range changed.sorted() {
		c.reportChanged(c.old[now.id], now)
	}
	c.reportReloads(changed)
}

func (o objects) without(other objects) objects {
	rest := objects{}
	for id, entry := range o {
		if _, both := other[id]; !both {
			rest[id] = entry
		}
	}
	return rest
}

// bearsOnIsolation leaves out only what cannot open anything, so that most changes need no audit.
func bearsOnIsolation(o object) bool {
	return o.unit != manifest.DeliveryUnit && !slices.Contains([]string{"ResourceQuota", "Job", "PodDisruptionBudget", "ServingRuntime"}, o.id.Kind)
}

// isNew reports whether a tenant arrives with nothing that another had.
func (c *comparison) isNew(unit string) bool {
	return len(c.units) == 1 && isTenant(unit) && !c.before.has(unit)
}

// placeOf gives a delivery object to the tenant that it applies, and a policy on the activator to the one that it holds.
func (c *comparison) placeOf(o object) place {
	if tenant := manifest.Label(o.RNode, manifest.TenantLabel); o.unit == manifest.DeliveryUnit && (c.after.has(tenant) || c.before.has(tenant)) {
		return place{unit: tenant}
	}
	if namespace, isRoute := strings.CutPrefix(o.id.Name, routePrefix); isRoute && o.unit == manifest.SharedUnit {
		if tenant := cmp.Or(c.after.homes[namespace], c.before.homes[namespace]); tenant != "" {
			return place{unit: tenant, namespace: namespace}
		}
	}
	if o.id.Kind == "Namespace" {
		return c.placeIn(o.unit, o.id.Name)
	}
	return c.placeIn(o.unit, o.id.Namespace)
}

func (c *comparison) placeIn(unit, namespace string) place {
	if c.before.homes[namespace] != unit && c.after.homes[namespace] != unit {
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

func (c *comparison) nameOf(o object) whole { return whole(o.id.Kind + " " + c.shortName(o)) }

// pairJobs finds the Jobs that were replaced because their names derive from their content.
func (c *comparison) pairJobs(gone, come objects) {
	for _, now := range come.sorted() {
		if now.id.Kind != "Job" {
			continue
		}
		for _, was := range gone.sorted() {
			stem := hashSuffix.ReplaceAllString(now.id.Name, "")
			if was.id.Kind == "Job" && was.id.Namespace == now.id.Namespace && hashSuffix.ReplaceAllString(was.id.Name, "") == stem {
				delete(gone, was.id)
				delete(come, now.id)
				found := edits(get(was, "spec", "template"), get(now, "spec", "template"))
				if len(found) == 0 {
					found = edits(was.YNode(), now.YNode())
				}
				c.reportEdits(now, restarts, say("%s runs again:", whole("Job "+stem)), found)
				break
			}
		}
	}
}

func (c *comparison) reportDeleted(gone objects) {
	kept := maps.Clone(gone)
	maps.DeleteFunc(kept, func(_ manifest.ID, o object) bool {
		return manifest.Annotation(o.RNode, "kustomize.toolkit.fluxcd.io/prune") != "disabled"
	})
	c.reportByKind(gone.without(kept), deletions, "deletes %s %s", len(gone))
	c.reportByKind(kept, deletions, "stops managing %s %s, which Argo CD and Flux leave in the cluster", len(gone))
}

func (c *comparison) reportAdded(come objects) {
	if c.isNew(c.units[0]) {
		c.add(change{place: place{unit: c.units[0]}, section: additions, grave: true, text: say("new tenant, with %d objects", len(come))})
		return
	}
	c.reportByKind(come, additions, "adds %s %s", maxNames)
}

func (c *comparison) reportByKind(all objects, in section, format string, limit int) {
	type batch struct {
		place
		kind string
	}
	var order []batch
	names := map[batch][]whole{}
	for _, o := range all.sorted() {
		key := batch{c.placeOf(o), o.id.Kind}
		if names[key] == nil {
			order = append(order, key)
		}
		names[key] = append(names[key], whole(c.shortName(o)))
	}
	for _, key := range order {
		c.add(change{place: key.place, section: in, text: say(format, key.kind, list(names[key], limit))})
	}
}

func (c *comparison) reportChanged(was, now object) {
	var restarting, quiet []edit
	for _, found := range edits(was.YNode(), now.YNode()) {
		switch path := found.path; {
		case now.id.Group == rbacGroup && c.explained && (strings.HasPrefix(path, "rules") || strings.HasPrefix(path, "subjects")):
		case was.unit != now.unit && path == "metadata.labels["+manifest.TenantLabel+"]":
		case now.id.Kind == "Secret" && !strings.HasPrefix(path, "metadata"):
			quiet = append(quiet, edit{path: path, what: "changes"})
		case restartsPods(now.id.Kind, path):
			found.path = strings.TrimPrefix(path, "spec.template.")
			restarting = append(restarting, found)
		default:
			quiet = append(quiet, found)
		}
	}
	c.reportEdits(now, restarts, say("%s restarts:", c.nameOf(now)), restarting)
	c.reportEdits(now, others, say("%s:", c.nameOf(now)), quiet)
}

func restartsPods(kind, path string) bool {
	switch kind {
	case "Deployment", "StatefulSet", "DaemonSet":
		return strings.HasPrefix(path, "spec.template.")
	case "ServingRuntime":
		return strings.HasPrefix(path, "spec.") && !strings.HasPrefix(path, "spec.supportedModelFormats") && !strings.HasPrefix(path, "spec.replicas")
	}
	return false
}

func (c *comparison) reportEdits(o object, in section, subject phrase, found []edit) {
	at := c.placeOf(o)
	for _, each := range found[:min(len(found), maxEdits)] {
		field := say("%s", whole(strings.TrimPrefix(each.path, "spec.")))
		if in == others {
			field = say("%s", whole(each.path))
		}
		switch {
		case strings.HasPrefix(each.path, "spec.containers[") && strings.HasSuffix(each.path, "].image"):
			field = "image"
		case in == restarts && each.path == "metadata.annotations["+manifest.MarkPrefix+"config]":
			field, each.what = "its configuration", "changes"
		}
		c.add(change{
			place: at, section: in, text: say("%s %s %s", subject, field, each.what),
			topic: say("%s %s changes, in ways that differ", c.generalize(at, subject), field),
		})
	}
	if len(found) > maxEdits {
		c.add(change{place: at, section: in, text: say("%s %d more fields change", subject, len(found)-maxEdits)})
	}
}

// reportReloads finds the workloads that Reloader restarts because their Secret will change.
func (c *comparison) reportReloads(changed objects) {
	renewed := map[manifest.ID]bool{}
	for id, now := range changed {
		secret, content := id.Name, []string{"data", "stringData"}
		switch id.Kind {
		case "Secret":
		case "Certificate", "ExternalSecret":
			secret, content = cmp.Or(manifest.Text(now.YNode(), "spec", "secretName"), manifest.Text(now.YNode(), "spec", "target", "name"), id.Name), []string{"spec"}
		default:
			continue
		}
		if slices.ContainsFunc(content, func(key string) bool { return !equal(get(c.old[id], key), get(now, key)) }) {
			renewed[manifest.ID{Namespace: id.Namespace, Name: secret}] = true
		}
	}
	for _, workload := range c.new.sorted() {
		for secret := range strings.SplitSeq(manifest.Annotation(workload.RNode, "secret.reloader.stakater.com/reload"), ",") {
			if renewed[manifest.ID{Namespace: workload.id.Namespace, Name: secret}] {
				c.add(change{place: c.placeOf(workload), section: restarts,
					text: say("%s restarts, and so do its other readers, when %s changes", c.nameOf(workload), "Secret "+secret)})
			}
		}
	}
}
