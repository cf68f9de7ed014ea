package reach

import (
	"fmt"
	"reflect"
	"slices"

	"tenantset.dev/tenantset/internal/audit/cluster"
)

// policyGroup holds a namespace's policies of one action and selector. The
// activator has rules for every tenant, so each rule is filed under the values
// without which it cannot match, and a request meets only its own.
type policyGroup struct {
	action   string
	selector cluster.Selector
	policies []*Policy
	filed    map[fact][]*Rule
	filedBy  []attribute
	unfiled  []*Rule
	ports    []int
}

type fact struct {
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
	group := &policyGroup{action: policy.Action, selector: policy.Selector, filed: map[fact][]*Rule{}}
	e.authorization[namespace] = append(e.authorization[namespace], group)
	return group
}

func (g *policyGroup) add(policy *Policy) {
	g.policies = append(g.policies, policy)
	for _, rule := range policy.Rules {
		for _, port := range rule.Ports() {
			if !slices.Contains(g.ports, port) {
				g.ports = append(g.ports, port)
			}
		}
		needed := rule.required()
		if needed == nil {
			g.unfiled = append(g.unfiled, rule)
			continue
		}
		if !slices.Contains(g.filedBy, needed.attribute) {
			g.filedBy = append(g.filedBy, needed.attribute)
		}
		for value := range needed.values.exact {
			key := fact{needed.attribute, value}
			g.filed[key] = append(g.filed[key], rule)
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
	rules := slices.Clone(g.unfiled)
	for _, tested := range g.filedBy {
		values, known := request.valuesOf(tested)
		if !known || request.tcp && tested.needsHTTP() {
			return g.rules()
		}
		for _, value := range values {
			rules = append(rules, g.filed[fact{tested, value}]...)
		}
	}
	return rules
}

func (g *policyGroup) rules() []*Rule {
	var rules []*Rule
	for _, policy := range g.policies {
		rules = append(rules, policy.Rules...)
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
	var policies []*Policy
	for _, group := range e.groupsOf(pod, action) {
		policies = append(policies, group.policies...)
	}
	return policies
}

// HasPolicy reports whether a policy of one action selects a pod.
func (e *Evaluator) HasPolicy(pod cluster.Pod, action string) bool {
	return len(e.groupsOf(pod, action)) > 0
}

// CustomRule returns a CUSTOM rule that may hand a call to an external service, or nil.
func (e *Evaluator) CustomRule(call Call) *Rule {
	_, principal := e.authenticate(call)
	rule, _ := bestMatch(e.groupsOf(call.To, Custom), e.newRequest(call, principal))
	return rule
}

// Policies returns the policies that live in a namespace.
func (e *Evaluator) Policies(namespace string) []*Policy {
	var policies []*Policy
	for _, group := range e.authorization[namespace] {
		policies = append(policies, group.policies...)
	}
	return policies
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
	by := func(rule *Rule, outcome Outcome, reason string) Decision {
		return Decision{Layer: Authorization, Outcome: outcome, Place: rule.Place, Rule: rule.Number, Reason: rule.String() + reason}
	}
	const undecided = " depends on an address or on filter metadata that the input lacks"
	allowing := e.groupsOf(request.To, Allow)
	custom, _ := bestMatch(e.groupsOf(request.To, Custom), request)
	deny, denies := bestMatch(e.groupsOf(request.To, Deny), request)
	allow, allows := bestMatch(allowing, request)
	switch {
	case denies == Allowed:
		return by(deny, Denied, " is a DENY that matches")
	case len(allowing) > 0 && allow == nil:
		return noneMatches(allowing, request)
	case deny != nil:
		return by(deny, Unknown, undecided)
	case allows == Unknown:
		return by(allow, Unknown, undecided)
	case custom != nil:
		return by(custom, Unknown, " is CUSTOM: an external service decides")
	case allow != nil:
		return by(allow, Allowed, " matches")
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
	return Decision{Layer: Authorization, Outcome: Denied, Place: first.At(nil), Reason: reason + " (Envoy logs rbac_access_denied_matched_policy[none])"}
}
