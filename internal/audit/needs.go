package audit

import (
	"cmp"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"tenantset.dev/tenantset/internal/audit/cluster"
	"tenantset.dev/tenantset/internal/audit/reach"
	"tenantset.dev/tenantset/internal/manifest"
)

// need is something that a pod cannot work without.
type need struct {
	// what names it in a message. It never quotes an endpoint, which is a Secret's value.
	what string
	// ways is the calls that reach it, of which one is enough. Their caller is left out.
	ways []reach.Call
	// anyLabels says that the input lacks the target's pods, so that a rule may know them by any labels.
	anyLabels bool
}

// needsCheck finds operators that a policy cuts off from what they need.
type needsCheck struct {
	*auditor
	namespace *cluster.Namespace
	// fence is the namespace's egress fence, if a TenantSet made one.
	fence *cluster.Object
}

func (a *auditor) checkNeeds(controllers []*controller, all secrets) {
	inNamespace := map[string][]*controller{}
	for _, c := range controllers {
		inNamespace[c.Namespace] = append(inNamespace[c.Namespace], c)
	}
	webhookServers := a.webhookServers()
	for _, namespace := range a.tenancy.audited() {
		c := needsCheck{a, namespace, a.egressFence(namespace)}
		for _, operator := range inNamespace[namespace.Name] {
			c.checkController(operator, all)
		}
		for _, server := range webhookServers[namespace.Name] {
			c.checkWebhook(server)
		}
		if len(a.reach.EgressPolicies(namespace.Name)) > 0 {
			c.checkSidecars()
		}
	}
}

func (c needsCheck) checkController(operator *controller, all secrets) {
	pods := c.namespace.Pods
	pod := pods[slices.IndexFunc(pods, func(pod cluster.Pod) bool { return pod.Object == operator.Object })]
	c.check(pod, c.apiServer())
	if operator.program != modelMesh {
		return
	}
	needs := []need{c.dns()}
	if s := all[[2]string{c.namespace.Name, cmp.Or(operator.env["ETCD_SECRET_NAME"], defaultEtcdSecret)}]; s != nil {
		if connection, readable := readConnection(c.index, s); readable {
			for _, endpoint := range connection.servers {
				needs = append(needs, c.etcd(endpoint))
			}
		}
	}
	runtime := c.runtimePod()
	c.check(pod, append(needs, need{what: "ModelMesh's runtimes", ways: callsTo(runtime, 8033)})...)
	c.check(runtime, append(needs, need{what: "the other runtimes", ways: callsTo(runtime, 8080)})...)
}

// runtimePod returns a pod of the namespace's ServingRuntimes, or one that stands for those which a tenant will add.
func (c needsCheck) runtimePod() cluster.Pod {
	for _, pod := range c.namespace.Pods {
		if pod.Object.GroupKind() == cluster.ServingRuntimes {
			return pod
		}
	}
	return cluster.Pod{Namespace: c.namespace.Name, Labels: map[string]string{"modelmesh-service": "modelmesh-serving"}}
}

func (c needsCheck) checkSidecars() {
	istiod := need{what: "istiod", anyLabels: true}
	for _, namespace := range c.istiodNamespaces() {
		pod := cluster.Pod{Namespace: namespace, Labels: map[string]string{"app": "istiod"}}
		istiod.ways = append(istiod.ways, callsTo(pod, 15012)...)
	}
	for _, pod := range append([]cluster.Pod{{Namespace: c.namespace.Name}}, c.distinctPods(c.namespace)...) {
		if c.reach.ProxyOf(pod) == reach.Sidecar {
			c.check(pod, c.dns(), istiod)
		}
	}
}

// istiodNamespaces returns the mesh's root namespace, and any that an egress rule names, since istiod may run there.
func (c needsCheck) istiodNamespaces() []string {
	names := []string{c.reach.Mesh().RootNamespace}
	for _, policy := range c.reach.EgressPolicies(c.namespace.Name) {
		for _, rule := range policy.Rules[reach.Egress] {
			for _, peer := range rule.Peers {
				listed, _ := peer.Namespaces.ListedValues(cluster.NameLabel)
				if slices.ContainsFunc(rule.Ports, func(ports reach.PortRange) bool { return ports.First == 15012 }) {
					names = append(names, listed...)
				}
			}
		}
	}
	return names
}

// checkWebhook only warns, since the API server's calls may come from the pod's own node, which is always admitted.
func (c needsCheck) checkWebhook(server webhookServer) {
	for _, pod := range c.namespace.Pods {
		if !pod.IsBackendOf(server.service) {
			continue
		}
		call := reach.Call{To: pod, Port: pod.TargetPort(server.port), Protocol: reach.TCP}
		// Where the control plane is outside the cluster's network, an agent in kube-system makes its calls.
		viaAgent := bestIngress(c.reach.IngressMatches("kube-system", pod), call)
		if direct := c.reach.EvaluateIngress(call); direct.Outcome == reach.Denied && viaAgent.Outcome == reach.Denied {
			c.record(draft{rule: networkCutOff, at: direct.Place, variant: "webhook", warnOnly: true},
				"the API server cannot reach the webhook on port %d of %s: %s", call.Port, pod, direct.Reason)
		}
	}
}

func (c needsCheck) check(pod cluster.Pod, needs ...need) {
	for _, needed := range needs {
		var first reach.Decision
		isOpen := func(call reach.Call) bool {
			call.From = pod
			decision := c.evaluate(call, needed.anyLabels)
			first = cmp.Or(first, decision)
			return decision.Outcome != reach.Denied
		}
		if len(needed.ways) > 0 && !slices.ContainsFunc(needed.ways, isOpen) {
			c.record(draft{rule: networkCutOff, at: first.Place, variant: needed.what, warnOnly: c.fence == nil},
				"%s cannot reach %s: %s", pod, needed.what, first.Reason)
		}
	}
}

// evaluate judges the target's end too, where the input has its pods.
func (c needsCheck) evaluate(call reach.Call, anyLabels bool) reach.Decision {
	if anyLabels {
		return c.reach.EvaluateEgressToAny(call)
	}
	decision := c.reach.EvaluateEgress(call)
	if decision.Outcome != reach.Denied && (call.To.Object != nil || call.To.Namespace == c.namespace.Name) {
		return c.reach.EvaluateIngress(call)
	}
	return decision
}

func callsTo(pod cluster.Pod, ports ...int) (calls []reach.Call) {
	for _, port := range ports {
		calls = append(calls, reach.Call{To: pod, Port: port, Protocol: reach.TCP})
	}
	return calls
}

// apiServer is where the fence says, and else at any address on one of the usual ports.
func (c needsCheck) apiServer() need {
	ways := callsTo(cluster.Pod{}, 443, 6443, 8443)
	if c.fence != nil {
		ways = nil
		for endpoint := range strings.SplitSeq(c.fence.Annotation(manifest.APIServerAnnotation), ",") {
			if address, err := netip.ParseAddrPort(endpoint); err == nil {
				ways = append(ways, callsTo(cluster.Pod{IP: address.Addr().String()}, int(address.Port()))...)
			}
		}
	}
	for i := range ways {
		ways[i].Outside.APIServer = true
	}
	return need{what: "the API server", ways: ways}
}

// dns is the cluster's DNS pods. Anyone else's policy may also name a DNS server by its address.
func (c needsCheck) dns() need {
	ways := []reach.Call{
		{To: cluster.Pod{Namespace: "kube-system", Labels: map[string]string{"k8s-app": "kube-dns"}}, Port: 53},
		{To: cluster.Pod{Namespace: "openshift-dns"}, Port: 5353},
	}
	if c.fence == nil {
		ways = append(ways, reach.Call{Port: 53})
	}
	for i := range ways {
		ways[i].Protocol = reach.UDP
	}
	return need{what: "DNS", ways: ways, anyLabels: c.fence == nil}
}

func (c needsCheck) etcd(endpoint server) need {
	const what = "its etcd"
	port, _ := strconv.Atoi(endpoint.port) // A wrong one is 0, which only a rule for every port matches.
	name, namespace, _ := strings.Cut(endpoint.host, ".")
	if _, err := netip.ParseAddr(endpoint.host); err == nil {
		return need{what: what, ways: callsTo(cluster.Pod{IP: endpoint.host}, port)}
	}
	if strings.Contains(namespace, ".") {
		return need{what: what, ways: []reach.Call{{Outside: reach.Outside{Host: endpoint.host}, Port: port}}}
	}
	if service := c.index.Get(cluster.Services, namespace, name); service != nil {
		if pods, entry := c.index.Backends(service), servicePort(service, endpoint.port); len(pods) > 0 && entry != nil {
			return need{what: what, ways: callsTo(pods[0], pods[0].TargetPort(entry))}
		}
	}
	return need{what: what, ways: callsTo(cluster.Pod{Namespace: namespace}, port, 2379), anyLabels: true}
}
