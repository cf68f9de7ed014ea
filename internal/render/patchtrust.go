package render

import (
	"fmt"
	"reflect"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/manifest"
)

// checkTrusted covers what an audit of one unit has to take on trust: that an opening
// is still the one that was intended, and that the etcd identity is the namespace's own.
func (a *patchAudit) checkTrusted(unit patchedUnit) {
	var plain []*yaml.RNode
	for _, object := range unit.Objects() {
		fields, what := trustedFields(object)
		if unit.Patched[object] == nil || fields == nil {
			continue
		}
		if plain == nil {
			plain = a.unpatched(unit.tenant).Objects()
		}
		id := manifest.IDOf(object)
		i := slices.IndexFunc(plain, func(other *yaml.RNode) bool { return manifest.IDOf(other) == id })
		if i < 0 || slices.ContainsFunc(fields, func(path []string) bool { return !sameAt(object, plain[i], path) }) {
			a.refuse(unit.Patched[object], fmt.Sprintf("breaks isolation: it changes %s in %s", what, id))
		}
	}
}

func trustedFields(object *yaml.RNode) (paths [][]string, what string) {
	node := object.YNode()
	switch kind := manifest.IDOf(object).Kind; {
	case manifest.Annotation(object, manifest.IntendedAnnotation) != "":
		return [][]string{{"spec"}}, "what was opened on purpose"
	case kind == "Certificate" && manifest.Text(node, "spec", "issuerRef", "kind") == "ClusterIssuer":
		for _, name := range []string{"commonName", "literalSubject", "subject", "dnsNames", "ipAddresses", "uris", "isCA", "usages"} {
			paths = append(paths, []string{"spec", name})
		}
		return paths, "what a shared issuer signs"
	case kind == "ExternalSecret":
		return [][]string{{"spec", "data"}, {"spec", "dataFrom"}, {"spec", "target", "template", "data"}}, "whose credentials are fetched"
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
