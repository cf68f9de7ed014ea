package status

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	"tenantset.dev/tenantset/internal/audit"
	"tenantset.dev/tenantset/internal/importer"
	"tenantset.dev/tenantset/internal/kinds"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/testenv"
)

func TestTheManualsRolesListEveryKindAndNothingElse(t *testing.T) {
	needed := map[string][]schema.GroupKind{
		"tenantset-status": append(generatedKinds(), pods, events, endpointSlices, storageClasses, certificateRequests),
		"tenantset-live":   slices.Concat(audit.Kinds(), importer.Kinds()),
	}
	page := testenv.ManualPage(t, "cluster-access.md")
	for _, block := range regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllStringSubmatch(page, -1) {
		var role rbacv1.ClusterRole
		testenv.Must(t, yaml.UnmarshalStrict([]byte(block[1]), &role))
		for _, kind := range needed[role.Name] {
			lists := func(r rbacv1.PolicyRule) bool { return kinds.Grants(r, kind.Group, kinds.Plural(kind.Kind), "list") }
			if !slices.ContainsFunc(role.Rules, lists) {
				t.Errorf("%s may not list %s", role.Name, kind)
			}
		}
		doesMore := func(rule rbacv1.PolicyRule) bool { return !slices.Equal(rule.Verbs, []string{"list"}) }
		if slices.ContainsFunc(role.Rules, doesMore) {
			t.Errorf("%s has another verb than list", role.Name)
		}
		delete(needed, role.Name)
	}
	if len(needed) > 0 {
		t.Errorf("the manual lacks %d roles", len(needed))
	}
}

func TestEveryKindOfTheFixturesIsSearchedForLeftovers(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join(testenv.Root(t), "fixtures", "*", "expected*.yaml"))
	for _, path := range paths {
		documents, err := manifest.Read(path, nil)
		testenv.Must(t, err)
		set, err := os.ReadFile(filepath.Join(filepath.Dir(path), "tenantset.yaml"))
		testenv.Must(t, err)
		for _, document := range documents {
			// A kind that the TenantSet spells out is its user's.
			kind := kindOf(manifest.IDOf(document.Object))
			if !slices.Contains(generatedKinds(), kind) && !strings.Contains(string(set), "kind: "+kind.Kind) {
				t.Fatalf("%s has a %s; add it to generatedKinds and to the manual's ClusterRole", path, kind)
			}
		}
	}
}

// audit names a kind as Kind{group, "Name"}, or as "group/Name" in a case.
func TestLiveListsEveryKindThatAuditNames(t *testing.T) {
	named := regexp.MustCompile(`Kind\{(?:Group: )?[\w."-]+, (?:Kind: )?"([A-Z]\w+)"\}|"[a-z0-9.-]*/([A-Z][a-z]\w+)"`)
	// These are only ever left unread, or are files that no cluster holds.
	known := []string{"PersistentVolumeClaim", "PodDisruptionBudget", "HorizontalPodAutoscaler", "Kustomization"}
	for _, kind := range audit.Kinds() {
		known = append(known, kind.Kind)
	}
	root, found := filepath.Join(testenv.Root(t), "internal", "audit"), 0
	testenv.Must(t, filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".go" || strings.HasSuffix(path, "_test.go") {
			return err
		}
		source, err := os.ReadFile(path)
		for _, match := range named.FindAllStringSubmatch(string(source), -1) {
			if found++; !slices.Contains(known, match[1]+match[2]) {
				t.Errorf("%s names %s; add it to audit.Kinds and to the manual's ClusterRole", path, match[0])
			}
		}
		return err
	}))
	if found < 30 {
		t.Errorf("found only %d names of kinds, so audit writes them in another way now", found)
	}
}
