package cli_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tenantset.dev/tenantset/internal/cli"
	"tenantset.dev/tenantset/internal/etcd/etcdtest"
	"tenantset.dev/tenantset/internal/testenv"
)

// twoEtcds is a TenantSet whose tenants log in to one etcd by certificate and to another by password.
type twoEtcds struct {
	t                   *testing.T
	east, west          *etcdtest.Cluster
	adminDir, passwords string
	tenants             string
}

func startTwoEtcds(t *testing.T) *twoEtcds {
	f := &twoEtcds{
		t: t, east: etcdtest.Start(t, etcdtest.Options{}), west: etcdtest.Start(t, etcdtest.Options{}),
		adminDir: t.TempDir(), passwords: etcdtest.Mount(t, map[string][]byte{"w": []byte("s3cret")}),
		tenants: "{name: e, etcd: {cluster: east}}, {name: w, etcd: {cluster: west}}",
	}
	testenv.Must(t, os.Rename(f.east.SecretDir(t, "root"), filepath.Join(f.adminDir, "east")))
	testenv.Must(t, os.Rename(f.west.SecretDir(t, "root"), filepath.Join(f.adminDir, "west")))
	return f
}

// run checks the exit code, and that the output has each of the texts.
func (f *twoEtcds) run(command string, code int, texts ...string) {
	f.t.Helper()
	set := fmt.Sprintf(`apiVersion: tenantset.dev/v1alpha1
kind: TenantSet
metadata: {name: ml}
spec:
  clusterID: prod
  images: {tenantset: registry.example.com/tenantset:v1}
  operators: [{name: modelmesh}]
  etcd:
    - {name: east, endpoints: [%q], adminSecretRef: {name: east}, restart: Reloader, credentials: {existingSecret: {}}}
    - {name: west, endpoints: [%q], adminSecretRef: {name: west}, restart: Reloader,
       credentials: {existingSecret: {passwordSecretRef: {name: $(NAMESPACE)}}}}
    - {name: private, dedicated: {}}
  tenants: [%s, {name: p, etcd: {cluster: private}}]
`, f.east.Endpoints[0], f.west.Endpoints[0], f.tenants)
	var output strings.Builder
	args := append([]string{"etcd"}, strings.Fields(command)...)
	got := cli.Run(f.t.Context(), append(args, "-", "--admin-dir", f.adminDir), strings.NewReader(set), &output, &output)
	if got != code || strings.Contains(output.String(), "s3cret") {
		f.t.Fatalf("%s: want exit %d and no password, got %d:\n%s", command, code, got, &output)
	}
	for _, text := range texts {
		if !strings.Contains(output.String(), text) {
			f.t.Errorf("%s: want %q in:\n%s", command, text, &output)
		}
	}
}

func TestEtcdCommandsOnAWholeTenantSet(t *testing.T) {
	t.Parallel()
	f := startTwoEtcds(t)
	f.run("apply --dry-run --only e", 0, "east/e: add user _e\n", "east: 1 namespace, 5 changes to make (dry run)\n")
	f.run("verify --cluster east", 1, "drift: east/e: still to do: add user _e\n")
	f.run("apply", 2, "east: 1 namespace, 5 changes made\n",
		"error: west/w: user _w must be created, but its password was not given")
	f.run("apply --passwords-dir "+f.passwords, 0, "east: 1 namespace, 0 changes made\n", "west/w: add user _w\n")
	f.run("verify", 0, "east: 1 namespace, 0 findings\n", "west: 1 namespace, 0 findings\n")
	f.run("verify --passwords-dir "+etcdtest.Mount(t, map[string][]byte{"w": []byte("new s3cret")}), 1,
		"still to do: set the password of user _w")
	_, err := f.east.Client(t, "_e").Put(t.Context(), "tenants/e/model", "x")
	testenv.Must(t, err)

	f.run("revoke --only e", 2, "set state: Retired first")
	f.tenants = "{name: w, etcd: {cluster: west}}"
	f.run("verify", 1, "orphan: east/e: is no longer placed here")
	f.tenants += ", {name: e, state: Retired, etcd: {cluster: east}}"
	f.run("revoke", 0, "east/e: delete user _e\n", "keep the keys")
	f.run("verify", 0)
	retired := f.tenants
	f.tenants = "{name: w, etcd: {cluster: west}}"
	f.run("verify", 0, "leftover: east/e: no longer uses tenants/e/")
	f.tenants = retired
	f.run("revoke --delete-keys", 2, "name the tenants with --only")
	f.run("revoke --delete-keys --only e", 0, "east/e: delete the keys under tenants/e/")
}

func TestOneEtcdStopsAndTheOthersTenantsWork(t *testing.T) {
	t.Parallel()
	f := startTwoEtcds(t)
	f.run("apply --only e", 0)
	f.east.Stop()
	f.run("apply --timeout 5s --passwords-dir "+f.passwords, 2, "east: waiting up to 5s: cannot reach etcd",
		"error: east: gave up after 5s", "connection refused", "west: 1 namespace, 5 changes made\n")
	client, err := f.west.Login(t, "transport", "_w", "s3cret")
	testenv.Must(t, err)
	etcdtest.Allowed(t, client, "tenants/w")
}
