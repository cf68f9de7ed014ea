package invariants_test

import (
	"regexp"
	"slices"
	"strings"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"tenantset.dev/tenantset/internal/testenv/randomset"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// checkAllOrNothing gives each way of rendering a set with a fault. The second run has the
// tenants in another order, which must not matter to the errors.
func checkAllOrNothing(t *rapid.T, base *rendering) {
	faulty := randomset.Faulty(t, base.set)
	// This change alone would rewrite every tenant's files.
	faulty.Spec.Defaults.Viewers = []v1alpha1.Subject{{Kind: "User", Name: "new"}}
	t.Logf("with a fault:\n%s", randomset.YAML(t, faulty))

	toTree := run(t, nil, "render", write(t, faulty), "--out", base.tree)
	if diff := cmp.Diff(base.files, readFiles(t, base.tree)); diff != "" {
		t.Fatalf("the tree changed:\n%s", diff)
	}
	toStdout := run(t, nil, "render", write(t, withTenantsReordered(t, faulty)))
	for _, got := range []result{toTree, toStdout} {
		if got.code != 2 || got.stdout != "" || len(errorsOf(got)) == 0 {
			t.Fatalf("render exits %d, with %d bytes of output and:\n%s", got.code, len(got.stdout), got.stderr)
		}
	}
	if diff := cmp.Diff(errorsOf(toTree), errorsOf(toStdout)); diff != "" {
		t.Fatalf("in another order the errors differ:\n%s", diff)
	}

	function := run(t, randomset.ResourceList(t, faulty))
	if function.code == 0 || strings.Contains(function.stdout, setLabel) {
		t.Fatalf("the function exits %d, with:\n%s", function.code, function.stdout)
	}
}

// errorsOf returns a run's errors, sorted and without what says where in the input they are.
func errorsOf(got result) []string {
	place := regexp.MustCompile(`\S+\.yaml:\d+|(tenants|operators|etcd)\[\d+]`)
	var found []string
	for line := range strings.Lines(got.stderr) {
		if strings.HasPrefix(line, "error: ") {
			found = append(found, place.ReplaceAllString(line, "$1"))
		}
	}
	slices.Sort(found)
	return found
}
