package audit

import (
	"cmp"
	"fmt"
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

// deputy is a workload of the platform's that calls tenants' pods for others.
type deputy struct {
	cluster.Pod
	name    string
	ports   []int
	victims []victim
}

const (
	activatorName = "the activator"
	gatewayName   = "the local gateway"
)

// victim is a namespace with a pod that admits a deputy.
type victim struct {
	cluster.Pod
	// by is the rule that admits it.
	by       cluster.Place
	rule     fmt.Stringer
	intended string
	// byIdentity marks a pod whose sidecar admits the deputy by name.
	byIdentity, onKubeflow bool
}

// deputyCheck first notes who admits each deputy, and then asks who can use it.
type deputyCheck struct {
	*auditor
	// deputies begins with the guarded ones.
	deputies, guarded []*deputy
	deputiesIn        map[string][]cluster.Pod
	// namedBy remembers the deputies that each rule names.
	namedBy map[*reach.Rule][]cluster.Pod
}

func (a *auditor) newDeputyCheck() *deputyCheck {
	guarded := a.guardedDeputies()
	return &deputyCheck{auditor: a, deputies: slices.Clone(guarded), guarded: guarded, deputiesIn: a.platformDeputies(), namedBy: map[*reach.Rule][]cluster.Pod{}}
}

func (c *deputyCheck) note(t *target) {
	admitted := c.platformCallers(t)
	c.checkStrangers(t, admitted)
	hasLocal, isKnative := slices.ContainsFunc(admitted, isLocalGateway), c.reach.Opens(t.Pod, knativePorts[0])
	if !isKnative && !hasLocal && !slices.ContainsFunc(admitted, isActivator) {
		return
	}
	guarded := map[string]bool{}
	for _, d := range c.guarded {
		guarded[d.name] = isKnative && c.admitGuarded(d, t) || guarded[d.name]
	}
	for _, caller := range admitted {
		switch {
		case isActivator(caller) && !guarded[activatorName]:
			c.admit(c.deputyFor(caller, activatorName, knativePorts), t)
		case isLocalGateway(caller) && !slices.ContainsFunc(c.guarded, func(d *deputy) bool { return isLocalGateway(d.Pod) }),
			// Stock Knative takes local calls on the ingress gateway's pods.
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
		c.addVictim(d, t, victim{by: rule.Place, rule: rule, byIdentity: c.reach.Evaluate(call).Mesh() == reach.Denied})
	}
	return rule != nil
}

// addVictim keeps one pod of each namespace.
func (c *deputyCheck) addVictim(d *deputy, t *target, v victim) {
	if len(d.victims) == 0 || d.victims[len(d.victims)-1].Namespace != t.Namespace {
		v.Pod, v.intended, v.onKubeflow = t.Pod, cmp.Or(intent(v.by.Object), t.unfenced), c.isOnKubeflow(t.home)
		d.victims = append(d.victims, v)
	}
}

func (c *deputyCheck) deputyFor(pod cluster.Pod, name string, ports []int) *deputy {
	i := slices.IndexFunc(c.deputies, func(d *deputy) bool { return d.name == name && isSameWorkload(d.Pod, pod) })
	if i < 0 {
		i, c.deputies = len(c.deputies), append(c.deputies, &deputy{Pod: pod, name: name, ports: ports})
	}
	return c.deputies[i]
}

// admit notes a target if the deputy gets through to it with a request that anyone could have sent.
func (c *deputyCheck) admit(d *deputy, t *target) {
	ports := knativePorts
	if isLocalGateway(d.Pod) {
		ports = slices.Concat(ports, t.ports) // it also serves models that Knative does not run
	}
	for _, opening := range c.openings(reach.Call{From: d.Pod, To: t.Pod}, ports) {
		switch rule, named := opening.Rule, c.reach.NamingRule(opening.Call); {
		case c.reach.Evaluate(opening.Call).Layer(reach.Ingress).Outcome == reach.Denied || rule != nil && rule.TestsUser():
		case rule != nil && len(rule.Sources) > 0:
			c.addVictim(d, t, victim{by: rule.Place, rule: rule, byIdentity: true})
		case named != nil:
			c.addVictim(d, t, victim{by: named.Place, rule: named})
		}
	}
}

// openings is Search, with the ports that no sidecar guards counted as open.
func (c *deputyCheck) openings(call reach.Call, ports []int) []reach.Opening {
	var openings []reach.Opening
	for _, call.Port = range ports {
		if c.reach.Bypass(call) != "" {
			openings = append(openings, reach.Opening{Call: call, Outcome: reach.Allowed})
		}
	}
	return append(openings, c.reach.Search(call, ports)...)
}

// check tries every victim from one other tenant, every tenant and the next on one victim, and the pairs that a rule names.
func (c *deputyCheck) check() {
	for _, d := range c.deputies {
		if d.name == activatorName {
			c.checkKnativeSettings(d)
		}
		for _, v := range d.victims {
			for _, caller := range c.tenancy.foreign(c.tenancy.namespaces, c.tenancy.of[v.Namespace], 1, nil) {
				c.try(d, reach.Source{Namespace: caller.Name}, v, "")
			}
		}
		for _, caller := range append(slices.Clip(c.tenancy.audited()), c.tenancy.next) {
			if i := slices.IndexFunc(d.victims, func(v victim) bool { return c.tenancy.isForeign(v.Namespace, c.tenancy.of[caller.Name]) }); i >= 0 {
				c.try(d, reach.Source{Namespace: caller.Name}, d.victims[i], "")
			}
		}
		c.tryNamed(d)
	}
}

// tryNamed has the callers that each of a deputy's rules names call the victims that it names, or else any.
func (c *deputyCheck) tryNamed(d *deputy) {
	victims := map[string]victim{}
	for _, v := range d.victims {
		victims[v.Namespace] = v
	}
	from := func(rule *reach.Rule, v victim, host string) {
		for _, source := range rule.Sources {
			for _, caller := range c.tenancy.foreign(c.tenancy.named(source.Namespace), c.tenancy.of[v.Namespace], 1, nil) {
				c.try(d, reach.Source{Namespace: caller.Name, Account: source.Account}, v, host)
			}
		}
	}
	for _, policy := range slices.Concat(c.reach.PoliciesOf(d.Pod, reach.Allow), c.reach.PoliciesOf(d.Pod, reach.Deny)) {
		for _, rule := range policy.Rules {
			destinations := rule.Destinations(activatorHeader)
			if len(destinations) == 0 && slices.ContainsFunc(rule.Sources, func(s reach.Source) bool { return s.Account != "" }) {
				// Of two victims, one is not the caller's own.
				for _, v := range d.victims[:min(2, len(d.victims))] {
					from(rule, v, "")
				}
			}
			for _, text := range destinations {
				namespace, host := text, ""
				if labels := strings.FieldsFunc(text, func(r rune) bool { return r == '.' || r == ':' }); len(labels) > 1 {
					namespace, host = labels[1], strings.Replace(text, "*", "model", 1)
				}
				if v, isVictim := victims[namespace]; isVictim {
					from(rule, v, host)
				}
			}
		}
	}
}

// try asks a deputy to call a victim, by the given host or else by the usual one.
func (c *deputyCheck) try(d *deputy, source reach.Source, v victim, host string) {
	caller := source.Namespace
	entrances := c.reach.Entrances(caller, d.Pod)
	if len(entrances) == 0 {
		return
	}
	for _, attempt := range d.attempts(source, v.Namespace, host) {
		for _, attempt.Plaintext = range [...]bool{false, true} {
			for _, opening := range c.openings(attempt.Call, d.ports) {
				outcome := min(opening.Outcome, entrance(entrances, opening.Call).Outcome)
				if outcome == reach.Denied {
					continue
				}
				found := claim{rule: attempt.rule, at: v.by, intended: cmp.Or(v.intended, c.sharedWith(v, caller)), mild: c.tenancy.isFarFetched(caller, v.Namespace)}
				witness := fmt.Sprintf("%s may call %s by way of %s in %s, which %s admits and which takes a request on port %d %s",
					c.tenancy.podIn(caller), v.Pod, d.name, d.Namespace, v.rule, opening.Call.Port, attempt.words)
				if outcome == reach.Allowed {
					c.record(found, "%s", witness)
					return
				}
				found.rule, found.variant, found.mild = meshUnjudged, "deputy", true
				c.record(found, "perhaps %s: it depends on an address, a token or a Namespace's labels that the input lacks", witness)
			}
		}
	}
}

// sharedWith returns why a victim's namespace is open to a caller on purpose, if it is.
func (c *deputyCheck) sharedWith(v victim, caller string) string {
	for _, policy := range c.reach.Policies(v.Namespace) {
		for _, rule := range policy.Rules {
			if intent(policy.Object) != "" && slices.Contains(rule.Sources, reach.Source{Namespace: caller}) {
				return intent(policy.Object)
			}
		}
	}
	return ""
}

// attempt is one way to tell a deputy whom to call.
type attempt struct {
	reach.Call
	rule  *Rule
	words string
}

func (d *deputy) attempts(source reach.Source, victim, host string) []attempt {
	caller := source.Namespace
	by := func(rule *Rule, header, host string) attempt {
		call := reach.Call{From: cluster.Pod{Namespace: caller, ServiceAccount: source.Account, Sidecar: cluster.SidecarPresent}, To: d.Pod, Host: host, Headers: map[string]string{activatorHeader: header}}
		if host == "" {
			return attempt{call, rule, "with the header " + activatorHeader + ": " + header}
		}
		if rule == meshDeputyBestEffort {
			return attempt{call, rule, "for the crafted Host " + host + " (its check is best effort)"}
		}
		return attempt{call, rule, "for Host " + host}
	}
	host = cmp.Or(host, "model."+victim+".svc.cluster.local")
	// Routing ignores the port, and policies see it.
	attempts := []attempt{by(meshDeputy, "", host), by(meshDeputy, "", host+":1")}
	if d.name == activatorName {
		// With no revision in its other header, the activator ignores this one too.
		attempts = append(attempts, by(meshDeputy, victim, ""), by(meshDeputy, caller, host), by(meshDeputy, caller, host+":1"),
			by(meshDeputyBestEffort, caller, host+":."+caller))
	}
	return attempts
}
