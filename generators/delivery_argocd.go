package generators

import (
	"path"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/fleet"
	"tenantset.dev/tenantset/internal/input"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

const (
	argoAPIVersion = "argoproj.io/v1alpha1"
	// argoPluginName is the name and version in kustomize-plugin/argocd/plugin.yaml.
	argoPluginName = "tenantset-v1"
	// ArgoPluginFile is the file that the plugin discovers, and in which Argo CD finds the tenants' names.
	ArgoPluginFile = input.ArgoPluginFile
)

type argoProject struct {
	Description              string             `json:"description"`
	SourceRepos              []string           `json:"sourceRepos"`
	Destinations             []argoDestination  `json:"destinations"`
	ClusterResourceWhitelist []metav1.GroupKind `json:"clusterResourceWhitelist"`
}

type argoDestination struct {
	v1alpha1.ArgoCDDestination
	Namespace string `json:"namespace"`
}

// argoApplication has no finalizer, so deleting it deletes nothing that it applied.
type argoApplication struct {
	Metadata metav1.ObjectMeta `json:"metadata"`
	Spec     struct {
		Project           string                     `json:"project"`
		Source            argoSource                 `json:"source"`
		Destination       v1alpha1.ArgoCDDestination `json:"destination"`
		SyncPolicy        argoSyncPolicy             `json:"syncPolicy"`
		IgnoreDifferences []argoIgnored              `json:"ignoreDifferences"`
	} `json:"spec"`
}

type argoSource struct {
	RepoURL        string      `json:"repoURL"`
	TargetRevision string      `json:"targetRevision"`
	Path           string      `json:"path"`
	Plugin         *argoPlugin `json:"plugin,omitempty"`
}

type argoPlugin struct {
	Name       string          `json:"name"`
	Parameters []argoParameter `json:"parameters"`
}

type argoParameter struct {
	Name   string `json:"name"`
	String string `json:"string"`
}

type argoSyncPolicy struct {
	Automated struct {
		Prune    bool `json:"prune"`
		SelfHeal bool `json:"selfHeal"`
	} `json:"automated"`
	SyncOptions []string  `json:"syncOptions"`
	Retry       argoRetry `json:"retry"`
}

type argoRetry struct {
	Limit int `json:"limit"`
	// Refresh has a retry take the newest commit, or a fix would wait behind the sync that it mends.
	Refresh bool        `json:"refresh"`
	Backoff argoBackoff `json:"backoff"`
}

type argoBackoff struct {
	Duration    string `json:"duration"`
	Factor      int    `json:"factor"`
	MaxDuration string `json:"maxDuration"`
}

type argoIgnored struct {
	Group             string   `json:"group,omitempty"`
	Kind              string   `json:"kind"`
	JQPathExpressions []string `json:"jqPathExpressions"`
}

type argoApplicationSet struct {
	GoTemplate        bool            `json:"goTemplate"`
	GoTemplateOptions []string        `json:"goTemplateOptions"`
	Generators        []argoGenerator `json:"generators"`
	SyncPolicy        struct {
		// Without it, the controller gives each Application the resources finalizer.
		PreserveResourcesOnDeletion bool `json:"preserveResourcesOnDeletion"`
	} `json:"syncPolicy"`
	Template argoApplication `json:"template"`
}

type argoGenerator struct {
	Git    *argoGit    `json:"git,omitempty"`
	List   *argoList   `json:"list,omitempty"`
	Matrix *argoMatrix `json:"matrix,omitempty"`
}

type argoGit struct {
	RepoURL     string     `json:"repoURL"`
	Revision    string     `json:"revision"`
	Directories []argoPath `json:"directories,omitempty"`
	Files       []argoPath `json:"files,omitempty"`
}

type argoPath struct {
	Path string `json:"path"`
}

type argoList struct {
	// Elements is empty, and there because older CRDs require it.
	Elements     [0]struct{} `json:"elements"`
	ElementsYAML string      `json:"elementsYaml"`
}

// argoMatrix runs its second generator as a template over what the first finds.
type argoMatrix struct {
	Generators []argoGenerator `json:"generators"`
}

// argoFleet is what the objects for Argo CD are made from.
type argoFleet struct {
	*v1alpha1.ArgoCD
	set string
	// name is the project's. It leaves room for a dot and a tenant's name, which a template appends.
	name string
}

func addArgoCD(unit *manifest.Unit, resolved *fleet.Fleet, settings *v1alpha1.ArgoCD) {
	argo := argoFleet{settings, resolved.Name, manifest.Fit(resolved.Spec.Delivery.Name, manifest.MaxNameLength-1-manifest.MaxLabelLength)}
	unit.Add("project", newCustomResource(argoAPIVersion, "AppProject", metav1.ObjectMeta{Name: argo.name, Namespace: argo.Namespace}, argoProject{
		Description:  "The units of TenantSet " + resolved.Name,
		SourceRepos:  []string{argo.RepoURL},
		Destinations: []argoDestination{{argo.Destination, "*"}},
		// A source may bring any kind, and Argo CD cannot prune a kind that has left this list.
		ClusterResourceWhitelist: []metav1.GroupKind{{Group: "*", Kind: "*"}},
	}))
	shared := argo.application(manifest.SharedUnit)
	shared.Metadata.Namespace = argo.Namespace
	unit.Add("shared", newCustomResource(argoAPIVersion, "Application", shared.Metadata, shared.Spec))
	unit.Add("tenants", argo.applicationSet())
}

// findTenants returns a generator and the template for a tenant's name. It
// lists no tenant, so that adding one changes no delivery object.
func (a argoFleet) findTenants() (generator argoGenerator, tenant string) {
	git := &argoGit{RepoURL: a.RepoURL, Revision: a.Revision}
	if !a.Plugin {
		git.Directories = []argoPath{{unitPath(a.Path, "*")}}
		return argoGenerator{Git: git}, "{{.path.basename}}"
	}
	git.Files = []argoPath{{path.Join(a.Path, ArgoPluginFile)}}
	names := &argoList{ElementsYAML: `[{{range .spec.tenants}}{"tenant": "{{.name}}"}, {{end}}]`}
	return argoGenerator{Matrix: &argoMatrix{[]argoGenerator{{Git: git}, {List: names}}}}, "{{.tenant}}"
}

func (a argoFleet) applicationSet() *yaml.RNode {
	generator, tenant := a.findTenants()
	spec := argoApplicationSet{
		GoTemplate: true, GoTemplateOptions: []string{"missingkey=error"},
		Generators: []argoGenerator{generator}, Template: a.application(tenant),
	}
	spec.SyncPolicy.PreserveResourcesOnDeletion = true
	spec.Template.Metadata.Labels = map[string]string{manifest.SetLabel: a.set, manifest.TenantLabel: tenant}
	return newCustomResource(argoAPIVersion, "ApplicationSet", metav1.ObjectMeta{Name: a.name + ".tenants", Namespace: a.Namespace}, spec)
}

func (a argoFleet) application(unit string) argoApplication {
	// The API server then supplies defaults and leaves other controllers' fields out of the comparison.
	annotations := map[string]string{argoCompareOptions: "ServerSideDiff=true"}
	application := argoApplication{Metadata: metav1.ObjectMeta{Name: a.name + "." + unit, Annotations: annotations}}
	spec := &application.Spec
	spec.Project, spec.Destination = a.name, a.Destination
	spec.Source = argoSource{RepoURL: a.RepoURL, TargetRevision: a.Revision, Path: a.Path}
	if a.Plugin {
		spec.Source.Plugin = &argoPlugin{argoPluginName, []argoParameter{{"only", unit}}}
	} else {
		spec.Source.Path = unitPath(a.Path, unit)
		// A commit to one tenant then rebuilds no other.
		annotations["argocd.argoproj.io/manifest-generate-paths"] = "."
	}
	spec.SyncPolicy = argoSyncPolicy{
		// Not RespectIgnoreDifferences: no ignored field is emitted, and with it Argo CD would write back what it last read.
		SyncOptions: []string{
			"ServerSideApply=true",
			// The migration takes over what others wrote with `kubectl apply`, and then drops it.
			"ClientSideApplyMigration=false",
			// In the foreground, a pod that cannot end would hold up its workload's deletion, and the sync.
			"PrunePropagationPolicy=background",
		},
		// Applications have no order, so a tenant retries until the shared unit is there.
		Retry: argoRetry{Limit: 30, Refresh: true, Backoff: argoBackoff{Duration: "10s", Factor: 2, MaxDuration: "3m"}},
	}
	spec.SyncPolicy.Automated.Prune, spec.SyncPolicy.Automated.SelfHeal = *a.Prune, true
	caBundles := []string{".webhooks[]?.clientConfig.caBundle"}
	spec.IgnoreDifferences = []argoIgnored{
		{Group: "admissionregistration.k8s.io", Kind: "MutatingWebhookConfiguration", JQPathExpressions: caBundles},
		{Group: "admissionregistration.k8s.io", Kind: "ValidatingWebhookConfiguration", JQPathExpressions: caBundles},
		{Group: "apiextensions.k8s.io", Kind: "CustomResourceDefinition", JQPathExpressions: []string{".spec.conversion.webhook.clientConfig.caBundle"}},
	}
	return application
}
