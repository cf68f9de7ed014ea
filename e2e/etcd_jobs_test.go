package e2e

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	batchv1 "k8s.io/api/batch/v1"

	"tenantset.dev/tenantset/e2e/harness"
	"tenantset.dev/tenantset/internal/etcd/etcdtest"
)

// etcdWorkloads is a Kubernetes cluster as far as etcd can tell: Secrets, and Jobs that run once.
type etcdWorkloads struct {
	*etcdServer
	secrets etcdSecrets
	stored  map[string]string
	ran     map[string]bool
	log     string
}

func etcdNewWorkloads(t *testing.T, server *etcdServer) *etcdWorkloads {
	return &etcdWorkloads{
		etcdServer: server,
		stored:     map[string]string{},
		secrets:    etcdSecrets{"tenantset-ml/etcd-admin": server.Secret(t, "root")},
	}
}

// deliver runs the Jobs whose names are new, prunes the others, and returns how many ran.
func (w *etcdWorkloads) deliver(t *testing.T, set string) (jobs int) {
	t.Helper()
	objects := suite.Render(t, set)
	w.secrets.issue(t, objects, w.CA)
	w.secrets.sync(t, objects, w.stored)
	present := map[string]bool{}
	for _, job := range objects.Kind("Job") {
		if present[job.GetName()] = true; !w.ran[job.GetName()] {
			jobs++
			args := w.secrets.args(t, job.GetNamespace(), harness.As[batchv1.Job](t, job).Spec.Template.Spec)
			result := harness.Command{}.Run(t, suite.Binary(t), args...)
			if w.log += fmt.Sprintln(args, result); result.Code != 0 {
				t.Fatalf("Job %s: %+v", job.GetName(), result)
			}
		}
	}
	w.ran = present
	return jobs
}

func (w *etcdWorkloads) checkIsolation(t *testing.T) {
	t.Helper()
	a, aPrefix := w.secrets.connect(t, "team-a")
	ab, abPrefix := w.secrets.connect(t, "team-ab")
	etcdtest.Allowed(t, a, aPrefix)
	etcdtest.Allowed(t, ab, abPrefix)
	etcdtest.Denied(t, a, abPrefix)
	etcdtest.Denied(t, ab, aPrefix)
}

// store gives a namespace a certificate and a password in the secret stores.
func (w *etcdWorkloads) store(t *testing.T, namespace, commonName, password string) {
	pair := w.CA.Issue(t, commonName)
	w.stored["pki/etcd-ca/"] = string(w.CA.PEM)
	w.stored["pki/"+namespace+"/crt"], w.stored["pki/"+namespace+"/key"] = string(pair.CertPEM), string(pair.KeyPEM)
	w.stored["vault/etcd/"+namespace+"/password"] = password
}

const (
	etcdStoredTLS = `secretStoreRef: {name: pki}, ca: {key: etcd-ca}, ` +
		`certificate: {key: $(NAMESPACE), property: crt}, privateKey: {key: $(NAMESPACE), property: key}`
	etcdPassword = `password: {secretStoreRef: {name: vault}, key: etcd/$(NAMESPACE), property: password}`
	// etcdAwkward has what a careless template would break on.
	etcdAwkward = "s3cret \"q\" \\ \n {{ .x }} é "
)

func TestEtcdJobsAndSecretsKeepTenantsApart(t *testing.T) {
	etcdEachRelease(t, func(t *testing.T, release, program string) {
		// One etcd throughout, so that each source also takes over from the one before.
		w := etcdNewWorkloads(t, etcdStart(t, program, 1))
		bundle, _ := json.Marshal(string(w.CA.PEM))
		for _, source := range []struct{ name, entry, commonName string }{
			{"certManager", "enableAuth: true, " + etcdByCertManager, ""},
			{"certManager and a password",
				"credentials: {certManager: {issuerRef: {name: etcd-clients}, " + etcdPassword + "}}", ""},
			{"externalSecret", "credentials: {externalSecret: {" + etcdStoredTLS + "}}", "_"},
			{"externalSecret and a password",
				"credentials: {externalSecret: {" + etcdStoredTLS + ", " + etcdPassword + "}}", "transport-"},
			{"caBundle and serverName",
				"serverName: etcd.example, caBundle: " + string(bundle) + ", " + etcdByCertManager, ""},
		} {
			t.Log(source.name)
			w.secrets = etcdSecrets{"tenantset-ml/etcd-admin": w.Secret(t, "root")}
			for _, namespace := range []string{"team-a", "team-ab"} {
				w.store(t, namespace, source.commonName+namespace, etcdAwkward+namespace)
			}
			set := etcdSet(w.Endpoints, source.entry, "name: team-a", "name: team-ab")
			w.deliver(t, set)
			w.checkIsolation(t)

			before := w.authRevision(t)
			w.ran = nil
			if jobs := w.deliver(t, set); jobs != 2 || w.authRevision(t) != before {
				t.Errorf("%s: running the %d Jobs again moved the auth revision from %s to %s",
					source.name, jobs, before, w.authRevision(t))
			}
		}
		if strings.Contains(w.log, "s3cret") {
			t.Errorf("a password is in a Job's arguments or output:\n%s", w.log)
		}
		if warned := strings.Contains(w.log, "upgrade to 3.5.33"); warned != (release == "3.4") {
			t.Errorf("warned of an unsafe release: %v\n%s", warned, w.log)
		}
	})
}

func TestEtcdUserForAnExistingSecret(t *testing.T) {
	etcdEachRelease(t, func(t *testing.T, _, program string) {
		w := etcdNewWorkloads(t, etcdStartWithAuth(t, program, 1))
		w.secrets["tenantset-ml/etcd-admin"] = w.Secret(t, "transport")
		w.secrets.merge("tenantset-ml", "etcd-admin",
			map[string][]byte{"username": []byte("root"), "password": []byte(etcdtest.RootPassword)})
		w.secrets["tenantset-ml/passwords"] = map[string][]byte{"team-a": []byte("of a"), "team-ab": []byte("of ab")}
		const entry = "credentials: {existingSecret: {passwordSecretRef: {name: passwords, key: $(NAMESPACE)}}}"
		w.deliver(t, etcdSet(w.Endpoints, entry, "name: team-a", "name: team-ab"))
		if w.secrets["team-a/model-serving-etcd"] != nil {
			t.Error("the Secret that the user supplies was generated")
		}
		client, err := w.Login(t, "transport", "_team-a", "of a")
		harness.Must(t, err)
		etcdtest.Allowed(t, client, "tenants/team-a")
		etcdtest.Denied(t, client, "tenants/team-ab")
	})
}

func TestEtcdLifeOfATenant(t *testing.T) {
	etcdEachRelease(t, func(t *testing.T, _, program string) {
		w := etcdNewWorkloads(t, etcdStartWithAuth(t, program, 1))
		w.store(t, "team-a", "transport", "first")
		w.store(t, "team-ab", "transport", "other")
		const old = "modelmesh-serving/mm_ns/team-a"
		_, err := w.root.Put(t.Context(), old+"/model", "from before")
		harness.Must(t, err)
		set := func(tenant, rotation string) string {
			return etcdSet(w.Endpoints, "credentials: {externalSecret: {"+etcdStoredTLS+", "+etcdPassword+"}}",
				"{"+tenant+", etcd: {prefix: "+old+", adopt: true, rotation: "+rotation+"}}", "name: team-ab")
		}
		step := func(what string, jobs int, set, password string, logsIn bool) {
			t.Helper()
			if ran := w.deliver(t, set); ran != jobs {
				t.Errorf("%s ran %d Jobs, want %d", what, ran, jobs)
			}
			if _, err := w.Login(t, "transport", "_team-a", password); (err == nil) != logsIn {
				t.Errorf("after %s, logging in with %q gives %v", what, password, err)
			}
		}

		step("staging", 2, set("name: team-a, state: Staged", "0"), "first", true)
		if w.secrets["team-a/model-serving-etcd"] != nil {
			t.Error("a Staged namespace got the Secret that the cluster-scope controller writes")
		}
		step("activating", 0, set("name: team-a", "0"), "first", true)
		step("renaming the tenant", 0, set("name: renamed, namespaces: [{name: team-a}]", "0"), "first", true)
		w.store(t, "team-a", "transport", "second")
		step("rotating", 1, set("name: team-a", "1"), "first", false)
		w.checkIsolation(t)
		step("retiring", 1, set("name: team-a, state: Retired", "1"), "second", false)
		step("restoring", 1, set("name: team-a", "1"), "second", true)

		before := w.authRevision(t)
		renamed := strings.Replace(set("name: team-a", "1"),
			"{name: ml}\nspec:", "{name: serving}\nspec:\n  renamedFrom: ml\n  adminNamespace: tenantset-ml", 1)
		step("renaming the set", 2, renamed, "second", true)
		if w.authRevision(t) != before {
			t.Error("renaming the set changed a user or role")
		}
		client, prefix := w.secrets.connect(t, "team-a")
		if found, err := client.Get(t.Context(), prefix+"/model"); err != nil || found.Count != 1 {
			t.Errorf("the model from before is gone: %v, %v", found, err)
		}
	})
}
