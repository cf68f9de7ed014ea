package reach

import (
	"fmt"
	"reflect"
	"slices"

	"tenantset.dev/tenantset/internal/audit/cluster"
)

// policyGroup holds a namespace's policies of one action and selector. The
// activator has rules for every tenant, so each rule is indexed by the values
// without which it cannot match, and a request is tried only against the rules for its values.
type policyGroup struct {
	action    string
	selector  cluster.Selector
	policies  []*Policy
	rules     []*Rule
	indexed   map[attributeValue][]*Rule
	indexedBy []attribute
	unindexed []*Rule
	ports     []int
}

type attributeValue struct {
	attribute
	value string
}

func (e *Evaluator) groupOf(policy *Policy) *policyGroup {
	namespace := policy.Object.Namespace
	for _, group := range e.authorization[namespace] {
		if group.action == policy.Action && reflect.DeepEqual(group.selector, policy.Selector) {
			return group
		}
	}
	group := &policyGroup{action: policy.Action, selector: policy.Selector, indexed: map[attributeValue][]*Rule{}}
	e.authorization[namespace] = append(e.authorization[namespace], group)
	return group
}

func (g *policyGroup) add(policy *Policy) {
	g.policies, g.rules = append(g.policies, policy), append(g.rules, policy.Rules...)
	for _, rule := range policy.Rules {
		for _, port := range rule.Ports() {
			if !slices.Contains(g.ports, port) {
				g.ports = append(g.ports, port)
			}
		}
		needed := rule.required()
		if needed == nil {
			g.unindexed = append(g.unindexed, rule)
			continue
		}
		if !slices.Contains(g.indexedBy, needed.attribute) {
			g.indexedBy = append(g.indexedBy, needed.attribute)
		}
		for value := range needed.values.exact {
			key := attributeValue{needed.attribute, value}
			g.indexed[key] = append(g.indexed[key], rule)
		}
	}
}

// required returns a condition on the caller or a header that lists exact values
// and that every match must meet, or nil.
func (r *Rule) required() *condition {
	all := r.when
	if len(r.from) == 1 {
		all = slices.Concat(r.from[0], r.when)
	}
	for _, c := range all {
		if (c.isIdentity() || c.kind == requestHeader) && len(c.values.exact) > 0 && len(c.values.matchers) == 0 {
			return c
		}
	}
	return nil
}

// candidates returns the rules that may match a request.
func (g *policyGroup) candidates(request *request) []*Rule {
	rules := slices.Clone(g.unindexed)
	for _, tested := range g.indexedBy {
		values, known := request.valuesOf(tested)
		if !known || request.tcp && tested.needsHTTP() {
			return g.rules
		}
		for _, value := range values {
			rules = append(rules, g.indexed[attributeValue{tested, value}]...)
		}
	}
	return rules
}

// groupsOf returns the groups of one action that select a pod, its own namespace's first.
func (e *Evaluator) groupsOf(pod cluster.Pod, action string) []*policyGroup {
	var groups []*policyGroup
	for _, namespace := range slices.Compact([]string{pod.Namespace, e.mesh.RootNamespace}) {
		for _, group := range e.authorization[namespace] {
			if group.action == action && group.selector.Matches(pod.Labels) {
				groups = append(groups, group)
			}
		}
	}
	return groups
}

// PoliciesOf returns the policies of one action that select a pod.
func (e *Evaluator) PoliciesOf(pod cluster.Pod, action string) []*Policy {
	return policiesIn(e.groupsOf(pod, action))
}

// Policies returns the policies that live in a namespace.
func (e *Evaluator) Policies(namespace string) []*Policy {
	return policiesIn(e.authorization[namespace])
}

func policiesIn(groups []*policyGroup) []*Policy {
	var policies []*Policy
	for _, group := range groups {
		policies = append(policies, group.policies...)
	}
	return policies
}

// RulesOf returns the rules of the policies that select a pod, action by action.
func (e *Evaluator) RulesOf(pod cluster.Pod, actions ...string) []*Rule {
	var rules []*Rule
	for _, action := range actions {
		for _, group := range e.groupsOf(pod, action) {
			rules = append(rules, group.rules...)
		}
	}
	return rules
}

// HasPolicy reports whether a policy with one of the actions selects a pod.
func (e *Evaluator) HasPolicy(pod cluster.Pod, actions ...string) bool {
	return slices.ContainsFunc(actions, func(action string) bool { return len(e.groupsOf(pod, action)) > 0 })
}

// CustomRule returns a CUSTOM rule that may hand a call to an external service, or nil.
func (e *Evaluator) CustomRule(call Call) *Rule {
	_, principal := e.authenticate(call)
	rule, _ := bestMatch(e.groupsOf(call.To, Custom), e.newRequest(call, principal))
	return rule
}

// bestMatch returns the rule that is surest to match a request, or nil.
func bestMatch(groups []*policyGroup, request *request) (best *Rule, outcome Outcome) {
	for _, group := range groups {
		for _, rule := range group.candidates(request) {
			if match := rule.matches(request, group.action); match > outcome {
				best, outcome = rule, match
			}
		}
	}
	return best, outcome
}

func (e *Evaluator) authorize(request *request) Decision {
	const undecided = "depends on an address or on filter metadata that the input lacks"
	allowing := e.groupsOf(request.To, Allow)
	custom, _ := bestMatch(e.groupsOf(request.To, Custom), request)
	deny, denies := bestMatch(e.groupsOf(request.To, Deny), request)
	allow, allows := bestMatch(allowing, request)
	switch {
	case denies == Allowed:
		return deny.decides(Authorization, Denied, "is a DENY that matches")
	case len(allowing) > 0 && allow == nil:
		return noneMatches(allowing, request)
	case deny != nil:
		return deny.decides(Authorization, Unknown, undecided)
	case allows == Unknown:
		return allow.decides(Authorization, Unknown, undecided)
	case custom != nil:
		return custom.decides(Authorization, Unknown, "is CUSTOM: an external service decides")
	case allow != nil:
		return allow.decides(Authorization, Allowed, "matches")
	}
	return Decision{Layer: Authorization, Outcome: Allowed, Reason: "no ALLOW policy selects the pod, and no DENY matches"}
}

// noneMatches explains the denial that Envoy logs as matched_policy[none].
func noneMatches(allowing []*policyGroup, request *request) Decision {
	first, count := allowing[0].policies[0].Object, 0
	for _, group := range allowing {
		count += len(group.policies)
	}
	reason := "no rule matches in " + first.String()
	if count > 1 {
		reason += fmt.Sprintf(" or the %d other ALLOW policies that select the pod", count-1)
	}
	if request.tcp {
		reason += ", where on TCP no rule with an HTTP field counts"
	}
	reason += " (Envoy logs rbac_access_denied_matched_policy[none])"
	return Decision{Layer: Authorization, Outcome: Denied, Place: first.At(nil), Reason: reason}
}
