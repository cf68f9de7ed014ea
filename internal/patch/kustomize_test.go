package patch

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"tenantset.dev/tenantset/internal/manifest"
)

// Each @ is drawn, from few enough words that merge keys and tests often match.
const deployment = `{apiVersion: apps/v1, kind: Deployment, metadata: {name: a, labels: {x: @}, finalizers: [@, @]},
  spec: {template: {spec: {containers: [
    {name: @, args: [@], env: [{name: @, value: @}, {name: @}], ports: [{containerPort: 80, protocol: @}]},
    {name: @, image: @}]}}}}`

func TestMaskingChangesNoResult(t *testing.T) {
	inPod := func(fields string) string { return "{spec: {template: {spec: {" + fields + "}}}}" }
	patches := []string{
		"{metadata: {labels: {x: @, z: @}, finalizers: [@]}}",
		"{$patch: @}",
		inPod("containers: [{name: @, env: [{name: @, value: @}], args: [@]}]"),
		inPod("containers: [{name: @, $patch: @}]"),
		inPod("containers: [{name: @, ports: [{containerPort: @, protocol: @, name: @}]}]"),
		inPod("containers: @"),
		"[{op: test, path: /metadata/labels/x, value: @}, {op: add, path: /metadata/labels/z, value: @}]",
		"[{op: copy, from: /metadata/labels/x, path: /metadata/labels/z}, {op: @, path: /spec, value: @}]",
	}
	words := rapid.SampledFrom([]string{
		"a", "a", "a", "b", "b", "c", "80", `"80"`, `"no"`, `""`, "null", "delete", "replace", `"x\ny"`, maskPrefix + "0",
	})
	patcher := New()
	rapid.Check(t, func(t *rapid.T) {
		fill := func(text string) string {
			for strings.Contains(text, "@") {
				text = strings.Replace(text, "@", words.Draw(t, "word"), 1)
			}
			return text
		}
		objectText, patchText := fill(deployment), fill(rapid.SampledFrom(patches).Draw(t, "patch"))
		// The second input differs only in strings that are masked, so it takes the first one's result.
		for _, rename := range []*strings.Replacer{strings.NewReplacer(), strings.NewReplacer(" b", " d", "[b", "[d")} {
			object, _ := manifest.ParseValue(rename.Replace(objectText))
			content, _ := manifest.ParseValue(rename.Replace(patchText))
			got, gotErr := patcher.patched(object, content)
			want, wantErr := runKustomize(object, content)
			gotText, _ := manifest.AppendJSON(nil, got)
			wantText, _ := manifest.AppendJSON(nil, want)
			if string(gotText) != string(wantText) || fmt.Sprint(gotErr) != fmt.Sprint(wantErr) {
				t.Fatalf("%s on %s\ngot  %s %v\nwant %s %v", patchText, objectText, gotText, gotErr, wantText, wantErr)
			}
		}
	})
}
