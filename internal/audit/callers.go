package audit

import (
	"fmt"
	"slices"
	"strings"

	"tenantset.dev/tenantset/internal/audit/cluster"
	"tenantset.dev/tenantset/internal/audit/reach"
)

// maxTriedOneByOne is the size up to which each member of a namespaceSet is tried as a caller.
const maxTriedOneByOne = 8

// namespaceSet is the tenants' namespaces that one list, pattern or label holds, whether to
// admit or to except them. So "every namespace but mine" is a set of one.
type namespaceSet struct {
	id      int
	members []*cluster.Namespace
}

// ruleSources is the callers that a mesh rule names.
type ruleSources struct {
	sets []namespaceSet
	// accounts holds ServiceAccounts by namespace, and under "" those of any namespace.
	accounts map[string][]string
}

// callerFinder chooses the callers to try on a pod. Namespaces that are in the same sets get the same answers from the
// pod's policies, so it tries only one of them, and the work grows with the tenants and not with their pairs.
//
// It remembers its answers, since a mesh-wide rule may list every tenant and selects every pod.
type callerFinder struct {
	*tenancy
	reach         *reach.Evaluator
	byRule        cache[*reach.Rule, *ruleSources]
	byRequirement cache[*cluster.Requirement, namespaceSet]
	byDefinition  cache[string, namespaceSet]
	partitions    cache[string, [][]*cluster.Namespace]
}

// callersOf returns a pod of another tenant for each kind of caller that a pod's policies tell apart.
func (f *callerFinder) callersOf(pod cluster.Pod) []cluster.Pod {
	var sets []namespaceSet
	var sources []*ruleSources
	for _, rule := range f.reach.RulesOf(pod, reach.Allow, reach.Deny) {
		named := f.byRule.get(rule, func() *ruleSources { return f.sourcesOf(rule) })
		sets, sources = append(sets, named.sets...), append(sources, named)
	}
	var callers []cluster.Pod
	for _, namespace := range f.namespacesToTry(f.of[pod.Namespace], append(sets, f.ingressSets(pod)...)) {
		var accounts []string
		for _, named := range sources {
			accounts = append(append(accounts, named.accounts[namespace.Name]...), named.accounts[""]...)
		}
		// A tenant can give any pod a sidecar and any ServiceAccount of its own.
		for _, account := range accountsToTry(accounts) {
			caller := cluster.Pod{Namespace: namespace.Name, ServiceAccount: account, Sidecar: cluster.SidecarPresent}
			callers = append(callers, caller)
		}
	}
	return callers
}

// namespacesToTry returns the members of the small sets, and one more namespace for each combination of the large
// ones. Those come first, as the plainest examples for a finding, and the synthetic ones come last.
func (f *callerFinder) namespacesToTry(owner tenant, sets []namespaceSet) []*cluster.Namespace {
	var large []namespaceSet
	var individuals, representatives, present, synthetic []*cluster.Namespace
	isIndividual := map[string]bool{}
	for _, set := range sets {
		members := f.foreign(set.members, owner, maxTriedOneByOne+1, nil)
		if len(members) > maxTriedOneByOne {
			large = append(large, set)
			continue
		}
		for _, namespace := range members {
			if !isIndividual[namespace.Name] {
				isIndividual[namespace.Name], individuals = true, append(individuals, namespace)
			}
		}
	}
	isUntried := func(namespace *cluster.Namespace) bool { return !isIndividual[namespace.Name] }
	for _, class := range f.partition(large) {
		representatives = append(representatives, f.foreign(class, owner, 1, isUntried)...)
	}
	for _, namespace := range append(representatives, individuals...) {
		if f.synthetic[namespace.Name] {
			synthetic = append(synthetic, namespace)
		} else {
			present = append(present, namespace)
		}
	}
	return append(present, synthetic...)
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
	slices.Sort(accounts)
	return slices.Compact(accounts)
}

func (f *callerFinder) sourcesOf(rule *reach.Rule) *ruleSources {
	named := &ruleSources{accounts: map[string][]string{}}
	for _, list := range rule.SourceLists() {
		var listed []string
		for _, source := range list {
			if pattern := source.Namespace; strings.Contains(pattern, "*") {
				named.sets = append(named.sets, f.define(pattern, func() []*cluster.Namespace { return f.named(pattern) }))
				source.Namespace = ""
			} else {
				listed = append(listed, source.Namespace)
			}
			named.accounts[source.Namespace] = append(named.accounts[source.Namespace], source.Account)
		}
		if len(listed) > 0 {
			named.sets = append(named.sets, f.withLabel(cluster.NameLabel, listed))
		}
	}
	return named
}

// ingressSets returns a set for each requirement in the namespace selectors of a pod's NetworkPolicies.
func (f *callerFinder) ingressSets(pod cluster.Pod) (sets []namespaceSet) {
	for _, rule := range f.reach.IngressRules(pod) {
		for _, peer := range rule.Peers {
			for i := range peer.Namespaces {
				requirement := &peer.Namespaces[i]
				members := func() namespaceSet { return f.withLabel(requirement.Key, requirement.Values) }
				sets = append(sets, f.byRequirement.get(requirement, members))
			}
		}
	}
	return sets
}

// withLabel returns the namespaces in which a label has one of the values, or any value if none is given.
func (f *callerFinder) withLabel(key string, values []string) namespaceSet {
	return f.define(fmt.Sprintf("%q %q", key, values), func() (members []*cluster.Namespace) {
		if len(values) == 0 {
			return f.byKey[key]
		}
		for _, value := range values {
			members = append(members, f.byLabel[[2]string{key, value}]...)
		}
		return members
	})
}

// define gives equal definitions the same set.
func (f *callerFinder) define(definition string, members func() []*cluster.Namespace) namespaceSet {
	return f.byDefinition.get(definition, func() namespaceSet { return namespaceSet{len(f.byDefinition), members()} })
}

// partition groups the tenants' namespaces by which of the sets they are in.
func (f *callerFinder) partition(sets []namespaceSet) [][]*cluster.Namespace {
	var key strings.Builder
	for _, set := range sets {
		fmt.Fprint(&key, set.id, " ")
	}
	return f.partitions.get(key.String(), func() [][]*cluster.Namespace { return groupByMembership(f.namespaces, sets) })
}

func groupByMembership(namespaces []*cluster.Namespace, sets []namespaceSet) [][]*cluster.Namespace {
	memberships := map[*cluster.Namespace]string{}
	for _, set := range sets {
		mark := fmt.Sprint(set.id, " ")
		for _, namespace := range set.members {
			memberships[namespace] += mark
		}
	}
	return groupBy(namespaces, func(namespace *cluster.Namespace) string {
		if namespace.Object == nil {
			return memberships[namespace] + "with labels that the input lacks"
		}
		return memberships[namespace]
	})
}

// groupBy groups the items that have equal keys, in the order in which the keys first appear.
func groupBy[T any, K comparable](items []T, keyOf func(T) K) (groups [][]T) {
	position := map[K]int{}
	for _, item := range items {
		key := keyOf(item)
		if _, known := position[key]; !known {
			position[key], groups = len(groups), append(groups, nil)
		}
		groups[position[key]] = append(groups[position[key]], item)
	}
	return groups
}
