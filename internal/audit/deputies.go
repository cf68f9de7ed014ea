package audit

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"tenantset.dev/tenantset/internal/audit/cluster"
	"tenantset.dev/tenantset/internal/audit/reach"
)

// activatorHeader tells the activator whose model to call. Without it, the host does.
const activatorHeader = "Knative-Serving-Namespace"

// localGatewayPort is where a gateway takes cluster-local calls, unless a TenantSet says otherwise.
const localGatewayPort = 8081

// knativePorts are where the activator takes requests, and where it sends them.
var knativePorts = []int{8012, 8013}

// deputy is a workload of the platform's that calls tenants' pods for others. It hides the real caller from their
// policies, which makes it a confused deputy.
type deputy struct {
	cluster.Pod
	name    string
	ports   []int
	callees []callee
}

const (
	activatorName = "the activator"
	gatewayName   = "the local gateway"
)

// callee is a tenant's pod that admits a deputy.
type callee struct {
	cluster.Pod
	// rule admits the deputy.
	rule     reach.RuleRef
	intended string
	// byIdentity marks a pod whose sidecar admits the deputy by name.
	byIdentity, onKubeflow bool
}

// deputyCheck first notes who admits each deputy, and then asks who can use it.
type deputyCheck struct {
	*auditor
	// deputies begins with the guarded ones: those on which a TenantSet has put a NetworkPolicy.
	deputies, guarded []*deputy
	deputiesIn        map[string][]cluster.Pod
	// deputyNamespaces is the keys of deputiesIn, in order.
	deputyNamespaces []*cluster.Namespace
	namedBy          cache[*reach.Rule, []cluster.Pod]
}

func (a *auditor) newDeputyCheck() *deputyCheck {
	c := &deputyCheck{auditor: a, guarded: a.guardedDeputies()}
	c.deputies, c.deputiesIn = slices.Clone(c.guarded), a.platformDeputies()
	for _, name := range slices.Sorted(maps.Keys(c.deputiesIn)) {
		c.deputyNamespaces = append(c.deputyNamespaces, a.index.Namespace(name))
	}
	return c
}

// noteCallee adds a pod to the callees of each deputy that it admits.
func (c *deputyCheck) noteCallee(t *target) {
	admitted := c.platformCallers(t)
	c.checkUnknownCallers(t, admitted)
	hasLocal, isKnative := slices.ContainsFunc(admitted, isLocalGateway), c.reach.Opens(t.Pod, knativePorts[0])
	if !isKnative && !hasLocal && !slices.ContainsFunc(admitted, isActivator) {
		return
	}
	guarded := map[string]bool{}
	for _, d := range c.guarded {
		guarded[d.name] = isKnative && c.admitGuarded(d, t) || guarded[d.name]
	}
	hasGuardedLocal := slices.ContainsFunc(c.guarded, func(d *deputy) bool { return isLocalGateway(d.Pod) })
	for _, caller := range admitted {
		switch {
		case isActivator(caller) && !guarded[activatorName]:
			c.admit(c.deputyFor(caller, activatorName, knativePorts), t)
		case isLocalGateway(caller) && !hasGuardedLocal,
			// By default Knative takes local calls on the ingress gateway's pods.
			caller.Gateway && !hasLocal && !guarded[gatewayName]:
			c.admit(c.deputyFor(caller, gatewayName, []int{localGatewayPort}), t)
		}
	}
}

// admitGuarded goes by NetworkPolicy alone, since a guard does not say what identity its pods have.
func (c *deputyCheck) admitGuarded(d *deputy, t *target) bool {
	call := reach.Call{From: d.Pod, To: t.Pod, Port: knativePorts[0]}
	rule := c.reach.NamingRule(call)
	if rule != nil {
		call.Plaintext = true
		c.addCallee(d, t, callee{rule: rule.RuleRef, byIdentity: c.reach.Evaluate(call).Mesh() == reach.Denied})
	}
	return rule != nil
}

// addCallee keeps one pod of each namespace.
func (c *deputyCheck) addCallee(d *deputy, t *target, to callee) {
	if len(d.callees) == 0 || d.callees[len(d.callees)-1].Namespace != t.Namespace {
		to.Pod, to.intended, to.onKubeflow = t.Pod, cmp.Or(intent(to.rule.Object), t.openReason), c.isOnKubeflow(t.namespace)
		d.callees = append(d.callees, to)
	}
}

func (c *deputyCheck) deputyFor(pod cluster.Pod, name string, ports []int) *deputy {
	i := slices.IndexFunc(c.deputies, func(d *deputy) bool { return d.name == name && isSameWorkload(d.Pod, pod) })
	if i < 0 {
		i, c.deputies = len(c.deputies), append(c.deputies, &deputy{Pod: pod, name: name, ports: ports})
	}
	return c.deputies[i]
}

// admit makes a target the deputy's callee if the deputy gets through to it with a request that anyone could have sent.
func (c *deputyCheck) admit(d *deputy, t *target) {
	ports := knativePorts
	if isLocalGateway(d.Pod) {
		ports = slices.Concat(ports, t.ports) // it also serves models that Knative does not run
	}
	for _, open := range c.openCalls(reach.Call{From: d.Pod, To: t.Pod}, ports) {
		isBlocked := c.reach.Evaluate(open.Call).Layer(reach.Ingress).Outcome == reach.Denied
		switch rule, named := open.Rule, c.reach.NamingRule(open.Call); {
		case isBlocked || rule != nil && rule.TestsUser():
		case rule != nil && len(rule.Sources) > 0:
			c.addCallee(d, t, callee{rule: rule.RuleRef, byIdentity: true})
		case named != nil:
			c.addCallee(d, t, callee{rule: named.RuleRef})
		}
	}
}

// openCalls is Search, with the ports that no sidecar guards counted as open.
func (c *deputyCheck) openCalls(call reach.Call, ports []int) []reach.OpenCall {
	var openCalls []reach.OpenCall
	for _, call.Port = range ports {
		if c.reach.Bypass(call) != "" {
			openCalls = append(openCalls, reach.OpenCall{Call: call, Outcome: reach.Allowed})
		}
	}
	return append(openCalls, c.reach.Search(call, ports)...)
}

// check avoids trying all pairs. It calls every callee from one other tenant, one callee from every tenant and the
// next, and then the pairs that a rule names.
func (c *deputyCheck) check() {
	for _, d := range c.deputies {
		if d.name == activatorName {
			c.checkKnativeSettings(d)
		}
		for _, to := range d.callees {
			for _, caller := range c.tenancy.foreign(c.tenancy.namespaces, c.tenancy.of[to.Namespace], 1, nil) {
				c.try(d, reach.Source{Namespace: caller.Name}, to, "")
			}
		}
		for _, caller := range append(slices.Clip(c.tenancy.audited()), c.tenancy.next) {
			isForeign := func(to callee) bool { return c.tenancy.isForeign(to.Namespace, c.tenancy.of[caller.Name]) }
			if i := slices.IndexFunc(d.callees, isForeign); i >= 0 {
				c.try(d, reach.Source{Namespace: caller.Name}, d.callees[i], "")
			}
		}
		c.tryNamed(d)
	}
}

// tryNamed has the callers that each of a deputy's rules names call the callees that it names, or else any.
func (c *deputyCheck) tryNamed(d *deputy) {
	callees := map[string]callee{}
	for _, to := range d.callees {
		callees[to.Namespace] = to
	}
	from := func(rule *reach.Rule, to callee, host string) {
		for _, source := range rule.Sources {
			for _, caller := range c.tenancy.foreign(c.tenancy.named(source.Namespace), c.tenancy.of[to.Namespace], 1, nil) {
				c.try(d, reach.Source{Namespace: caller.Name, Account: source.Account}, to, host)
			}
		}
	}
	for _, rule := range c.reach.RulesOf(d.Pod, reach.Allow, reach.Deny) {
		destinations := rule.Destinations(activatorHeader)
		namesAccount := slices.ContainsFunc(rule.Sources, func(s reach.Source) bool { return s.Account != "" })
		if len(destinations) == 0 && namesAccount {
			// Of two callees, one is not the caller's own.
			for _, to := range d.callees[:min(2, len(d.callees))] {
				from(rule, to, "")
			}
		}
		for _, text := range destinations {
			namespace, host := parseDestination(text)
			if to, isCallee := callees[namespace]; isCallee {
				from(rule, to, host)
			}
		}
	}
}

// parseDestination reads a host's pattern, or else a namespace's name as the activator's header has it.
func parseDestination(text string) (namespace, host string) {
	if labels := strings.FieldsFunc(text, func(r rune) bool { return r == '.' || r == ':' }); len(labels) > 1 {
		return labels[1], strings.Replace(text, "*", "model", 1)
	}
	return text, ""
}

// try asks a deputy to call a callee, by the given host or else by the usual one.
func (c *deputyCheck) try(d *deputy, source reach.Source, to callee, host string) {
	matches := c.reach.IngressMatches(source.Namespace, d.Pod)
	if len(matches) == 0 {
		return
	}
	for _, attempt := range d.attempts(source, to.Namespace, host) {
		for _, attempt.Plaintext = range [...]bool{false, true} {
			for _, open := range c.openCalls(attempt.Call, d.ports) {
				open.Outcome = min(open.Outcome, bestIngress(matches, open.Call).Outcome)
				if open.Outcome != reach.Denied {
					c.reportAttempt(d, to, attempt, open)
				}
				if open.Outcome == reach.Allowed {
					return
				}
			}
		}
	}
}

func (c *deputyCheck) reportAttempt(d *deputy, to callee, tried attempt, open reach.OpenCall) {
	caller := tried.From.Namespace
	found := draft{rule: tried.rule, at: to.rule.Place, intended: cmp.Or(to.intended, c.sharedWith(to, caller))}
	found.warnOnly = c.tenancy.isSyntheticOnlyMatch(caller, to.Namespace)
	message := fmt.Sprintf("%s may call %s by way of %s in %s, which %s admits and which takes a request on port %d %s",
		c.tenancy.podIn(caller), to.Pod, d.name, d.Namespace, to.rule, open.Call.Port, tried.description)
	if open.Outcome == reach.Unknown {
		found.rule, found.variant, found.warnOnly = meshUnjudged, "deputy", true
		message = "perhaps " + message + ": it depends on an address, a token or a Namespace's labels that the input lacks"
	}
	c.record(found, "%s", message)
}

// sharedWith returns why a callee's namespace is open to a caller on purpose, if it is.
func (c *deputyCheck) sharedWith(to callee, caller string) string {
	for _, policy := range c.reach.Policies(to.Namespace) {
		if intent(policy.Object) != "" && slices.Contains(policy.Sources(), reach.Source{Namespace: caller}) {
			return intent(policy.Object)
		}
	}
	return ""
}

// attempt is one way to tell a deputy whom to call.
type attempt struct {
	reach.Call
	rule        *Rule
	description string
}

func (d *deputy) attempts(source reach.Source, callee, host string) []attempt {
	caller := source.Namespace
	from := cluster.Pod{Namespace: caller, ServiceAccount: source.Account, Sidecar: cluster.SidecarPresent}
	by := func(rule *Rule, header, host string) attempt {
		call := reach.Call{From: from, To: d.Pod, Host: host, Headers: map[string]string{activatorHeader: header}}
		if host == "" {
			return attempt{call, rule, "with the header " + activatorHeader + ": " + header}
		}
		if rule == meshDeputyBestEffort {
			return attempt{call, rule, "for the crafted Host " + host + " (its check is best effort)"}
		}
		return attempt{call, rule, "for Host " + host}
	}
	host = cmp.Or(host, "model."+callee+".svc.cluster.local")
	// Routing ignores the port, and policies see it.
	attempts := []attempt{by(meshDeputy, "", host), by(meshDeputy, "", host+":1")}
	if d.name == activatorName {
		// With no revision in its other header, the activator ignores this one too.
		attempts = append(attempts, by(meshDeputy, callee, ""), by(meshDeputy, caller, host),
			by(meshDeputy, caller, host+":1"), by(meshDeputyBestEffort, caller, host+":."+caller))
	}
	return attempts
}
