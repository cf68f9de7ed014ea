package generators_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/testenv"
)

// istiodObjections returns what istiod's webhook would refuse although the CRDs accept it. It is
// stricter in two ways: it knows only the fields that are generated, so that a CIDR, a path template
// or a CUSTOM action cannot pass unchecked, and it refuses an empty list, which would widen a rule.
func istiodObjections(object *yaml.RNode) []string {
	var found []string
	refuse := func(holds bool, why string) {
		if holds {
			found = append(found, why)
		}
	}
	spec := manifest.Get(object.YNode(), "spec")
	manifest.Walk(spec, func(node *yaml.Node) {
		refuse(node.Kind == yaml.ScalarNode && node.Value == "" || node.Kind != yaml.ScalarNode && len(node.Content) == 0, "empty value")
	})
	badPort := func(text string) bool {
		port, err := strconv.ParseUint(text, 10, 16)
		return err != nil || port == 0
	}
	for key, value := range manifest.TextMap(spec, "selector", "matchLabels") {
		refuse(strings.Contains(key+value, "*"), "wildcard in a selector")
	}
	if manifest.IDOf(object).Kind == "PeerAuthentication" {
		for port := range manifest.Fields(spec, "portLevelMtls") {
			refuse(badPort(port), "bad port")
			refuse(manifest.Get(spec, "selector") == nil, "ports without a selector")
		}
		return found
	}
	action, rules := manifest.Text(spec, "action"), manifest.Items(spec, "rules")
	refuse(action != "ALLOW" && action != "DENY", "unchecked action")
	refuse(action == "DENY" && len(rules) == 0, "DENY without rules")
	for _, rule := range rules {
		for _, from := range manifest.Items(rule, "from") {
			for key := range manifest.Fields(from, "source") {
				refuse(!slices.Contains([]string{"principals", "notPrincipals", "namespaces", "notNamespaces"}, key), "unchecked source")
			}
		}
		for _, to := range manifest.Items(rule, "to") {
			operation := manifest.Get(to, "operation")
			refuse(slices.ContainsFunc(append(manifest.Texts(operation, "ports"), manifest.Texts(operation, "notPorts")...), badPort), "bad port")
			refuse(strings.ContainsAny(strings.Join(manifest.Texts(operation, "paths"), ""), "{}"), "unchecked template")
		}
		for _, condition := range manifest.Items(rule, "when") {
			refuse(!regexp.MustCompile(`^request\.headers\[.+\]$`).MatchString(manifest.Text(condition, "key")), "unchecked key")
			refuse(manifest.Get(condition, "values") == nil && manifest.Get(condition, "notValues") == nil, "condition without values")
		}
	}
	return found
}

// checkAsIstiod returns the number of policies that it checked.
func checkAsIstiod(t *testing.T, documents []manifest.Document) (checked int) {
	t.Helper()
	for _, document := range documents {
		if id := manifest.IDOf(document.Object); id.Group == "security.istio.io" {
			checked++
			if objections := istiodObjections(document.Object); objections != nil {
				t.Errorf("%s: %q", id, objections)
			}
		}
	}
	return checked
}

func TestFixturesPassIstiodsChecks(t *testing.T) {
	files, err := filepath.Glob(filepath.Join(testenv.Root(t), "fixtures", "*", "expected.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	checked := 0
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		checked += checkAsIstiod(t, parseYAML(t, string(text)))
	}
	if checked == 0 {
		t.Error("no fixture has an Istio policy")
	}
}

func TestIstiodsChecksRefuse(t *testing.T) {
	for spec, want := range map[string]string{
		"{action: ALLOW, rules: [{from: []}]}":                                    "empty value",
		"{action: ALLOW, rules: [{from: [{source: {}}]}]}":                        "empty value",
		"{action: ALLOW, rules: [{to: [{operation: {paths: ['']}}]}]}":            "empty value",
		"{action: ALLOW, rules: [{to: [{operation: {ports: ['65536']}}]}]}":       "bad port",
		"{action: ALLOW, rules: [{to: [{operation: {paths: ['/{x}']}}]}]}":        "unchecked template",
		"{action: ALLOW, rules: [{from: [{source: {ipBlocks: [x]}}]}]}":           "unchecked source",
		"{action: ALLOW, rules: [{when: [{key: request.headers, values: [x]}]}]}": "unchecked key",
		"{action: ALLOW, rules: [{when: [{key: 'request.headers[x]'}]}]}":         "condition without values",
		"{action: DENY}":   "DENY without rules",
		"{action: CUSTOM}": "unchecked action",
	} {
		policy := parseYAML(t, "{apiVersion: security.istio.io/v1, kind: AuthorizationPolicy, metadata: {name: p}, spec: "+spec+"}")[0]
		if got := istiodObjections(policy.Object); !slices.Contains(got, want) {
			t.Errorf("%s: got %q, want %q", spec, got, want)
		}
	}
}
