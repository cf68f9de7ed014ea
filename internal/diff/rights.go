package diff

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/component-helpers/auth/rbac/validation"

	"tenantset.dev/tenantset/internal/manifest"
)

const (
	aggregatePrefix = rbacv1.GroupName + "/aggregate-to-"
	// maxListedRights is how many rights are written one by one, as "list nodes".
	maxListedRights = 6
)

// holder is someone with rights in a namespace, or with none across the cluster.
type holder struct {
	subject   manifest.ID
	namespace string
}

// right is one verb on one resource or URL. Without a verb it is a role that the output names and does not hold.
type right struct {
	holder
	verb, group, resource, name, url string
}

func (r right) rule() rbacv1.PolicyRule {
	if r.url != "" {
		return rbacv1.PolicyRule{Verbs: []string{r.verb}, NonResourceURLs: []string{r.url}}
	}
	rule := rbacv1.PolicyRule{Verbs: []string{r.verb}, APIGroups: []string{r.group}, Resources: []string{r.resource}}
	if r.name != "" {
		rule.ResourceNames = []string{r.name}
	}
	return rule
}

// rights gives the unit that grants each right.
type rights map[right]string

func rightsOf(own, shared objects) rights {
	all := rights{}
	for id, o := range own {
		switch {
		case id.Group != rbacv1.GroupName:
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
	roleRef := binding.get("roleRef")
	id := manifest.ID{Group: rbacv1.GroupName, Kind: manifest.Text(roleRef, "kind"), Name: manifest.Text(roleRef, "name")}
	if id.Kind == "Role" {
		id.Namespace = binding.id.Namespace
	}
	role := cmp.Or(own[id], shared[id])
	for _, subject := range manifest.Items(binding.YNode(), "subjects") {
		who := holder{namespace: binding.id.Namespace}
		who.subject = manifest.ID{Kind: manifest.Text(subject, "kind"), Name: manifest.Text(subject, "name")}
		if who.subject.Kind == "ServiceAccount" {
			who.subject.Namespace = cmp.Or(manifest.Text(subject, "namespace"), binding.id.Namespace)
		}
		if role.RNode == nil || role.get("aggregationRule") != nil {
			all[right{holder: who, resource: id.Kind + " " + id.Name}] = binding.unit
		} else {
			all.grant(role, who, binding.unit)
		}
	}
}

func (all rights) grant(role object, who holder, unit string) {
	one := func(values []string) string { return strings.Join(values, "") }
	for _, node := range manifest.Items(role.YNode(), "rules") {
		for _, r := range validation.BreakdownRule(rbacv1.PolicyRule{
			Verbs: manifest.Texts(node, "verbs"), NonResourceURLs: manifest.Texts(node, "nonResourceURLs"),
			APIGroups: manifest.Texts(node, "apiGroups"), Resources: manifest.Texts(node, "resources"),
			ResourceNames: manifest.Texts(node, "resourceNames"),
		}) {
			all[right{who, r.Verbs[0], one(r.APIGroups), one(r.Resources), one(r.ResourceNames), one(r.NonResourceURLs)}] = unit
		}
	}
}

// beyond returns the rights that their holders do not have in other, in the same namespace or across the cluster.
func (all rights) beyond(other rights) rights {
	rules := map[holder][]rbacv1.PolicyRule{}
	for r := range other {
		rules[r.holder] = append(rules[r.holder], r.rule())
	}
	rest := maps.Clone(all)
	maps.DeleteFunc(rest, func(r right, _ string) bool {
		if _, held := other[r]; held {
			return true
		}
		owned := slices.Concat(rules[r.holder], rules[holder{subject: r.subject}])
		covered, _ := validation.Covers(owned, []rbacv1.PolicyRule{r.rule()})
		return covered
	})
	return rest
}

func (c *comparison) compareRights() {
	was, now := rightsOf(c.old, c.before.shared.objects), rightsOf(c.new, c.after.shared.objects)
	gained, lost := now.beyond(was), was.beyond(now)
	// What a new tenant's own controllers may do in its namespaces comes with the release, and needs no review.
	maps.DeleteFunc(gained, func(r right, unit string) bool {
		isOwn := func(namespace string) bool { return c.after.unitOf[namespace] == unit }
		isInternal := isOwn(r.namespace) && (r.subject.Namespace == "" || isOwn(r.subject.Namespace))
		return c.isNew(unit) && isInternal && r.verb != ""
	})
	// The deletion of a tenant or a ServiceAccount is reported already.
	maps.DeleteFunc(lost, func(r right, unit string) bool {
		return !c.after.has(unit) || c.old[r.subject].RNode != nil && c.new[r.subject].RNode == nil
	})
	c.rightsReported = len(gained)+len(lost) > 0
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
			where = phrasef(" in %s", who.namespace)
		case subject.Namespace == at.namespace:
			subject.Namespace = ""
		}
		what := describeRights(held[who])
		report := change{place: at, section: in, dangerous: where != "",
			text: phrasef("%s %s %s%s", untruncated(subject.String()), verb, what, where)}
		if c.isNew(unit) && where == "" {
			report.topic = phrasef("a %s of the new tenant's gains %s", subject.Kind, what)
		}
		c.add(report)
	}
}

// describeRights writes a few rights one by one, and many by the verbs that resources have in common.
func describeRights(held []right) phrase {
	verbsOn := map[string][]string{}
	for _, r := range held {
		resource, subresource, _ := strings.Cut(r.resource+r.url, "/")
		target := strings.TrimSuffix(strings.TrimSuffix(resource+"."+r.group, ".")+"/"+subresource, "/")
		if r.name != "" {
			target += " named " + r.name
		}
		verbsOn[target] = append(verbsOn[target], r.verb)
	}
	targetsOf := map[string][]string{}
	for _, target := range slices.Sorted(maps.Keys(verbsOn)) {
		verbs := slices.Sorted(slices.Values(verbsOn[target]))
		if len(held) > maxListedRights {
			verbs = []string{strings.Join(verbs, ",")}
		}
		for _, verb := range verbs {
			targetsOf[verb] = append(targetsOf[verb], target)
		}
	}
	var items []quoted
	for _, verbs := range slices.Sorted(maps.Keys(targetsOf)) {
		targets := targetsOf[verbs]
		if len(held) > maxListedRights {
			targets = []string{strings.Join(targets, ", ")}
		}
		for _, target := range targets {
			items = append(items, quoted(strings.TrimSpace(verbs+" "+target)))
		}
	}
	return list(items, len(items))
}
