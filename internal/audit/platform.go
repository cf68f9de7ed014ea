package audit

import (
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/audit/cluster"
	"tenantset.dev/tenantset/internal/audit/reach"
	"tenantset.dev/tenantset/internal/manifest"
)

func mentions(pod cluster.Pod, word string) bool {
	return strings.Contains(fmt.Sprint(pod.ServiceAccount, pod.Labels), word)
}

func isActivator(pod cluster.Pod) bool { return mentions(pod, "activator") }

func isLocalGateway(pod cluster.Pod) bool { return mentions(pod, "local") && mentions(pod, "gateway") }

// stockDeputies are as Knative, Istio and Kubeflow install them.
func stockDeputies() []cluster.Pod {
	return []cluster.Pod{
		{Namespace: "knative-serving", ServiceAccount: "activator", Labels: map[string]string{"app": "activator", "role": "activator"}},
		{Namespace: "istio-system", ServiceAccount: "istio-ingressgateway-service-account", Gateway: true,
			Labels: map[string]string{"app": "istio-ingressgateway", "istio": "ingressgateway"}},
		{Namespace: "istio-system", ServiceAccount: "cluster-local-gateway-service-account", Gateway: true,
			Labels: map[string]string{"app": "cluster-local-gateway", "istio": "cluster-local-gateway"}},
	}
}

// possibleDeputies returns the pods of the input that fit a name, or else the stock one that does.
// whole says that the name is that of a namespace alone.
func (c *deputyCheck) possibleDeputies(namespace string, whole bool, fits func(cluster.Pod) bool) []cluster.Pod {
	if c.tenancy.of[namespace].exists() || strings.Contains(namespace, "*") {
		return nil
	}
	var pods []cluster.Pod
	for _, pod := range c.index.Namespace(namespace).Pods {
		if fits(pod) && (pod.Gateway || isActivator(pod)) {
			pods = append(pods, pod)
		}
	}
	for _, stock := range stockDeputies() {
		// Naming a whole namespace is no sign of a second gateway in it, or of a deputy outside its usual place.
		if len(pods) == 0 && fits(stock) && (!whole || stock.Namespace == namespace && !isLocalGateway(stock)) {
			stock.Namespace = namespace
			pods = append(pods, stock)
		}
	}
	return pods
}

// platformCallers returns the activators and gateways that a pod's policies name.
func (c *deputyCheck) platformCallers(t *target) []cluster.Pod {
	var callers []cluster.Pod
	resolve := func(namespace string, whole bool, fits func(cluster.Pod) bool) {
		for _, pod := range c.possibleDeputies(namespace, whole, fits) {
			if !slices.ContainsFunc(callers, func(known cluster.Pod) bool { return isSameWorkload(known, pod) }) {
				callers = append(callers, pod)
			}
		}
	}
	for _, policy := range c.reach.PoliciesOf(t.Pod, reach.Allow) {
		for _, rule := range policy.Rules {
			for _, source := range rule.Sources {
				resolve(source.Namespace, source.Account == "", func(pod cluster.Pod) bool { return source.Account == "" || source.Account == pod.Account() })
			}
		}
	}
	rules, _ := c.reach.NetworkRules(reach.Ingress, t.Pod)
	for _, rule := range rules {
		for _, peer := range rule.Peers {
			names, _ := peer.Namespaces.Pinned(cluster.NameLabel)
			for _, name := range names {
				resolve(name, len(peer.Pods) == 0, func(pod cluster.Pod) bool { return peer.Pods.Matches(pod.Labels) })
			}
		}
	}
	return callers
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
			if !a.isGuard(policy.Object) {
				continue
			}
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
			if i := slices.IndexFunc(namespace.Pods, func(pod cluster.Pod) bool { return policy.Selector.Matches(pod.Labels) }); i >= 0 {
				d.Pod = namespace.Pods[i]
			}
			if len(d.ports) > 0 {
				deputies = append(deputies, d)
			}
		}
	}
	return deputies
}

// isGuard reports a TenantSet's policy on pods of the platform's.
func (a *auditor) isGuard(policy *cluster.Object) bool {
	return policy.Set() != "" && !a.tenancy.of[policy.Namespace].exists() && !isAdminNamespace(a.index.Namespace(policy.Namespace))
}

// checkKnativeSettings asks whether the activator has the identity that a model's policy admits it by.
func (a *auditor) checkKnativeSettings(activator *deputy) {
	i := slices.IndexFunc(activator.victims, func(v victim) bool { return v.byIdentity })
	if i < 0 {
		return
	}
	at := activator.victims[i].by
	if config := a.index.Get(cluster.ConfigMaps, activator.Namespace, "config-network"); config == nil || manifest.Text(config.Node, "data", "mesh-compatibility-mode") != "enabled" {
		a.report(meshKnativeSetting, at, "models in %s admit the activator by an identity that it may not present: the input does not show mesh-compatibility-mode: enabled in ConfigMap %s/config-network",
			activator.victims[i].Namespace, activator.Namespace)
	}
	callsAll := func(sidecar *cluster.Object) bool {
		return slices.ContainsFunc(manifest.Items(sidecar.Node, "spec", "egress"), func(egress *yaml.Node) bool { return slices.Contains(manifest.Texts(egress, "hosts"), "*/*") })
	}
	meshWide := a.index.Namespace(a.reach.Mesh().RootNamespace).Of(cluster.Sidecars)
	pruned := len(meshWide) > 0 && !slices.ContainsFunc(meshWide, callsAll) || len(meshWide) == 0 && slices.ContainsFunc(activator.victims, func(v victim) bool { return v.onKubeflow })
	if pruned && !slices.ContainsFunc(a.index.Namespace(activator.Namespace).Of(cluster.Sidecars), callsAll) {
		a.record(claim{rule: meshKnativeSetting, at: at, variant: "egress"},
			"a mesh-wide Sidecar, such as Kubeflow's, takes mTLS from the activator's calls to tenants, and the input has no Sidecar with egress */* in %s", activator.Namespace)
	}
}

// isOnKubeflow reports a namespace that is a Profile's, or that admits Kubeflow's own workloads.
func (a *auditor) isOnKubeflow(namespace *cluster.Namespace) bool {
	return namespace.Labels[partOfLabel] == kubeflowValue ||
		slices.ContainsFunc(a.reach.NetworkPolicies(namespace.Name), func(p *reach.NetworkPolicy) bool { return strings.Contains(p.Object.Name, "kubeflow") })
}
