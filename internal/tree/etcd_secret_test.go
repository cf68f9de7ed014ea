package tree_test

import (
	"strings"
	"testing"

	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/render"
	"tenantset.dev/tenantset/internal/testenv"
	"tenantset.dev/tenantset/internal/tree"
)

func renderWithCredentials(t *testing.T, credentials, tenant string) tree.Render {
	t.Helper()
	documents, err := manifest.Parse("set.yaml", []byte(`
apiVersion: tenantset.dev/v1alpha1
kind: TenantSet
metadata: {name: ml}
spec:
  operators: [{name: modelmesh, runtimes: []}]
  clusterID: prod
  images: {tenantset: example.com/tenantset:v1}
  etcd:
    - name: main
      endpoints: ["https://a:2379"]
      adminSecretRef: {name: admin}
      restart: Reloader
      credentials: {`+credentials+`}
  tenants: [{name: fraud, etcd: {cluster: main}, `+tenant+`}]
`))
	testenv.Must(t, err)
	plan, err := render.Prepare(render.Input{Documents: documents})
	testenv.Must(t, err)
	return tree.Render{Records: plan.Fleet.Records(), Unit: plan.Unit, Units: plan.Units()}
}

func TestASwitchToExistingSecretKeepsTheSecret(t *testing.T) {
	const existing = "existingSecret: {}"
	for name, credentials := range map[string]string{
		"certManager": "certManager: {issuerRef: {name: clients}}",
		"externalSecret": "externalSecret: {secretStoreRef: {name: vault}, ca: {key: ca}, " +
			"password: {key: $(NAMESPACE)}}",
	} {
		t.Run(name, func(t *testing.T) {
			dir, switched := t.TempDir(), renderWithCredentials(t, existing, "")
			write(t, dir, renderWithCredentials(t, credentials, ""))
			wantRefusal(t, dir, switched, "the sync would delete its Secret model-serving-etcd")

			// Retiring is meant to delete it.
			_, err := tree.Check(t.Context(), dir, renderWithCredentials(t, existing, "state: Retired"))
			testenv.Must(t, err)

			// The remedy works as it is printed.
			_, err = tree.Check(t.Context(), dir, switched)
			write(t, dir, renderWithCredentials(t, credentials, "patches: ["+strings.Split(err.Error(), "`")[1]+"]"))
			write(t, dir, switched)
		})
	}
}
