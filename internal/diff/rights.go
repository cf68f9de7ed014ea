package diff

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/manifest"
)

const (
	rbacGroup       = "rbac.authorization.k8s.io"
	aggregatePrefix = rbacGroup + "/aggregate-to-"
	// maxSpeltOut is how many rights are written one by one, as "list nodes".
	maxSpeltOut = 6
)

// holder is someone with rights in a namespace, or with none across the cluster.
type holder struct {
	subject   manifest.ID
	namespace string
}

// right is one verb on one resource. Without a verb it is a role that the output names and does not hold.
type right struct {
	holder
	verb, group, resource, name string
}

// rights gives the unit that grants each right.
type rights map[right]string

func rightsOf(own, shared objects) rights {
	all := rights{}
	for id, o := range own {
		switch {
		case id.Group != rbacGroup:
		case id.Kind == "ClusterRole":
			for label := range manifest.TextMap(o.YNode(), "metadata", "labels") {
				if role, aggregated := strings.CutPrefix(label, aggregatePrefix); aggregated {
					all.grant(o, holder{subject: manifest.ID{Kind: "everyone with the ClusterRole", Name: role}}, o.unit)
				}
			}
		case strings.HasSuffix(id.Kind, "Binding"):
			all.bind(o, own, shared)
		}
	}
	return all
}

func (all rights) bind(binding object, own, shared objects) {
	roleRef := get(binding, "roleRef")
	id := manifest.ID{Group: rbacGroup, Kind: manifest.Text(roleRef, "kind"), Name: manifest.Text(roleRef, "name")}
	if id.Kind == "Role" {
		id.Namespace = binding.id.Namespace
	}
	role := cmp.Or(own[id], shared[id])
	for _, subject := range manifest.Items(binding.YNode(), "subjects") {
		who := holder{manifest.ID{Kind: manifest.Text(subject, "kind"), Name: manifest.Text(subject, "name")}, binding.id.Namespace}
		if who.subject.Kind == "ServiceAccount" {
			who.subject.Namespace = cmp.Or(manifest.Text(subject, "namespace"), binding.id.Namespace)
		}
		if role.RNode == nil || get(role, "aggregationRule") != nil {
			all[right{holder: who, resource: id.Kind + " " + id.Name}] = binding.unit
		} else {
			all.grant(role, who, binding.unit)
		}
	}
}

func (all rights) grant(role object, who holder, unit string) {
	orAny := func(rule *yaml.Node, key string) []string {
		if values := manifest.Texts(rule, key); len(values) > 0 {
			return values
		}
		return []string{""}
	}
	for _, rule := range manifest.Items(role.YNode(), "rules") {
		for _, group := range orAny(rule, "apiGroups") {
			for _, resource := range slices.Concat(manifest.Texts(rule, "resources"), manifest.Texts(rule, "nonResourceURLs")) {
				for _, name := range orAny(rule, "resourceNames") {
					for _, verb := range manifest.Texts(rule, "verbs") {
						all[right{who, verb, group, resource, name}] = unit
					}
				}
			}
		}
	}
}

// covers reports whether a right is held as it is, or by a wildcard, or for all names, or everywhere.
func (all rights) covers(wanted right) bool {
	const ways = 5
	for widened := range 1 << ways {
		wider := wanted
		for bit, part := range [ways]struct {
			field *string
			all   string
		}{{&wider.verb, "*"}, {&wider.group, "*"}, {&wider.resource, "*"}, {&wider.name, ""}, {&wider.namespace, ""}} {
			if widened>>bit&1 == 1 {
				*part.field = part.all
			}
		}
		if _, held := all[wider]; held {
			return true
		}
	}
	return false
}

func (c *comparison) compareRights() {
	was, now := rightsOf(c.old, c.before.sharedRoles), rightsOf(c.new, c.after.sharedRoles)
	gained, lost := maps.Clone(now), maps.Clone(was)
	// What a new tenant's own controllers may do at home is the release's, and no news.
	maps.DeleteFunc(gained, func(r right, unit string) bool {
		atHome := c.after.homes[r.namespace] == unit && (r.subject.Namespace == "" || c.after.homes[r.subject.Namespace] == unit)
		return was.covers(r) || c.isNew(unit) && atHome && r.verb != ""
	})
	// A deletion says as much.
	maps.DeleteFunc(lost, func(r right, unit string) bool {
		return now.covers(r) || !c.after.has(unit) || c.old[r.subject].RNode != nil && c.new[r.subject].RNode == nil
	})
	c.explained = len(gained)+len(lost) > 0
	c.reportRights(gained, newRights, "gains")
	c.reportRights(lost, others, "loses")
}

func (c *comparison) reportRights(all rights, in section, verb phrase) {
	held := map[holder][]right{}
	for r := range all {
		held[r.holder] = append(held[r.holder], r)
	}
	for _, who := range slices.SortedFunc(maps.Keys(held), func(a, b holder) int {
		return cmp.Or(cmp.Compare(a.namespace, b.namespace), cmp.Compare(a.subject.String(), b.subject.String()))
	}) {
		unit := all[held[who][0]]
		for _, r := range held[who] {
			unit = min(unit, all[r])
		}
		at, subject, where := c.placeIn(unit, who.namespace), who.subject, phrase("")
		switch {
		case who.namespace == "":
			where = " across the cluster"
		case at.namespace == "":
			where = say(" in %s", who.namespace)
		case subject.Namespace == at.namespace:
			subject.Namespace = ""
		}
		what := spell(held[who])
		report := change{place: at, section: in, grave: where != "", text: say("%s %s %s%s", whole(subject.String()), verb, what, where)}
		if c.isNew(unit) && where == "" {
			report.topic = say("a %s of the new tenant's gains %s", subject.Kind, what)
		}
		c.add(report)
	}
}

// spell writes a few rights one by one, and many by the verbs that resources have in common.
func spell(held []right) phrase {
	verbsOn := map[string][]string{}
	for _, r := range held {
		resource, subresource, _ := strings.Cut(r.resource, "/")
		target := strings.TrimSuffix(strings.TrimSuffix(resource+"."+r.group, ".")+"/"+subresource, "/")
		if r.name != "" {
			target += " named " + r.name
		}
		verbsOn[target] = append(verbsOn[target], r.verb)
	}
	targetsOf := map[string][]string{}
	for _, target := range slices.Sorted(maps.Keys(verbsOn)) {
		verbs := slices.Sorted(slices.Values(verbsOn[target]))
		if len(held) > maxSpeltOut {
			verbs = []string{strings.Join(verbs, ",")}
		}
		for _, verb := range verbs {
			targetsOf[verb] = append(targetsOf[verb], target)
		}
	}
	var items []quoted
	for _, verbs := range slices.Sorted(maps.Keys(targetsOf)) {
		targets := targetsOf[verbs]
		if len(held) > maxSpeltOut {
			targets = []string{strings.Join(targets, ", ")}
		}
		for _, target := range targets {
			items = append(items, quoted(strings.TrimSpace(verbs+" "+target)))
		}
	}
	return list(items, len(items))
}
