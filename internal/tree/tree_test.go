package tree_test

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/testenv"
	"tenantset.dev/tenantset/internal/tree"
)

// sampleSet stands for a render of retired tenants, which may come and go. Each has
// the named components, and every object holds the text.
func sampleSet(text string, components []string, tenants ...string) tree.Render {
	records := []manifest.Record{{Unit: manifest.SharedUnit, Set: "ml"}}
	for _, name := range tenants {
		records = append(records,
			manifest.Record{Unit: name, Set: "ml", Namespaces: []manifest.NamespaceRecord{{Name: name, State: "Retired"}}})
	}
	render := tree.Render{Records: records}
	render.Unit = func(name string) (*manifest.Unit, error) {
		unit := &manifest.Unit{Name: name}
		for _, component := range components {
			object := yaml.NewRNode(manifest.Map())
			manifest.SetText(object.YNode(), "ConfigMap", "kind")
			manifest.SetText(object.YNode(), text, "metadata", "name")
			unit.Add(component, object)
		}
		return unit, nil
	}
	render.Units = func(yield func(*manifest.Unit, error) bool) {
		for _, record := range records {
			if !yield(render.Unit(record.Unit)) {
				return
			}
		}
	}
	return render
}

func write(t *testing.T, dir string, render tree.Render) []tree.Change {
	t.Helper()
	changes, err := tree.Write(t.Context(), dir, render)
	testenv.Must(t, err)
	return changes
}

func put(t *testing.T, dir, file, text string) {
	t.Helper()
	testenv.Must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, file)), 0o755))
	testenv.Must(t, os.WriteFile(filepath.Join(dir, file), []byte(text), 0o644))
}

func fresh(t *testing.T, render tree.Render) map[string]string {
	t.Helper()
	dir := t.TempDir()
	write(t, dir, render)
	return testenv.Files(t, dir)
}

func wantContents(t *testing.T, dir string, want map[string]string) {
	t.Helper()
	if diff := cmp.Diff(want, testenv.Files(t, dir)); diff != "" {
		t.Errorf("the tree differs (-want +got):\n%s", diff)
	}
}

// wantRefusal also checks that nothing changed, and that Check refuses too.
func wantRefusal(t *testing.T, dir string, render tree.Render, message string) {
	t.Helper()
	before := testenv.Files(t, dir)
	_, checked := tree.Check(t.Context(), dir, render)
	_, written := tree.Write(t.Context(), dir, render)
	for _, err := range []error{checked, written} {
		if err == nil || !strings.Contains(err.Error(), message) {
			t.Errorf("got %v, want an error with %q", err, message)
		}
	}
	wantContents(t, dir, before)
}

func TestUnchangedFilesAreNotRewritten(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, sampleSet("v1", []string{"a"}, "fraud"))
	file, past := filepath.Join(dir, "tenants/fraud/a.yaml"), time.Unix(1e9, 0)
	testenv.Must(t, os.Chtimes(file, past, past))
	put(t, dir, "shared/a.yaml", strings.ReplaceAll(testenv.Files(t, dir)["shared/a.yaml"], "\n", "\r\n"))

	for _, change := range write(t, dir, sampleSet("v1", []string{"a"}, "fraud", "search")) {
		if change.Action != tree.Created || tree.UnitOf(change.File) != "search" {
			t.Errorf("adding a tenant %s %s", change.Action, change.File)
		}
	}
	if info, err := os.Stat(file); err != nil || !info.ModTime().Equal(past) {
		t.Errorf("an unchanged file was written again (%v)", err)
	}
}

func TestOnlyOurFilesAreDeleted(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, sampleSet("v1", []string{"a", "b", "groups/1/c"}, "fraud", "gone"))
	written := testenv.Files(t, dir)
	theirs := map[string]string{
		"README.md":                         "mine",
		"tenants/OWNERS":                    "mine",
		"tenants/gone/notes.yaml":           "mine",
		"tenants/fraud/copy.yaml":           written["tenants/fraud/b.yaml"],
		"tenants/backup/b.yaml":             written["tenants/fraud/b.yaml"],
		"tenants/backup/" + tree.RecordFile: written["tenants/fraud/"+tree.RecordFile],
	}
	for file, text := range theirs {
		put(t, dir, file, text)
	}
	put(t, dir, "tenants/fraud/a.yaml", "edited by hand")
	put(t, dir, "tenants/gone/"+tree.RecordFile,
		strings.Replace(written["tenants/gone/"+tree.RecordFile], "- a.yaml", "- ../../README.md", 1))

	next := sampleSet("v1", []string{"a"}, "fraud")
	write(t, dir, next)
	maps.Copy(theirs, fresh(t, next))
	wantContents(t, dir, theirs)
}

func TestRefusals(t *testing.T) {
	first := sampleSet("v1", []string{"a"}, "fraud")
	next := sampleSet("v2", []string{"a", "b"}, "search")
	record := "tenants/fraud/" + tree.RecordFile
	for name, test := range map[string]struct {
		prepare func(t *testing.T, dir string)
		message string
	}{
		"someone's file": {
			func(t *testing.T, dir string) { put(t, dir, "shared/b.yaml", "mine") }, "b.yaml: is in the way",
		},
		"a file for a folder": {
			func(t *testing.T, dir string) { put(t, dir, "tenants/search", "mine") }, "search: is in the way",
		},
		"a link for a folder": {func(t *testing.T, dir string) {
			testenv.Must(t, os.Symlink(t.TempDir(), filepath.Join(dir, "tenants/search")))
		}, "search: is in the way"},
		"a damaged record": {
			func(t *testing.T, dir string) { put(t, dir, record, "<<<<<<< HEAD\n") }, "is not a unit's record",
		},
		"a missing record": {
			func(t *testing.T, dir string) { testenv.Must(t, os.Remove(filepath.Join(dir, record))) }, "is missing",
		},
		"a later format": {func(t *testing.T, dir string) {
			put(t, dir, record, "apiVersion: tenantset.dev/v2\nkind: UnitRecord\nspec: []\n")
		}, `has the format "tenantset.dev/v2"`},
		"an active tenant": {func(t *testing.T, dir string) {
			put(t, dir, record, strings.Replace(testenv.Files(t, dir)[record], "Retired", "Active", 1))
		}, "tenant fraud (namespace fraud) is gone"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			write(t, dir, first)
			test.prepare(t, dir)
			wantRefusal(t, dir, next, test.message)
		})
	}
}

func TestRenameMustEmptyTheOldFolder(t *testing.T) {
	dir := t.TempDir()
	before, after := sampleSet("v1", []string{"a"}, "old"), sampleSet("v1", []string{"a"}, "new")
	before.Records[1].Namespaces[0].State = "Active"
	after.Records[1].Namespaces, after.Records[1].RenamedFrom = before.Records[1].Namespaces, "old"
	write(t, dir, before)
	put(t, dir, "tenants/old/README.md", "mine")
	wantRefusal(t, dir, after, "README.md: would keep the folder of old alive")

	testenv.Must(t, os.Remove(filepath.Join(dir, "tenants/old/README.md")))
	write(t, dir, after)
	if _, err := os.Stat(filepath.Join(dir, "tenants/old")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the old folder is still there (%v)", err)
	}
}

func TestLateErrorChangesNothing(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, sampleSet("v1", []string{"a"}, "fraud"))
	failing := sampleSet("v2", []string{"a", "b"}, "fraud", "search")
	units := failing.Units
	failing.Units = func(yield func(*manifest.Unit, error) bool) {
		units(yield)
		yield(nil, errors.New("the last unit failed"))
	}
	wantRefusal(t, dir, failing, "the last unit failed")
}

// A killed run has made some first part of its changes. The next one may have another input.
func TestEveryInterruptionIsRepaired(t *testing.T) {
	first := sampleSet("v1", []string{"a", "b"}, "fraud", "gone")
	killed := sampleSet("v2", []string{"a", "c"}, "fraud", "search")
	target := fresh(t, killed)
	for _, next := range []tree.Render{first, killed, sampleSet("v3", []string{"d"}, "other")} {
		want := fresh(t, next)
		for done, all := 0, 1; done <= all; done++ {
			dir := t.TempDir()
			write(t, dir, first)
			changes, err := tree.Check(t.Context(), dir, killed)
			testenv.Must(t, err)
			all = len(changes)
			put(t, dir, ".tenantset-staging/0", "half a fi")
			for _, change := range changes[:done] {
				if change.Action == tree.Deleted {
					testenv.Must(t, os.Remove(filepath.Join(dir, change.File)))
				} else {
					put(t, dir, change.File, target[change.File])
				}
			}
			write(t, dir, next)
			wantContents(t, dir, want)
		}
	}
}

func TestRunsAtOnceLeaveOneOfThem(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "out")
	var runs sync.WaitGroup
	var outcomes []map[string]string
	var renders []tree.Render
	for i := range 8 {
		name := fmt.Sprint("run", i)
		renders = append(renders, sampleSet(name, []string{"a", name}, "fraud", "search", name))
		outcomes = append(outcomes, fresh(t, renders[i]))
	}
	for _, render := range renders {
		runs.Go(func() {
			if _, err := tree.Write(t.Context(), dir, render); err != nil {
				t.Error(err)
			}
		})
	}
	runs.Wait()
	got := testenv.Files(t, dir)
	if !slices.ContainsFunc(outcomes, func(outcome map[string]string) bool { return maps.Equal(outcome, got) }) {
		t.Errorf("the tree is a mixture: %v", slices.Sorted(maps.Keys(got)))
	}
}

func TestReadGivesBackWhatWasWritten(t *testing.T) {
	dir := t.TempDir()
	render := sampleSet("no", []string{"a", "groups/1/b", "kustomization"}, "yes")
	write(t, dir, render)
	put(t, dir, "tenants/yes/theirs.yaml", "kind: Secret")
	read, err := tree.Read(dir)
	testenv.Must(t, err)
	for i := range render.Records {
		render.Records[i].Files = []string{"kustomization.yaml", "a.yaml", "kustomization_.yaml"}
	}
	if diff := cmp.Diff(render.Records, read.Records); diff != "" {
		t.Errorf("the records differ (-want +got):\n%s", diff)
	}
	unit, err := read.Unit("yes")
	testenv.Must(t, err)
	if got := unit.Objects(); len(got) != 3 || manifest.IDOf(got[0]).Name != "no" {
		t.Errorf("read %d objects: %v", len(got), got)
	}
}
