package gitops

import (
	"cmp"
	"regexp"
	"strings"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/audit"
	"tenantset.dev/tenantset/internal/audit/cluster"
	"tenantset.dev/tenantset/internal/manifest"
)

// application is a Flux Kustomization, or one source of an Argo CD Application: an order to apply a folder.
type application struct {
	object
	id     manifest.ID
	isFlux bool
	// url is "" until Flux's source is found.
	url, revision, path string
	// cluster is the one that gets the objects, or "" for the one that the application is on.
	cluster string
	// changes are made on top of the folder. Their components are relative to it.
	changes types.Kustomization
	// The rest is Argo CD's.
	namespace        string
	recurse          bool
	include, exclude string
	// spec is the Application's, also where an ApplicationSet makes it.
	spec *yaml.Node
}

// isApplication reports an object whose own objects are elsewhere.
func isApplication(document manifest.Document) bool {
	kind := manifest.Text(document.Object.YNode(), "kind")
	return kind == "Kustomization" && isFluxKustomization(document) ||
		(kind == "Application" || kind == "ApplicationSet") && manifest.IDOf(document.Object).Group == "argoproj.io"
}

func isFluxKustomization(document manifest.Document) bool {
	id := manifest.IDOf(document.Object)
	return id.Group == "kustomize.toolkit.fluxcd.io" && id.Kind == "Kustomization"
}

// applicationsOf returns the applications that an object stands for, and what it installs that cannot be built.
func (r *reader) applicationsOf(o object, s *scope) (applications []application, gaps []audit.Gap) {
	id, node := manifest.IDOf(o.Object), o.Object.YNode()
	if isDelivery(o.Document) || o.from.isDump && cluster.IsLive(node) {
		return nil, nil // A tree's units are read where they lie, and a dump has the objects themselves.
	}
	switch id.Group + "/" + id.Kind {
	case "kustomize.toolkit.fluxcd.io/Kustomization":
		if cmp.Or(manifest.Get(node, "spec", "patchesStrategicMerge"), manifest.Get(node, "spec", "patchesJson6902")) != nil {
			gaps = append(gaps, gapAt(o, audit.GapTemplate, "has patches in a field that Flux dropped, which are not applied"))
		}
		return []application{fluxApplication(o)}, gaps
	case "argoproj.io/Application":
		return argoApplications(o, id, manifest.Get(node, "spec"))
	case "argoproj.io/ApplicationSet":
		return r.applicationsOfSet(o, s)
	case "helm.toolkit.fluxcd.io/HelmRelease", "helm.fluxcd.io/HelmRelease", "helm.cattle.io/HelmChart":
		gaps = append(gaps, gapAt(o, audit.GapHelm, "installs a Helm chart"))
	case "template.openshift.io/Template", "/Template", "fluxcd.controlplane.io/ResourceSet":
		gaps = append(gaps, gapAt(o, audit.GapTemplate, "is a template of other objects"))
	}
	return nil, gaps
}

var unitFolder = regexp.MustCompile(`(^|/)(shared|delivery(/groups/.)?|tenants/[^/]+)$`)

// isDelivery reports the objects by which a TenantSet has its own units applied, as opposed to a tenant's apps.
func isDelivery(o manifest.Document) bool {
	if manifest.Label(o.Object, manifest.SetLabel) == "" || !isApplication(o) {
		return false
	}
	spec := manifest.Get(o.Object.YNode(), "spec")
	return manifest.Label(o.Object, manifest.TenantLabel) == "" || manifest.Get(spec, "source", "plugin") != nil ||
		unitFolder.MatchString(cmp.Or(manifest.Text(spec, "path"), manifest.Text(spec, "source", "path")))
}

func gapAt(o object, reason audit.GapReason, message string) audit.Gap {
	message = strings.TrimSpace(manifest.IDOf(o.Object).String() + " " + message)
	return audit.Gap{Reason: reason, File: o.File, Line: o.Line(), Message: message}
}

// patchesOf reads the inline patches that Flux and Argo CD write as kustomize does.
func patchesOf(list []*yaml.Node) (patches []types.Patch) {
	for _, item := range list {
		patch := types.Patch{Patch: manifest.Text(item, "patch"), Target: selectorOf(manifest.Get(item, "target"))}
		patches = append(patches, patch)
	}
	return patches
}

func selectorOf(target *yaml.Node) *types.Selector {
	if target == nil {
		return nil
	}
	field := manifest.TextMap(target)
	selector := &types.Selector{LabelSelector: field["labelSelector"], AnnotationSelector: field["annotationSelector"]}
	selector.Group, selector.Version, selector.Kind = field["group"], field["version"], field["kind"]
	selector.Name, selector.Namespace = field["name"], field["namespace"]
	return selector
}

// textMapOrNil is nil for no entries, so that changes which change nothing are the zero value.
func textMapOrNil(node *yaml.Node, path ...string) map[string]string {
	if texts := manifest.TextMap(node, path...); len(texts) > 0 {
		return texts
	}
	return nil
}
