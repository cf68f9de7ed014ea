package audit

import (
	"fmt"
	"slices"
	"strings"

	"tenantset.dev/tenantset/internal/audit/cluster"
	"tenantset.dev/tenantset/internal/audit/reach"
)

// fewNamespaces is as many as are tried one by one where a pattern or a selector matches them.
const fewNamespaces = 8

// audience is how a pod's policies divide the tenants' namespaces. Those that every
// pattern and selector treats alike get the same answers, so one stands for them
// all, and the work grows with the input and not by pairs.
type audience struct {
	// singled are the namespaces that a rule tells from all others, in the order met.
	singled   []*cluster.Namespace
	isSingled map[string]bool
	// crowds are the larger sets, and key names them.
	crowds [][]*cluster.Namespace
	key    strings.Builder
}

func (u *audience) add(name string, members []*cluster.Namespace) {
	if len(members) > fewNamespaces {
		u.crowds = append(u.crowds, members)
		fmt.Fprintln(&u.key, name)
		return
	}
	for _, namespace := range members {
		if !u.isSingled[namespace.Name] {
			u.isSingled[namespace.Name], u.singled = true, append(u.singled, namespace)
		}
	}
}

// callersOf returns a pod of another tenant for each kind of caller that a pod's policies tell apart.
func (a *auditor) callersOf(pod cluster.Pod) []cluster.Pod {
	u := &audience{isSingled: map[string]bool{}}
	// accounts holds those that rules name, by namespace, and under "" those of any namespace.
	accounts := map[string][]string{}
	for _, policy := range slices.Concat(a.reach.PoliciesOf(pod, reach.Allow), a.reach.PoliciesOf(pod, reach.Deny)) {
		for _, rule := range policy.Rules {
			for _, source := range rule.Sources {
				u.add(source.Namespace, a.tenancy.named(source.Namespace))
				if strings.Contains(source.Namespace, "*") {
					source.Namespace = ""
				}
				accounts[source.Namespace] = append(accounts[source.Namespace], source.Account)
			}
		}
	}
	rules, _ := a.reach.NetworkRules(reach.Ingress, pod)
	for _, rule := range rules {
		for _, peer := range rule.Peers {
			if !peer.Block.IsValid() {
				u.add(a.tenancy.members(peer.Namespaces))
			}
		}
	}
	owner := a.tenancy.of[pod.Namespace]
	// One that no rule names is the plainest witness, so those come first.
	var namespaces []*cluster.Namespace
	for _, class := range a.tenancy.classes(u.key.String(), u.crowds) {
		namespaces = append(namespaces, a.tenancy.foreign(class, owner, 1, func(n *cluster.Namespace) bool { return !u.isSingled[n.Name] })...)
	}
	var callers []cluster.Pod
	for _, namespace := range append(namespaces, a.tenancy.foreign(u.singled, owner, len(u.singled), nil)...) {
		// A tenant can give any pod a sidecar and any ServiceAccount of its own.
		for _, account := range accountsToTry(slices.Concat(accounts[namespace.Name], accounts[""])) {
			callers = append(callers, cluster.Pod{Namespace: namespace.Name, ServiceAccount: account, Sidecar: cluster.SidecarPresent})
		}
	}
	return callers
}

// accountsToTry returns the named ServiceAccounts, and one that is not named.
func accountsToTry(named []string) []string {
	unnamed := ""
	if slices.Contains(named, "default") {
		unnamed = "any-other"
	}
	return slices.Compact(slices.Sorted(slices.Values(append(named, unnamed))))
}

// members returns the tenants' namespaces that a selector matches, and a name for them.
func (t *tenancy) members(selector cluster.Selector) (string, []*cluster.Namespace) {
	name := fmt.Sprint(selector)
	members, known := t.bySelector[name]
	if !known {
		members = t.selected(selector, tenant{}, len(t.namespaces))
		t.bySelector[name] = members
	}
	return name, members
}

// classes groups the tenants' namespaces by which of the crowds they are in.
func (t *tenancy) classes(key string, crowds [][]*cluster.Namespace) [][]*cluster.Namespace {
	if classes, known := t.byCrowds[key]; known {
		return classes
	}
	memberships := map[*cluster.Namespace]string{}
	for i, crowd := range crowds {
		mark := fmt.Sprint(i, " ")
		for _, namespace := range crowd {
			memberships[namespace] += mark
		}
	}
	var classes [][]*cluster.Namespace
	position := map[string]int{}
	for _, namespace := range t.namespaces {
		membership := memberships[namespace]
		if _, known := position[membership]; !known {
			position[membership], classes = len(classes), append(classes, nil)
		}
		classes[position[membership]] = append(classes[position[membership]], namespace)
	}
	t.byCrowds[key] = classes
	return classes
}
