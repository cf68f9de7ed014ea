package e2e

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	"tenantset.dev/tenantset/e2e/harness"
	"tenantset.dev/tenantset/internal/etcd"
	"tenantset.dev/tenantset/internal/etcd/etcdtest"
)

// TestEtcdCAChange takes the steps of docs/how-to/etcd-rotation.md.
func TestEtcdCAChange(t *testing.T) {
	t.Parallel()
	w := etcdNewWorkloads(t, etcdStartWithAuth(t, "etcd", 1))
	oldCA, newCA := w.CA, harness.NewCA(t, "next")
	both := slices.Concat(oldCA.PEM, newCA.PEM)
	serve := func(files map[string][]byte) {
		for name, data := range files {
			harness.WriteFile(t, w.keys, name, string(data))
		}
		w.restart(t)
		w.checkIsolation(t)
	}
	// sync also checks the pods that have not restarted yet.
	sync := func(issuer string, trusted []byte) {
		stale := *w
		stale.secrets = maps.Clone(w.secrets)
		w.secrets = etcdSecrets{"tenantset-ml/etcd-admin": w.Secret(t, "root")}
		w.secrets.merge("tenantset-ml", "etcd-admin", map[string][]byte{"ca.crt": trusted})
		bundle, _ := json.Marshal(string(trusted))
		w.ran = nil
		entry := "caBundle: " + string(bundle) + ", credentials: {certManager: {issuerRef: {name: " + issuer + "}}}"
		w.deliver(t, etcdSet(w.Endpoints, entry, "name: team-a", "name: team-ab"))
		w.checkIsolation(t)
		stale.checkIsolation(t)
	}
	w.deliver(t, etcdSet(w.Endpoints, etcdByCertManager, "name: team-a", "name: team-ab"))
	leaked := maps.Clone(w.secrets["team-a/model-serving-etcd"])

	serve(map[string][]byte{"ca.crt": both})
	sync("etcd-clients", both)

	w.CA = newCA
	sync("etcd-clients-next", both)

	pair := newCA.Issue(t, "etcd", "127.0.0.1")
	serve(map[string][]byte{"tls.crt": pair.CertPEM, "tls.key": pair.KeyPEM})

	serve(map[string][]byte{"ca.crt": newCA.PEM})
	sync("etcd-clients-next", newCA.PEM)

	leaked["ca.crt"] = newCA.PEM
	etcdRefusesCertificate(t, w.Endpoints, leaked)
}

// etcdRefusesCertificate wants every member to turn down the certificate of a client that trusts them.
func etcdRefusesCertificate(t *testing.T, endpoints []string, secret map[string][]byte) {
	t.Helper()
	admin, err := etcd.ReadAdmin(etcdtest.Mount(t, secret))
	harness.Must(t, err)
	_, err = etcd.Connect(t.Context(), etcd.Config{Endpoints: endpoints, Admin: admin, Timeout: etcdtest.Patience})
	if err == nil || strings.Count(err.Error(), "the server does not trust") != len(endpoints) {
		t.Errorf("want each of %v to refuse the certificate of %v, got %v", endpoints, admin, err)
	}
}
