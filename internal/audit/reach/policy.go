package reach

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"maps"

	"tenantset.dev/tenantset/internal/audit/cluster"
)

// The actions of an AuthorizationPolicy.
const (
	Allow  = "ALLOW"
	Deny   = "DENY"
	Custom = "CUSTOM"
	Audit  = "AUDIT"
)

// Policy is a compiled AuthorizationPolicy that sidecars enforce.
type Policy struct {
	Object   *cluster.Object
	Action   string
	Selector cluster.Selector
	Rules    []*Rule
}

// Rule matches a request that meets any of from, any of to, and all of when.
type Rule struct {
	RuleRef
	// Selective says that the rule's policy has a selector.
	Selective bool
	// Sources are the callers that the rule names.
	Sources  []Source
	from, to []clause
	when     clause
	// needsHTTP marks a rule that tests something which a TCP connection lacks.
	needsHTTP bool
}

// clause holds conditions that must all be met.
type clause []*condition

type policySpec struct {
	Selector workloadSelector `json:"selector"`
	Action   string           `json:"action"`
	Rules    []ruleSpec       `json:"rules"`
}

type ruleSpec struct {
	From []struct {
		Source map[string][]string `json:"source"`
	} `json:"from"`
	To []struct {
		Operation map[string][]string `json:"operation"`
	} `json:"to"`
	When []struct {
		Key       string   `json:"key"`
		Values    []string `json:"values"`
		NotValues []string `json:"notValues"`
	} `json:"when"`
}

// field ties a field of a source or an operation, and its negation, to what they test.
type field struct {
	name, negated string
	kind          attributeKind
}

var (
	sourceFields = []field{
		{"namespaces", "notNamespaces", sourceNamespace},
		{"principals", "notPrincipals", sourcePrincipal},
		{"serviceAccounts", "notServiceAccounts", sourceAccount},
		{"trustDomains", "notTrustDomains", sourceTrustDomain},
		{"requestPrincipals", "notRequestPrincipals", tokenPrincipal},
		{"ipBlocks", "notIpBlocks", sourceIP},
		{"remoteIpBlocks", "notRemoteIpBlocks", remoteIP},
	}
	operationFields = []field{
		{"ports", "notPorts", destinationPort},
		{"methods", "notMethods", requestMethod},
		{"paths", "notPaths", requestPath},
		{"hosts", "notHosts", requestHost},
	}
)

func (e *Evaluator) addAuthorizationPolicy(object *cluster.Object) error {
	var spec policySpec
	if err := object.Decode(object.Get("spec"), &spec); err != nil {
		return err
	}
	selector := cluster.Equals(spec.Selector.MatchLabels)
	policy := &Policy{Object: object, Action: cmp.Or(spec.Action, Allow), Selector: selector}
	if !slices.Contains([]string{Allow, Deny, Custom, Audit}, policy.Action) {
		return object.Problem(nil, fmt.Sprintf("has the unknown action %q", spec.Action), "use ALLOW, DENY, CUSTOM or AUDIT")
	}
	dryRun, _ := strconv.ParseBool(object.Annotation("istio.io/dry-run"))
	if dryRun || policy.Action == Audit || IsAttached(object) {
		return nil
	}
	nodes := object.Items("spec", "rules")
	for i, from := range spec.Rules {
		rule := &Rule{RuleRef: RuleRef{object.At(nodes[i]), i + 1}, Selective: len(policy.Selector) > 0}
		if known, err := e.compileRule(rule, from); err != nil {
			return object.Problem(nodes[i], err.Error(), "correct it: istiod drops or refuses what it cannot read")
		} else if known {
			policy.Rules = append(policy.Rules, rule)
		}
	}
	e.groupOf(policy).add(policy)
	return nil
}

// IsAttached reports a policy for a waypoint or a Gateway, which no sidecar enforces.
func IsAttached(policy *cluster.Object) bool {
	return policy.Get("spec", "targetRef") != nil || len(policy.Items("spec", "targetRefs")) > 0
}

// compileRule returns false for a rule with an unknown key, which Istio skips.
func (e *Evaluator) compileRule(rule *Rule, spec ruleSpec) (known bool, err error) {
	add := func(to clause, tested attribute, values, notValues []string) clause {
		if len(values)+len(notValues) == 0 {
			return to
		}
		compiled, problem := e.newCondition(tested, rule.Object.Namespace, values, notValues)
		rule.needsHTTP, err = rule.needsHTTP || tested.needsHTTP(), cmp.Or(err, problem)
		rule.Sources = append(rule.Sources, sourcesIn(tested.kind, compiled.texts())...)
		return append(to, compiled)
	}
	compile := func(given map[string][]string, fields []field) (all clause) {
		for _, name := range slices.Sorted(maps.Keys(given)) {
			if !slices.ContainsFunc(fields, func(f field) bool { return f.name == name || f.negated == name }) {
				err = fmt.Errorf("has the unknown field %q", name)
			}
		}
		for _, f := range fields {
			all = add(all, attribute{kind: f.kind}, given[f.name], given[f.negated])
		}
		return all
	}
	for _, from := range spec.From {
		rule.from = append(rule.from, compile(from.Source, sourceFields))
	}
	for _, to := range spec.To {
		rule.to = append(rule.to, compile(to.Operation, operationFields))
	}
	for _, when := range spec.When {
		tested, known := attributeOf(when.Key)
		if !known {
			return false, err
		}
		rule.when = add(rule.when, tested, when.Values, when.NotValues)
	}
	return true, err
}

var whenKeys = map[string]attribute{
	"source.ip":              {kind: sourceIP},
	"remote.ip":              {kind: remoteIP},
	"source.namespace":       {kind: sourceNamespace},
	"source.principal":       {kind: sourcePrincipal},
	"source.serviceAccount":  {kind: sourceAccount},
	"source.trustDomain":     {kind: sourceTrustDomain},
	"request.auth.principal": {kind: tokenPrincipal},
	"request.auth.audiences": {tokenClaim, "aud"},
	"request.auth.presenter": {tokenClaim, "azp"},
	"destination.ip":         {kind: destinationIP},
	"destination.port":       {kind: destinationPort},
	"connection.sni":         {kind: serverName},

	"request.headers[:method]": {kind: requestMethod},
}

func attributeOf(key string) (attribute, bool) {
	name, closed := strings.CutSuffix(key, "]")
	if tested, known := whenKeys[key]; known {
		return tested, true
	} else if header, ok := strings.CutPrefix(name, "request.headers["); ok && closed {
		return attribute{requestHeader, strings.ToLower(header)}, true
	} else if claim, ok := strings.CutPrefix(name, "request.auth.claims["); ok && closed {
		return attribute{tokenClaim, strings.ReplaceAll(claim, "][", ".")}, true
	}
	return attribute{kind: filterMetadata}, strings.HasPrefix(key, "experimental.envoy.filters.")
}

// conditions returns all that the rule tests.
func (r *Rule) conditions() []*condition {
	return slices.Concat(slices.Concat(r.from...), slices.Concat(r.to...), r.when)
}

// matches gives Allowed for a match, whatever the rule's action.
func (r *Rule) matches(request *request, action string) Outcome {
	if request.tcp && r.needsHTTP && action == Allow {
		return Denied
	}
	outcome := anyClause(r.from, request)
	if outcome != Denied {
		outcome = min(outcome, anyClause(r.to, request))
	}
	if outcome != Denied {
		outcome = min(outcome, r.when.holds(request))
	}
	return outcome
}

func anyClause(clauses []clause, request *request) Outcome {
	outcome := outcomeOf(len(clauses) == 0)
	for _, c := range clauses {
		outcome = max(outcome, c.holds(request))
	}
	return outcome
}

func (c clause) holds(request *request) Outcome {
	outcome := Allowed
	for _, condition := range c {
		// On TCP a DENY loses its HTTP conditions and so matches more.
		if outcome != Denied && (!request.tcp || !condition.needsHTTP()) {
			outcome = min(outcome, condition.holds(request))
		}
	}
	return outcome
}
