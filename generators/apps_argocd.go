package generators

import (
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/fleet"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

type argoAccount struct {
	Server                string `json:"server"`
	Namespace             string `json:"namespace"`
	DefaultServiceAccount string `json:"defaultServiceAccount"`
}

// syncingAs has a project's Applications sync as a ServiceAccount, where Argo CD's impersonation is on.
// A name without a namespace is in each Application's destination.
func syncingAs(account string) []argoAccount {
	if account == "" {
		return nil
	}
	return []argoAccount{{Server: "*", Namespace: "*", DefaultServiceAccount: account}}
}

// argoApp has no finalizer, so deleting it deletes nothing that it applied.
type argoApp struct {
	Project string `json:"project"`
	Source  struct {
		RepoURL        string `json:"repoURL"`
		TargetRevision string `json:"targetRevision"`
		Path           string `json:"path"`
	} `json:"source"`
	Destination argoDestination `json:"destination"`
	SyncPolicy  argoSyncPolicy  `json:"syncPolicy"`
}

// addApps gives each tenant with apps a project, and an Application for each. They are in the delivery
// unit because Argo CD may run in another cluster. A retired app stays, switched off, so that
// its syncing ends even where nothing prunes that unit.
func (a argoFleet) addApps(unit *manifest.Unit, tenants []*fleet.ResolvedTenant) {
	for _, tenant := range tenants {
		if len(tenant.Apps) == 0 {
			continue
		}
		project := a.name + "." + tenant.Name
		objects := []*yaml.RNode{a.object("AppProject", metav1.ObjectMeta{Name: project}, a.teamProject(tenant))}
		for _, app := range tenant.Apps {
			name := manifest.TruncateWithHash(project+"."+app.Name, manifest.MaxNameLength)
			objects = append(objects, a.object("Application", metav1.ObjectMeta{Name: name}, a.teamApp(project, app)))
		}
		for _, object := range objects {
			manifest.PutLabel(object, manifest.TenantLabel, tenant.Name)
		}
		unit.Components = append(unit.Components, manifest.Component{Name: "apps-" + tenant.Name, Objects: objects})
	}
}

func (a argoFleet) teamProject(tenant *fleet.ResolvedTenant) argoProject {
	project := argoProject{
		Description:  "The apps of tenant " + tenant.Name,
		Destinations: []argoDestination{}, ClusterResourceWhitelist: []metav1.GroupKind{},
		NamespaceResourceBlacklist: refusedToApps(),
		DestinationServiceAccounts: syncingAs(appsAccount),
	}
	if a.hasGPUPools {
		project.NamespaceResourceBlacklist = append(project.NamespaceResourceBlacklist,
			metav1.GroupKind{Group: manifest.KueueGroup, Kind: "*"})
	}
	for _, app := range tenant.Apps {
		if !slices.Contains(project.SourceRepos, app.RepoURL) {
			project.SourceRepos = append(project.SourceRepos, app.RepoURL)
		}
	}
	for _, namespace := range tenant.Namespaces {
		if namespace.State != v1alpha1.Retired {
			project.Destinations = append(project.Destinations, argoDestination{a.Destination, namespace.Name})
		}
	}
	return project
}

// refusedToApps returns the kinds with which an app would get more than an admin has if impersonation is off. An admin
// may write Roles and RoleBindings, but a project cannot hold them to the admin's own rights, as the API server does.
func refusedToApps() []metav1.GroupKind {
	return []metav1.GroupKind{
		{Group: rbacv1.GroupName, Kind: "*"},
		// OpenShift serves the same Roles and RoleBindings under this group.
		{Group: "authorization.openshift.io", Kind: "*"},
		// The tenant's limits.
		{Kind: "LimitRange"}, {Kind: "ResourceQuota"},
		{Group: "k8s.ovn.org", Kind: "EgressFirewall"}, {Group: "cilium.io", Kind: "*"},
		// These can point a Service, and so a gateway, at another tenant's pods.
		{Kind: "Endpoints"}, {Group: "discovery.k8s.io", Kind: "EndpointSlice"},
		// These could name another project, where Argo CD reads them from every namespace.
		{Group: "argoproj.io", Kind: "Application"}, {Group: "argoproj.io", Kind: "ApplicationSet"},
	}
}

func (a argoFleet) teamApp(project string, app fleet.ResolvedApp) argoApp {
	spec := argoApp{Project: project, Destination: argoDestination{a.Destination, app.Namespace}}
	spec.Source.RepoURL, spec.Source.TargetRevision, spec.Source.Path = app.RepoURL, app.Revision, app.Path
	// The units' retries also carry a new app over the time until its namespace and ServiceAccount are there.
	spec.SyncPolicy = a.syncPolicy()
	spec.SyncPolicy.Automated.Prune, spec.SyncPolicy.Automated.Enabled = true, new(!app.Retired)
	return spec
}
