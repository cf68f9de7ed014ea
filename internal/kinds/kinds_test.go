package kinds_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"tenantset.dev/tenantset/internal/kinds"
	"tenantset.dev/tenantset/internal/testenv"
)

func TestScopesAreThoseOfKubernetes(t *testing.T) {
	module, err := exec.CommandContext(t.Context(), "go", "list", "-m", "-f", "{{.Dir}}", "k8s.io/api").Output()
	testenv.Must(t, err)
	files, err := filepath.Glob(filepath.Join(strings.TrimSpace(string(module)), "*", "v*", "types.go"))
	testenv.Must(t, err)
	groupName := regexp.MustCompile(`GroupName = "(.*)"`)
	markedType := regexp.MustCompile(`(?ms)^// \+genclient$(.*?)^type (\w+) `)
	checked := 0
	for _, file := range files {
		types, err := os.ReadFile(file)
		testenv.Must(t, err)
		register, err := os.ReadFile(filepath.Join(filepath.Dir(file), "register.go"))
		testenv.Must(t, err)
		for _, match := range markedType.FindAllStringSubmatch(string(types), -1) {
			group, kind, want := string(groupName.FindSubmatch(register)[1]), match[2], kinds.Namespaced
			if strings.Contains(match[1], "+genclient:nonNamespaced") {
				want = kinds.ClusterScoped
			}
			if got := kinds.ScopeOfKind(group, kind); got != want {
				t.Errorf("%s of group %q has scope %d, want %d", kind, group, got, want)
			}
			checked++
		}
	}
	if checked < 100 {
		t.Errorf("found only %d kinds in k8s.io/api", checked)
	}
}

func TestPlurals(t *testing.T) {
	for kind, want := range map[string]string{
		"IPAddress": "ipaddresses", "ComponentStatus": "componentstatuses", "PodSecurityPolicy": "podsecuritypolicies",
		"SecurityContextConstraints": "securitycontextconstraints", "Node": "nodes",
	} {
		if got := kinds.Plural(kind); got != want {
			t.Errorf("%s: got %s, want %s", kind, got, want)
		}
	}
}
