package reach

import (
	"cmp"
	"slices"
	"strings"

	"tenantset.dev/tenantset/internal/audit/cluster"
)

// Source is a caller that a rule names. Namespace may hold stars; an empty Account is any.
type Source struct{ Namespace, Account string }

// Sources returns the callers that any of the policy's rules names.
func (p *Policy) Sources() (sources []Source) {
	for _, rule := range p.Rules {
		sources = append(sources, rule.Sources...)
	}
	return sources
}

// SourceLists returns Sources in lists, of which the rule treats all members alike.
func (r *Rule) SourceLists() [][]Source {
	var lists [][]Source
	for _, c := range r.conditions() {
		for _, texts := range slices.Concat(groupAlike(c.kind, c.values.texts), groupAlike(c.kind, c.notValues.texts)) {
			lists = append(lists, sourcesIn(c.kind, texts))
			if c.kind == sourcePrincipal {
				lists = append(lists, starredAccounts(texts))
			}
		}
	}
	return lists
}

// groupAlike groups the callers' names that differ only in the namespace.
func groupAlike(kind attributeKind, texts []string) [][]string {
	var groups [][]string
	position := map[string]int{}
	for i, source := range sourcesIn(kind, texts) {
		rest := source.Account
		if kind == sourcePrincipal {
			rest = strings.Replace(texts[i], "/ns/"+source.Namespace+"/", "/ns//", 1)
		}
		if _, known := position[rest]; !known {
			position[rest], groups = len(groups), append(groups, nil)
		}
		groups[position[rest]] = append(groups[position[rest]], texts[i])
	}
	return groups
}

// starredAccounts returns, for a principal whose account has a star, an account in which the star stands for something.
func starredAccounts(principals []string) []Source {
	var sources []Source
	for _, principal := range principals {
		source, account := principalSource(principal), principal[strings.LastIndex(principal, "/")+1:]
		if source.Account != "" && strings.Contains(account, "*") {
			sources = append(sources, Source{source.Namespace, strings.ReplaceAll(account, "*", "any")})
		}
	}
	return sources
}

func sourcesIn(kind attributeKind, texts []string) []Source {
	var sources []Source
	for _, text := range texts {
		switch kind {
		case sourceNamespace:
			sources = append(sources, Source{Namespace: text})
		case sourceAccount:
			namespace, account, _ := strings.Cut(text, "/")
			sources = append(sources, Source{namespace, account})
		case sourcePrincipal:
			sources = append(sources, principalSource(text))
		default:
			return nil
		}
	}
	return sources
}

// principalSource reads "domain/ns/NAMESPACE/sa/ACCOUNT", of which a star may hide either end.
func principalSource(pattern string) Source {
	parts := strings.Split(pattern, "/")
	if missing := 5 - len(parts); missing > 0 && strings.HasPrefix(pattern, "*") {
		parts = append(slices.Repeat([]string{"*"}, missing), parts...)
	} else if missing > 0 {
		parts = append(parts, slices.Repeat([]string{"*"}, missing)...)
	}
	return Source{Namespace: parts[2], Account: strings.Trim(parts[4], "*")}
}

// Ports returns the ports that a rule names, to match or to except them.
func (r *Rule) Ports() []int {
	var ports []int
	for _, c := range r.conditions() {
		if c.kind == destinationPort {
			ports = append(ports, portList(strings.Join(c.texts(), ","))...)
		}
	}
	return ports
}

// Destinations returns the hosts that a rule names, and its values of one header, to match or to except them.
func (r *Rule) Destinations(header string) []string {
	var texts []string
	for _, c := range r.conditions() {
		if c.kind == requestHost || c.kind == requestHeader && strings.EqualFold(c.name, header) {
			texts = append(texts, c.texts()...)
		}
	}
	return texts
}

// TestsUser reports whether a rule looks at a header or a token, as end-user authentication does.
func (r *Rule) TestsUser() bool {
	return slices.ContainsFunc(r.conditions(), func(c *condition) bool { return c.kind == requestHeader || c.isToken() })
}

// NamedPorts returns a port of every class that a pod's policies tell apart. The
// last is one that none of them names.
func (e *Evaluator) NamedPorts(pod cluster.Pod) []int {
	var ports []int
	for _, port := range pod.Ports {
		ports = append(ports, port.Number)
	}
	ports = append(ports, portList(pod.Annotations[excludeInbound])...)
	for _, rule := range e.IngressRules(pod) {
		for _, named := range rule.Ports {
			byName := pod.PortNumber(named.Name)
			ports = append(ports, cmp.Or(byName, named.First), cmp.Or(byName, named.Last))
		}
	}
	for _, group := range slices.Concat(e.groupsOf(pod, Allow), e.groupsOf(pod, Deny)) {
		ports = append(ports, group.ports...)
	}
	for _, policy := range e.authentication[pod.Namespace] {
		ports = append(ports, policy.ports...)
	}
	unnamed := 8888
	for slices.Contains(ports, unnamed) {
		unnamed++
	}
	seen := map[int]bool{0: true}
	return slices.DeleteFunc(append(ports, unnamed), func(port int) bool {
		repeated := seen[port]
		seen[port] = true
		return repeated
	})
}

// Opens reports whether a pod declares a port, or a rule that admits calls to it names the port.
func (e *Evaluator) Opens(pod cluster.Pod, port int) bool {
	return slices.ContainsFunc(pod.Ports, func(p cluster.Port) bool { return p.Number == port }) ||
		slices.ContainsFunc(e.groupsOf(pod, Allow), func(g *policyGroup) bool { return slices.Contains(g.ports, port) }) ||
		slices.ContainsFunc(e.IngressRules(pod), func(r *NetworkRule) bool {
			return slices.ContainsFunc(r.Ports, func(p PortRange) bool { return p.First == port })
		})
}

// Selectors returns those of a namespace's policies, of every kind.
func (e *Evaluator) Selectors(namespace string) []cluster.Selector {
	var selectors []cluster.Selector
	for _, policy := range e.network[namespace] {
		selectors = append(selectors, policy.Selector)
	}
	for _, group := range e.authorization[namespace] {
		selectors = append(selectors, group.selector)
	}
	for _, policy := range e.authentication[namespace] {
		selectors = append(selectors, policy.selector)
	}
	return selectors
}
