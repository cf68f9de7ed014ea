package operator_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	kubectl "sigs.k8s.io/yaml"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/testenv"
)

func patchOf(kind, patch string) string {
	return fmt.Sprintf("patches: [{target: {kind: %s}, patch: %q}]", kind, patch)
}

func inContainer(fields string) string {
	return "spec: {template: {spec: {containers: [{name: manager, " + fields + "}]}}}"
}

func TestPatchesAreHeldAgainstKubernetesTypes(t *testing.T) {
	const of, container = " of Deployment widgets-controller", "sets spec.template.spec.containers[manager]"
	for name, c := range map[string]struct{ kind, patch, refusal, warning string }{
		"text for a number": {
			patch:   `spec: {replicas: "two"}`,
			refusal: "patches[0]: sets spec.replicas" + of + " to what is not a whole number of 32 bits; write digits",
		},
		"by an operation": {patch: `[{op: add, path: /spec/replicas, value: 1.5}]`, refusal: "sets spec.replicas"},
		"a number for text": {
			patch:   inContainer("env: [{name: A, value: 1}]"),
			refusal: container + ".env[A].value" + of + " to what is not a string; put it in quotes",
		},
		"over text":         {patch: inContainer("image: 1.10"), refusal: container + ".image"},
		"yes for a boolean": {patch: `spec: {paused: yes}`, refusal: "not true or false"},
		"a quantity": {
			patch:   inContainer("resources: {limits: {memory: 1GB}}"),
			refusal: ".resources.limits[memory]" + of + " to what is not a quantity",
		},
		"a long exponent": {patch: inContainer(`resources: {limits: {cpu: "1e999999999"}}`), refusal: "not a quantity"},
		"text for a list": {patch: inContainer("command: run"), refusal: "not a list"},
		"an inlined field": {
			patch: inContainer("livenessProbe: {httpGet: {port: true}}"), refusal: "livenessProbe.httpGet.port",
		},
		"the wrong case": {patch: `spec: {Replicas: 2}`, refusal: `did you mean "replicas"? Case matters`},
		"any kind's label": {
			kind: "Issuer", patch: `metadata: {labels: {cost: 42}}`, refusal: "sets metadata.labels[cost] of Issuer",
		},
		"an unknown name": {
			patch:   `spec: {replica: 2}`,
			refusal: "sets spec.replica" + of + `, which is not a known field; did you mean "replicas"?`,
		},
		"all that is right": {
			patch: inContainer(`args: null, env: [{name: A, value: "1"}], resources: {limits: {cpu: 0.5}}, ` +
				`livenessProbe: {httpGet: {port: web}}`),
		},
		"a custom kind's own": {kind: "Issuer", patch: `spec: {anything: 1}`},
	} {
		if c.kind == "" {
			c.kind = "Deployment"
		}
		patches := patchOf(c.kind, c.patch)
		for place, fields := range map[string][2]string{
			"release": {patches, ""}, "defaults": {"", patches}, "copy": {"", "operators: [{name: widgets, " + patches + "}]"},
		} {
			t.Run(name+" in "+place, func(t *testing.T) {
				plan, err := prepare(fmt.Sprintf("operators: [{name: widgets, source: install, watch: {env: W}, "+
					"reviewed: true, %s}], defaults: {%s}, tenants: [{name: a}, {name: b}]",
					fields[0], fields[1]), installs{"install": widgets(t)})
				problems := diag.ProblemsOf(err)
				if err == nil {
					problems = plan.Warnings
				}
				want := c.refusal + c.warning
				if (err != nil) != (c.refusal != "") || len(problems) != min(len(want), 1) ||
					!strings.Contains(problems.Error(), want) {
					t.Errorf("got %v, want once %q", problems, want)
				}
			})
		}
	}
}

func TestUnknownFieldsAreRefused(t *testing.T) {
	slip := []string{"  selector:\n", "  Paused: true\n  selector:\n"}
	runAll(t, map[string]scenario{
		"in a patch": {profile: patchOf("Deployment", "spec: {unheardOf: 1}"), refusal: "patches[0]: sets spec.unheardOf"},
		"the install's slips are not laid to a patch": {
			edits: slip, profile: patchOf("Deployment", "spec: {replicas: 2}"),
			refusal: "source: the API server would refuse Deployment widgets-controller",
		},
		"a patch can remove one": {
			edits: slip, profile: patchOf("Deployment", "[{op: remove, path: /spec/Paused}]"),
			want: wants{"Deployment a/widgets-controller": {"selector:"}},
		},
	})
}

func TestAQuantityThatCannotBeComputedIsRefused(t *testing.T) {
	scenario{
		edits:   []string{"cpu: 10m", `cpu: "1e-999999999"`},
		refusal: "has no valid quantity in spec.template.spec.containers[manager].resources.requests[cpu]",
	}.run(t)
}

func TestAnInstallMeansWhatItDoesToKubectl(t *testing.T) {
	const spec = `{words: [y, Y, yes, Yes, YES, on, On, ON, n, N, no, No, NO, off, Off, OFF,
  yEs, True, "yes", 'no', !!str on],
		numbers: [0644, 0o17, 0x1f, 1_000, 1e3, +1, .5, 1:30, 2026-01-01, ~, =], keys: {on: 1, "off": 2, n: 3}}`
	plan, err := prepare("operators: [{name: widgets, source: install, watch: {env: W}}], tenants: [{name: a}]",
		installs{"install": widgets(t) + "\n---\n" + object("example.com/v1", "Widget", "name: sample", "spec: "+spec)})
	testenv.Must(t, err)
	objects, err := objectsOf(plan)
	testenv.Must(t, err)
	var want, got any
	testenv.Must(t, kubectl.Unmarshal([]byte(spec), &want))
	for _, object := range objects {
		if object.GetKind() == "Widget" {
			text, err := manifest.Append(nil, manifest.Get(object.YNode(), "spec"))
			testenv.Must(t, err)
			testenv.Must(t, kubectl.Unmarshal(text, &got))
		}
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestOldBooleansInBuiltInKinds(t *testing.T) {
	const account = "      serviceAccountName: widgets\n"
	runAll(t, map[string]scenario{
		"a boolean": {
			edits: []string{"runAsNonRoot: true", "runAsNonRoot: yes"},
			want:  wants{"Deployment a/widgets-controller": {"runAsNonRoot:true"}},
		},
		"where only text fits": {more: configMap("verbose: off"), want: wants{"ConfigMap a/config": {"verbose:off"}}},
		"one that gives the node": {
			edits: []string{account, account + "      hostNetwork: on\n"}, refusal: "uses hostNetwork",
		},
	})
}
