package cli_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"tenantset.dev/tenantset/internal/cli"
	"tenantset.dev/tenantset/internal/testenv"
	"tenantset.dev/tenantset/internal/testenv/randomset"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// faultyTenants sort after every drawn tenant, and some fail only when their objects are made.
func faultyTenants() []v1alpha1.Tenant {
	with := func(choice v1alpha1.OperatorChoice, patches ...v1alpha1.Patch) v1alpha1.Tenant {
		tenant := v1alpha1.Tenant{Name: "zz"}
		tenant.Operators, tenant.Patches = []v1alpha1.OperatorChoice{choice}, patches
		return tenant
	}
	seldon := v1alpha1.OperatorChoice{Name: "seldon"}
	return []v1alpha1.Tenant{
		{Name: "zz_"},
		with(v1alpha1.OperatorChoice{Name: "unknown"}),
		with(seldon, v1alpha1.Patch{Target: &v1alpha1.PatchTarget{Kind: "Unknown"}, Patch: "spec: {}"}),
		with(seldon,
			v1alpha1.Patch{Target: &v1alpha1.PatchTarget{Kind: "Deployment"}, Patch: "[{op: remove, path: /absent}]"}),
		with(seldon, v1alpha1.Patch{
			Target: &v1alpha1.PatchTarget{Kind: "Deployment"}, Patch: "spec: {template: {spec: {hostPID: true}}}",
		}),
	}
}

func TestOutputIsAllOrNothing(t *testing.T) {
	// A set on stdin finds its sources in the working folder.
	t.Chdir(t.TempDir())
	randomset.Check(t, 15, func(rt *rapid.T) {
		tree := t.TempDir()
		run := func(input []byte, args ...string) (int, string) {
			var stdout, stderr bytes.Buffer
			return cli.Run(t.Context(), args, bytes.NewReader(input), &stdout, &stderr), stdout.String()
		}
		set := randomset.Set().Draw(rt, "set")
		if code, _ := run(nil, "render", randomset.Write(rt, ".", set), "--out", tree); code != 0 {
			rt.Fatalf("the sound set exits %d", code)
		}
		before := testenv.Files(t, tree)
		if len(before) == 0 {
			rt.Fatal("the tree is empty")
		}

		// The first change alone would rewrite every tenant's files.
		set.Spec.Defaults.Viewers = []v1alpha1.Subject{{Kind: "User", Name: "new"}}
		set.Spec.Tenants = append(set.Spec.Tenants, rapid.SampledFrom(faultyTenants()).Draw(rt, "fault"))
		faulty := randomset.YAML(rt, set)
		for _, args := range [][]string{{"render", "-"}, {"render", "-", "--out", tree}} {
			if code, stdout := run(faulty, args...); code != 2 || stdout != "" {
				rt.Fatalf("%v exits %d, with %d bytes of output", args, code, len(stdout))
			}
		}
		if diff := cmp.Diff(before, testenv.Files(t, tree)); diff != "" {
			rt.Fatalf("the tree changed:\n%s", diff)
		}
		config := strings.ReplaceAll(strings.TrimPrefix(string(faulty), "---"), "\n", "\n  ")
		code, stdout := run(
			[]byte("apiVersion: config.kubernetes.io/v1\nkind: ResourceList\nitems: []\nfunctionConfig:" + config))
		if code == 0 || strings.Contains(stdout, "tenantset.dev/set") {
			rt.Fatalf("the function exits %d, with:\n%s", code, stdout)
		}
	})
}
