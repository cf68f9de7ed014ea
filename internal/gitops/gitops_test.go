package gitops_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"tenantset.dev/tenantset/internal/gitops"
	"tenantset.dev/tenantset/internal/manifest"
)

// TestRepositories reads each archive of testdata/ as a Git checkout. Its comment is the PATHs and excludes, after any
// lines of explanation, and its file "want" is what describe gives.
func TestRepositories(t *testing.T) {
	archives, _ := filepath.Glob("testdata/*.txtar")
	if len(archives) == 0 {
		t.Fatal("no archives")
	}
	for _, name := range archives {
		archive, err := txtar.ParseFile(name)
		if err != nil {
			t.Fatal(err)
		}
		t.Run(filepath.Base(name), func(t *testing.T) {
			checkOut(t, archive)
			want, _ := os.ReadFile("want")
			var got strings.Builder
			for line := range strings.Lines(string(archive.Comment)) {
				if arguments, isCommand := strings.CutPrefix(line, "read "); isCommand {
					got.WriteString(line + describe(strings.Fields(arguments)...))
				}
			}
			if diff := cmp.Diff(string(want), got.String()); diff != "" || len(want) == 0 {
				t.Errorf("%s\ngot:\n%s", diff, got.String())
			}
		})
	}
}

func checkOut(t *testing.T, archive *txtar.Archive) {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "fleet")
	archive.Files = append(archive.Files, txtar.File{Name: ".git/HEAD"})
	if err := txtar.Write(archive, dir); err != nil {
		t.Fatal(err)
	}
	t.Chdir(dir)
}

// describe takes PATHs, and globs to exclude after a "!". It lists each cluster's objects and all that was left out.
func describe(arguments ...string) string {
	var paths, exclude, lines []string
	for _, argument := range arguments {
		if glob, isGlob := strings.CutPrefix(argument, "!"); isGlob {
			exclude = append(exclude, glob)
		} else {
			paths = append(paths, argument)
		}
	}
	in, err := gitops.Read(paths, nil, exclude, manifest.NewPool())
	if err != nil {
		return "error: " + err.Error() + "\n"
	}
	clusters := in.Clusters()
	if len(clusters) == 0 {
		clusters = []string{""}
	}
	for _, cluster := range clusters {
		var objects []string
		for _, document := range in.On(cluster) {
			text := fmt.Sprintf("  %s %s:%d", manifest.IDOf(document.Object), document.File, document.Line())
			if value := manifest.Text(document.Object.YNode(), "data", "v"); value != "" {
				text += " v=" + value
			}
			if in.Origins[document.Object].GuessedEntry != "" {
				text += " (guessed)"
			}
			objects = append(objects, text)
		}
		lines = slices.Concat(lines, []string{strings.TrimSpace("cluster " + cluster)}, slices.Sorted(slices.Values(objects)))
	}
	for _, gap := range in.Unseen.NotBuilt {
		lines = append(lines, fmt.Sprintf("%s %s:%d: %s", gap.Reason, gap.File, gap.Line, gap.Message))
	}
	for _, skipped := range in.Unseen.Skipped {
		lines = append(lines, fmt.Sprintf("skipped %s: %s", skipped.Reason, strings.Join(skipped.Files, " ")))
	}
	for _, warning := range in.Warnings {
		lines = append(lines, "warning: "+warning.Message)
	}
	return strings.Join(lines, "\n") + "\n"
}

func TestNothingIsFetchedOrRun(t *testing.T) {
	var calls atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { calls.Add(1) }))
	defer server.Close()
	const builtin = "{apiVersion: builtin, kind: PatchTransformer, metadata: {name: p}, path: URL/p.yaml}"
	for _, entry := range []string{
		"resources: [URL/a.yaml]", "Bases: [URL/org/repo.git//base]", "components: [URL/org/repo//c]",
		"patches: [{path: URL/p.yaml}]", "patchesStrategicMerge: [URL/p.yaml]", "crds: [URL/c.json]",
		"configMapGenerator: [{name: c, files: [k=URL/f]}]", "openapi: {path: URL/s.json}", "transformers: [builtin.yaml]",
		"replacements: [{path: URL/r.yaml}]", "helmCharts: [{name: c, repo: URL}]", "generators: [exec.yaml]",
		"transformers: [plugins]", "validators: [exec.yaml]",
	} {
		t.Run(entry, func(t *testing.T) {
			checkOut(t, txtar.Parse([]byte(strings.ReplaceAll(`
-- app/kustomization.yaml --
namespace: red
`+entry+`
-- app/builtin.yaml --
`+builtin+`
-- app/plugins/kustomization.yaml --
resources: [../exec.yaml]
-- app/exec.yaml --
apiVersion: example.com/v1
kind: Run
metadata: {name: run, annotations: {config.kubernetes.io/function: "exec: {path: ./run.sh}"}}
`, "URL", server.URL))))
			ran, _ := filepath.Abs("ran")
			if err := os.WriteFile("app/run.sh", []byte("#!/bin/sh\ntouch '"+ran+"'\n"), 0o700); err != nil {
				t.Fatal(err)
			}
			in, err := gitops.Read([]string{"."}, nil, nil, manifest.NewPool())
			if err != nil || len(in.Unseen.NotBuilt) == 0 {
				t.Errorf("it is not named as not built: %v\n%s", err, describe("."))
			}
			if _, err := os.Stat(ran); err == nil || calls.Swap(0) > 0 {
				t.Error("it fetched or ran something")
			}
		})
	}
}

func TestNothingOutsideTheCheckoutIsRead(t *testing.T) {
	checkOut(t, txtar.Parse([]byte(`
-- file/kustomization.yaml --
resources: [../../outside/cm.yaml]
-- base/kustomization.yaml --
resources: [../../outside]
-- linked/kustomization.yaml --
resources: [../.link/cm.yaml]
-- flux.yaml --
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: out, namespace: flux-system}
spec: {path: .link, sourceRef: {kind: GitRepository, name: flux-system}}
`)))
	outside := txtar.Parse([]byte("-- kustomization.yaml --\nresources: [cm.yaml]\n" +
		"-- cm.yaml --\n{apiVersion: v1, kind: ConfigMap, metadata: {name: private}}\n"))
	if err := txtar.Write(outside, "../outside"); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink("../outside", ".link"); err != nil {
		t.Fatal(err)
	}
	got := describe(".")
	if strings.Contains(got, "private") || strings.Count(got, "does not build") != 3 ||
		!strings.Contains(got, "not in this checkout") {
		t.Errorf("want four gaps and nothing from outside:\n%s", got)
	}
}

// Missing objects turn some errors into warnings, which an unknown value must not.
func TestAnUnknownValueIsNoMissingObject(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/flux-unknown.txtar")
	if err != nil {
		t.Fatal(err)
	}
	checkOut(t, archive)
	in, err := gitops.Read([]string{"."}, nil, nil, manifest.NewPool())
	if err != nil {
		t.Fatal(err)
	}
	if len(in.Unseen.NotBuilt) == 0 || in.Unseen.LacksObjects() {
		t.Errorf("want only gaps in values: %+v", in.Unseen.NotBuilt)
	}
}
