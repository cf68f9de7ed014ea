package render

import (
	"reflect"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/manifest"
)

// checkTrustedFields covers what an audit of one unit has to take on trust: that an opening
// is still the one that was intended, and that the etcd identity is the namespace's own.
func (b *auditBatch) checkTrustedFields(tenant patchedTenant) {
	for _, object := range tenant.unit.Objects() {
		change, patched := tenant.changes[object]
		if !patched || tenant.isListed(object) {
			continue
		}
		fields, what := trustedFields(object)
		if slices.ContainsFunc(fields, func(path []string) bool { return !sameAt(object, change.Before, path) }) {
			b.refuse(change.By, "breaks isolation: it changes %s in %s", what, manifest.IDOf(object))
		}
	}
}

func trustedFields(object *yaml.RNode) (paths [][]string, what string) {
	switch kind := manifest.IDOf(object).Kind; {
	case manifest.Annotation(object, manifest.IntendedAnnotation) != "":
		return [][]string{{"spec"}}, "what was opened on purpose"
	case kind == "Certificate" && manifest.Text(object.YNode(), "spec", "issuerRef", "kind") == "ClusterIssuer":
		signed := []string{"commonName", "literalSubject", "subject", "dnsNames", "ipAddresses", "uris", "isCA", "usages"}
		for _, name := range signed {
			paths = append(paths, []string{"spec", name})
		}
		return paths, "what a shared issuer signs"
	case kind == "ExternalSecret":
		paths = [][]string{{"spec", "data"}, {"spec", "dataFrom"}, {"spec", "target", "template", "data"}}
		return paths, "whose credentials are fetched"
	}
	return nil, ""
}

func sameAt(a, b *yaml.RNode, path []string) bool {
	var values [2]any
	for i, object := range [...]*yaml.RNode{a, b} {
		if node := manifest.Get(object.YNode(), path...); node != nil && manifest.Decode(node, &values[i]) != nil {
			return false
		}
	}
	return reflect.DeepEqual(values[0], values[1])
}
