package audit

import (
	"fmt"
	"slices"
	"strings"

	"tenantset.dev/tenantset/internal/audit/cluster"
	"tenantset.dev/tenantset/internal/audit/reach"
)

// fewNamespaces is as many as are tried one by one where a list, a pattern or a label holds them.
const fewNamespaces = 8

// crowd is the tenants' namespaces that one list, pattern or label holds, whether to
// admit or to except them. So "every namespace but mine" is a crowd of one.
type crowd struct {
	id      int
	members []*cluster.Namespace
}

// audience is how a pod's policies divide the other tenants' namespaces. Those that are
// in the same crowds get the same answers, so one stands for them all, and the work
// grows with the input and not by pairs.
type audience struct {
	*tenancy
	owner tenant
	// singled are the members of small crowds, in the order met.
	singled   []*cluster.Namespace
	isSingled map[string]bool
	large     []crowd
}

func (u *audience) add(c crowd) {
	members := u.foreign(c.members, u.owner, fewNamespaces+1, nil)
	if len(members) > fewNamespaces {
		u.large = append(u.large, c)
		return
	}
	for _, namespace := range members {
		if !u.isSingled[namespace.Name] {
			u.isSingled[namespace.Name], u.singled = true, append(u.singled, namespace)
		}
	}
}

// namespacesToTry has one that no rule names first, as the plainest witness, and the made-up ones last.
func (u *audience) namespacesToTry() []*cluster.Namespace {
	var namespaces, future []*cluster.Namespace
	for _, class := range u.classes(u.large) {
		namespaces = append(namespaces, u.foreign(class, u.owner, 1, func(n *cluster.Namespace) bool { return !u.isSingled[n.Name] })...)
	}
	present := slices.DeleteFunc(append(namespaces, u.singled...), func(n *cluster.Namespace) bool {
		if u.future[n.Name] {
			future = append(future, n)
		}
		return u.future[n.Name]
	})
	return append(present, future...)
}

// callersOf returns a pod of another tenant for each kind of caller that a pod's policies tell apart.
func (a *auditor) callersOf(pod cluster.Pod) []cluster.Pod {
	u := &audience{tenancy: a.tenancy, owner: a.tenancy.of[pod.Namespace], isSingled: map[string]bool{}}
	var namings []*naming
	for _, policy := range slices.Concat(a.reach.PoliciesOf(pod, reach.Allow), a.reach.PoliciesOf(pod, reach.Deny)) {
		for _, rule := range policy.Rules {
			named := a.tenancy.namingOf(rule)
			namings = append(namings, named)
			for _, c := range named.crowds {
				u.add(c)
			}
		}
	}
	rules, _ := a.reach.NetworkRules(reach.Ingress, pod)
	for _, rule := range rules {
		for _, peer := range rule.Peers {
			for i := range peer.Namespaces {
				u.add(a.tenancy.holders(&peer.Namespaces[i]))
			}
		}
	}
	var callers []cluster.Pod
	for _, namespace := range u.namespacesToTry() {
		var accounts []string
		for _, named := range namings {
			accounts = append(append(accounts, named.accounts[namespace.Name]...), named.accounts[""]...)
		}
		// A tenant can give any pod a sidecar and any ServiceAccount of its own.
		for _, account := range accountsToTry(accounts) {
			callers = append(callers, cluster.Pod{Namespace: namespace.Name, ServiceAccount: account, Sidecar: cluster.SidecarPresent})
		}
	}
	return callers
}

// accountsToTry returns the named ServiceAccounts, the default one, and one that is not named.
func accountsToTry(named []string) []string {
	const usual = "default"
	accounts := []string{""}
	for _, name := range named {
		if name != "" && strings.Contains(usual, name) {
			accounts = append(accounts, "any-other")
		}
		// What is left of a pattern without its star may be no valid name.
		if strings.Trim(name, "-.") == name {
			accounts = append(accounts, name)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(accounts)))
}

// naming is whom a mesh rule names.
type naming struct {
	crowds []crowd
	// accounts holds ServiceAccounts by namespace, and under "" those of any namespace.
	accounts map[string][]string
}

// namingOf remembers its answer, since a mesh-wide rule may list every tenant and selects every pod.
func (t *tenancy) namingOf(rule *reach.Rule) *naming {
	if named := t.byRule[rule]; named != nil {
		return named
	}
	named := &naming{accounts: map[string][]string{}}
	t.byRule[rule] = named
	for _, list := range rule.SourceLists() {
		var listed []string
		for _, source := range list {
			if strings.Contains(source.Namespace, "*") {
				named.crowds, source.Namespace = append(named.crowds, t.crowdNamed(source.Namespace)), ""
			} else {
				listed = append(listed, source.Namespace)
			}
			named.accounts[source.Namespace] = append(named.accounts[source.Namespace], source.Account)
		}
		if len(listed) > 0 {
			named.crowds = append(named.crowds, t.crowdLabelled(cluster.NameLabel, listed))
		}
	}
	return named
}

// holders returns the namespaces that have the label, or one of the values, that a requirement tests for.
func (t *tenancy) holders(requirement *cluster.Requirement) crowd {
	c, known := t.byPeer[requirement]
	if !known {
		c = t.crowdLabelled(requirement.Key, requirement.Values)
		t.byPeer[requirement] = c
	}
	return c
}

func (t *tenancy) crowdNamed(pattern string) crowd {
	return t.crowd(pattern, func() []*cluster.Namespace { return t.named(pattern) })
}

// crowdLabelled takes no values for any.
func (t *tenancy) crowdLabelled(key string, values []string) crowd {
	return t.crowd(fmt.Sprintf("%q %q", key, values), func() (members []*cluster.Namespace) {
		if len(values) == 0 {
			return t.byKey[key]
		}
		for _, value := range values {
			members = append(members, t.byLabel[[2]string{key, value}]...)
		}
		return members
	})
}

func (t *tenancy) crowd(name string, members func() []*cluster.Namespace) crowd {
	c, known := t.byName[name]
	if !known {
		c = crowd{len(t.byName), members()}
		t.byName[name] = c
	}
	return c
}

// classes groups the tenants' namespaces by which of the crowds they are in.
func (t *tenancy) classes(crowds []crowd) [][]*cluster.Namespace {
	var key strings.Builder
	for _, c := range crowds {
		fmt.Fprint(&key, c.id, " ")
	}
	if classes, known := t.byCrowds[key.String()]; known {
		return classes
	}
	memberships := map[*cluster.Namespace]string{}
	for _, c := range crowds {
		mark := fmt.Sprint(c.id, " ")
		for _, namespace := range c.members {
			memberships[namespace] += mark
		}
	}
	var classes [][]*cluster.Namespace
	position := map[string]int{}
	for _, namespace := range t.namespaces {
		membership := memberships[namespace]
		if namespace.Object == nil {
			membership += "with labels that the input lacks"
		}
		if _, known := position[membership]; !known {
			position[membership], classes = len(classes), append(classes, nil)
		}
		classes[position[membership]] = append(classes[position[membership]], namespace)
	}
	t.byCrowds[key.String()] = classes
	return classes
}
