package gitops

import (
	"cmp"
	"maps"
	"strconv"
	"strings"

	"github.com/fluxcd/pkg/envsubst"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/audit/cluster"
	"tenantset.dev/tenantset/internal/manifest"
)

const (
	// bootstrapName is the name of the source that flux bootstrap makes for the repository itself.
	bootstrapName  = "flux-system"
	fluxSourceAPI  = "source.toolkit.fluxcd.io"
	substituteMark = "kustomize.toolkit.fluxcd.io/substitute"
	// capsuleReconciler's kubeconfig leads through Capsule's proxy to the cluster that it is on.
	capsuleReconciler = "gitops-reconciler"
)

func fluxApplication(o object) application {
	spec := manifest.Get(o.Object.YNode(), "spec")
	app := application{
		object: o, id: manifest.IDOf(o.Object), isFlux: true, spec: spec, path: manifest.Text(spec, "path"), recurse: true,
		changes: types.Kustomization{
			Namespace: manifest.Text(spec, "targetNamespace"), Components: manifest.Texts(spec, "components"),
			NamePrefix: manifest.Text(spec, "namePrefix"), NameSuffix: manifest.Text(spec, "nameSuffix"),
			Patches:           patchesOf(manifest.Items(spec, "patches")),
			CommonAnnotations: textMapOrNil(spec, "commonMetadata", "annotations"),
		},
	}
	if labels := textMapOrNil(spec, "commonMetadata", "labels"); labels != nil {
		app.changes.Labels = []types.Label{{Pairs: labels}}
	}
	app.cluster = strings.TrimSuffix(manifest.Text(spec, "kubeConfig", "secretRef", "name"), "-kubeconfig")
	if app.cluster == capsuleReconciler {
		app.cluster = ""
	}
	return app
}

// sourceID returns the GitRepository, OCIRepository or Bucket of a Flux Kustomization.
func sourceID(kustomization *yaml.RNode) manifest.ID {
	reference := manifest.TextMap(kustomization.YNode(), "spec", "sourceRef")
	return manifest.ID{
		Group: fluxSourceAPI, Kind: reference["kind"], Name: reference["name"],
		Namespace: cmp.Or(reference["namespace"], manifest.IDOf(kustomization).Namespace),
	}
}

func revisionOf(source *yaml.Node) string {
	reference := manifest.TextMap(source, "spec", "ref")
	return cmp.Or(reference["commit"], reference["name"], reference["semver"], reference["tag"], reference["branch"])
}

// variables are those of a Flux Kustomization's postBuild.
type variables struct {
	values map[string]string
	// isPartial says that some come from a Secret, or from a ConfigMap that is not in the input.
	isPartial bool
	// mayOverride says that one of those is more than an optional ConfigMap, so that a default is likely not used.
	mayOverride bool
}

// variablesOf never takes a value from a Secret, since findings would print it.
func variablesOf(app application, find func(manifest.ID) *yaml.Node) variables {
	found := variables{values: map[string]string{}}
	for _, from := range manifest.Items(app.spec, "postBuild", "substituteFrom") {
		id := manifest.ID{Kind: manifest.Text(from, "kind"), Namespace: app.id.Namespace, Name: manifest.Text(from, "name")}
		if configMap := find(id); id.Kind == "ConfigMap" && configMap != nil && manifest.Get(configMap, "sops") == nil {
			maps.Copy(found.values, manifest.TextMap(configMap, "data"))
		} else {
			isAbsent := id.Kind == "ConfigMap" && configMap == nil && manifest.IsTrue(from, "optional")
			found.isPartial, found.mayOverride = true, found.mayOverride || !isAbsent
		}
	}
	maps.Copy(found.values, manifest.TextMap(app.spec, "postBuild", "substitute"))
	return found
}

// substitute returns an object with its variables filled in, or nil if that changes nothing. A variable whose value
// the input may lack stays as it is written, or gets its default, and isUnfilled reports it.
func (v variables) substitute(o *yaml.RNode) (filled *yaml.RNode, isUnfilled bool) {
	isOff := manifest.Label(o, substituteMark) == "disabled" || manifest.Annotation(o, substituteMark) == "disabled"
	if len(v.values) == 0 && !v.isPartial || isOff || !cluster.HasVariable(o.YNode()) {
		return nil, false
	}
	filled = manifest.CloneObject(o)
	manifest.Walk(filled.YNode(), func(node *yaml.Node) {
		for i, inner := range node.Content {
			if !strings.Contains(inner.Value, "${") {
				continue
			}
			text, isKnown := v.fill(inner.Value)
			inner.Value, isUnfilled = text, isUnfilled || !isKnown
			// Flux substitutes in the text, so a port becomes a number. No rule reads another number.
			isPort := i%2 == 1 && strings.HasSuffix(strings.ToLower(node.Content[i-1].Value), "port")
			if _, err := strconv.Atoi(inner.Value); err == nil && isPort {
				inner.Tag, inner.Style = yaml.NodeTagInt, 0
			}
		}
	})
	return filled, isUnfilled
}

func (v variables) fill(text string) (_ string, isKnown bool) {
	isKnown = true
	filled, err := envsubst.Eval(text, func(name string) (string, bool) {
		value, known := v.values[name]
		if !known && v.isPartial {
			if isKnown = false; v.mayOverride || !hasDefault(text, name) {
				return "${" + name + "}", true
			}
		}
		return strings.ReplaceAll(value, "\n", ""), true
	})
	if err != nil {
		return text, false
	}
	return filled, isKnown
}

func hasDefault(text, name string) bool {
	start := "${" + name
	return strings.Contains(text, start+":=") || strings.Contains(text, start+":-") || strings.Contains(text, start+"=")
}
