package render_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/render"
	"tenantset.dev/tenantset/internal/source"
	"tenantset.dev/tenantset/internal/testenv"
)

// renderWidgets renders a tenant with the operator in the folder widgets, whose install has more objects.
func renderWidgets(t *testing.T, moreObjects, moreSpec string, moreFiles map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	write := func(name, text string) {
		testenv.Must(t, os.WriteFile(filepath.Join(dir, "widgets", name), []byte(text), 0o644))
	}
	testenv.Must(t, os.Mkdir(filepath.Join(dir, "widgets"), 0o755))
	write("install.yaml", pickyInstall+"---\n"+moreObjects)
	for name, text := range moreFiles {
		write(name, text)
	}
	documents, err := manifest.Parse("set.yaml", []byte(setHead+
		"  operators: [{name: widgets, source: widgets, watch: {env: NAMESPACE}}]\n  tenants: [{name: a}]\n"+moreSpec))
	testenv.Must(t, err)
	plan, err := render.Prepare(render.Input{Documents: documents, Sources: source.Folder(dir), Form: render.Text})
	testenv.Must(t, err)
	var out bytes.Buffer
	testenv.Must(t, plan.Write(&out))
	return out.String()
}

func TestJobsOfAnyGroupStayOutOfTheMesh(t *testing.T) {
	const pod = "{template: {spec: {restartPolicy: Never, containers: [{name: c, image: c:1}]}}}"
	specs := map[string]string{"Job": pod, "CronJob": "{schedule: '@daily', jobTemplate: {spec: " + pod + "}}"}
	for kind, spec := range specs {
		for _, version := range []string{"batch/v1", "example.com/v1"} {
			object := fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: j, namespace: system}, spec: %s}",
				version, kind, spec)
			output := renderWidgets(t, object, "  mesh: {mode: Sidecar}\n", nil)
			_, job, _ := strings.Cut(output, "kind: "+kind+"\n")
			if job, _, _ = strings.Cut(job, "---"); !strings.Contains(job, `sidecar.istio.io/inject: "false"`) {
				t.Errorf("the %s of %s would get a sidecar:\n%s", kind, version, job)
			}
		}
	}
}

// kustomize reads a schema from a comment, and keeps the one that a kustomization names for the whole process.
func TestASourcesSchemaChangesNoPatchOfTheSet(t *testing.T) {
	const (
		merged = `{"type":"array","x-kubernetes-patch-strategy":"merge","x-kubernetes-patch-merge-key":"name"}`
		widget = "apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: w, namespace: system}\n" +
			"spec:\n  parts: [{name: old}]"
		schema = `{"definitions": {"Widget": {"properties": {"spec": {"properties": {"parts": ` + merged + `}}},
			"x-kubernetes-group-version-kind": [{"group": "example.com", "version": "v1", "kind": "Widget"}]}}}`
		patches = `  defaults:
    patches:
    - {target: {kind: Widget}, patch: "{spec: {parts: [{name: new}]}}"}
    - target: {kind: Deployment}
      patch: "{spec: {template: {spec: {containers: [{name: manager, args: [--patched]}]}}}}"
`
	)
	for name, output := range map[string]func(*testing.T) string{
		"comment": func(t *testing.T) string { return renderWidgets(t, widget+" # "+merged, patches, nil) },
		"openapi": func(t *testing.T) string {
			return renderWidgets(t, widget, patches, map[string]string{
				"kustomization.yaml": "{resources: [install.yaml], openapi: {path: schema.json}}", "schema.json": schema,
			})
		},
	} {
		t.Run(name, func(t *testing.T) {
			text := output(t)
			parts := map[string]bool{"name: new": true, "name: old": false, "--patched": true, "widgets:1": true}
			for part, wanted := range parts {
				if strings.Contains(text, part) != wanted {
					t.Errorf("has %q: %t, want %t", part, !wanted, wanted)
				}
			}
		})
	}
}
