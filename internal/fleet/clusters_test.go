package fleet_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"tenantset.dev/tenantset/internal/fleet"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/operator/profiles"
)

// loadClusters returns the valid clusters, and all errors and warnings.
func loadClusters(t *testing.T, spec string) ([]*fleet.Fleet, string) {
	t.Helper()
	documents, err := manifest.Parse("set.yaml", []byte(head+spec))
	if err != nil {
		t.Fatal(err)
	}
	builtins, err := profiles.Builtin()
	if err != nil {
		t.Fatal(err)
	}
	loaded := fleet.LoadClusters(documents, builtins, fleet.Choice{})
	problems := slices.Clone(loaded.Problems)
	for _, valid := range loaded.Fleets {
		problems = append(problems, valid.Warnings...)
	}
	return loaded.Fleets, problems.JoinClusters().Error()
}

func TestLayersWinInTheirOrder(t *testing.T) {
	fleets, problems := loadClusters(t, `  operators: [{name: kserve}]
  clusters: [{name: c, delegate: [namespaceLabels], defaults: {namespaceLabels: {b: c, c: c, d: c, e: c, f: c}}}]
  defaults: {namespaceLabels: {a: d, b: d, c: d, d: d, e: d, f: d}}
  classes: [{name: unused}, {name: k, namespaceLabels: {c: k, d: k, e: k, f: k}}]
  tenants:
    - name: t
      class: unused
      clusters:
        - {name: c, class: k, namespaceLabels: {e: e, f: e}, namespaces: [{name: n1, namespaceLabels: {f: ns}}]}
---
{apiVersion: tenantset.dev/v1alpha1, kind: Tenant, metadata: {name: t}, spec: {namespaceLabels: {d: t, e: t, f: t}}}
`)
	if problems != "" {
		t.Fatal(problems)
	}
	namespace := fleets[0].Tenants[0].Namespaces[0]
	if got := fmt.Sprint(namespace.Labels); got != "map[a:d b:c c:k d:t e:e f:ns]" {
		t.Errorf("the labels are %s", got)
	}
	var levels []fleet.Level
	for _, value := range namespace.Layers.Values() {
		if strings.HasPrefix(value.Field.String(), "namespaceLabels") {
			levels = append(levels, value.Layer.Level)
		}
	}
	if want := []fleet.Level{
		fleet.DefaultsLevel, fleet.ClusterDefaultsLevel, fleet.ClassLevel, fleet.TenantDocumentLevel,
		fleet.TenantClusterLevel, fleet.NamespaceLevel,
	}; !slices.Equal(levels, want) {
		t.Errorf("they come from the levels %v, want %v", levels, want)
	}
}

func TestAClusterCanCompleteAndUndoSpec(t *testing.T) {
	fleets, problems := loadClusters(t, `  operators:
    - {name: modelmesh, settings: {enableAccessLogging: true, podsPerRuntime: 1}}
  delivery: {argocd: {repoURL: git.example.com/f, plugin: true}}
  clusters:
    - {name: a, delivery: {argocd: {path: $(tenantset.set)/$(tenantset.cluster), plugin: false}}}
    - name: b
      delivery: {argocd: null, flux: {sourceRef: {name: f}, path: b}}
      operators: [{name: modelmesh, settings: {podsPerRuntime: null}}]
  tenants: [{name: t}]
`)
	if problems != "" {
		t.Fatal(problems)
	}
	a, b := fleets[0].Spec, fleets[1].Spec
	got := fmt.Sprintln(a.Delivery.ArgoCD.Path, a.Delivery.ArgoCD.Plugin, string(a.Operators[0].Settings.Raw),
		b.Delivery.ArgoCD == nil, b.Delivery.Flux.Path, string(b.Operators[0].Settings.Raw))
	const want = `ml/a false {"enableAccessLogging":true,"podsPerRuntime":1} ` +
		`true b {"enableAccessLogging":true,"podsPerRuntime":null}` + "\n"
	if got != want {
		t.Errorf("got %swant %s", got, want)
	}
}

func TestProblemsOfClusters(t *testing.T) {
	etcd := func(host string) string {
		return `images: {tenantset: t}, defaults: {etcd: {cluster: main}}, operators: [{name: modelmesh}],
etcd: [{name: main, endpoints: ["https://` + host + `:2379"], adminSecretRef: {name: a}, restart: Reloader,
credentials: {existingSecret: {}}}], clusters: [{name: a}, {name: b}], `
	}
	const onA, onB = "clusters: [{name: a}]", "clusters: [{name: b}]"
	const one = "operators: [{name: kserve}], tenants: [{name: t}], "
	const two = one + "clusters: [{name: a}, {name: b}], "
	const gpu = "operators: [{name: kserve}], classes: [{name: gpu, operators: [{name: modelmesh}]}], "
	for spec, want := range map[string]string{
		etcd("etcd.example.com") + "tenants: [{name: t}]":                                      "the user _t",
		etcd("etcd.etcd.svc") + "tenants: [{name: t}]":                                         "",
		etcd("etcd.example.com") + "tenants: [{name: t, " + onA + "}, {name: u, " + onB + "}]": "",
		etcd("etcd.example.com") + "tenants: [{name: t, " + onA + "}, {name: u, etcd: {prefix: tenants/t/u}, " +
			onB + "}]": "keys under tenants/t",

		two + "clusterID: a": "spec.clusterID: cannot be used with spec.clusters",
		two + "delivery: {flux: {sourceRef: {name: f}, path: p}}": "would all apply one tree",
		two + "delivery: {flux: {sourceRef: {name: f}}}":          "flux.path: is required; add it (clusters a, b)",

		two + "delivery: {flux: {sourceRef: {name: f}, path: $(tenantset.tenant)}}": "not a placeholder",

		two + "delivery: {argocd: {repoURL: r, path: p, plugin: true, destination: {name: x}}}": "would all go there",

		two + "defaults: {clusters: [{name: a}]}":                       "clusters[1]: has no tenants",
		two + "defaults: {clusters: [{name: a}, {name: b}, {name: a}]}": "cluster a is already declared",

		one + "clusters: []":                                             "is empty",
		one + "clusters: [{name: shared}]":                               "is reserved",
		one + "clusters: [{name: ../up}]":                                "is not a valid name",
		one + "clusters: [{name: a, tenants: []}]":                       "is not a known field",
		"operators: [{name: kserve}], tenants: [{name: t, " + onA + "}]": `no cluster is named "a"`,

		"operators: [{name: kserve}], tenants: [{name: t, " + onA + "}], clusters: [a]": `write it as {name: "a"}`,
		one + "clusters: [{name: a, quota: {}}]":                                        "put it under defaults",

		one + "defaults: {allow: {serviceTypes: [NodePort]}}, " +
			"clusters: [{name: a, guardrails: {mode: Enforce}}, {name: b}]": "",
		gpu + "clusters: [{name: a, operators: [{name: modelmesh}]}, {name: b}], " +
			"tenants: [{name: t, clusters: [{name: a, class: gpu}, {name: b}]}]": "",
		gpu + "clusters: [{name: a}, {name: b}], tenants: [{name: t}]": `no release is named "modelmesh"`,
	} {
		_, got := loadClusters(t, "  {"+strings.ReplaceAll(spec, "\n", " ")+"}")
		if !strings.Contains(got, want) || want == "" && got != "" || strings.Contains(got, "\n") {
			t.Errorf("%s\ngives:\n%s\nwant just %q", spec, got, want)
		}
	}
}

const threeSeldons = `  operators: [{name: a, profile: seldon-core}, {name: b, profile: seldon-core},
    {name: c, profile: seldon-core}, {name: central, profile: seldon-core, install: External}]
  defaults: {operators: [{name: a}]}
`

func TestRaisingThePercentOnlyAddsTenants(t *testing.T) {
	moved := func(tenants, percent int) (names []string) {
		var spec strings.Builder
		fmt.Fprintf(&spec, "%s  rollouts: [{from: a, to: b, percent: %d}]\n  tenants:\n", threeSeldons, percent)
		for i := range tenants {
			fmt.Fprintf(&spec, "    - name: t%03d\n", i)
		}
		fleets, _ := loadClusters(t, spec.String())
		for namespace := range fleets[0].Namespaces() {
			if namespace.Operators[0].Release.Name == "b" {
				names = append(names, namespace.Name)
			}
		}
		return names
	}
	var earlier []string
	for _, percent := range []int{0, 10, 25, 50, 100} {
		now := moved(200, percent)
		if off := len(now) - 2*percent; off*off > 20*20 || percent%100 == 0 && off != 0 {
			t.Errorf("%d percent moves %d of 200", percent, len(now))
		}
		if slices.ContainsFunc(earlier, func(name string) bool { return !slices.Contains(now, name) }) {
			t.Errorf("%d percent moves a tenant back", percent)
		}
		earlier = now
	}
	if fewer := moved(100, 50); !slices.Equal(fewer, moved(200, 50)[:len(fewer)]) {
		t.Error("adding tenants moves others")
	}
	// A later release must keep these, or it would move tenants by itself.
	if fraud, search := fleet.Percentile("fraud"), fleet.Percentile("search"); fraud != 76 || search != 24 {
		t.Errorf("fraud and search are at %d and %d percent", fraud, search)
	}
}

func TestProblemsOfRollouts(t *testing.T) {
	for rollouts, want := range map[string]string{
		"{from: a, to: b}, {from: b, to: c}":                                       "",
		"{from: a, to: a}":                                                         "a cycle: a -> a",
		"{from: a, to: b}, {from: b, to: c}, {from: c, to: a}":                     "a cycle: c -> a -> b -> c",
		"{from: b, to: a, percent: 1}, {from: b, to: c, percent: 1}":               "contradicts spec.rollouts[0]",
		"{from: a, to: central}":                                                   "after spec.rollouts[0], ",
		"{from: a, to: b, selector: {}}":                                           "would select every tenant",
		"{from: a, to: b, selector: {matchExpressions: [{key: k, operator: Is}]}}": "use In or NotIn",
		"{from: a, to: b, percent: }":                                              "would reach every tenant",
		"{from: a, to: b, selector: }":                                             "would reach every tenant",
		"{from: a, to: b, clusters: }":                                             "would reach every tenant",
		"{from: a, to: b, percent: 101}":                                           "use 100 or less",
	} {
		_, got := loadClusters(t, threeSeldons+"  tenants: [{name: t, operators: [{name: a, replicas: 2}]}]\n"+
			"  rollouts: ["+rollouts+"]")
		if !strings.Contains(got, want) || want == "" && got != "" || strings.Contains(got, "\n") {
			t.Errorf("%s\ngives:\n%s\nwant just %q", rollouts, got, want)
		}
	}
}

func TestASharedEntryDoesNotQuietlyUndoRetirement(t *testing.T) {
	const set = "operators: [{name: kserve}], clusters: [{name: a}, {name: b}], "
	const entries = "clusters: [{name: a, state: Staged}, {name: b}]"
	wantProblem(t, set+"defaults: {"+entries+"}, tenants: [{name: t, state: Retired}]",
		"spec.defaults.clusters[0].state wins and keeps the tenant Staged")
	wantProblem(t, set+"tenants: [{name: t, state: Retired, "+entries+"}]", "")
}
