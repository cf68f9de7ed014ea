package audit

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"tenantset.dev/tenantset/internal/audit/cluster"
	"tenantset.dev/tenantset/internal/audit/reach"
)

// target is a tenant's pod, and the callers and ports that its policies tell apart.
type target struct {
	cluster.Pod
	namespace *cluster.Namespace
	ports     []int
	callers   []cluster.Pod
	// openReason is why the namespace is left open on purpose, if it is.
	openReason string
	// anyTenantHasPolicy says whether the input holds a NetworkPolicy of any tenant.
	anyTenantHasPolicy bool
}

func (a *auditor) checkTraffic() {
	webhookServers := a.webhookServers()
	deputies, callers := a.newDeputyCheck(), &callerFinder{tenancy: a.tenancy, reach: a.reach}
	meshWide := a.meshWideModelSelectors()
	hasPolicy := func(n *cluster.Namespace) bool { return len(a.reach.NetworkPolicies(n.Name)) > 0 }
	anyHasPolicy := slices.ContainsFunc(a.tenancy.audited(), hasPolicy)
	for _, namespace := range a.tenancy.audited() {
		if !a.tenancy.inInput(namespace) {
			continue
		}
		openReason := reasonForNoIsolation(namespace)
		for _, pod := range a.podsToTry(namespace, meshWide) {
			t := &target{Pod: pod, namespace: namespace, openReason: openReason, anyTenantHasPolicy: anyHasPolicy}
			t.callers, t.ports = callers.callersOf(pod), a.portsToTry(pod, webhookServers[namespace.Name])
			a.checkNetwork(t)
			a.checkMesh(t)
			deputies.noteCallee(t)
		}
		a.checkEnforcement(namespace)
	}
	deputies.check()
	for _, d := range deputies.guarded {
		a.checkReopened(d)
	}
	a.checkUnreadPolicies()
	a.checkIntended()
}

// portsToTry leaves out the sidecar's own ports, and a webhook's, which must be open to all: the API server is no pod.
func (a *auditor) portsToTry(pod cluster.Pod, servers []webhookServer) []int {
	ports := slices.DeleteFunc(a.reach.NamedPorts(pod), reach.IsProxyPort)
	for _, server := range servers {
		if pod.IsBackendOf(server.service) {
			ports = slices.DeleteFunc(ports, func(port int) bool { return port == pod.TargetPort(server.port) })
		}
	}
	return ports
}

// podsToTry returns a pod with no labels, a namespace's own pods, and one for each selector of a policy that matches
// none of them, since operators make pods that no manifest shows.
func (a *auditor) podsToTry(namespace *cluster.Namespace, meshWide []cluster.Selector) []cluster.Pod {
	known := []cluster.Pod{{Namespace: namespace.Name}}
	// Of InferenceServices only those without a sidecar are known. They come last, so as not to stand for the rest.
	var selected, unmeshed []cluster.Pod
	for _, pod := range a.distinctPods(namespace) {
		if pod.Object.Kind == cluster.InferenceServices.Kind {
			unmeshed = append(unmeshed, pod)
		} else {
			known = append(known, pod)
		}
	}
	seen := map[string]bool{}
	for _, selector := range slices.Concat(a.reach.Selectors(namespace.Name), meshWide) {
		if slices.ContainsFunc(known, func(pod cluster.Pod) bool { return selector.Matches(pod.Labels) }) {
			continue
		}
		if labels, possible := selector.Example(); possible && !seen[fmt.Sprint(labels)] {
			seen[fmt.Sprint(labels)] = true
			selected = append(selected, cluster.Pod{Namespace: namespace.Name, Labels: labels})
		}
	}
	return slices.Concat(known, selected, unmeshed)
}

// distinctPods returns one of each of a namespace's pods that policies could tell apart.
func (a *auditor) distinctPods(namespace *cluster.Namespace) (pods []cluster.Pod) {
	seen := map[string]bool{}
	for _, pod := range namespace.Pods {
		labels := maps.Clone(pod.Labels)
		if pod.Spec == nil {
			delete(labels, "name") // all that tells one ServingRuntime's pods from another's
		}
		key := fmt.Sprint(labels, pod.Annotations, pod.Ports, pod.Sidecar, pod.HostNetwork)
		if !seen[key] && (pod.Object.Kind == "Pod" || !a.isOwnedWorkload(pod.Object)) {
			seen[key], pods = true, append(pods, pod)
		}
	}
	return pods
}

var modelLabel = regexp.MustCompile(`predictor|transformer|explainer|serving\.|modelmesh|seldon`)

// meshWideModelSelectors returns the root namespace's selectors of model pods. They
// apply in every namespace, but its others are meant for its own gateways and tools.
func (a *auditor) meshWideModelSelectors() []cluster.Selector {
	selectsNoModel := func(s cluster.Selector) bool { return !modelLabel.MatchString(fmt.Sprint(s)) }
	return slices.DeleteFunc(a.reach.Selectors(a.reach.Mesh().RootNamespace), selectsNoModel)
}

// bestIngress returns the ingress rule that is surest to admit a call,
// whatever labels the caller gives its pod. Of two, it prefers one that is not intended.
func bestIngress(matches []reach.IngressMatch, call reach.Call) (best reach.IngressMatch) {
	for _, candidate := range matches {
		candidate.Outcome = candidate.Allows(call)
		if candidate.Outcome > best.Outcome || candidate.Outcome == best.Outcome && intent(best.Object()) != "" {
			best = candidate
		}
	}
	return best
}

// describeCall puts a call into words: "a pod in team-b may GET :8888/metrics on any pod in team-a".
func (a *auditor) describeCall(call reach.Call) string {
	var traits []string
	if !call.Plaintext && call.From.ServiceAccount != "" {
		traits = append(traits, "ServiceAccount "+call.From.ServiceAccount)
	}
	if call.Host != "" && call.Host != reach.AnyHost {
		traits = append(traits, "Host "+call.Host)
	}
	for _, name := range slices.Sorted(maps.Keys(call.Headers)) {
		// A header that a policy tests may be an API key.
		traits = append(traits, "a header "+name+" of its own making")
	}
	if call.Claims != nil {
		traits = append(traits, "a valid token")
	}
	who, what := a.tenancy.podIn(call.From.Namespace), call.String()+" on"
	if len(traits) > 0 {
		who += ", with " + strings.Join(traits, " and ") + ","
	}
	if call.Protocol != "" && call.Protocol != reach.HTTP {
		what = "reach " + call.String() + " of"
	}
	return fmt.Sprintf("%s may %s %s", who, what, call.To)
}

// checkIntended reports, once for each reason, what is opened on purpose and has no finding yet.
func (a *auditor) checkIntended() {
	reported := map[string]bool{}
	for _, finding := range a.findings {
		reported[finding.Intended] = true
	}
	for _, object := range a.index.Of(cluster.NetworkPolicies, cluster.AuthorizationPolicies) {
		reason, rule := intent(object), networkIntended
		if object.Kind == cluster.AuthorizationPolicies.Kind {
			rule = meshIntended
		}
		if reason != "" && !reported[reason] {
			reported[reason] = true
			a.record(draft{rule: rule, at: object.At(nil), intended: reason},
				"%s admits callers from outside the tenant, as does any other policy with the same reason", object)
		}
	}
}

// checkUnreadPolicies reports the policies on tenants' traffic that audit does not evaluate.
func (a *auditor) checkUnreadPolicies() {
	first := map[cluster.Kind]*cluster.Object{}
	for _, object := range a.index.Objects {
		kind, isTenants := object.GroupKind(), a.tenancy.has(object.Namespace)
		isPlugins := kind != cluster.NetworkPolicies && strings.HasSuffix(kind.Kind, "NetworkPolicy") &&
			!isCiliumEgressOnly(object)
		switch {
		case kind == cluster.AuthorizationPolicies && isTenants && reach.IsAttached(object):
			a.warn(meshUnjudged, object.At(nil),
				"%s applies to a waypoint or a gateway, not to sidecars, and was not evaluated", object)
		case isPlugins && (isTenants || object.Namespace == "") && first[kind] == nil:
			first[kind] = object
			a.warn(networkUnjudged, object.At(nil),
				"%s, like every %s of %s, may admit or stop other tenants, and was not evaluated", object, kind.Kind, kind.Group)
		}
	}
}
