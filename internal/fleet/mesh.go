package fleet

import (
	"cmp"

	"k8s.io/apimachinery/pkg/util/sets"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/netplan"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

func (r *resolver) defaultMesh() {
	mesh := &r.fleet.Spec.Mesh
	mesh.Mode = cmp.Or(mesh.Mode, v1alpha1.NoMesh)
	if mesh.Mode == v1alpha1.Ambient {
		r.Fail(diag.Spec("mesh", "mode"), "use Sidecar, or None to isolate tenants with NetworkPolicy alone",
			"ambient mode is not supported: ztunnel drops or widens every rule on a path, a host or a header")
		mesh.Mode = v1alpha1.Sidecar
	}
	mesh.TrustDomain = cmp.Or(mesh.TrustDomain, "cluster.local")
	r.check(objectName, diag.Spec("mesh", "trustDomain"), mesh.TrustDomain)
	mesh.RewritesHooks = cmp.Or(mesh.RewritesHooks, new(true))
	mesh.KubeflowNamespace = cmp.Or(mesh.KubeflowNamespace, "kubeflow")
	r.checkPlatformNamespace(diag.Spec("mesh", "kubeflowNamespace"), mesh.KubeflowNamespace)
	r.defaultWorkload(&mesh.IngressGateway, diag.Spec("mesh", "ingressGateway"), v1alpha1.Workload{
		Namespace: "istio-system", PodLabels: map[string]string{"istio": "ingressgateway"},
		ServiceAccount: "istio-ingressgateway-service-account",
	})
	if mesh.Knative != nil {
		r.defaultKnative(mesh)
	}
}

// checkNamespacesDiffer refuses the one pair that Istio confuses: it looks for /ns/NAME/ anywhere in an identity.
func (r *resolver) checkNamespacesDiffer() {
	admitting, caller := r.owners["sa"], r.owners["ns"]
	if r.fleet.Mesh().Identity && admitting != nil && caller != nil && admitting != caller {
		r.Fail(caller.At, "rename one of the two namespaces",
			"has the namespace ns, whose pods Istio would mistake for those of tenant %s's namespace sa", admitting.Name)
	}
}

// defaultWorkload checks what is given and fills in the rest.
func (r *resolver) defaultWorkload(workload *v1alpha1.Workload, path *diag.Path, usual v1alpha1.Workload) {
	if workload.Namespace != "" {
		r.checkPlatformNamespace(path.Child("namespace"), workload.Namespace)
	}
	r.checkIfGiven(objectName, path.Child("serviceAccount"), workload.ServiceAccount)
	if workload.PodLabels == nil {
		workload.PodLabels = usual.PodLabels
	} else {
		r.checkSelector(path.Child("podLabels"), workload.PodLabels)
	}
	workload.Namespace = cmp.Or(workload.Namespace, usual.Namespace)
	workload.ServiceAccount = cmp.Or(workload.ServiceAccount, usual.ServiceAccount)
}

// checkWorkload checks a workload that has no defaults.
func (r *resolver) checkWorkload(workload v1alpha1.Workload, path *diag.Path) {
	if workload.Namespace == "" {
		r.Fail(path.Child("namespace"), "add it", "is required")
	} else {
		r.check(dnsLabel, path.Child("namespace"), workload.Namespace)
	}
	r.checkIfGiven(objectName, path.Child("serviceAccount"), workload.ServiceAccount)
	r.checkLabels(path.Child("podLabels"), workload.PodLabels)
}

// checkPlatformNamespace checks a namespace whose pods every tenant's fences let through.
func (r *resolver) checkPlatformNamespace(path *diag.Path, name string) {
	if tenant := r.owners[name]; r.check(dnsLabel, path, name) && tenant != nil {
		r.Fail(path, "name a non-tenant namespace, or open chosen workloads to that tenant with shares",
			"%s belongs to tenant %s, which could then call other tenants' pods", name, tenant.Name)
	}
}

func (r *resolver) checkExternalController(release *Release) {
	controller := release.ExternalController
	if release.Install == v1alpha1.External && controller != nil && r.owners[controller.Namespace] != nil {
		r.checkPlatformNamespace(release.At.Child("externalController", "namespace"), controller.Namespace)
	}
}

func (r *resolver) defaultKnative(mesh *v1alpha1.Mesh) {
	knative, at := mesh.Knative, diag.Spec("mesh", "knative")
	knative.Meshed = cmp.Or(knative.Meshed, new(r.fleet.Mesh().Identity))
	if *knative.Meshed && !r.fleet.Mesh().Identity {
		r.Fail(at.Child("meshed"), "set mesh.mode: Sidecar, or meshed: false", "is true, but mesh.mode is None")
	} else if !*knative.Meshed && knative.LocalCalls == v1alpha1.OwnTenantBestEffort {
		r.Fail(at.Child("localCalls"), "use None or AnyTenant, or give Knative's pods sidecars",
			"OwnTenantBestEffort cannot be enforced: "+
				"an activator with no sidecar sees neither who calls nor which model they ask for")
	}
	knative.Namespace = cmp.Or(knative.Namespace, "knative-serving")
	r.checkPlatformNamespace(at.Child("namespace"), knative.Namespace)
	knative.ClusterDomain = cmp.Or(knative.ClusterDomain, "cluster.local")
	r.check(objectName, at.Child("clusterDomain"), knative.ClusterDomain)
	r.defaultWorkload(&knative.Activator, at.Child("activator"), v1alpha1.Workload{
		Namespace: knative.Namespace, PodLabels: map[string]string{"app": "activator"}, ServiceAccount: "activator",
	})
	r.defaultWorkload(&knative.Autoscaler, at.Child("autoscaler"), v1alpha1.Workload{
		Namespace: knative.Namespace, PodLabels: map[string]string{"app": "autoscaler"}, ServiceAccount: "controller",
	})
	if gateway := knative.LocalGateway; gateway != nil {
		r.defaultWorkload(&gateway.Workload, at.Child("localGateway"), mesh.IngressGateway)
		gateway.Ports = sets.List(sets.New(replace(netplan.StockLocalPorts(), gateway.Ports)...))
		r.checkCount(at.Child("localGateway", "ports"), len(gateway.Ports), 1)
	}
	r.checkCount(at.Child("exemptNamespaces"), len(knative.ExemptNamespaces), 0)
	for i, name := range knative.ExemptNamespaces {
		r.checkPlatformNamespace(at.Child("exemptNamespaces").Index(i), name)
	}
}
