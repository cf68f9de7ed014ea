package audit

import (
	"cmp"
	"maps"
	"slices"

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
	s.hasUnlistedKeys = s.hasUnlistedKeys || manifest.Get(object.Node, "spec", "data") != nil
}

func (s *secret) sealedKeys() []string {
	spec := manifest.Get(s.sealed.Node, "spec")
	return slices.AppendSeq(slices.Collect(maps.Keys(manifest.TextMap(spec, "encryptedData"))), maps.Keys(manifest.TextMap(spec, "template", "data")))
}

// ciphertext is empty for a key that is not sealed. Equal ones hold one value; different ones may too.
func (s *secret) ciphertext(key string) string {
	if s.sealed == nil {
		return ""
	}
	return manifest.Text(s.sealed.Node, "spec", "encryptedData", key)
}

// sealedConflicts returns the writers that a SealedSecret undoes, or that keep it from writing at all.
func (s *secret) sealedConflicts() []cluster.Pair {
	if s.sealed == nil {
		return nil
	}
	marked := func(annotation string) bool {
		return manifest.Text(s.sealed.Node, "spec", "template", "metadata", "annotations", annotation) == "true" && s.declared == nil ||
			s.declared != nil && s.declared.Annotation(annotation) == "true" ||
			s.certificate != nil && manifest.Text(s.certificate.Node, "spec", "secretTemplate", "annotations", annotation) == "true"
	}
	var pairs []cluster.Pair
	compare := func(writer *cluster.Object, exclusive bool, keys ...string) {
		if exclusive || !marked(sealedPatch) || slices.ContainsFunc(s.sealedKeys(), func(key string) bool { return slices.Contains(keys, key) }) {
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
		keys := slices.Collect(maps.Keys(manifest.TextMap(file.Source.YNode(), "data")))
		keys = slices.AppendSeq(keys, maps.Keys(manifest.TextMap(file.Source.YNode(), "stringData")))
		if len(keys) > 0 || !marked(sealedManaged) {
			compare(file, false, keys...)
		}
	}
	return pairs
}

// checkSealedCopies finds a sealed etcd_connection that was copied to another namespace, as the scope cluster-wide allows.
func (a *auditor) checkSealedCopies(all secrets) {
	first := map[string]*secret{}
	for _, s := range all.sorted() {
		text := s.ciphertext(connectionKey)
		other := first[text]
		if text == "" || other == nil {
			first[text] = s
			continue
		}
		if !a.tenancy.of[s.namespace].exists() {
			s, other = other, s
		}
		if a.tenancy.isForeign(s.namespace, a.tenancy.of[other.namespace]) {
			a.report(etcdSharedCredentials, s.sealed.At(nil), "%s has the same sealed %s as %s (%s), and so the same user and prefix", s.sealed, connectionKey, other.sealed, location(other.sealed))
		}
	}
}
