package reach

import (
	"maps"
	"slices"
	"strings"
)

// OpenCall is a call that gets past Istio's policies, or that may.
type OpenCall struct {
	Call    Call
	Outcome Outcome
	// Rule is the ALLOW rule that lets it in, and nil where no ALLOW policy selects the pod.
	Rule *Rule
}

// AnyHost is the host that a search chooses where none in particular is needed.
const AnyHost = "any.example"

// searchBudget bounds the requests tried for one rule and port. Past it the answer is Unknown.
const searchBudget = 2000

// Search looks for requests by which base.From gets past the policies of base.To:
// one for each ALLOW rule and port that has any. It chooses the method, path, host
// and headers that base leaves open; a header given as "" stays absent. Ports that
// bypass the sidecar are left out, and CUSTOM policies are taken to allow the call.
func (e *Evaluator) Search(base Call, ports []int) []OpenCall {
	rules := e.admitting(base)
	var openCalls []OpenCall
	for _, port := range ports {
		if base.Port = port; len(rules) == 0 || e.Bypass(base) != "" {
			continue
		}
		mtls, principal := e.authenticate(base)
		if mtls.Outcome == Denied {
			continue
		}
		for _, rule := range rules {
			if open := e.searchRule(base, principal, rule); open.Outcome != Denied {
				openCalls = append(openCalls, open)
			}
		}
	}
	return openCalls
}

// admitting returns the ALLOW rules that the caller's identity does not rule out.
func (e *Evaluator) admitting(base Call) []*Rule {
	groups := e.groupsOf(base.To, Allow)
	if len(groups) == 0 {
		return []*Rule{nil}
	}
	request := &request{Call: base, values: map[attribute][]string{}}
	request.undecided = func(tested attribute) bool { return !tested.isIdentity() }
	if !base.Plaintext && e.ProxyOf(base.From) != NoProxy {
		request.identify(e.principalOf(base.From), e.mesh.TrustDomain)
	}
	var rules []*Rule
	for _, group := range groups {
		for _, rule := range group.candidates(request) {
			if rule.matches(request, Allow) != Denied {
				rules = append(rules, rule)
			}
		}
	}
	return rules
}

func (e *Evaluator) searchRule(base Call, principal string, rule *Rule) OpenCall {
	anyUser := map[string][]string{"iss": {"any-issuer"}, "sub": {"any-user"}}
	best := OpenCall{Rule: rule}
	// With no token, then with anyone's, then with one that has whatever claims the rule asks for.
	for attempt, claims := range [...]map[string][]string{nil, anyUser, anyUser} {
		base.Claims = claims
		s := e.newSearch(base, principal, rule, attempt == 2)
		if call, outcome := s.run(); outcome > best.Outcome {
			best.Call, best.Outcome = call, outcome
		}
		if best.Outcome == Allowed || !s.testsToken {
			break
		}
	}
	return best
}

// search decides one attribute after another, and backs up when a DENY is sure to match.
type search struct {
	request    *request
	allow      *Rule
	denies     []*Rule
	order      []attribute
	texts      map[attribute][]string
	decided    map[attribute]bool
	testsToken bool
	steps      int
}

func (e *Evaluator) newSearch(base Call, principal string, allow *Rule, anyToken bool) *search {
	s := &search{allow: allow, texts: map[attribute][]string{}, decided: map[attribute]bool{}}
	s.decided[attribute{kind: requestHost}] = base.Host != ""
	for name := range base.Headers {
		s.decided[attribute{requestHeader, strings.ToLower(name)}] = true
	}
	base.Headers = maps.Clone(base.Headers)
	maps.DeleteFunc(base.Headers, func(_, value string) bool { return value == "" })
	s.request = e.newRequest(base, principal)
	s.request.undecided = func(tested attribute) bool {
		return tested.isCallerControlled() && !s.decided[tested] || anyToken && tested.isToken()
	}
	if allow != nil {
		s.consider(allow)
	}
	for _, group := range e.groupsOf(base.To, Deny) {
		for _, rule := range group.candidates(s.request) {
			if rule.matches(s.request, Deny) != Denied {
				s.denies = append(s.denies, rule)
				s.consider(rule)
			}
		}
	}
	return s
}

// consider notes the values that a rule tells apart.
func (s *search) consider(rule *Rule) {
	for _, c := range rule.conditions() {
		s.testsToken = s.testsToken || c.isToken()
		if !c.isCallerControlled() || s.decided[c.attribute] {
			continue
		}
		if _, seen := s.texts[c.attribute]; !seen {
			s.order = append(s.order, c.attribute)
		}
		s.texts[c.attribute] = append(s.texts[c.attribute], c.texts()...)
	}
}

// bound is the outcome so far: Unknown while it depends on an attribute that is not yet decided.
func (s *search) bound() Outcome {
	outcome := Allowed
	if s.allow != nil {
		outcome = s.allow.matches(s.request, Allow)
	}
	for _, rule := range s.denies {
		if outcome != Denied {
			outcome = min(outcome, rule.matches(s.request, Deny).not())
		}
	}
	return outcome
}

func (s *search) run() (best Call, outcome Outcome) {
	depth := slices.IndexFunc(s.order, func(tested attribute) bool { return !s.decided[tested] })
	bound := s.bound()
	if s.steps++; bound != Unknown || depth < 0 || s.steps > searchBudget {
		return s.chosenCall(), bound
	}
	tested := s.order[depth]
	s.decided[tested] = true
	for _, value := range examples(tested.kind, s.texts[tested]) {
		s.request.values[tested] = nil
		if value != "" {
			s.request.values[tested] = []string{value}
		}
		if call, got := s.run(); got > outcome {
			best, outcome = call, got
		}
		if outcome == Allowed {
			break
		}
	}
	s.decided[tested] = false
	return best, outcome
}

func (s *search) chosenCall() Call {
	call := s.request.Call
	call.Headers = maps.Collect(maps.All(call.Headers))
	for _, tested := range s.order {
		values := s.request.values[tested]
		switch {
		case !s.decided[tested] || len(values) == 0:
		case tested.kind == requestMethod:
			call.Method = values[0]
		case tested.kind == requestPath:
			call.Path = values[0]
		case tested.kind == requestHost:
			call.Host = values[0]
		case tested.kind == serverName:
			call.SNI = values[0]
		default:
			call.Headers[tested.name] = values[0]
		}
	}
	if s.request.tcp {
		call.Protocol = TCP
	}
	return call
}

// maxJoined is how many prefixes are joined to each suffix.
const maxJoined = 32

var templateExample = strings.NewReplacer("{**}", "any", "{*}", "any")

// examples returns a value for each class that the patterns tell apart: one for
// each pattern, one for each prefix joined to each suffix, and some for none.
func examples(kind attributeKind, patterns []string) []string {
	plain := map[attributeKind][]string{
		requestMethod: {"GET", "POST", "PUT", "DELETE", "PROPFIND"},
		requestPath:   {"/", "/any"},
		requestHost:   {AnyHost},
	}[kind]
	if plain == nil {
		plain = []string{"", "any"}
	}
	var values, suffixes []string
	prefixes := []string{plain[len(plain)-1]}
	for _, pattern := range patterns {
		if suffix, ok := strings.CutPrefix(pattern, "*"); ok {
			suffixes = append(suffixes, suffix)
		} else if prefix, ok := strings.CutSuffix(pattern, "*"); ok {
			prefixes, values = append(prefixes, prefix), append(values, prefix+"any")
		} else {
			values = append(values, templateExample.Replace(pattern))
		}
	}
	for _, prefix := range prefixes[:min(len(prefixes), maxJoined)] {
		for _, suffix := range suffixes {
			values = append(values, prefix+suffix)
		}
	}
	if slices.Contains(values, "/metrics") {
		values = append([]string{"/metrics"}, values...) // in a finding, it shows the risk better than a probe's path
	}
	return slices.Concat(plain[:1], values, plain[1:], unusualExamples(kind, patterns, prefixes[1:], suffixes))
}

// unusualExamples fill each star with a character that no pattern has, since the plain ones
// may fall under a pattern by chance, as /any does under /a*.
func unusualExamples(kind attributeKind, patterns, prefixes, suffixes []string) []string {
	unused := 'z'
	for text := strings.ToLower(strings.Join(patterns, "")); strings.ContainsRune(text, unused); {
		unused++
	}
	filler, start := string(unused), ""
	if kind == requestPath {
		start = "/"
	}
	var values []string
	for _, pattern := range patterns {
		if strings.Contains(pattern, "{*") {
			values = append(values, strings.NewReplacer("{**}", filler, "{*}", filler).Replace(pattern))
		}
	}
	for i, prefix := range append([]string{start}, prefixes...) {
		if values = append(values, prefix+filler); i < maxJoined {
			for _, suffix := range suffixes {
				values = append(values, prefix+filler+suffix)
			}
		}
	}
	return values
}
