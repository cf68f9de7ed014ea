package invariants_test

import (
	"encoding/json"
	"reflect"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
	yaml12 "sigs.k8s.io/kustomize/kyaml/yaml"
)

func checkStrings(t *rapid.T, base *rendering) {
	for _, o := range base.objects(t) {
		if as12 := readAsYAML12(t, o.text); !reflect.DeepEqual(o.Object, as12) {
			t.Fatalf("YAML 1.1 and 1.2 read %s differently:\n%s", o, cmp.Diff(o.Object, as12))
		}
		// Both versions would agree on a name that lost its quotes and became a number. Decoding then fails.
		if labels := o.metadata(t).Labels; labels[setLabel] != base.set.Name {
			t.Fatalf("%s of set %q has the labels %v", o, base.set.Name, labels)
		}
	}
}

// readAsYAML12 goes through JSON, so that numbers have the type that they have in an object.
func readAsYAML12(t *rapid.T, text string) (values map[string]any) {
	var parsed map[string]any
	must(t, yaml12.Unmarshal([]byte(text), &parsed))
	asJSON, err := json.Marshal(parsed)
	must(t, err)
	must(t, json.Unmarshal(asJSON, &values))
	return values
}
