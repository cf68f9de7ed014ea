package manifest

import (
	"strings"
	"testing"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

func TestChangingACopyChangesNoOther(t *testing.T) {
	original, err := ParseValue("{metadata: {labels: {a: old, $k: b}}, list: [[$v], [], {c: 1}], end: {}}")
	if err != nil {
		t.Fatal(err)
	}
	copier := NewCopier(original, func(text string) bool { return strings.HasPrefix(text, "$") })
	changed, other := copier.Copy(strings.ToUpper), copier.Copy(func(text string) string { return text[1:] })
	Labels("a", "new", "z", "more").PutOn(yaml.NewRNode(changed))
	SetText(changed, "e", "end", "d")
	SetText(changed, "g", "f")
	Delete(Items(changed, "list")[2], "c")
	for node, want := range map[*yaml.Node]string{
		original: `{"metadata":{"labels":{"a":"old","$k":"b"}},"list":[["$v"],[],{"c":1}],"end":{}}`,
		other:    `{"metadata":{"labels":{"a":"old","k":"b"}},"list":[["v"],[],{"c":1}],"end":{}}`,
		changed:  `{"metadata":{"labels":{"a":"new","$K":"b","z":"more"}},"list":[["$V"],[],{}],"end":{"d":"e"},"f":"g"}`,
	} {
		if got, _ := AppendJSON(nil, node); string(got) != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}
