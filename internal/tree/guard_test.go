package tree_test

import (
	"strings"
	"testing"

	"tenantset.dev/tenantset/internal/fleet"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/testenv"
	"tenantset.dev/tenantset/internal/tree"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

const guardedSet = `
apiVersion: tenantset.dev/v1alpha1
kind: TenantSet
metadata: {name: ml}
spec:
  clusterID: prod
  images: {tenantset: example.com/tenantset:v1}
  operators: [{name: store}]
  etcd:
    - &main
      name: main
      endpoints: ["https://a:2379", "https://b:2379"]
      adminSecretRef: {name: admin}
      credentials: {certManager: {issuerRef: {name: clients}}}
      restart: Reloader
    - {<<: *main, name: other, endpoints: ["https://x:2379"]}
    - {name: private, dedicated: {}}
  defaults: {etcd: {cluster: main}}
  tenants:
    - {name: fraud}
    - {name: search, namespaces: [{name: prod}, {name: dev}]}
    - {name: old, state: Retired}
    - {name: trial, state: Staged}
`

// edits is pairs of a text in guardedSet and what replaces it.
type edits []string

func (e edits) records(t *testing.T) []manifest.Record {
	t.Helper()
	documents, err := manifest.Parse("set.yaml", []byte(strings.NewReplacer(e...).Replace(guardedSet)))
	testenv.Must(t, err)
	builtins := map[string]fleet.BuiltinProfile{"store": {HasInstall: true, Profile: v1alpha1.Profile{
		UsesEtcd: true, Watch: &v1alpha1.Watch{Env: "NAMESPACE"},
	}}}
	resolved, err := fleet.Load(documents, builtins)
	testenv.Must(t, err)
	return resolved.Records()
}

func TestGuard(t *testing.T) {
	const (
		fraud = "{name: fraud}"
		dev   = ", {name: dev}"
		flux  = "\n  delivery: {flux: {sourceRef: {name: git}, path: out}}"
	)
	moving := edits{dev, "", fraud, "{name: fraud, namespaces: [{name: fraud}, {name: dev, movingFrom: search}]}"}
	moved := edits{dev, "", fraud, "{name: fraud, namespaces: [{name: fraud}, {name: dev}]}"}
	merging := edits{fraud, "{name: fraud, namespaces: []}", dev, dev + ", {name: fraud, movingFrom: fraud}"}
	merged := edits{"- " + fraud, "", dev, dev + ", {name: fraud}"}
	renamedSet := func(more string) edits {
		return edits{"{name: ml}\nspec:", "{name: ai}\nspec:\n  renamedFrom: ml" + more}
	}

	for name, test := range map[string]struct {
		before, after edits
		// want is how the one problem begins, or "" for none.
		want string
	}{
		"no change": {},
		"a tenant vanishes": {
			nil, edits{"- " + fraud, ""},
			"spec.tenants: tenant fraud (namespace fraud) is gone and was not retired; put it back with `state: Retired`",
		},
		"a staged one vanishes": {nil, edits{"- {name: trial, state: Staged}", ""}, "spec.tenants: tenant trial"},
		"a retired one leaves":  {nil, edits{"- {name: old, state: Retired}", ""}, ""},
		"a tenant is retired":   {nil, edits{fraud, "{name: fraud, state: Retired}"}, ""},
		"a namespace vanishes": {
			nil, edits{dev, ""}, "spec.tenants[1].namespaces: namespace dev of tenant search is gone",
		},
		"a retired namespace leaves": {edits{dev, ", {name: dev, state: Retired}"}, edits{dev, ""}, ""},

		"a rename unannounced": {
			nil, edits{"name: search", "name: find"},
			"spec.tenants[1]: tenant search is gone, and find has its namespaces; if it was renamed, set renamedFrom: search",
		},
		"a rename": {nil, edits{"name: search", "name: find, renamedFrom: search"}, ""},
		"a rename loses the namespace": {
			nil, edits{fraud, "{name: risk, renamedFrom: fraud}"},
			"spec.tenants[0].namespaces: namespace fraud of tenant fraud is gone",
		},
		"a rename that retires": {nil, edits{
			fraud, "{name: risk, renamedFrom: fraud, state: Retired, namespaces: [{name: fraud}]}",
		},
			"spec.tenants[0].namespaces[0].state: namespace fraud would become Retired during a rename or a move"},

		"a move at once": {
			nil, moved, "spec.tenants[0].namespaces[1]: namespace dev would move from tenant search to fraud at once",
		},
		"a move begins":        {nil, moving, ""},
		"a move ends":          {moving, moved, ""},
		"a move is called off": {moving, nil, ""},
		"a move ends elsewhere": {
			moving, edits{dev, "", "state: Retired}", "namespaces: [{name: old, state: Retired}, {name: dev}]}"},
			"spec.tenants[2].namespaces[1]: namespace dev would move",
		},
		"a moving one vanishes": {
			moving, edits{dev, ""}, "spec.tenants[1].namespaces: namespace dev of tenant search is gone",
		},
		"a merger at once":       {nil, merged, "spec.tenants[0].namespaces[2]: namespace fraud would move"},
		"a merger begins":        {nil, merging, ""},
		"a merger in one commit": {nil, edits{"- " + fraud, "", dev, dev + ", {name: fraud, movingFrom: fraud}"}, ""},
		"a merger misspelt": {
			nil, edits{"- " + fraud, "", dev, dev + ", {name: fraud, movingFrom: frauds}"},
			"spec.tenants[0].namespaces[2]: namespace fraud would move",
		},
		"a move misspelt": {
			nil, edits{dev, "", fraud, "{name: fraud, namespaces: [{name: fraud}, {name: dev, movingFrom: serch}]}"},
			"spec.tenants[0].namespaces[1]: namespace dev would move from tenant search to fraud at once",
		},
		"a split in one commit": {
			nil,
			edits{
				"name: search, namespaces: [{name: prod}, {name: dev}]",
				"name: a, namespaces: [{name: prod, movingFrom: search}]}\n" +
					"    - {name: b, namespaces: [{name: dev, movingFrom: search}]",
			}, "",
		},
		"half of a split is lost": {
			nil, edits{
				"name: search, namespaces: [{name: prod}, {name: dev}]", "name: a, namespaces: [{name: prod, movingFrom: search}]",
			}, "spec.tenants: tenant search (namespace dev) is gone",
		},
		"a merged name is reused": {
			merged, edits{fraud, "{name: fraud, namespaces: [{name: other}]}", dev, dev + ", {name: fraud, movingFrom: fraud}"},
			"spec.tenants[1].namespaces[2].movingFrom: namespace fraud is with tenant search already",
		},
		"a merger ends": {merging, merged, ""},

		"the set is renamed unannounced": {
			nil, edits{"{name: ml}", "{name: ai}"}, "metadata.name: the set is named ai, and the earlier output is that of ml",
		},
		"its admin namespace would move": {nil, renamedSet(""), "spec.adminNamespace: the rename would move the etcd Jobs"},
		"the set is renamed":             {nil, renamedSet("\n  adminNamespace: tenantset-ml"), ""},
		"its delivery objects would be": {
			edits{"\nspec:", "\nspec:" + flux}, renamedSet("\n  adminNamespace: tenantset-ml" + flux),
			"spec.delivery.name: the delivery objects would be renamed from ml.* to ai.*",
		},

		"another cluster": {
			nil, edits{fraud, "{name: fraud, etcd: {cluster: other}}"},
			"spec.tenants[0].etcd: namespace fraud would leave its data behind at tenants/fraud on etcd cluster main",
		},
		"another cluster, meant": {
			nil, edits{fraud, "{name: fraud, etcd: {cluster: other, movedFrom: {cluster: main}}}"}, "",
		},
		"meant for an earlier move": {
			nil, edits{fraud, "{name: fraud, etcd: {cluster: other, movedFrom: {cluster: private}}}"}, "spec.tenants[0].etcd",
		},
		"a dedicated etcd": {nil, edits{fraud, "{name: fraud, etcd: {cluster: private}}"}, "spec.tenants[0].etcd"},
		"no etcd any more": {nil, edits{fraud, "{name: fraud, operators: []}"}, "spec.tenants[0].etcd"},
		"another prefix":   {nil, edits{fraud, "{name: fraud, etcd: {prefix: new/fraud}}"}, "spec.tenants[0].etcd"},
		"another prefix, meant": {
			nil, edits{fraud, "{name: fraud, etcd: {prefix: new/fraud, movedFrom: {prefix: tenants/fraud}}}"}, "",
		},
		"all prefixes, meant": {
			nil,
			edits{
				"name: main\n", "name: main\n      prefix: new\n",
				"{cluster: main}", "{cluster: main, movedFrom: {prefix: tenants}}",
			}, "",
		},
		"a retired one's prefix": {
			nil, edits{"state: Retired", "state: Retired, etcd: {prefix: new/old}"}, "spec.tenants[2].etcd",
		},
		"a staged one's prefix": {
			nil, edits{"state: Staged", "state: Staged, etcd: {prefix: new/trial}"}, "spec.tenants[3].etcd",
		},
		"an adopted prefix is lost": {
			edits{"state: Staged", "state: Staged, etcd: {prefix: mm/trial, adopt: true}"},
			edits{"state: Staged", "state: Active"}, "spec.tenants[3].etcd",
		},
		"the entry is renamed": {nil, edits{"name: main", "name: first", "cluster: main", "cluster: first"}, ""},
		"a member is replaced": {nil, edits{"https://b", "https://c"}, ""},
		"all members are replaced": {
			edits{fraud, "{name: fraud, etcd: {cluster: other}}"},
			edits{fraud, "{name: fraud, etcd: {cluster: other}}", "https://x", "https://y"}, "spec.tenants[0].etcd",
		},
	} {
		t.Run(name, func(t *testing.T) {
			problems := tree.Guard(test.before.records(t), test.after.records(t))
			if got := problems.Error(); len(problems) > 1 || !strings.HasPrefix(got, test.want) || test.want == "" && got != "" {
				t.Errorf("got  %s\nwant %s", got, test.want)
			}
		})
	}
}
