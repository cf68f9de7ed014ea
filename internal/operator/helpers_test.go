package operator_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/render"
	"tenantset.dev/tenantset/internal/testenv"
)

// installs serves sources from memory.
type installs map[string]string

func (i installs) Load(source string) ([]manifest.Document, error) {
	return manifest.Parse(source, []byte(i[source]))
}

func readFile(t testing.TB, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// widgets is a small operator's cluster-wide install, in the namespace widgets-system.
func widgets(t testing.TB) string {
	return readFile(t, filepath.Join(testenv.Root(t), "fixtures", "any-operator", "vendor", "widgets.yaml"))
}

func prepare(spec string, sources installs) (*render.Plan, error) {
	documents, err := manifest.Parse("set.yaml",
		[]byte("{apiVersion: tenantset.dev/v1alpha1, kind: TenantSet, metadata: {name: ml}, spec: {"+spec+"}}"))
	if err != nil {
		return nil, err
	}
	return render.Prepare(render.Input{Documents: documents, Sources: sources})
}

func objectsOf(plan *render.Plan) ([]*yaml.RNode, error) {
	var objects []*yaml.RNode
	for unit, err := range plan.Units() {
		if err != nil {
			return nil, err
		}
		objects = append(objects, unit.Objects()...)
	}
	return objects, nil
}

// scenario is the widgets install with some changes, scoped for the tenants a and b.
type scenario struct {
	// edits is pairs of old and new text for the install, and more its further documents.
	edits, more []string
	// watch and profile are the release's fields, and spec replaces the whole TenantSet's.
	watch, profile, spec string
	// want gives text that an object's JSON holds, or after "!" does not. Quotes are
	// left out of both. With no text at all, the object must not exist.
	want map[string][]string
	// reports is text that describe would show, and warning and refusal text of diagnostics.
	reports          []string
	warning, refusal string
}

func (s scenario) run(t *testing.T) {
	t.Parallel()
	plan, err := prepare(s.wholeSpec(), s.sources(t))
	if s.refusal != "" {
		if err == nil || !strings.Contains(err.Error(), s.refusal) {
			t.Fatalf("got %v, want a refusal with %q", err, s.refusal)
		}
		return
	}
	if err != nil {
		t.Fatal(err)
	}
	if !strings.Contains(plan.Warnings.Error(), s.warning) {
		t.Errorf("no warning has %q:\n%v", s.warning, plan.Warnings)
	}
	if mention := "still mentions"; strings.Contains(plan.Warnings.Error(), mention) &&
		!strings.Contains(s.warning, mention) {
		t.Errorf("the old namespace is left over:\n%v", plan.Warnings)
	}
	reports := fmt.Sprint(plan.Template(plan.Fleet.Releases[0]).Reports)
	for _, want := range s.reports {
		if !strings.Contains(reports, want) {
			t.Errorf("no report has %q:\n%s", want, reports)
		}
	}
	objects, err := objectsOf(plan)
	if err != nil {
		t.Fatal(err)
	}
	s.checkObjects(t, objects)
}

func (s scenario) wholeSpec() string {
	if s.spec != "" {
		return s.spec
	}
	if s.watch == "" {
		s.watch = "{env: WATCH_NAMESPACE}"
	}
	return fmt.Sprintf("operators: [{name: widgets, source: install, watch: %s, %s}], tenants: [{name: a}, {name: b}]",
		s.watch, s.profile)
}

func (s scenario) sources(t *testing.T) installs {
	install := widgets(t)
	for i := 0; i < len(s.edits); i += 2 {
		if !strings.Contains(install, s.edits[i]) {
			t.Fatalf("the install has no %q to edit", s.edits[i])
		}
		install = strings.ReplaceAll(install, s.edits[i], s.edits[i+1])
	}
	return installs{"install": strings.Join(append([]string{install}, s.more...), "\n---\n"), "unchanged": widgets(t)}
}

func (s scenario) checkObjects(t *testing.T, objects []*yaml.RNode) {
	texts := map[string]string{}
	for _, object := range objects {
		id := manifest.IDOf(object).String()
		if texts[id] != "" {
			t.Errorf("%s is emitted twice", id)
		}
		texts[id] = unquotedJSON(object.YNode())
	}
	for id, wanted := range s.want {
		text, exists := texts[id]
		if exists != (len(wanted) > 0) {
			t.Errorf("%s exists: %v", id, exists)
			continue
		}
		for _, want := range wanted {
			if part, absent := strings.CutPrefix(want, "!"); strings.Contains(text, part) == absent {
				t.Errorf("%s fails %q:\n%s", id, want, text)
			}
		}
	}
}

func unquotedJSON(node *yaml.Node) string {
	text, _ := manifest.AppendJSON(nil, node)
	return strings.NewReplacer(`\"`, `"`, `"`, "").Replace(string(text))
}

func runAll(t *testing.T, scenarios map[string]scenario) {
	for name, s := range scenarios {
		t.Run(name, s.run)
	}
}

func object(apiVersion, kind, metadata, rest string) string {
	return fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {%s}, %s}", apiVersion, kind, metadata, rest)
}

func rbac(kind, metadata, rest string) string {
	return object("rbac.authorization.k8s.io/v1", kind, metadata, rest)
}

const operatorAccount = "{kind: ServiceAccount, name: widgets, namespace: widgets-system}"

func binding(kind, metadata, roleKind, role, subjects string) string {
	return rbac(kind, metadata,
		fmt.Sprintf("roleRef: {apiGroup: rbac.authorization.k8s.io, kind: %s, name: %q}, subjects: [%s]", roleKind, role,
			subjects))
}

// granted gives the operator more rules over the whole cluster, by the role and binding "extra".
func granted(rules string) []string {
	return []string{
		rbac("ClusterRole", "name: extra", "rules: ["+rules+"]"),
		binding("ClusterRoleBinding", "name: extra", "ClusterRole", "extra", operatorAccount),
	}
}

func configMap(data string) []string {
	return []string{object("v1", "ConfigMap", "name: config, namespace: widgets-system", "data: {"+data+"}")}
}

type wants = map[string][]string
