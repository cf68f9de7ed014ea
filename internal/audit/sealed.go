package audit

import (
	"cmp"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/audit/cluster"
	"tenantset.dev/tenantset/internal/manifest"
)

const (
	// sealedPatch, on a Secret, has the controller keep other writers' keys. sealedManaged lets it take the Secret over.
	sealedPatch   = "sealedsecrets.bitnami.com/patch"
	sealedManaged = "sealedsecrets.bitnami.com/managed"
)

func (s *secret) addSealed(object *cluster.Object) {
	s.sealed = object
	for key, text := range manifest.TextMap(object.Node, "spec", "template", "data") {
		s.values[key] = cmp.Or(s.values[key], text)
	}
	s.supply(s.sealedKeys()...)
	// The old format seals a whole Secret, with its keys' names.
	s.hasUnlistedKeys = s.hasUnlistedKeys || object.Get("spec", "data") != nil
}

func (s *secret) sealedKeys() []string {
	return slices.Concat(keysOf(s.sealed.Get("spec", "encryptedData")), keysOf(s.sealed.Get("spec", "template", "data")))
}

func keysOf(mapping *yaml.Node) []string { return slices.Collect(maps.Keys(manifest.TextMap(mapping))) }

// ciphertext is empty for a key that is not sealed. Equal ones hold one value; different ones may too.
func (s *secret) ciphertext(key string) string {
	if s.sealed == nil {
		return ""
	}
	return s.sealed.Text("spec", "encryptedData", key)
}

// sealedConflicts returns the writers that a SealedSecret undoes, or that keep it from writing at all.
func (s *secret) sealedConflicts() []cluster.Pair {
	if s.sealed == nil {
		return nil
	}
	marked := func(annotation string) bool {
		return s.sealed.Text("spec", "template", "metadata", "annotations", annotation) == "true" && s.declared == nil ||
			s.declared != nil && s.declared.Annotation(annotation) == "true" ||
			s.certificate != nil && s.certificate.Text("spec", "secretTemplate", "annotations", annotation) == "true"
	}
	var pairs []cluster.Pair
	compare := func(writer *cluster.Object, exclusive bool, keys ...string) {
		if exclusive || !marked(sealedPatch) || sets.New(keys...).HasAny(s.sealedKeys()...) {
			pairs = append(pairs, cluster.Pair{First: writer, Second: s.sealed})
		}
	}
	if s.certificate != nil {
		compare(s.certificate, false, "tls.crt", "tls.key", "ca.crt")
	}
	if s.external != nil {
		fetched := secret{values: map[string]string{}}
		fetched.addExternal(s.external)
		compare(s.external, s.isOwnedByExternal(), slices.Collect(maps.Keys(fetched.values))...)
	}
	if file := s.declared; file != nil && !file.Live {
		written := file.Source.YNode()
		keys := slices.Concat(keysOf(manifest.Get(written, "data")), keysOf(manifest.Get(written, "stringData")))
		if len(keys) > 0 || !marked(sealedManaged) {
			compare(file, false, keys...)
		}
	}
	return pairs
}
