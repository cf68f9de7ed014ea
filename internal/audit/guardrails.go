package audit

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"tenantset.dev/tenantset/internal/audit/cluster"
	"tenantset.dev/tenantset/internal/audit/rbac"
	"tenantset.dev/tenantset/internal/audit/route"
	"tenantset.dev/tenantset/internal/manifest"
)

// guardrailLabel is on the Namespace, or else the LimitRange, whose annotations are the parameters of a TenantSet's
// guardrails.
const guardrailLabel = manifest.MarkPrefix + "guardrails"

// checkGuardrails finds what a tenant's people may do to lift their fences or take others' traffic.
func (a *auditor) checkGuardrails() {
	unguarded, unenforced := map[*hazard][]*cluster.Namespace{}, map[guardrailGap][]*cluster.Namespace{}
	var gaps []guardrailGap
	grants, hosts := a.grantsToPeople(), map[route.Requests]*cluster.Object{}
	for _, namespace := range a.tenancy.audited() {
		if holder := guardrailParameters(namespace); holder != nil {
			a.checkParameters(namespace, holder)
			a.noteHosts(holder, hosts)
			if gap := a.guardrails.firstGap(namespace); gap.hazard != nil {
				if unenforced[gap] = append(unenforced[gap], namespace); len(unenforced[gap]) == 1 {
					gaps = append(gaps, gap)
				}
			}
		} else if a.tenancy.capsule.tenantOf[namespace.Name] == "" { // Capsule's own webhooks judge these requests.
			for _, h := range a.guardrails.hazards {
				if h != a.guardrails.nodeAccess && h.isGranted(grants[namespace.Name]) && !a.guardrails.stops(h, namespace) {
					unguarded[h] = append(unguarded[h], namespace)
				}
			}
		}
	}
	a.reportUnguarded(unguarded)
	for _, gap := range gaps {
		a.reportGap(gap, unenforced[gap])
	}
	a.checkAllowedHosts(hosts)
}

// grantsToPeople returns, by namespace, the roles of its users and groups, and of whoever has an admin's role.
func (a *auditor) grantsToPeople() map[string][]*rbac.Role {
	grants := map[string][]*rbac.Role{}
	for _, binding := range a.rbac.Bindings {
		isPerson := func(subject rbac.Subject) bool { return subject.Namespace() == "" }
		isAdmins := len(binding.Subjects) > 0 && (binding.RoleRef.Name == "admin" || binding.RoleRef.Name == "edit")
		if isAdmins || slices.ContainsFunc(binding.Subjects, isPerson) {
			grants[binding.Namespace] = append(grants[binding.Namespace], binding.Role)
		}
	}
	return grants
}

// reportUnguarded gives one finding for all that is open in the first such namespace.
func (a *auditor) reportUnguarded(unguarded map[*hazard][]*cluster.Namespace) {
	var namespaces []*cluster.Namespace
	var harms []string
	for _, h := range a.guardrails.hazards {
		if open := unguarded[h]; len(open) > 0 && (namespaces == nil || slices.Equal(open, namespaces)) {
			namespaces, harms = open, append(harms, h.harm)
		} else if len(open) > 0 {
			a.record(draft{rule: guardrailMissing, at: a.tenancy.placeOf(open[0]), variant: h.harm},
				"no admission policy keeps the admins of %s from %s", someOf(open), h.harm)
		}
	}
	if namespaces != nil {
		a.report(guardrailMissing, a.tenancy.placeOf(namespaces[0]),
			"no admission policy keeps the admins of %s from %s", someOf(namespaces), strings.Join(harms, ", or "))
	}
}

func (a *auditor) reportGap(gap guardrailGap, namespaces []*cluster.Namespace) {
	found := draft{rule: guardrailNotEnforced, at: guardrailParameters(namespaces[0]).At(nil), variant: gap.harm}
	why := "no ValidatingAdmissionPolicy checks that"
	switch {
	case gap.flaw == onlyWarns && a.guardrails.allOnlyWarn(gap.policy.Set()):
		found.rule = guardrailWarnOnly
		fallthrough
	case gap.policy != nil:
		found.at, why = gap.policy.At(nil), gap.policy.String()+" "+gap.flaw
	default:
		// One tenant's unit has none of the policies, which are in the shared one.
		found.warnOnly = len(a.guardrails.policies) == 0
	}
	a.record(found, "%s asks for guardrails, but nothing keeps its tenant from %s: %s", someOf(namespaces), gap.harm, why)
}

// guardrailParameters returns the object that has a namespace's parameters, or nil if it asks for no guardrails.
func guardrailParameters(namespace *cluster.Namespace) *cluster.Object {
	if namespace.Labels[guardrailLabel] != "" {
		return namespace.Object
	}
	for _, limits := range namespace.Of(cluster.LimitRanges) {
		if limits.Label(guardrailLabel) != "" {
			return limits
		}
	}
	return nil
}

func parameter(holder *cluster.Object, name string) []string {
	return strings.Fields(holder.Annotation(guardrailLabel + "." + name))
}

// checkParameters holds what the policies believe of a namespace against the rest of the input.
func (a *auditor) checkParameters(namespace *cluster.Namespace, holder *cluster.Object) {
	report := func(variant, format string, args ...any) {
		a.record(draft{rule: guardrailParametersWrong, at: holder.At(nil), variant: variant}, format, args...)
	}
	for _, name := range parameter(holder, "tenantNamespaces") {
		if a.tenancy.isForeign(name, a.tenancy.of[namespace.Name]) {
			report("namespaces", "%s counts %s as its tenant's own, so a policy of the tenant's may admit it", holder, name)
		}
	}
	unfenced := parameter(holder, "unfenced")
	if fence := a.egressFence(namespace); fence != nil && slices.Contains(unfenced, "Egress") {
		report("egress", "%s says that egress is open, so a policy of the tenant's may lift %s", holder, fence)
	}
}

func (a *auditor) noteHosts(holder *cluster.Object, hosts map[route.Requests]*cluster.Object) {
	for _, host := range parameter(holder, "hosts") {
		allowed := route.Requests{Host: host}
		a.checkHostRival(holder, host, hosts[allowed])
		hosts[allowed] = cmp.Or(hosts[allowed], holder)
	}
}

// checkAllowedHosts finds a host that lies below another tenant's wildcard, as can happen between two TenantSets.
func (a *auditor) checkAllowedHosts(hosts map[route.Requests]*cluster.Object) {
	byHost := func(x, y route.Requests) int { return cmp.Compare(x.Host, y.Host) }
	for _, allowed := range slices.SortedFunc(maps.Keys(hosts), byHost) {
		for _, wider := range allowed.Enclosing() {
			a.checkHostRival(hosts[allowed], allowed.Host, hosts[wider])
		}
	}
}

func (a *auditor) checkHostRival(holder *cluster.Object, host string, other *cluster.Object) {
	if other != nil && a.tenancy.ownerOf(other) != a.tenancy.ownerOf(holder) {
		a.record(draft{rule: guardrailParametersWrong, at: holder.At(nil), variant: "hosts"},
			"%s allows routes for %s, and so does %s (%s) of another tenant", holder, host, other, location(other))
	}
}
