// Package operator turns an operator's cluster-wide install into a copy for each tenant.
//
// Compile runs once for a release. It sorts the install's objects into those
// that a cluster needs once and those that each copy needs, and confines the
// latter. Where a copy's namespace belongs it leaves a placeholder. Tune applies
// what a tenant may vary, and Instantiate fills in the placeholders.
//
// This package knows no operator. What it cannot see in the YAML comes from the
// release's profile, and it finds what to edit by an object's structure, since
// a namespace called "argo" is also a word in images and API groups.
package operator

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/fleet"
	"tenantset.dev/tenantset/internal/kinds"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// Template is a compiled release. It is never changed, so copies can be made from it at once.
type Template struct {
	Release *fleet.Release
	// Shared is what the cluster needs once.
	Shared []*yaml.RNode
	// Reports has an entry for every object of the install, in its order.
	Reports []ObjectReport
	// CustomResources is what a tenant's people need rights on, sorted.
	CustomResources []schema.GroupResource
	// NeededSecrets is the Secrets that its pods need and that nothing in a copy makes.
	NeededSecrets []string

	objects []objectTemplate
	// copiers has an entry for each of objects.
	copiers []*manifest.Copier
	// clusterScoped is those of objects that are in no namespace.
	clusterScoped []manifest.ID
	workloads     []workload
	// renamed gives the name in a copy of each object that has another in the install.
	renamed map[ref]string
}

// objectTemplate is one object of a copy, with placeholders.
type objectTemplate struct {
	object    *yaml.RNode
	placement placement
}

// placement is where a copy's object is put.
type placement int

const (
	inControllerNamespace placement = iota
	inEachWatched
	// clusterScoped objects get the controller's namespace as a suffix to their name.
	clusterScoped
)

// compiler is the state of one Compile. Its passes take objects out of the
// install as they drop or share them; what remains is copied for each tenant.
type compiler struct {
	release   *fleet.Release
	scopes    scopeTable
	objects   []*yaml.RNode
	shared    []*yaml.RNode
	origins   map[*yaml.RNode]origin
	reports   []*ObjectReport
	placement map[*yaml.RNode]placement
	renamed   map[ref]string
	// installedReplicas is each object's spec.replicas before any patch.
	installedReplicas map[*yaml.RNode]string
	// oldNamespaces is where upstream would have put the operator.
	oldNamespaces []string
	// writesWebhooks says that the install lets its operator change webhook configurations.
	writesWebhooks bool
	// servingSecretName is the Secret of the certificate that the compiler added, if it did.
	servingSecretName string
	// lostRights is the rights that were dropped and the scopes that were guessed, for one warning.
	lostRights sets.Set[string]
	// warningNames is the warnings that acceptedWarnings could name, whether or not it does.
	warningNames sets.Set[string]
	diag.Collector
}

// Compile scopes a release's install. The template is nil if the problems hold an error.
func Compile(install []manifest.Document, release *fleet.Release) (*Template, diag.Problems) {
	c := &compiler{
		release:           release,
		lostRights:        sets.New[string](),
		warningNames:      sets.New[string](),
		origins:           map[*yaml.RNode]origin{},
		placement:         map[*yaml.RNode]placement{},
		renamed:           map[ref]string{},
		installedReplicas: map[*yaml.RNode]string{},
	}
	if release.Install == v1alpha1.External {
		c.warnOfUnusedFields()
		return c.template(), c.Problems
	}
	// Within a stage all errors are found; a later stage would only repeat them.
	stages := [][]func(){
		{func() { c.load(install) }},
		{c.applyPatches, c.dropListed, c.addListed, c.removeControllerFields, c.removeNulls},
		{
			c.findOldNamespaces, c.classifyObjects, c.placeListed, c.checkQuantities,
			c.editControllers, c.scopeRBAC, c.scopeWebhooks, c.checkSecrets,
		},
		{c.replaceOldNamespaces, c.rename, c.labelPods, c.completeCertificates, c.checkNames, c.checkPlaceholders},
		{c.checkAccepted},
	}
	for _, passes := range stages {
		for _, pass := range passes {
			pass()
		}
		if c.Problems.Err() != nil {
			return nil, c.Problems
		}
	}
	template := c.template()
	c.review(template)
	return template, c.Problems
}

func (c *compiler) template() *Template {
	t := &Template{
		Release: c.release, Shared: c.shared, renamed: c.renamed,
		CustomResources: c.customResources(), NeededSecrets: c.neededSecrets(), workloads: c.workloads(),
	}
	for _, report := range c.reports {
		t.Reports = append(t.Reports, *report)
	}
	for _, object := range c.objects {
		t.objects = append(t.objects, objectTemplate{object: object, placement: c.placement[object]})
	}
	t.prepareCopiers()
	return t
}

func (c *compiler) customResources() []schema.GroupResource {
	var resources []schema.GroupResource
	for resource, found := range c.scopes.byResource {
		if found == kinds.Namespaced {
			resources = append(resources, resource)
		}
	}
	for _, name := range c.release.CustomResources {
		resources = append(resources, schema.ParseGroupResource(name))
	}
	slices.SortFunc(resources, func(a, b schema.GroupResource) int { return strings.Compare(a.String(), b.String()) })
	return slices.Compact(resources)
}

// Size returns the bytes of the keys and values of one copy.
func (t *Template) Size() (size int64) {
	for _, entry := range t.objects {
		// A tenant chooses among the runtimes.
		if runtime := t.Release.RuntimeKind; runtime == nil || kinds.Of(entry.object) != runtime.Kind {
			size += manifest.Size(entry.object.YNode())
		}
	}
	return size
}

func (c *compiler) sourceAt() *diag.Path { return c.release.At.Child("source") }

// refuse reports an object that cannot be made safe.
func (c *compiler) refuse(object *yaml.RNode, reason, remedy string) {
	c.Fail(c.sourceAt(), remedy, "%s %s", c.describe(object), reason)
}

// entryPath is the path of an entry in a list that the release's own entries
// joined after those of its built-in profile.
func (c *compiler) entryPath(list string, index, builtin int) *diag.Path {
	if index < builtin {
		return c.release.At.Child("profile")
	}
	return c.release.At.Child(list).Index(index - builtin)
}
