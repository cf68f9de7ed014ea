package schemas

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"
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
	LocalGateway
	Name string
}

// ActivatorRoute is what one namespace may ask of the activator, and who may ask for it.
type ActivatorRoute struct {
	Namespace        string
	MayName, NamedBy []string
}

func knativePath(name string) *field.Path { return meshPath("knative", name) }

func (r *resolver) defaultKnative(mesh *Mesh, owners tenantsByNamespace) {
	knative := mesh.Knative
	knative.Meshed = cmp.Or(knative.Meshed, new(mesh.Mode == Sidecar))
	if *knative.Meshed && mesh.Mode == NoMesh {
		r.fail(knativePath("meshed"), "set mesh.mode: Sidecar, or meshed: false", "is true, but mesh.mode is None")
	} else if !*knative.Meshed && knative.LocalCalls == OwnTenantBestEffort {
		r.fail(knativePath("localCalls"), "use None or AnyTenant, or give Knative's pods sidecars",
			"OwnTenantBestEffort cannot be enforced: an activator with no sidecar sees neither who calls nor which model they ask for")
	}
	knative.Namespace = cmp.Or(knative.Namespace, "knative-serving")
	r.checkPlatformNamespace(knativePath("namespace"), knative.Namespace, owners)
	knative.ClusterDomain = cmp.Or(knative.ClusterDomain, "cluster.local")
	r.checkObjectName(knativePath("clusterDomain"), knative.ClusterDomain)
	r.defaultWorkload(&knative.Activator, knativePath("activator"), owners, Workload{
		Namespace: knative.Namespace, PodLabels: map[string]string{"app": "activator"}, ServiceAccount: "activator",
	})
	r.defaultWorkload(&knative.Autoscaler, knativePath("autoscaler"), owners, Workload{
		Namespace: knative.Namespace, PodLabels: map[string]string{"app": "autoscaler"}, ServiceAccount: "controller",
	})
	if gateway, at := knative.LocalGateway, knativePath("localGateway"); gateway != nil {
		r.defaultWorkload(&gateway.Workload, at, owners, mesh.IngressGateway)
		gateway.Ports = sortedSet(replace(stockLocalPorts(), gateway.Ports))
		r.checkCount(at.Child("ports"), len(gateway.Ports), 1)
	}
	r.checkCount(knativePath("exemptNamespaces"), len(knative.ExemptNamespaces), 0)
	for i, name := range knative.ExemptNamespaces {
		r.checkPlatformNamespace(knativePath("exemptNamespaces").Index(i), name, owners)
	}
}

func stockLocalPorts() []Port { return []Port{8081, 8444} }

// localGateway returns the local gateway that leads to a namespace with that owner.
// It looks at no other namespace, so that one tenant cannot change another's policies.
func (m *Mesh) localGateway(owner NamespaceOwner) LocalGateway {
	switch {
	case m.Knative.LocalGateway != nil:
		return *m.Knative.LocalGateway
	case owner == OwnedByKubeflow:
		return LocalGateway{Ports: append([]Port{8080}, stockLocalPorts()...), Workload: Workload{
			Namespace:      m.IngressGateway.Namespace,
			PodLabels:      map[string]string{"istio": "cluster-local-gateway"},
			ServiceAccount: "cluster-local-gateway-service-account",
		}}
	}
	return LocalGateway{Workload: m.IngressGateway, Ports: stockLocalPorts()}
}

// KnativePlatform returns the namespaces that use the activator and the local gateway freely, sorted.
func (m *Mesh) KnativePlatform() []string {
	knative := m.Knative
	return sortedSet(append([]string{
		knative.Namespace, knative.Activator.Namespace, knative.Autoscaler.Namespace,
		m.IngressGateway.Namespace, m.localGateway(OwnedByTenantSet).Namespace,
	}, knative.ExemptNamespaces...))
}

// Intent is why the policies that lead through the activator cross tenants' borders, if they do.
func (k *Knative) Intent() string {
	if k == nil || k.LocalCalls != AnyTenant {
		return ""
	}
	return "localCalls: AnyTenant"
}

// shareThroughActivator lets a share's recipients follow its models behind the activator, or says why they cannot.
func (r *resolver) shareThroughActivator(namespace *ResolvedNamespace, share Share, path *field.Path, owners tenantsByNamespace) {
	knative := r.fleet.Spec.Mesh.Knative
	for i, with := range share.With {
		for _, caller := range with.namespaces() {
			switch {
			case slices.Contains(r.fleet.Spec.Mesh.KnativePlatform(), caller):
			case knative.LocalCalls == AnyTenant && owners[caller] != nil:
			case knative.LocalCalls == OwnTenantBestEffort && share.PodLabels == nil && with.ServiceAccount == "" && !with.anonymous():
				namespace.Network.viaActivator = append(namespace.Network.viaActivator, caller)
			default:
				r.warnOnce(path.Child("with").Index(i),
					`keep the activator out of the model's path with minReplicas: 1 and the annotation autoscaling.knative.dev/target-burst-capacity: "0"`,
					"cannot call a Knative model through the activator, which is opened only for all of an operator's models to a whole meshed namespace under OwnTenantBestEffort")
			}
		}
	}
}

func (n *ResolvedNamespace) usesActivator(mesh *Mesh) bool {
	return slices.ContainsFunc(n.Operators, func(operator *ResolvedOperator) bool {
		return slices.ContainsFunc(operator.Release.Pods, func(group PodGroup) bool { return len(group.portsFor(ToActivator, mesh)) > 0 })
	})
}

// OpensOtherPorts reports whether the guard on a workload leaves its other ports open. NetworkPolicy cannot
// leave them as they were. Kubeflow has policies that close them, which ours must not undo; but where an
// older one has none, closing the ingress gateway's would cut the cluster off.
func (f *Fleet) OpensOtherPorts(guarded Workload) bool {
	mesh := &f.Spec.Mesh
	if mesh.Knative.OtherPorts != "" {
		return mesh.Knative.OtherPorts == OtherPortsOpen
	}
	return !f.LocalCalls.onKubeflow || guarded.Namespace == mesh.IngressGateway.Namespace && mayOverlap(guarded.PodLabels, mesh.IngressGateway.PodLabels)
}

func (r *resolver) planLocalCalls() {
	mesh := &r.fleet.Spec.Mesh
	if mesh.Knative == nil {
		return
	}
	plan := &r.fleet.LocalCalls
	for namespace := range r.fleet.Namespaces() {
		plan.onKubeflow = plan.onKubeflow || namespace.Owner == OwnedByKubeflow
	}
	plan.Gateways = r.localGateways()
	switch mesh.Knative.LocalCalls {
	case AnyTenant:
		for namespace := range r.fleet.Namespaces() {
			if namespace.State != Retired {
				plan.Callers = append(plan.Callers, namespace.Name)
			}
		}
		slices.Sort(plan.Callers)
		r.checkPlanSize(len(plan.Callers), maxLocalCallers, "namespaces in the activator's policy")
	case OwnTenantBestEffort:
		plan.Routes = r.activatorRoutes()
		for _, route := range plan.Routes {
			plan.Callers = append(plan.Callers, route.Namespace)
			r.checkHostSuffix(route)
		}
	}
}

// localGateways returns the one local gateway, or both usual ones where the tenants leave it in doubt.
func (r *resolver) localGateways() []NamedGateway {
	mesh := &r.fleet.Spec.Mesh
	stock := false
	for namespace := range r.fleet.Namespaces() {
		stock = stock || namespace.Owner != OwnedByKubeflow && namespace.usesActivator(mesh)
	}
	usual, kubeflows := NamedGateway{mesh.localGateway(OwnedByTenantSet), "local-gateway"}, NamedGateway{mesh.localGateway(OwnedByKubeflow), "kubeflow-gateway"}
	switch {
	case mesh.Knative.LocalGateway != nil || !r.fleet.LocalCalls.onKubeflow:
		return []NamedGateway{usual}
	case !stock:
		return []NamedGateway{kubeflows}
	}
	r.warn(knativePath("localGateway"),
		"on Kubeflow write {podLabels: {istio: cluster-local-gateway}, serviceAccount: cluster-local-gateway-service-account, ports: [8080, 8081, 8444]}",
		"is left out, so namespaces that Kubeflow owns admit its local gateway and the others admit Knative's usual one")
	return []NamedGateway{usual, kubeflows}
}

func (r *resolver) activatorRoutes() []ActivatorRoute {
	mayName, namedBy := map[string][]string{}, map[string][]string{}
	pairs := 0
	for target := range r.fleet.Namespaces() {
		if target.State == Retired || !target.usesActivator(&r.fleet.Spec.Mesh) {
			continue
		}
		callers := slices.Clone(target.Network.viaActivator)
		for _, own := range target.Tenant.Namespaces {
			if own.State != Retired {
				callers = append(callers, own.Name)
			}
		}
		namedBy[target.Name] = sortedSet(callers)
		for _, caller := range namedBy[target.Name] {
			mayName[caller] = append(mayName[caller], target.Name)
		}
		if pairs += len(namedBy[target.Name]); !r.checkPlanSize(pairs, maxActivatorPairs, "pairs of namespaces that may call each other") {
			return nil
		}
	}
	r.checkPlanSize(len(mayName), maxActivatorRoutes, "policies on the activator, one for each calling namespace")
	var routes []ActivatorRoute
	for _, caller := range slices.Sorted(maps.Keys(mayName)) {
		r.checkPlanSize(len(mayName[caller]), maxTargetsOfOneCaller, "namespaces that "+caller+" may call")
		routes = append(routes, ActivatorRoute{Namespace: caller, MayName: sortedSet(mayName[caller]), NamedBy: namedBy[caller]})
	}
	return routes
}

func (r *resolver) checkPlanSize(count, limit int, what string) bool {
	if count > limit {
		r.failOnce(knativePath("localCalls"), "use None, whose policies do not grow, or list a caller that is no tenant in exemptNamespaces",
			"needs more than %d %s, which is too much to apply as one unit", limit, what)
	}
	return count <= limit
}

// checkHostSuffix refuses a namespace whose hosts, *.NAME, would be every tenant's.
func (r *resolver) checkHostSuffix(route ActivatorRoute) {
	domain := r.fleet.Spec.Mesh.Knative.ClusterDomain
	if name := route.Namespace; len(route.NamedBy) > 0 && (name == "svc" || name == domain[strings.LastIndex(domain, ".")+1:]) {
		r.fail(knativePath("localCalls"), "rename the namespace, or use None or AnyTenant",
			"OwnTenantBestEffort cannot be enforced for namespace %s: every tenant's hosts end in .%s", name, name)
	}
}
