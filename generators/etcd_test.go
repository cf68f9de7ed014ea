package generators_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/render"
	"tenantset.dev/tenantset/internal/testenv"
)

const etcdEntry = `endpoints: ["https://etcd.example.com:2379"], adminSecretRef: {name: etcd-admin}, restart: Reloader,
      credentials: {certManager: {issuerRef: {name: etcd-clients}}}`

// etcdRender is what a set on one etcd renders, by kind.
type etcdRender struct {
	objects  map[string][]*yaml.RNode
	warnings string
}

func renderOnEtcd(t *testing.T, entry string, tenants ...string) etcdRender {
	t.Helper()
	input, err := render.Read("-", strings.NewReader(fmt.Sprintf(`apiVersion: tenantset.dev/v1alpha1
kind: TenantSet
metadata: {name: ml}
spec:
  clusterID: prod
  images: {tenantset: registry.example.com/tenantset:v1}
  operators: [{name: modelmesh, runtimes: []}]
  etcd:
    - {name: main, %s}
  defaults: {etcd: {cluster: main}}
  tenants: [{%s}]
`, entry, strings.Join(tenants, "}, {"))))
	testenv.Must(t, err)
	plan, err := render.Prepare(input)
	testenv.Must(t, err)
	result := etcdRender{objects: map[string][]*yaml.RNode{}, warnings: fmt.Sprint(plan.Warnings)}
	for unit, err := range plan.Units() {
		testenv.Must(t, err)
		for _, object := range unit.Objects() {
			result.objects[object.GetKind()] = append(result.objects[object.GetKind()], object)
		}
	}
	return result
}

// values returns one field of each object of a kind whose name begins as given.
func (r etcdRender) values(kind, name string, path ...string) []string {
	var values []string
	for _, object := range r.objects[kind] {
		if strings.HasPrefix(object.GetName(), name) {
			values = append(values, manifest.Text(object.YNode(), path...))
		}
	}
	return values
}

func TestEtcdRenewalsAreSpread(t *testing.T) {
	var tenants []string
	for i := range 300 {
		tenants = append(tenants, fmt.Sprint("name: team-", i))
	}
	perDay := map[time.Duration]int{}
	for _, text := range renderOnEtcd(t, etcdEntry, tenants...).values("Certificate", "model-serving-etcd", "spec",
		"renewBefore") {
		before, err := time.ParseDuration(text)
		testenv.Must(t, err)
		perDay[before/(24*time.Hour)]++
	}
	for day := time.Duration(15); day < 45; day++ {
		if count := perDay[day]; count == 0 || count > 30 {
			t.Errorf("%d of 300 certificates are renewed %d days before they expire", count, day)
		}
	}
	if len(perDay) != 30 {
		t.Errorf("renewals fall on %d days, want 30", len(perDay))
	}
}

func TestEtcdRotationReissuesAndRerunsForOneTenant(t *testing.T) {
	before, after := renderOnEtcd(t, etcdEntry, "name: a", "name: b"), renderOnEtcd(t, etcdEntry,
		"name: a, etcd: {rotation: 1}", "name: b")
	for _, field := range [][]string{
		{"Certificate", "model-serving-etcd", "spec", "duration"}, {"Job", "etcd-apply-", "metadata", "name"},
	} {
		was, now := before.values(field[0], field[1], field[2:]...), after.values(field[0], field[1], field[2:]...)
		if was[0] == now[0] || was[1] != now[1] {
			t.Errorf("%v should change for a alone: %v, then %v", field, was, now)
		}
	}
}

// Without a CertificateRequest, cert-manager sees a new key size and not a new duration.
func TestEtcdRotationChangesTheKeySize(t *testing.T) {
	for _, entry := range []string{etcdEntry, "dedicated: {}"} {
		var sizes []string
		for rotation := range 4 {
			got := renderOnEtcd(t, entry, fmt.Sprintf("name: a, etcd: {rotation: %d}", rotation))
			client := slices.Index(got.values("Certificate", "", "spec", "commonName"), "_a")
			sizes = append(sizes, got.values("Certificate", "", "spec", "privateKey", "size")[client])
		}
		if want := []string{"2048", "3072", "4096", "2048"}; !slices.Equal(sizes, want) {
			t.Errorf("%s: got the sizes %v, want %v", entry, sizes, want)
		}
	}
}

// ModelMesh's start script listens on 8080, the port that policies open between runtimes, only if a token is mounted.
func TestModelMeshRuntimesMountATokenWithoutRights(t *testing.T) {
	got := renderOnEtcd(t, etcdEntry, "name: a")
	mounts := got.values("ServiceAccount", "modelmesh", "automountServiceAccountToken")
	if len(mounts) != 2 || slices.Contains(mounts, "false") {
		t.Errorf("automountServiceAccountToken of the controller's and the runtimes' accounts: %q", mounts)
	}
	for _, binding := range slices.Concat(got.objects["RoleBinding"], got.objects["ClusterRoleBinding"]) {
		for _, subject := range manifest.Items(binding.YNode(), "subjects") {
			if manifest.Text(subject, "name") == "modelmesh" {
				t.Errorf("%s gives the runtimes rights", manifest.IDOf(binding))
			}
		}
	}
}

func TestEtcdRestart(t *testing.T) {
	const annotation = "secret.reloader.stakater.com/reload"
	for _, test := range []struct {
		entry           string
		restarts, warns bool
		lifetime        string
	}{
		{etcdEntry, true, false, "2160h0m0s"},
		{strings.Replace(etcdEntry, "Reloader", "None", 1), false, true, "2160h0m0s"},
		{"dedicated: {}, restart: Reloader", true, false, "2160h0m0s"},
		{"dedicated: {}", false, false, "87600h0m0s"},
	} {
		got := renderOnEtcd(t, test.entry, "name: a")
		controller := got.values("Deployment", "modelmesh-controller", "metadata", "annotations",
			annotation)[0] == "model-serving-etcd"
		runtimes := strings.Contains(got.values("ConfigMap", "model-serving-config-defaults", "data",
			"config-defaults.yaml")[0], annotation+": model-serving-etcd")
		if controller != test.restarts || runtimes != test.restarts ||
			strings.Contains(got.warnings, "is None") != test.warns {
			t.Errorf("%s: restarts the controller: %v, the runtimes: %v, and warns %q", test.entry, controller, runtimes,
				got.warnings)
		}
		client := slices.Index(got.values("Certificate", "", "spec", "commonName"), "_a")
		if lifetime := got.values("Certificate", "", "spec", "duration")[client]; lifetime != test.lifetime {
			t.Errorf("%s: the client certificate lasts %s, want %s", test.entry, lifetime, test.lifetime)
		}
	}
}

func TestEtcdNamesOfLongNamespacesFitAndDiffer(t *testing.T) {
	long := strings.Repeat("n", 62)
	entry := strings.Replace(etcdEntry, "etcd-clients}",
		"etcd-clients}, password: {secretStoreRef: {name: vault}, key: $(NAMESPACE)}", 1)
	got := renderOnEtcd(t, entry, "name: "+long+"a", "name: "+long+"b")
	for _, names := range [][]string{
		got.values("Job", "etcd-", "metadata", "name"), got.values("ExternalSecret", "etcd-password-", "metadata", "name"),
	} {
		if len(names) != 2 || names[0] == names[1] || len(names[0]) > 63 {
			t.Errorf("want two names that fit a label, got %q", names)
		}
	}
}

func TestAnEtcdInATenantsNamespace(t *testing.T) {
	inside := strings.Replace(etcdEntry, "etcd.example.com", "etcd.a.svc", 1)
	own := strings.Replace(inside, "adminSecretRef: {name: etcd-admin}", "users: External", 1)
	for _, test := range []struct {
		entry   string
		tenants []string
		warning string
	}{
		{inside, []string{"name: a"}, "keep the etcd Job out"},
		{inside, []string{"name: a, isolation: Open"}, ""},
		{inside, []string{"name: b"}, ""},
		{own, []string{"name: a"}, ""},
	} {
		warnings := renderOnEtcd(t, test.entry, test.tenants...).warnings
		if !strings.Contains(warnings, test.warning) || test.warning == "" && strings.Contains(warnings, "endpoints") {
			t.Errorf("%v: got the warnings %q, want %q", test.tenants, warnings, test.warning)
		}
	}
}
