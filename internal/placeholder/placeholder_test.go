package placeholder_test

import (
	"strings"
	"testing"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/placeholder"
	"tenantset.dev/tenantset/internal/testenv"
)

func fraud() placeholder.Values {
	return placeholder.Values{
		Set: "ml", Cluster: "dev", Tenant: "fraud", Namespace: "no",
		Labels: map[string]string{"example.com/cost.center": "010", "empty": "", "again": "$(tenantset.set)"},
	}
}

func filledTexts() map[string]string {
	return map[string]string{
		"$(tenantset.set)/$(tenantset.cluster)/$(tenantset.tenant)$(tenantset.namespace)": "ml/dev/fraudno",

		"$(tenantset.labels.example.com/cost.center)":  "010",
		"a$(tenantset.labels.empty)b":                  "ab",
		"$(tenantset.labels.again)":                    "$(tenantset.set)",
		"$$(tenantset.anything":                        "$(tenantset.anything",
		"$$$(tenantset.set)":                           "$ml",
		"$$$$(tenantset.set)":                          "$$(tenantset.set)",
		"$(POD) $$(POD) ${x} $$ $(tenantset) $(date +": "$(POD) $$(POD) ${x} $$ $(tenantset) $(date +",
		"$(echo $(tenantset.tenant))":                  "$(echo fraud)",
	}
}

func TestFill(t *testing.T) {
	for text, want := range filledTexts() {
		if got, err := fraud().Fill(text); got != want || err != nil {
			t.Errorf("%s gives %q and %v, want %q", text, got, err, want)
		}
	}
}

func TestErrorsHaveARemedy(t *testing.T) {
	for text, want := range map[string]string{
		"$(tenantset.tennant)":     `is not a known placeholder; did you mean "tenant"?`,
		"$(tenantset.labels.)":     "is not a known placeholder; ",
		"$(tenantset.)":            "use one of namespace, tenant, cluster, set, labels.KEY, or write $$(tenantset.",
		"$(tenantset.tenant":       "does not end; add the closing parenthesis",
		"$(tenantset.labels.ring)": "uses the label ring, which tenant a does not have; add it",
		"$(tenantset.cluster)":     "set spec.clusterID",
		"$(tenantset.namespace)":   "use $(tenantset.tenant)",
	} {
		if _, err := (placeholder.Values{Tenant: "a"}).Fill(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, want %q", text, err, want)
		}
	}
}

func TestAKeyTakesNoPlaceholder(t *testing.T) {
	tree, err := manifest.ParseValue("list: [{$(tenantset.tenant): x}]")
	testenv.Must(t, err)
	if err := placeholder.CheckTree(tree); err == nil || !strings.Contains(err.Error(), "in the key") {
		t.Errorf("got %v", err)
	}
}

func FuzzFill(f *testing.F) {
	for text := range filledTexts() {
		f.Add(text, "a: [b")
	}
	f.Add("$(tenantset.labels.any)", "1e3")
	f.Add("$(tenantset.$(tenantset.set))", "")
	f.Fuzz(func(t *testing.T, text, label string) {
		values := fraud()
		values.Labels["any"] = label
		if back, err := values.Fill(placeholder.Escape(text)); back != text || err != nil {
			t.Fatalf("escaped and filled, it is %q, with %v", back, err)
		}
		filled, err := values.Fill(text)
		switch {
		case err != nil && diag.ProblemsOf(err)[0].Remedy == "":
			t.Fatalf("%v has no remedy", err)
		case err == nil && placeholder.Check(text) != nil:
			t.Fatal("Check refuses what can be filled")
		case !strings.Contains(text, "$(tenantset.") && filled != text:
			t.Fatalf("other text became %q", filled)
		}
		tree, treeErr := values.FillTree(manifest.Strings(text))
		if (treeErr == nil) != (err == nil) || len(tree.Content) != 1 ||
			!manifest.IsString(tree.Content[0]) || tree.Content[0].Value != filled {
			t.Fatalf("in a tree it gives %+v and %v", tree.Content, treeErr)
		}
	})
}
