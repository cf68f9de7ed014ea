package generators

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/distribution/reference"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/fleet"
	"tenantset.dev/tenantset/internal/kinds"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/netplan"
	"tenantset.dev/tenantset/internal/operator"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// A namespace's parameters are annotations on its Namespace. A tenant cannot write that, and it comes before and goes
// after all that is in it, so no sync and no deletion meets a policy without its parameters.
//
// Where someone else owns the Namespace, they are on a LimitRange with no limits. Unlike a ConfigMap, that is a kind
// which an admin cannot write, which GitOps tools apply before workloads, and which the API server caches anyway.

const (
	parameterPrefix = guardrailLabel + "."
	// anyValue is the one entry of a list that sets no limit. A missing list allows nothing.
	anyValue = "*"
)

// guardrailParameter is a list of words. A policy reads it as variables.NAME.
type guardrailParameter struct {
	name   string
	values func(guardedNamespace) []string
}

func guardrailParameters() []guardrailParameter {
	return []guardrailParameter{
		{"tenantNamespaces", func(n guardedNamespace) []string { return n.Tenant.NamespaceNames() }},
		{"unfenced", guardedNamespace.unfenced},
		{"hosts", func(n guardedNamespace) []string { return n.Allow.Hosts }},
		{"paths", guardedNamespace.paths},
		{"clusterDomains", guardedNamespace.clusterDomains},
		{"serviceTypes", func(n guardedNamespace) []string { return n.Allow.ServiceTypes }},
		{"registries", func(n guardedNamespace) []string { return limitedTo(n.Allow.Registries) }},
		{"images", guardedNamespace.images},
		{"istioImages", guardedNamespace.istioImages},
		{"storageClasses", guardedNamespace.storageClasses},
		{"priorityClasses", guardedNamespace.priorityClasses},
		{"capabilities", func(n guardedNamespace) []string { return n.Allow.Capabilities }},
		{"gpuResources", guardedNamespace.gpuResources},
		{"gpuPools", guardedNamespace.gpuPools},
		{"workloads", func(n guardedNamespace) []string { return n.objectsThat(isScalable) }},
		{"filledByOthers", func(n guardedNamespace) []string { return n.objectsThat(isFilledByOthers) }},
		{"operatorResources", guardedNamespace.operatorResources},
	}
}

// parameterVariables returns the CEL that reads each parameter.
func parameterVariables() (variables []admissionv1.Variable) {
	for _, parameter := range guardrailParameters() {
		variables = append(variables, admissionv1.Variable{
			Name: parameter.name,
			Expression: fmt.Sprintf(
				"'%[1]s' in variables.parameters\n? string(variables.parameters['%[1]s']).split(' ') : []",
				parameterPrefix+parameter.name),
		})
	}
	return variables
}

// guardedNamespace is what a namespace's parameters are made from.
type guardedNamespace struct {
	*fleet.ResolvedNamespace
	generator *Generator
	// unit is all of the tenant's objects, patched, and trusted is those as the platform alone would have them.
	unit    *manifest.Unit
	trusted []*yaml.RNode
}

// addGuardrailParameters comes after the patches, since those can change images and classes.
func (g *Generator) addGuardrailParameters(draft *Draft) {
	if g.fleet.Spec.Guardrails == nil {
		return
	}
	trusted := g.platformsObjects(draft)
	draft.markTeamsWork()
	for _, namespace := range draft.tenant.Namespaces {
		guarded := guardedNamespace{namespace, g, draft.Unit, trusted}
		holder := g.parameterHolder(draft, namespace)
		manifest.PutLabel(holder, guardrailLabel, g.fleet.Name)
		for _, parameter := range guardrailParameters() {
			if values := netplan.Union(parameter.values(guarded)); len(values) > 0 {
				manifest.PutAnnotation(holder, parameterPrefix+parameter.name, strings.Join(values, " "))
			}
		}
	}
}

// parameterHolder returns our Namespace, or else adds a LimitRange.
func (g *Generator) parameterHolder(draft *Draft, namespace *fleet.ResolvedNamespace) *yaml.RNode {
	for object := range draft.Unit.All() {
		if manifest.IDOf(object) == (manifest.ID{Kind: "Namespace", Name: namespace.Name}) {
			return object
		}
	}
	holder := kinds.Object(&corev1.LimitRange{
		ObjectMeta: metav1.ObjectMeta{Name: "tenantset.guardrails", Namespace: namespace.Name},
	})
	draft.labels.PutOn(holder)
	manifest.Delete(holder.YNode(), "spec")
	// The tenant's own workloads outlive its entry.
	if namespace.State == v1alpha1.Retired {
		preventPruning(holder)
	}
	draft.add(namespace, "namespaces", []*yaml.RNode{holder})
	return holder
}

// unfenced returns the directions in which the namespace has no fence that a policy of its own could lift.
func (n guardedNamespace) unfenced() (directions []string) {
	if !n.DeniesEgress() {
		directions = append(directions, "Egress")
	}
	if !n.Fenced() {
		directions = append(directions, "Ingress")
	}
	return directions
}

// paths returns the prefixes that Seldon and KServe give the namespace's models on a shared gateway.
func (n guardedNamespace) paths() []string {
	paths := []string{"/seldon/" + n.Name + "/", "/publishers/" + n.Name + "/"}
	if n.OwnsPathOfItsName() {
		paths = append(paths, "/"+n.Name+"/")
	}
	return paths
}

func (n guardedNamespace) clusterDomains() []string {
	if knative := n.generator.fleet.Spec.Mesh.Knative; knative != nil {
		return []string{knative.ClusterDomain}
	}
	return []string{"cluster.local"}
}

// images returns the repositories of the images that the set puts in the tenant's namespaces.
// A controller may make pods in another of those than its own.
func (n guardedNamespace) images() (repositories []string) {
	if n.Allow.Registries == nil {
		return nil
	}
	for _, object := range n.trusted {
		if !slices.Contains(n.Tenant.NamespaceNames(), manifest.IDOf(object).Namespace) {
			continue
		}
		// Images writes to the scalars that it reads, and drafts share those.
		for _, image := range operator.Images(manifest.CloneObject(object)) {
			if named, err := reference.ParseNormalizedNamed(image); err == nil {
				repositories = append(repositories, named.Name())
			}
		}
	}
	return repositories
}

func (n guardedNamespace) istioImages() []string {
	resolved := n.generator.fleet
	if !resolved.Mesh().Sidecars {
		return nil
	}
	if images := resolved.Spec.Guardrails.IstioImages; images != nil {
		return images
	}
	var images []string
	for _, hub := range []string{"docker.io/istio", "gcr.io/istio-release", "registry.istio.io/release"} {
		images = append(images, hub+"/proxyv2", operator.Mirrored(hub+"/proxyv2", resolved.Spec.Images.Mirrors))
	}
	return images
}

func (n guardedNamespace) storageClasses() []string {
	return n.withOwnValues(n.Allow.StorageClasses, "storageClassName")
}

func (n guardedNamespace) priorityClasses() []string {
	return n.withOwnValues(n.Allow.PriorityClasses, "priorityClassName")
}

// withOwnValues adds to a list of allowed names those that the set's own objects in the namespace give a field.
func (n guardedNamespace) withOwnValues(allowed []string, field string) []string {
	if allowed == nil {
		return limitedTo(nil)
	}
	allowed = slices.Clone(allowed)
	for object := range n.among(slices.Values(n.trusted)) {
		manifest.Walk(object.YNode(), func(node *yaml.Node) {
			if name := manifest.Text(node, field); isWord(name) {
				allowed = append(allowed, name)
			}
		})
	}
	return allowed
}

func (n guardedNamespace) operatorResources() (resources []string) {
	for _, choice := range n.Operators {
		for _, resource := range n.generator.Template(choice.Release).CustomResources {
			resources = append(resources, resource.String())
		}
	}
	return resources
}

// among yields those of some objects that are in the namespace.
func (n guardedNamespace) among(objects iter.Seq[*yaml.RNode]) iter.Seq[*yaml.RNode] {
	return func(yield func(*yaml.RNode) bool) {
		for object := range objects {
			if manifest.Text(object.YNode(), "metadata", "namespace") == n.Name && !yield(object) {
				return
			}
		}
	}
}

// objectsThat returns KIND/NAME for some of the set's objects in the namespace.
func (n guardedNamespace) objectsThat(match func(*yaml.RNode) bool) (names []string) {
	for object := range n.among(n.unit.All()) {
		if id := manifest.IDOf(object); match(object) && isWord(id.Name) {
			names = append(names, id.Kind+"/"+id.Name)
		}
	}
	return names
}

func isScalable(object *yaml.RNode) bool {
	return kinds.Of(object) == "Deployment" || kinds.Of(object) == "StatefulSet"
}

// isFilledByOthers reports whether an object is created empty, for an operator or the tenant to write to.
func isFilledByOthers(object *yaml.RNode) bool {
	return isEmptyConfigMap(object) ||
		holdsData(object) && manifest.Annotation(object, manifest.FluxApplyAnnotation) == manifest.FluxIfNotPresent
}

func limitedTo(allowed []string) []string {
	if allowed == nil {
		return []string{anyValue}
	}
	return allowed
}

// isWord keeps text from a patch, which package fleet has not checked, from standing for several entries or for any.
func isWord(text string) bool { return text != "" && !strings.ContainsAny(text, " "+anyValue) }
