package cli_test

import (
	"errors"
	"fmt"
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
func checkExample(text, dir string) error {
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
		if least == nil || len(diag.ProblemsOf(err)) < len(diag.ProblemsOf(least)) {
			least = err
		}
	}
	return least
}

// checkSet renders a TenantSet. Upstream's installs are not in the repository,
// so one that names a source outside fixtures/ is only resolved.
func checkSet(documents []manifest.Document, dir string) error {
	loaded := render.LoadClusters(documents, fleet.Choice{})
	err := loaded.Problems.Err()
	if err != nil || slices.ContainsFunc(loaded.Fleets[0].Releases, func(release *fleet.Release) bool {
		return release.Source != "" && !strings.HasPrefix(release.Source, "fixtures/")
	}) {
		return err
	}
	_, err = render.PrepareAll(render.Input{Documents: documents, Sources: source.Folder(dir)})
	return err
}
