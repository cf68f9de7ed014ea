// Package istio_test gives the rendered mesh policies to the validation that istiod's webhook runs.
// It is a module of its own, so that Istio's dependencies choose no version for any other test.
package istio_test

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	security "istio.io/api/security/v1beta1"
	"istio.io/istio/pkg/config"
	"istio.io/istio/pkg/config/validation"
	"pgregory.net/rapid"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/render"
	"tenantset.dev/tenantset/internal/testenv"
	"tenantset.dev/tenantset/internal/testenv/randomset"
)

const deniesAllTCP = "will deny all traffic to TCP ports"

// validate is stricter than istiod in that an unknown field or a warning is an error too.
func validate(object *yaml.RNode) error {
	id := manifest.IDOf(object)
	policy := config.Config{Meta: config.Meta{
		Name: id.Name, Namespace: id.Namespace, Labels: object.GetLabels(), Annotations: object.GetAnnotations(),
	}}
	var check validation.ValidateFunc
	switch id.Kind {
	case "AuthorizationPolicy":
		policy.Spec, check = &security.AuthorizationPolicy{}, validation.ValidateAuthorizationPolicy
	case "PeerAuthentication":
		policy.Spec, check = &security.PeerAuthentication{}, validation.ValidatePeerAuthentication
	default:
		return fmt.Errorf("the test has no validation for the kind %s", id.Kind)
	}
	spec, err := manifest.AppendJSON(nil, manifest.Get(object.YNode(), "spec"))
	if err != nil {
		return err
	}
	if err := config.ApplyJSONStrict(policy.Spec, string(spec)); err != nil {
		return err
	}
	warning, err := check(policy)
	// In a namespace that opens no port, this DENY is meant for all of them.
	// docs/how-to/kubeflow.md tells of the warning.
	if id.Name == "tenantset.profile-paths" && warning != nil && strings.Contains(warning.Error(), deniesAllTCP) {
		return err
	}
	return errors.Join(err, warning)
}

// tally counts the validated objects by kind.
type tally map[string]int

func (counts tally) validateOutput(t rapid.TB, input render.Input) {
	t.Helper()
	plan, err := render.Prepare(input)
	if err != nil {
		t.Fatalf("%v", err)
	}
	for unit, err := range plan.Units() {
		if err != nil {
			t.Fatalf("%v", err)
		}
		for _, object := range unit.Objects() {
			if id := manifest.IDOf(object); strings.HasSuffix(id.Group, ".istio.io") {
				counts[id.Kind]++
				if err := validate(object); err != nil {
					t.Errorf("%s: %v", id, err)
				}
			}
		}
	}
}

func (counts tally) requireBothKinds(t *testing.T) {
	t.Helper()
	t.Logf("validated %v", counts)
	if counts["AuthorizationPolicy"] == 0 || counts["PeerAuthentication"] == 0 {
		t.Error("want policies of both kinds")
	}
}

func TestIstioAcceptsEveryFixture(t *testing.T) {
	goldens, err := filepath.Glob(filepath.Join(testenv.Root(t), "fixtures", "*", "expected.yaml"))
	testenv.Must(t, err)
	counts := tally{}
	for _, golden := range goldens {
		folder := filepath.Dir(golden)
		t.Run(filepath.Base(folder), func(t *testing.T) {
			input, err := render.Read(filepath.Join(folder, "tenantset.yaml"), nil)
			testenv.Must(t, err)
			counts.validateOutput(t, input)
		})
	}
	counts.requireBothKinds(t)
}

func TestIstioAcceptsRandomSets(t *testing.T) {
	counts := tally{}
	randomset.Check(t, 60, func(t *rapid.T) {
		documents, err := manifest.Parse("tenantset.yaml", randomset.YAML(t, randomset.Set().Draw(t, "set")))
		if err != nil {
			t.Fatal(err)
		}
		counts.validateOutput(t, render.Input{Documents: documents, Sources: randomset.Sources()})
	})
	counts.requireBothKinds(t)
}

func TestIstioRefusesBadPolicies(t *testing.T) {
	for _, test := range []struct{ kind, spec, want string }{
		{"AuthorizationPolicy", "{rules: [{from: [{source: {}}]}]}", "`from.source` must not be empty"},
		{"AuthorizationPolicy", "{rules: [{to: [{operation: {ports: ['65536']}}]}]}", "65536"},
		{"AuthorizationPolicy", "{rules: [{to: [{operation: {paths: ['/{x}']}}]}]}", "invalid or unsupported path"},
		{"AuthorizationPolicy", "{rules: [{when: [{key: request.header, values: [x]}]}]}", "unknown attribute"},
		{"AuthorizationPolicy", "{action: DENY}", "DENY action without `rules`"},
		{"AuthorizationPolicy", "{action: DENY, rules: [{to: [{operation: {paths: [/x]}}]}]}", deniesAllTCP},
		{"AuthorizationPolicy", "{rule: []}", "unknown field"},
		{"PeerAuthentication", "{portLevelMtls: {'80': {mode: PERMISSIVE}}}", "cannot have port level mTLS"},
	} {
		documents, err := manifest.Parse("policy.yaml", fmt.Appendf(nil,
			"{apiVersion: security.istio.io/v1, kind: %s, metadata: {name: p, namespace: a}, spec: %s}", test.kind, test.spec))
		testenv.Must(t, err)
		if err := validate(documents[0].Object); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s: got %v, want an error with %q", test.spec, err, test.want)
		}
	}
}
