package audit

import (
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/audit/cluster"
	"tenantset.dev/tenantset/internal/audit/reach"
	"tenantset.dev/tenantset/internal/manifest"
)

// mentions reports whether a word is in a pod's ServiceAccount or labels.
func mentions(pod cluster.Pod, word string) bool {
	for key, value := range pod.Labels {
		if strings.Contains(key, word) || strings.Contains(value, word) {
			return true
		}
	}
	return strings.Contains(pod.ServiceAccount, word)
}

func isActivator(pod cluster.Pod) bool {
	return mentions(pod, "activator") || slices.ContainsFunc(pod.Containers(), func(container *yaml.Node) bool {
		return strings.Contains(manifest.Text(container, "name")+" "+manifest.Text(container, "image"), "activator")
	})
}

func isLocalGateway(pod cluster.Pod) bool { return mentions(pod, "local") && mentions(pod, "gateway") }

// standardDeputies are as Knative, Istio and Kubeflow install them.
func standardDeputies() []cluster.Pod {
	return []cluster.Pod{
		{Namespace: "knative-serving", ServiceAccount: "activator",
			Labels: map[string]string{"app": "activator", "role": "activator"}},
		{Namespace: "istio-system", ServiceAccount: "istio-ingressgateway-service-account", Gateway: true,
			Labels: map[string]string{"app": "istio-ingressgateway", "istio": "ingressgateway"}},
		{Namespace: "istio-system", ServiceAccount: "cluster-local-gateway-service-account", Gateway: true,
			Labels: map[string]string{"app": "cluster-local-gateway", "istio": "cluster-local-gateway"}},
	}
}

// possibleDeputies returns the pods of the input that fit a name, or else the standard one that does.
// whole says that the name is that of a namespace alone.
func (c *deputyCheck) possibleDeputies(namespace string, whole bool, fits func(cluster.Pod) bool) []cluster.Pod {
	if c.tenancy.has(namespace) {
		return nil
	}
	var pods []cluster.Pod
	for _, pod := range c.deputiesIn[namespace] {
		if fits(pod) {
			pods = append(pods, pod)
		}
	}
	for _, standard := range standardDeputies() {
		// Naming a whole namespace is no sign of a second gateway in it, or of a deputy outside its usual place.
		if len(pods) == 0 && fits(standard) && (!whole || standard.Namespace == namespace && !isLocalGateway(standard)) {
			standard.Namespace = namespace
			pods = append(pods, standard)
		}
	}
	return pods
}

// platformDeputies returns the activators and gateways outside tenants, by namespace. Their usual namespaces have a
// key even if the input has none there.
func (a *auditor) platformDeputies() map[string][]cluster.Pod {
	pods := map[string][]cluster.Pod{}
	for _, standard := range standardDeputies() {
		pods[standard.Namespace] = nil
	}
	for _, namespace := range a.index.Namespaces() {
		for _, pod := range namespace.Pods {
			pod.Gateway = pod.Gateway || isLocalGateway(pod)
			if !a.tenancy.has(namespace.Name) && (pod.Gateway || isActivator(pod)) {
				pods[namespace.Name] = append(pods[namespace.Name], pod)
			}
		}
	}
	return pods
}

func (c *deputyCheck) deputiesNamedBy(rule *reach.Rule) []cluster.Pod {
	return c.namedBy.get(rule, func() (pods []cluster.Pod) {
		for _, source := range rule.Sources {
			pods = append(pods, c.deputiesNamed(source)...)
		}
		return pods
	})
}

// deputiesNamed returns the deputies that a policy's source stands for.
func (c *deputyCheck) deputiesNamed(source reach.Source) []cluster.Pod {
	fits := func(pod cluster.Pod) bool { return source.Account == "" || source.Account == pod.Account() }
	if strings.Contains(source.Namespace, "*") {
		var pods []cluster.Pod
		for _, namespace := range c.deputyNamespaces {
			// A rule for every namespace is a finding of its own.
			if (source.Namespace != "*" || source.Account != "") && reach.Wildcard(source.Namespace, namespace.Name) {
				pods = append(pods, c.possibleDeputies(namespace.Name, true, fits)...)
			}
		}
		return pods
	}
	pods := c.possibleDeputies(source.Namespace, source.Account == "", fits)
	named := cluster.Pod{Namespace: source.Namespace, ServiceAccount: source.Account}
	named.Gateway = isLocalGateway(named)
	if len(pods) > 0 || c.tenancy.has(source.Namespace) || !named.Gateway && !isActivator(named) {
		return pods
	}
	// Only its name says what it is, so it gets the labels that policies know such a pod by.
	for _, selector := range c.reach.Selectors(source.Namespace) {
		labels, _ := selector.Example()
		like := cluster.Pod{Labels: labels}
		if named.Gateway && isLocalGateway(like) || !named.Gateway && isActivator(like) {
			named.Labels = labels
		}
	}
	return []cluster.Pod{named}
}

// checkUnknownCallers reports a ServiceAccount that may call a pod on Knative's port, and whose pods the input lacks.
func (c *deputyCheck) checkUnknownCallers(t *target, known []cluster.Pod) {
	for _, rule := range c.reach.RulesOf(t.Pod, reach.Allow) {
		if rule.Object.Set() != "" || !slices.Contains(rule.Ports(), knativePorts[0]) {
			continue
		}
		for _, source := range rule.Sources {
			named := cluster.Pod{Namespace: source.Namespace, ServiceAccount: source.Account}
			same := func(pod cluster.Pod) bool { return isSameWorkload(pod, named) }
			isKnown := slices.ContainsFunc(known, same) || slices.ContainsFunc(c.index.Namespace(source.Namespace).Pods, same)
			if source.Account != "" && len(c.tenancy.named(source.Namespace)) == 0 && !isKnown {
				c.warn(meshUnjudged, rule.Place,
					"%s admits ServiceAccount %s/%s to Knative's port of %s, and the input lacks its pods: "+
						"if it is an activator or a gateway, whoever reaches it gets through",
					rule, source.Namespace, source.Account, t.Pod)
			}
		}
	}
}

// platformCallers returns the activators and gateways that a pod's policies name.
func (c *deputyCheck) platformCallers(t *target) []cluster.Pod {
	var named, callers []cluster.Pod
	for _, rule := range c.reach.RulesOf(t.Pod, reach.Allow) {
		named = append(named, c.deputiesNamedBy(rule)...)
	}
	for _, rule := range c.reach.IngressRules(t.Pod) {
		for _, peer := range rule.Peers {
			named = append(named, c.deputiesSelectedBy(peer)...)
		}
	}
	for _, pod := range named {
		if !slices.ContainsFunc(callers, func(known cluster.Pod) bool { return isSameWorkload(known, pod) }) {
			callers = append(callers, pod)
		}
	}
	return callers
}

func (c *deputyCheck) deputiesSelectedBy(peer reach.Peer) (pods []cluster.Pod) {
	names, _ := peer.Namespaces.ListedValues(cluster.NameLabel)
	for _, namespace := range c.deputyNamespaces {
		// A peer in every namespace is a finding of its own.
		if len(peer.Namespaces) > 0 && peer.Namespaces.Matches(namespace.Labels) {
			names = append(names, namespace.Name)
		}
	}
	fits := func(pod cluster.Pod) bool { return peer.Pods.Matches(pod.Labels) }
	for _, name := range names {
		pods = append(pods, c.possibleDeputies(name, len(peer.Pods) == 0, fits)...)
	}
	return pods
}

func isSameWorkload(a, b cluster.Pod) bool {
	return a.Namespace == b.Namespace && a.Account() == b.Account()
}

// guardedDeputies returns the pods outside tenants that a TenantSet guards, with
// the ports that it limits. That finds deputies whatever their names are.
func (a *auditor) guardedDeputies() []*deputy {
	var deputies []*deputy
	for _, namespace := range a.index.Namespaces() {
		for _, policy := range a.reach.NetworkPolicies(namespace.Name) {
			if a.isGuard(policy.Object) {
				deputies = append(deputies, deputyGuardedBy(policy, namespace))
			}
		}
	}
	return slices.DeleteFunc(deputies, func(d *deputy) bool { return len(d.ports) == 0 })
}

func deputyGuardedBy(policy *reach.NetworkPolicy, namespace *cluster.Namespace) *deputy {
	labels, _ := policy.Selector.Example()
	d := &deputy{Pod: cluster.Pod{Namespace: namespace.Name, Labels: labels, Gateway: true}, name: gatewayName}
	for _, rule := range policy.Rules[reach.Ingress] {
		for _, ports := range rule.Ports {
			if len(rule.Peers) > 0 {
				d.ports = append(d.ports, ports.First)
			}
		}
	}
	if slices.Contains(d.ports, knativePorts[0]) {
		d.name, d.ports, d.Gateway = activatorName, knativePorts, false
	}
	isSelected := func(pod cluster.Pod) bool { return policy.Selector.Matches(pod.Labels) }
	if i := slices.IndexFunc(namespace.Pods, isSelected); i >= 0 {
		d.Pod = namespace.Pods[i]
	}
	return d
}

// isGuard reports a TenantSet's policy on pods of the platform's.
func (a *auditor) isGuard(policy *cluster.Object) bool {
	return policy.Set() != "" && !a.tenancy.has(policy.Namespace) && !isAdminNamespace(a.index.Namespace(policy.Namespace))
}

// checkKnativeSettings asks whether the activator has the identity that a model's policy admits it by.
func (a *auditor) checkKnativeSettings(activator *deputy) {
	i := slices.IndexFunc(activator.callees, func(to callee) bool { return to.byIdentity })
	if i < 0 {
		return
	}
	at := activator.callees[i].rule.Place
	if a.index.ConfigMapText(activator.Namespace, "config-network", "mesh-compatibility-mode") != "enabled" {
		a.report(meshKnativeSetting, at,
			"models in %s admit the activator by an identity that it may not present: "+
				"the input does not show mesh-compatibility-mode: enabled in ConfigMap %s/config-network",
			activator.callees[i].Namespace, activator.Namespace)
	}
	hasAllHosts := func(egress *yaml.Node) bool { return slices.Contains(manifest.Texts(egress, "hosts"), "*/*") }
	callsAll := func(sidecar *cluster.Object) bool {
		return slices.ContainsFunc(sidecar.Items("spec", "egress"), hasAllHosts)
	}
	meshWide := a.index.Namespace(a.reach.Mesh().RootNamespace).Of(cluster.Sidecars)
	onKubeflow := slices.ContainsFunc(activator.callees, func(to callee) bool { return to.onKubeflow })
	isLimited := len(meshWide) > 0 && !slices.ContainsFunc(meshWide, callsAll) || len(meshWide) == 0 && onKubeflow
	if isLimited && !slices.ContainsFunc(a.index.Namespace(activator.Namespace).Of(cluster.Sidecars), callsAll) {
		a.record(draft{rule: meshKnativeSetting, at: at, variant: "egress"},
			"a mesh-wide Sidecar, such as Kubeflow's, takes mTLS from the activator's calls to tenants, "+
				"and the input has no Sidecar with egress */* in %s", activator.Namespace)
	}
}

// isOnKubeflow reports a namespace that is a Profile's, or that admits Kubeflow's own workloads.
func (a *auditor) isOnKubeflow(namespace *cluster.Namespace) bool {
	isForKubeflow := func(p *reach.NetworkPolicy) bool { return strings.Contains(p.Object.Name, "kubeflow") }
	return namespace.Labels[partOfLabel] == kubeflowValue ||
		slices.ContainsFunc(a.reach.NetworkPolicies(namespace.Name), isForKubeflow)
}
