package diff_test

import (
	"bytes"
	"fmt"
	"html"
	"regexp"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	markdownhtml "github.com/yuin/goldmark/renderer/html"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/diff"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/render"
)

func side(t *testing.T, spec string) diff.Side {
	t.Helper()
	documents, err := manifest.Parse("set.yaml",
		[]byte("apiVersion: tenantset.dev/v1alpha1\nkind: TenantSet\nmetadata: {name: ml}\nspec:\n"+spec))
	if err != nil {
		t.Fatal(err)
	}
	plan, err := render.Prepare(render.Input{Documents: documents})
	if err != nil {
		t.Fatal(err)
	}
	return diff.Side{Records: plan.Fleet.Records(), Unit: plan.Unit}
}

func compare(t *testing.T, before, after diff.Side) *diff.Report {
	t.Helper()
	report, err := diff.CompareObjects(before, after)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func plain(text string) string { return text }

func manyTenants(count int, fields func(i int) string) string {
	var spec strings.Builder
	spec.WriteString("  tenants:\n")
	for i := range count {
		fmt.Fprintf(&spec, "    - {name: team-%d, %s}\n", i, fields(i))
	}
	return spec.String()
}

func TestThreeHundredTenantsFitOnAScreen(t *testing.T) {
	// These names are also words of the objects that change.
	const awkward = "    - {name: manager}\n    - {name: seldon}\n    - {name: \"1\"}\n"
	fleet := func(version string, extra int) diff.Side {
		return side(t, "  operators: [{name: seldon-core, version: "+version+"}]\n"+
			manyTenants(297, func(i int) string { return fmt.Sprintf("quota: {pods: %d}", 1000+2*i+extra) })+awkward)
	}
	report := compare(t, fleet("1.17.1", 0), fleet("1.18.2", 1))
	text := report.Text(false, plain)
	for _, want := range []string{
		"300 tenants: Deployment seldon-controller-manager restarts: " +
			"image docker.io/seldonio/seldon-core-operator:1.17.1 -> docker.io/seldonio/seldon-core-operator:1.18.2",
		"297 tenants: ResourceQuota tenantset: spec.hard.pods changes, in ways that differ",
	} {
		if !strings.Contains(text, want) || strings.Count(text, "\n") > 25 {
			t.Errorf("want at most 25 lines, with %q:\n%s", want, text)
		}
	}
	if complete := report.Text(true, plain); !strings.Contains(complete,
		"1 tenant (team-296): ResourceQuota tenantset: spec.hard.pods 1592 -> 1593") {
		t.Errorf("the complete report lacks a tenant's own value:\n%.2000s", complete)
	}
}

func TestChangesToKnativesGuardsAreGrouped(t *testing.T) {
	fleet := func(knative string) diff.Side {
		return side(t, "  operators: [{name: kserve}]\n  mesh: {mode: Sidecar, knative: {localCalls: "+knative+"}}\n"+
			manyTenants(50, func(int) string { return "" }))
	}
	for _, test := range []struct{ before, after, want string }{
		{"None", "AnyTenant",
			"50 tenants: pods in NAME may call pods app=activator in knative-serving on port 8012, 8013, 8112"},
		{"OwnTenantBestEffort", "OwnTenantBestEffort, exemptNamespaces: [events]",
			"shared: pods in events may call pods app=activator"},
	} {
		text := compare(t, fleet(test.before), fleet(test.after)).Text(false, plain)
		if !strings.Contains(text, test.want) || strings.Count(text, "\n") > 30 {
			t.Errorf("want at most 30 lines, with %q:\n%s", test.want, text)
		}
	}
}

func TestOnlyNewPortsAreNewPaths(t *testing.T) {
	fleet := func(ports string) diff.Side {
		return side(t, "  operators: [{name: kserve}]\n  mesh: {mode: Sidecar}\n"+
			"  tenants: [{name: a, shares: [{name: s, podLabels: {app: s}, ports: "+ports+
			", with: [{tenant: b}]}]}, {name: b}]\n")
	}
	if text := compare(t, fleet("[80, 81]"), fleet("[80]")).Text(false, plain); strings.Contains(text, "New paths") {
		t.Errorf("a narrower share is a new path:\n%s", text)
	}
	if text := compare(t, fleet("[80]"), fleet("[80, 81]")).Text(false, plain); strings.Count(text, "may call") != 1 ||
		!strings.Contains(text, "on port 81\n") {
		t.Errorf("want one new path, to port 81:\n%s", text)
	}
}

func TestNoChangeOfAValueGoesUnreported(t *testing.T) {
	before := side(t,
		"  operators: [{name: seldon-core}]\n  mesh: {mode: Sidecar}\n  tenants: [{name: a, admins: [{kind: User, "+
			"name: u}]}]\n")
	unit, err := before.Unit("a")
	if err != nil {
		t.Fatal(err)
	}
	after := diff.Side{Records: before.Records, Unit: func(name string) (*manifest.Unit, error) {
		if name == "a" {
			return unit, nil
		}
		return before.Unit(name)
	}}
	if report := compare(t, before, after); !report.Empty() {
		t.Fatalf("equal fleets differ:\n%s", report.Text(true, plain))
	}
	for _, component := range unit.Components {
		for i, object := range component.Objects {
			component.Objects[i] = manifest.CloneObject(object)
			manifest.Walk(component.Objects[i].YNode(), func(node *yaml.Node) {
				if node.Kind != yaml.ScalarNode {
					return
				}
				saved := *node
				*node = *manifest.String(node.Value + "x")
				if compare(t, before, after).Empty() {
					t.Errorf("%s: a change of %q is not reported", manifest.IDOf(object), saved.Value)
				}
				*node = saved
			})
		}
	}
}

func TestUsersTextStaysText(t *testing.T) {
	fleet := func(admin string) diff.Side {
		return side(t,
			fmt.Sprintf("  operators: [{name: kserve}]\n  tenants: [{name: a, admins: [{kind: User, name: %q}], "+
				"namespaceAnnotations: {note: %q}}]\n",
				admin, admin+"\n# heading\x1b[2J"))
	}
	markdown := goldmark.New(goldmark.WithExtensions(extension.GFM),
		goldmark.WithRendererOptions(markdownhtml.WithUnsafe()))
	code, ourTags := regexp.MustCompile(`<code>[^<]*</code>`), regexp.MustCompile(`</?(p|h3|ul|li)>`)
	for _, name := range []string{
		"@everyone", "`` @everyone `", "</code><img src=x>", "[click](https://example.com)", "**b** | ~~s~~ www.example.com",
		`<!-- x\`, "&lt; `",
	} {
		report := compare(t, fleet("someone"), fleet(name))
		var page bytes.Buffer
		if err := markdown.Convert([]byte(report.Markdown(false)), &page); err != nil {
			t.Fatal(err)
		}
		outside := ourTags.ReplaceAllString(code.ReplaceAllString(page.String(), ""), "")
		if strings.ContainsAny(outside, "<@`") || strings.Contains(outside, "heading") ||
			!strings.Contains(html.UnescapeString(page.String()), "User "+name) {
			t.Errorf("%q is not shown as text:\n%s", name, &page)
		}
		if text := report.Text(false, plain); strings.Contains(text, "\x1b") || strings.Contains(text, "\n# heading") {
			t.Errorf("%q reaches the terminal raw:\n%q", name, text)
		}
	}
}

func TestMarkdownFitsInOneComment(t *testing.T) {
	fleet := func(mark string) diff.Side {
		return side(t, "  operators: [{name: kserve}]\n"+
			manyTenants(500, func(i int) string { return fmt.Sprintf("admins: [{kind: User, name: %s%d}]", mark, i) }))
	}
	page := compare(t, fleet("old"), fleet("new")).Markdown(false)
	if len(page) > 65536 || !strings.Contains(page, "more lines**") {
		t.Errorf("%d bytes, ending in %q", len(page), page[len(page)-100:])
	}
}
