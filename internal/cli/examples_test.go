package cli_test

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/fleet"
	"tenantset.dev/tenantset/internal/input"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/render"
	"tenantset.dev/tenantset/internal/source"
)

// checkExample checks a yaml block of the docs: a TenantSet, another complete
// object, or a fragment whose first line is "# spec:" or "# tenant:". A fragment,
// like a lone Tenant, must be valid in at least one of the surroundings.
// It must pass --strict, unless a comment in it says that it gets a warning.
func checkExample(text, dir string) error {
	err := checkStrictly(text, dir)
	problems := diag.ProblemsOf(err)
	switch {
	case !showsWarning.MatchString(text):
		return err
	case err == nil:
		return errors.New("says that it gets a warning, and gets none")
	}
	return problems.Err()
}

var showsWarning = regexp.MustCompile(`#.*\b[Ww]arn`)

func checkStrictly(text, dir string) error {
	documents, err := manifest.Parse("example", []byte(text))
	switch {
	case err != nil:
		return err
	case len(documents) == 0:
		return errors.New("is empty")
	case slices.ContainsFunc(documents, input.IsTenantSet):
		return checkSet(documents, dir)
	}
	first := documents[0].Object.YNode()
	switch {
	case strings.HasPrefix(text, "# spec:"):
		return checkFragment(dir, nil, func(spec *yaml.Node) { manifest.Overlay(spec, first) })
	case strings.HasPrefix(text, "# tenant:"):
		return checkFragment(dir, nil, func(spec *yaml.Node) { putTenant(spec, first) })
	case input.IsTenant(documents[0]):
		return checkFragment(dir, documents, func(*yaml.Node) {})
	}
	for _, document := range documents {
		if manifest.Text(document.Object.YNode(), "apiVersion") == "" ||
			manifest.Text(document.Object.YNode(), "kind") == "" {
			return errors.New(`is no complete object, and its first line is not "# spec:" or "# tenant:"`)
		}
	}
	return nil
}

// putTenant lays a fragment over the tenant that it names, or else over the first.
func putTenant(spec, fragment *yaml.Node) {
	tenants := manifest.Items(spec, "tenants")
	named := slices.IndexFunc(tenants, func(tenant *yaml.Node) bool {
		return manifest.Text(tenant, "name") == manifest.Text(fragment, "name")
	})
	manifest.Overlay(tenants[max(named, 0)], fragment)
}

func surroundings() []string {
	const base = `apiVersion: tenantset.dev/v1alpha1
kind: TenantSet
metadata: {name: ml}
spec:
  clusterID: prod-eu
  images: {tenantset: "registry.example.com/tenantset:v0.1.0"}
  tenants: [{name: example}, {name: fraud}, {name: search}, {name: research}]
  operators: [{name: modelmesh}, {name: kserve}, {name: seldon, profile: seldon-core},
    {name: seldon-next, profile: seldon-core}]
  defaults: {operators: [%s], etcd: {%s}}
`
	const etcd = `  etcd:
    - {name: private, dedicated: {}}
    - name: main
      endpoints: ["https://etcd.etcd.svc:2379"]
      adminSecretRef: {name: etcd-admin}
      credentials: {certManager: {issuerRef: {name: etcd-clients}}}
      restart: Reloader
`
	var sets []string
	for _, operators := range []string{
		"{name: modelmesh}, {name: seldon}, {name: kserve}", "{name: modelmesh}", "{name: kserve}", "",
	} {
		for _, mesh := range []string{"", "  mesh: {mode: Sidecar, knative: {localCalls: OwnTenantBestEffort}}\n"} {
			sets = append(sets, fmt.Sprintf(base, operators, "")+mesh, fmt.Sprintf(base, operators, "cluster: main")+mesh+etcd)
		}
	}
	return sets
}

func checkFragment(dir string, beside []manifest.Document, fill func(spec *yaml.Node)) error {
	var least error
	for _, set := range surroundings() {
		documents, err := manifest.Parse("example", []byte(set))
		if err != nil {
			return err
		}
		fill(manifest.Get(documents[0].Object.YNode(), "spec"))
		if err = checkSet(append(documents, beside...), dir); err == nil {
			return nil
		}
		if least == nil || badness(err) < badness(least) {
			least = err
		}
	}
	return least
}

// badness puts any error above any number of warnings.
func badness(err error) int {
	problems := diag.ProblemsOf(err)
	if problems.Err() != nil {
		return 1000 + len(problems)
	}
	return len(problems)
}

// checkSet renders a TenantSet, and returns its warnings as an error too. Upstream's installs
// are not in the repository, so one that names a source outside fixtures/ is only resolved.
func checkSet(documents []manifest.Document, dir string) error {
	loaded := render.LoadClusters(documents, fleet.Choice{})
	if err := loaded.Problems.Err(); err != nil {
		return err
	}
	resolved := loaded.Fleets[0]
	warnings := resolved.Warnings
	if !slices.ContainsFunc(resolved.Releases, func(release *fleet.Release) bool {
		return release.Source != "" && !strings.HasPrefix(release.Source, "fixtures/")
	}) {
		plans, err := render.PrepareAll(render.Input{Documents: documents, Sources: source.Folder(dir)})
		if err != nil {
			return err
		}
		warnings = plans.Warnings()
	}
	if len(warnings) > 0 {
		return warnings
	}
	return nil
}
