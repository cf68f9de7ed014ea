package generators

import (
	"path"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/fleet"
	"tenantset.dev/tenantset/internal/input"
	"tenantset.dev/tenantset/internal/kinds"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

const (
	// argoPluginName is the name and version in kustomize-plugin/argocd/plugin.yaml.
	argoPluginName = "tenantset-v1"
	// ArgoPluginFile is the file that the plugin discovers, and in which Argo CD finds the tenants' names.
	ArgoPluginFile = input.ArgoPluginFile
)

// addedByAKS selects what AKS adds to a webhook that does not opt out, such as one in an older unit.
const addedByAKS = `.webhooks[]?.namespaceSelector.matchExpressions[]? | select(.operator == "NotIn" and ` +
	`([.key, .values] | . == ["kubernetes.azure.com/managedby", ["aks"]] or . == ["control-plane", ["true"]]))`

type argoProject struct {
	Description              string             `json:"description"`
	SourceRepos              []string           `json:"sourceRepos"`
	Destinations             []argoDestination  `json:"destinations"`
	ClusterResourceWhitelist []metav1.GroupKind `json:"clusterResourceWhitelist"`

	NamespaceResourceBlacklist []metav1.GroupKind `json:"namespaceResourceBlacklist,omitempty"`
	DestinationServiceAccounts []argoAccount      `json:"destinationServiceAccounts,omitempty"`
}

type argoDestination struct {
	v1alpha1.ArgoCDDestination
	Namespace string `json:"namespace"`
}

// argoApplication has no finalizer, so deleting it deletes nothing that it applied.
type argoApplication struct {
	Metadata metav1.ObjectMeta `json:"metadata"`
	Spec     struct {
		Project string `json:"project"`
		Source  struct {
			RepoURL        string `json:"repoURL"`
			TargetRevision string `json:"targetRevision"`
			Path           string `json:"path"`
			Plugin         struct {
				Name       string          `json:"name"`
				Parameters []argoParameter `json:"parameters"`
			} `json:"plugin,omitzero"`
		} `json:"source"`
		Destination       v1alpha1.ArgoCDDestination `json:"destination"`
		SyncPolicy        argoSyncPolicy             `json:"syncPolicy"`
		IgnoreDifferences []argoIgnored              `json:"ignoreDifferences"`
	} `json:"spec"`
}

type argoSyncPolicy struct {
	Automated struct {
		Enabled  *bool `json:"enabled,omitempty"`
		Prune    bool  `json:"prune"`
		SelfHeal bool  `json:"selfHeal"`
	} `json:"automated"`
	SyncOptions []string `json:"syncOptions"`
	Retry       struct {
		Limit int `json:"limit"`
		// Refresh has a retry take the newest commit, or a fix would wait behind the failing sync.
		Refresh bool `json:"refresh"`
		Backoff struct {
			Duration    string `json:"duration"`
			Factor      int    `json:"factor"`
			MaxDuration string `json:"maxDuration"`
		} `json:"backoff"`
	} `json:"retry"`
}

type argoParameter struct {
	Name   string `json:"name"`
	String string `json:"string"`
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
	Git struct {
		RepoURL     string     `json:"repoURL"`
		Revision    string     `json:"revision"`
		Directories []argoPath `json:"directories,omitempty"`
		Files       []argoPath `json:"files,omitempty"`
	} `json:"git,omitzero"`
	List struct {
		// Elements is never nil, because older CRDs require it.
		Elements     []argoElement `json:"elements"`
		ElementsYAML string        `json:"elementsYaml,omitempty"`
	} `json:"list,omitzero"`
	// Matrix runs its second generator as a template over what the first finds.
	Matrix struct {
		Generators []argoGenerator `json:"generators"`
	} `json:"matrix,omitzero"`
}

type argoElement struct {
	Tenant string `json:"tenant"`
}

type argoPath struct {
	Path string `json:"path"`
}

// argoFleet is what the objects for Argo CD are made from.
type argoFleet struct {
	*v1alpha1.ArgoCD
	set string
	// name is the project's. It leaves room for a dot and a tenant's name, which a template appends.
	name string
	// cluster is "" unless the set lists clusters.
	cluster string
	tenants []*fleet.ResolvedTenant

	hasGPUPools bool
}

func addArgoCD(unit *manifest.Unit, resolved *fleet.Fleet, settings *v1alpha1.ArgoCD) {
	name := manifest.TruncateWithHash(resolved.Spec.Delivery.Name, manifest.MaxNameLength-1-manifest.MaxLabelLength)
	argo := argoFleet{
		settings, resolved.Name, name, resolved.ListedCluster(), resolved.Tenants, len(resolved.GPUPools) > 0,
	}
	unit.Add("project", argo.object("AppProject", metav1.ObjectMeta{Name: name}, argoProject{
		Description:  "The units of TenantSet " + resolved.Name,
		SourceRepos:  []string{argo.RepoURL},
		Destinations: []argoDestination{{argo.Destination, "*"}},
		// A source may bring any kind, and Argo CD cannot prune a kind that has left this list.
		ClusterResourceWhitelist:   []metav1.GroupKind{{Group: "*", Kind: "*"}},
		DestinationServiceAccounts: syncingAs(argo.ServiceAccount),
	}))
	shared := argo.application(manifest.SharedUnit)
	unit.Add("shared", argo.object("Application", shared.Metadata, shared.Spec))
	unit.Add("tenants", argo.applicationSet())
	argo.addApps(unit, resolved.Tenants)
}

func (a argoFleet) object(kind string, meta metav1.ObjectMeta, spec any) *yaml.RNode {
	meta.Namespace = a.Namespace
	return kinds.CustomObject("argoproj.io/v1alpha1", kind, meta, spec)
}

// findTenants returns a generator and the template for a tenant's name. Where it can, it
// lists no tenant, so that adding one changes no delivery object.
func (a argoFleet) findTenants() (generator argoGenerator, tenant string) {
	var repository, names argoGenerator
	repository.Git.RepoURL, repository.Git.Revision = a.RepoURL, a.Revision
	if !a.Plugin {
		repository.Git.Directories = []argoPath{{unitPath(a.Path, "*")}}
		return repository, "{{.path.basename}}"
	}
	names.List.Elements = []argoElement{}
	if a.cluster != "" {
		// Only the layers say who is on this cluster. The plugin renders this list anew at each commit.
		for _, tenant := range a.tenants {
			names.List.Elements = append(names.List.Elements, argoElement{tenant.Name})
		}
		return names, "{{.tenant}}"
	}
	repository.Git.Files = []argoPath{{path.Join(a.Path, ArgoPluginFile)}}
	names.List.ElementsYAML = `[{{range .spec.tenants}}{"tenant": "{{.name}}"}, {{end}}]`
	generator.Matrix.Generators = []argoGenerator{repository, names}
	return generator, "{{.tenant}}"
}

func (a argoFleet) applicationSet() *yaml.RNode {
	generator, tenant := a.findTenants()
	spec := argoApplicationSet{
		GoTemplate: true, GoTemplateOptions: []string{"missingkey=error"},
		Generators: []argoGenerator{generator}, Template: a.application(tenant),
	}
	spec.SyncPolicy.PreserveResourcesOnDeletion = true
	spec.Template.Metadata.Labels = map[string]string{manifest.SetLabel: a.set, manifest.TenantLabel: tenant}
	return a.object("ApplicationSet", metav1.ObjectMeta{Name: a.name + ".tenants"}, spec)
}

func (a argoFleet) application(unit string) argoApplication {
	// The API server then supplies defaults and leaves other controllers' fields out of the comparison.
	annotations := map[string]string{argoCompareOptions: "ServerSideDiff=true"}
	application := argoApplication{Metadata: metav1.ObjectMeta{Name: a.name + "." + unit, Annotations: annotations}}
	spec := &application.Spec
	spec.Project, spec.Destination = a.name, a.Destination
	spec.Source.RepoURL, spec.Source.TargetRevision, spec.Source.Path = a.RepoURL, a.Revision, a.Path
	if a.Plugin {
		spec.Source.Plugin.Name, spec.Source.Plugin.Parameters = argoPluginName, []argoParameter{{"only", unit}}
		if a.cluster != "" {
			spec.Source.Plugin.Parameters = append(spec.Source.Plugin.Parameters, argoParameter{"cluster", a.cluster})
		}
	} else {
		spec.Source.Path = unitPath(a.Path, unit)
		// A commit to one tenant then rebuilds no other.
		annotations["argocd.argoproj.io/manifest-generate-paths"] = "."
	}
	spec.SyncPolicy = a.syncPolicy()
	webhooks := []string{".webhooks[]?.clientConfig.caBundle", addedByAKS}
	spec.IgnoreDifferences = []argoIgnored{
		{admissionv1.GroupName, "MutatingWebhookConfiguration", webhooks},
		{admissionv1.GroupName, "ValidatingWebhookConfiguration", webhooks},
		{"apiextensions.k8s.io", "CustomResourceDefinition", []string{".spec.conversion.webhook.clientConfig.caBundle"}},
	}
	return application
}

func (a argoFleet) syncPolicy() (policy argoSyncPolicy) {
	policy.Automated.Prune, policy.Automated.SelfHeal = *a.Prune, true
	// Not RespectIgnoreDifferences: no ignored field is emitted, and with it Argo CD would write back what it last read.
	policy.SyncOptions = []string{
		"ServerSideApply=true",
		// The migration takes over what others wrote with `kubectl apply`, and then drops it.
		"ClientSideApplyMigration=false",
		// In the foreground, a pod that cannot end would hold up its workload's deletion, and the sync.
		"PrunePropagationPolicy=background",
	}
	// Applications have no order, so a tenant retries until the shared unit is there.
	retry := &policy.Retry
	retry.Limit, retry.Refresh = 30, true
	retry.Backoff.Duration, retry.Backoff.Factor, retry.Backoff.MaxDuration = "10s", 2, "3m"
	return policy
}
