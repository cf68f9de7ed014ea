package live

import (
	"encoding/json"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/manifest"
)

// redacted returns a Secret's metadata without others' annotations, since `kubectl apply`, kapp and more copy the
// whole Secret into one. Its data has the keys that its managedFields name, each with an empty value. Without
// managedFields the keys are unknown, and it has no data at all.
func redacted(text json.RawMessage) json.RawMessage {
	secret, metadata := manifest.Map(), manifest.Get(manifest.Value(text), "metadata")
	annotations := manifest.Map()
	for key, value := range manifest.Fields(metadata, "annotations") {
		if isHarmless(key) {
			manifest.Set(annotations, value, key)
		}
	}
	manifest.Set(metadata, annotations, "annotations")
	manifest.Set(secret, metadata, "metadata")
	if managers := manifest.Items(metadata, "managedFields"); len(managers) > 0 {
		manifest.Set(secret, keysOf(managers), "data")
	}
	manifest.Delete(metadata, "managedFields")
	text, _ = manifest.AppendJSON(nil, secret) // Nodes made from JSON cannot fail.
	return text
}

func keysOf(managers []*yaml.Node) *yaml.Node {
	keys := manifest.Map()
	for _, manager := range managers {
		// A server-side apply owns the keys under the name by which it wrote them.
		for _, part := range []string{"f:data", "f:stringData"} {
			for field := range manifest.Fields(manager, "fieldsV1", part) {
				if key, isKey := strings.CutPrefix(field, "f:"); isKey {
					manifest.SetText(keys, "", key)
				}
			}
		}
	}
	return keys
}

// isHarmless reports the annotations of a Secret that status reads. None is a copy of its data.
func isHarmless(annotation string) bool {
	return annotation == manifest.FluxPruneAnnotation || strings.HasPrefix(annotation, manifest.MarkPrefix)
}
