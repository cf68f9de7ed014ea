package netplan

import (
	"maps"
	"slices"
	"strings"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// The limits keep the shared unit below the 2,000 objects near which an Argo CD
// Application fails, and each policy within the 256 KiB that a client-side apply can record.
const (
	maxActivatorRoutes    = 1_500
	maxTargetsOfOneCaller = 300
	maxActivatorPairs     = 10_000
	maxLocalCallers       = 3_000
)

// LocalCallPlan is who may use Knative's activator and local gateways, beside the platform.
type LocalCallPlan struct {
	// Gateways is the local gateways that lead to tenants' models.
	Gateways []NamedGateway
	// Callers is the namespaces that may call the activator, sorted.
	Callers []string
	// Routes is filled under OwnTenantBestEffort, sorted by namespace.
	Routes []ActivatorRoute

	onKubeflow bool
}

// NamedGateway is a local gateway, and the name from which its policies' names derive.
type NamedGateway struct {
	v1alpha1.LocalGateway
	Name string
}

// ActivatorRoute is what one namespace may ask of the activator, and who may ask for it.
type ActivatorRoute struct {
	Namespace        string
	MayName, NamedBy []string
}

// Guard admits only some namespaces to some ports of one of Knative's workloads. Every model admits the activator
// and the local gateways and sees only them, so whoever reaches them reaches every model.
type Guard struct {
	Name       string
	Pods       v1alpha1.Workload
	Ports      []v1alpha1.Port
	Namespaces []string
}

// Guards returns the guards of the activator and of the local gateways.
func (plan *LocalCallPlan) Guards(mesh *v1alpha1.Mesh) (activator Guard, gateways []Guard) {
	callers := mesh.KnativePlatform()
	activator = Guard{"activator", mesh.Knative.Activator, activatorPorts(), Union(callers, plan.Callers)}
	// A local gateway's listener is plain HTTP. It sees no identity, so an Istio policy would stop
	// the ingress gateway as well, and nothing there can hold a tenant to its own models.
	if mesh.Knative.LocalCalls == v1alpha1.AnyTenant {
		callers = activator.Namespaces
	}
	for _, gateway := range plan.Gateways {
		gateways = append(gateways, Guard{gateway.Name, gateway.Workload, gateway.Ports, callers})
	}
	return activator, gateways
}

// activatorPorts take HTTP/1, HTTP/2 and Knative's own TLS.
func activatorPorts() []v1alpha1.Port { return []v1alpha1.Port{8012, 8013, 8112} }

// ScrapedPorts returns the ports that the platform's Prometheus keeps where a workload's other ports are closed by
// default. That default counts on Kubeflow's own policies to admit what the pods need, and before 26.03 it has none.
func (g Guard) ScrapedPorts(mesh *v1alpha1.Mesh) []v1alpha1.Port {
	const knativeMetrics, envoyMetrics = 9090, 15090
	ports := []v1alpha1.Port{knativeMetrics, mergedMetricsPort, envoyMetrics}
	return slices.DeleteFunc(ports, func(port v1alpha1.Port) bool {
		return mesh.Knative.OtherPorts != "" || slices.Contains(g.Ports, port)
	})
}

// StockLocalPorts is where Knative's own install has its local gateway take calls.
func StockLocalPorts() []v1alpha1.Port { return []v1alpha1.Port{8081, 8444} }

// localGateway returns the local gateway that leads to a namespace with that owner.
// It looks at no other namespace, so that one tenant cannot change another's policies.
func localGateway(m *v1alpha1.Mesh, owner v1alpha1.NamespaceOwner) v1alpha1.LocalGateway {
	switch {
	case m.Knative.LocalGateway != nil:
		return *m.Knative.LocalGateway
	case owner == v1alpha1.OwnedByKubeflow:
		return v1alpha1.LocalGateway{Ports: append([]v1alpha1.Port{8080}, StockLocalPorts()...), Workload: v1alpha1.Workload{
			Namespace:      m.IngressGateway.Namespace,
			PodLabels:      map[string]string{"istio": "cluster-local-gateway"},
			ServiceAccount: "cluster-local-gateway-service-account",
		}}
	}
	return v1alpha1.LocalGateway{Workload: m.IngressGateway, Ports: StockLocalPorts()}
}

// shareThroughActivator lets a share's recipients follow its models behind the activator, or says why they cannot.
func (p *Planner) shareThroughActivator(namespace *Namespace, share v1alpha1.Share, path *diag.Path) {
	knative := p.Mesh.Knative
	for i, with := range share.With {
		for _, caller := range RecipientNamespaces(with) {
			switch {
			case slices.Contains(p.Mesh.KnativePlatform(), caller):
			case knative.LocalCalls == v1alpha1.AnyTenant && p.IsTenantNamespace(caller):
			case knative.LocalCalls == v1alpha1.OwnTenantBestEffort &&
				share.PodLabels == nil && with.ServiceAccount == "" && !with.Anonymous():
				namespace.viaActivator = append(namespace.viaActivator, caller)
			default:
				p.WarnOnce(path.Child("with").Index(i),
					`keep the activator out of the model's path with minReplicas: 1 and the annotation `+
						`autoscaling.knative.dev/target-burst-capacity: "0"`,
					"cannot call a Knative model through the activator, "+
						"which is opened only for all of an operator's models to a whole meshed namespace under OwnTenantBestEffort")
			}
		}
	}
}

func (n *Namespace) usesActivator(mesh *v1alpha1.Mesh) bool {
	return slices.ContainsFunc(n.Releases, func(release Release) bool {
		return slices.ContainsFunc(release.Pods, func(group v1alpha1.PodGroup) bool {
			return len(portsFor(group, v1alpha1.ToActivator, mesh)) > 0
		})
	})
}

// OpensOtherPorts reports whether the guard on a workload leaves its other ports open. NetworkPolicy cannot
// leave them as they were. Kubeflow has policies that close them, which ours must not undo; but where an
// older one has none, closing the ingress gateway's would cut the cluster off.
func (plan *LocalCallPlan) OpensOtherPorts(mesh *v1alpha1.Mesh, guarded v1alpha1.Workload) bool {
	if mesh.Knative.OtherPorts != "" {
		return mesh.Knative.OtherPorts == v1alpha1.OtherPortsOpen
	}
	return !plan.onKubeflow ||
		guarded.Namespace == mesh.IngressGateway.Namespace && mayOverlap(guarded.PodLabels, mesh.IngressGateway.PodLabels)
}

// LocalCalls plans who may use the activator and the local gateways, once Open has seen every namespace.
func (p *Planner) LocalCalls() (plan LocalCallPlan) {
	mesh := p.Mesh
	if mesh.Knative == nil {
		return plan
	}
	plan.onKubeflow = slices.ContainsFunc(p.namespaces, (*Namespace).ownedByKubeflow)
	plan.Gateways = p.localGateways(plan.onKubeflow)
	switch mesh.Knative.LocalCalls {
	case v1alpha1.AnyTenant:
		for _, namespace := range p.namespaces {
			if namespace.State != v1alpha1.Retired {
				plan.Callers = append(plan.Callers, namespace.Name)
			}
		}
		slices.Sort(plan.Callers)
		p.checkPlanSize(len(plan.Callers), maxLocalCallers, "namespaces in the activator's policy")
	case v1alpha1.OwnTenantBestEffort:
		plan.Routes = p.activatorRoutes()
		for _, route := range plan.Routes {
			plan.Callers = append(plan.Callers, route.Namespace)
			p.checkHostSuffix(route)
		}
	}
	return plan
}

// localGateways returns the one local gateway, or both usual ones where the tenants leave it in doubt.
func (p *Planner) localGateways(onKubeflow bool) []NamedGateway {
	mesh := p.Mesh
	needsUsual := func(n *Namespace) bool { return !n.ownedByKubeflow() && n.usesActivator(mesh) }
	usual := NamedGateway{localGateway(mesh, v1alpha1.OwnedByTenantSet), "local-gateway"}
	kubeflows := NamedGateway{localGateway(mesh, v1alpha1.OwnedByKubeflow), "kubeflow-gateway"}
	switch {
	case mesh.Knative.LocalGateway != nil || !onKubeflow:
		return []NamedGateway{usual}
	case !slices.ContainsFunc(p.namespaces, needsUsual):
		return []NamedGateway{kubeflows}
	}
	p.Warn(diag.Spec("mesh", "knative", "localGateway"),
		"on Kubeflow write {podLabels: {istio: cluster-local-gateway}, "+
			"serviceAccount: cluster-local-gateway-service-account, ports: [8080, 8081, 8444]}",
		"is left out, so namespaces that Kubeflow owns admit its local gateway and the others admit Knative's usual one")
	return []NamedGateway{usual, kubeflows}
}

func (p *Planner) activatorRoutes() []ActivatorRoute {
	mayName, namedBy := map[string][]string{}, map[string][]string{}
	liveOf := map[string][]string{}
	for _, namespace := range p.namespaces {
		if namespace.State != v1alpha1.Retired {
			liveOf[namespace.Tenant] = append(liveOf[namespace.Tenant], namespace.Name)
		}
	}
	pairs := 0
	for _, target := range p.namespaces {
		if target.State == v1alpha1.Retired || !target.usesActivator(p.Mesh) {
			continue
		}
		namedBy[target.Name] = Union(target.viaActivator, liveOf[target.Tenant])
		for _, caller := range namedBy[target.Name] {
			mayName[caller] = append(mayName[caller], target.Name)
		}
		pairs += len(namedBy[target.Name])
		if !p.checkPlanSize(pairs, maxActivatorPairs, "pairs of namespaces that may call each other") {
			return nil
		}
	}
	p.checkPlanSize(len(mayName), maxActivatorRoutes, "policies on the activator, one for each calling namespace")
	var routes []ActivatorRoute
	for _, caller := range slices.Sorted(maps.Keys(mayName)) {
		p.checkPlanSize(len(mayName[caller]), maxTargetsOfOneCaller, "namespaces that "+caller+" may call")
		routes = append(routes,
			ActivatorRoute{Namespace: caller, MayName: Union(mayName[caller]), NamedBy: namedBy[caller]})
	}
	return routes
}

func (p *Planner) checkPlanSize(count, limit int, what string) bool {
	if count > limit {
		p.FailOnce(diag.Spec("mesh", "knative", "localCalls"),
			"use None, whose policies do not grow, or list a non-tenant caller in exemptNamespaces",
			"needs more than %d %s, which is too much to apply as one unit", limit, what)
	}
	return count <= limit
}

// checkHostSuffix refuses a namespace whose hosts, *.NAME, would be every tenant's.
func (p *Planner) checkHostSuffix(route ActivatorRoute) {
	domain := p.Mesh.Knative.ClusterDomain
	name := route.Namespace
	if len(route.NamedBy) > 0 && (name == "svc" || name == domain[strings.LastIndex(domain, ".")+1:]) {
		p.Fail(diag.Spec("mesh", "knative", "localCalls"), "rename the namespace, or use None or AnyTenant",
			"OwnTenantBestEffort cannot be enforced for namespace %s: every tenant's hosts end in .%s", name, name)
	}
}
