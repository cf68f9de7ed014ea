package tree

import (
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/manifest"
)

// checkEtcdSecrets reports a switch to existingSecret whose sync would delete the Secret that the user now fills.
func (g *guard) checkEtcdSecrets(was manifest.Record, before Side) error {
	switched := map[string]placement{}
	for _, namespace := range was.Namespaces {
		if now := g.placements[namespace.Name]; now.ExistingEtcdSecret && !namespace.ExistingEtcdSecret {
			switched[namespace.Name] = now
		}
	}
	if len(switched) == 0 {
		return nil
	}
	unit, err := before.Unit(was.Unit)
	if err != nil {
		return err
	}
	for _, object := range unit.Objects() {
		id := manifest.IDOf(object)
		now, affected := switched[id.Namespace]
		if patch := patchToKeepSecret(object); affected && id.Name == manifest.EtcdSecretName && patch != "" {
			g.Fail(below(now.At, "etcd"),
				"first give the tenant the patch `{target: {kind: "+id.Kind+", name: "+id.Name+"}, patch: '"+patch+
					"'}`, let that sync, and remove it in the commit that switches",
				"namespace %s would switch to existingSecret, and the sync would delete its Secret %s", id.Namespace, id.Name)
		}
	}
	return nil
}

// patchToKeepSecret returns what an object lacks for its Secret to stay when it leaves the output, or "".
func patchToKeepSecret(object *yaml.RNode) string {
	kept := manifest.Annotation(object, manifest.FluxPruneAnnotation) == "disabled" &&
		strings.Contains(manifest.Annotation(object, manifest.ArgoSyncOptionsAnnotation), "Prune=false")
	switch kind := manifest.IDOf(object).Kind; {
	case kind == "Secret" && !kept:
		return "{metadata: {annotations: {" + manifest.FluxPruneAnnotation + ": disabled, " +
			manifest.ArgoSyncOptionsAnnotation + ": Prune=false, argocd.argoproj.io/compare-options: IgnoreExtraneous}}}"
	case kind == "ExternalSecret" && manifest.Text(object.YNode(), "spec", "target", "creationPolicy") == "Owner":
		// The garbage collector deletes a Secret with its owner.
		return "{spec: {target: {creationPolicy: Orphan}}}"
	}
	return ""
}
