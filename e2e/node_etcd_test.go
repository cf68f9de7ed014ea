package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tenantset.dev/tenantset/e2e/harness"
	"tenantset.dev/tenantset/internal/testenv"
)

// In this file's tests the stand-in of cmd/standin fills the pods of ModelMesh's controller, and etcdctl plays the
// part of ModelMesh's etcd clients. etcd, the Jobs, cert-manager and Kubernetes are real.

const (
	etcdSecretName  = "model-serving-etcd"
	etcdSecretMount = "/etcd"
)

func TestNodeRunsTheSmallestSet(t *testing.T) {
	t.Parallel()
	node := suite.Node(t)
	objects := suite.RenderPath(t, filepath.Join(testenv.Root(t), "fixtures", "smallest", "tenantset.yaml"))
	node.Deploy(t, objects...)
	node.AwaitReady(t, objects...)

	// The call goes through the Service and the fences, and is verified by the CA that was injected.
	awaitDenied(t, node.Cluster, sampleRuntime(t, "fraud", "invalid"))
	harness.Must(t, offer(t, node.Cluster, sampleRuntime(t, "fraud", "valid")))

	checkNoCertificateWarnings(t, node, "fraud")

	pod := startEtcdClient(t, node, "fraud")
	pod.checkWrites(t, "before")
	node.Delete(t, node.List(t, "v1", "Pod", "fraud").Named(etcdSecretName+"-0")...)
	renewEtcdCertificate(t, pod)
	harness.Eventually(t, "etcd's new pod has the data of the old one", func() error {
		return pod.checkValue(t, "before")
	})
	pod.checkWrites(t, "after")
}

func TestNodeKeepsTenantsApartOnASharedEtcd(t *testing.T) {
	t.Parallel()
	node := suite.Node(t)
	set := node.FreshName("shared")
	// One name begins the other, as does its prefix but for the slash.
	own, neighbour := set+"-a", set+"-ab"
	etcd := node.StartEtcd(t, set)
	render := func(state string) harness.Objects {
		return suite.Render(t, tenantSetOf(set, fmt.Sprintf(`
clusterID: live
guardrails: {mode: Enforce}
operators: [{name: modelmesh}]
etcd: [%s]
defaults: {etcd: {cluster: main}}
tenants: [{name: %s}, {name: %s, state: %s}]`, etcd.Entry, own, neighbour, state)))
	}
	objects := render("Active")
	if jobs := objects.Kind("Job"); len(jobs) != 2 {
		t.Fatalf("want a Job for each tenant, got %d", len(jobs))
	}
	node.Deploy(t, objects...)
	node.AwaitReady(t, objects...)

	pod, other := startEtcdClient(t, node, own), startEtcdClient(t, node, neighbour)
	checkIsolation := func(value string) {
		t.Helper()
		pod.checkWrites(t, value)
		other.checkWrites(t, value+", by the neighbour")
		pod.checkDenied(t, other.key())
		other.checkDenied(t, pod.key())
		harness.Must(t, pod.checkValue(t, value))
	}
	checkIsolation("before")
	renewEtcdCertificate(t, pod)
	harness.Must(t, pod.checkValue(t, "before"))
	checkIsolation("after")

	// A retired tenant's certificate is still valid, so only its Job can shut it out.
	copied := etcd.Credentials(t, neighbour)
	if !etcd.CanWrite(t, copied, other.key()) {
		t.Error("a copy of the neighbour's Secret cannot write the neighbour's key")
	}
	retired := render("Retired")
	node.Deploy(t, retired...)
	node.AwaitReady(t, retired.Kind("Job")...)
	if etcd.CanWrite(t, copied, other.key()) {
		t.Error("a retired tenant's certificate still writes its key")
	}
	pod.checkWrites(t, "alone")
}

// etcdClient is a pod that knows of etcd only what its namespace's mounted Secret says.
type etcdClient struct {
	node       *harness.Node
	pod        *corev1.Pod
	connection struct {
		Endpoints   string `json:"endpoints"`
		Prefix      string `json:"root_prefix"`
		CA          string `json:"certificate_file"`
		Certificate string `json:"client_certificate_file"`
		Key         string `json:"client_key_file"`
	}
}

// mountEtcdSecret starts a client, whether or not etcd is there.
func mountEtcdSecret(t *testing.T, node *harness.Node, namespace string) *etcdClient {
	t.Helper()
	pod := harness.BusyboxPod(namespace, node.FreshName("etcd-client-"), nil)
	pod.Spec.Volumes = []corev1.Volume{{
		Name: "etcd", VolumeSource: corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: etcdSecretName}},
	}}
	pod.Spec.Containers[0].VolumeMounts = []corev1.VolumeMount{{Name: "etcd", MountPath: etcdSecretMount}}
	c := &etcdClient{node: node, pod: node.StartPod(t, pod)}
	harness.Must(t, json.Unmarshal([]byte(c.mounted(t, "etcd_connection")), &c.connection))
	return c
}

func startEtcdClient(t *testing.T, node *harness.Node, namespace string) *etcdClient {
	t.Helper()
	c := mountEtcdSecret(t, node, namespace)
	// The network plugin learns of a new pod a moment after it has started.
	harness.Eventually(t, "the pod in "+namespace+" reaches etcd", func() error {
		return c.etcdctl(t, "get", c.key()).Err()
	})
	return c
}

func (c *etcdClient) mounted(t *testing.T, key string) string {
	t.Helper()
	result := c.node.Exec(t, c.pod.Namespace, c.pod.Name, "cat", path.Join(etcdSecretMount, key))
	harness.Must(t, result.Err())
	return result.Stdout
}

func (c *etcdClient) etcdctl(t *testing.T, args ...string) harness.Result {
	t.Helper()
	return c.node.Exec(t, c.pod.Namespace, c.pod.Name, append([]string{
		"etcdctl", "--endpoints", c.connection.Endpoints, "--dial-timeout=30s", "--command-timeout=30s",
		"--cacert", path.Join(etcdSecretMount, c.connection.CA),
		"--cert", path.Join(etcdSecretMount, c.connection.Certificate),
		"--key", path.Join(etcdSecretMount, c.connection.Key),
	}, args...)...)
}

func (c *etcdClient) key() string {
	return c.connection.Prefix + "/model"
}

func (c *etcdClient) checkValue(t *testing.T, want string) error {
	t.Helper()
	result := c.etcdctl(t, "get", "--print-value-only", c.key())
	if got := strings.TrimSpace(result.Stdout); result.Code == 0 && got != want {
		return fmt.Errorf("%s is %q, want %q", c.key(), got, want)
	}
	return result.Err()
}

func (c *etcdClient) checkWrites(t *testing.T, value string) {
	t.Helper()
	harness.Must(t, c.etcdctl(t, "put", c.key(), value).Err())
	harness.Must(t, c.checkValue(t, value))
}

func (c *etcdClient) checkDenied(t *testing.T, key string) {
	t.Helper()
	for _, args := range [][]string{{"get", key}, {"put", key, "stolen"}, {"del", key}} {
		if result := c.etcdctl(t, args...); !strings.Contains(result.Stderr, "etcdserver: permission denied") {
			t.Errorf("%s in %s: want etcd's refusal, got %+v", args, c.pod.Namespace, result)
		}
	}
}

// renewCertificate asks cert-manager for a renewal as `cmctl renew` does, and waits until the Secret has the result.
func renewCertificate(t *testing.T, node *harness.Node, namespace, name string) {
	t.Helper()
	issued := func() string {
		secret := node.List(t, "v1", "Secret", namespace).Named(name).One(t)
		return string(harness.As[corev1.Secret](t, secret).Data[corev1.TLSCertKey])
	}
	before := issued()
	issuing := fmt.Sprintf(`[{"op": "add", "path": "/status/conditions/-", "value":
		{"type": "Issuing", "status": "True", "reason": "ManuallyTriggered", "lastTransitionTime": %q}}]`,
		time.Now().Format(time.RFC3339))
	object := node.List(t, "cert-manager.io/v1", "Certificate", namespace).Named(name).One(t)
	patch := client.RawPatch(types.JSONPatchType, []byte(issuing))
	harness.Must(t, node.Client.Status().Patch(t.Context(), object, patch))
	harness.Eventually(t, "the Secret "+name+" has the renewed certificate", func() error {
		if issued() == before {
			return errors.New("it has the old one")
		}
		return nil
	})
}

// renewEtcdCertificate waits until the running pod has a new key and certificate.
func renewEtcdCertificate(t *testing.T, c *etcdClient) {
	t.Helper()
	key, certificate := c.mounted(t, c.connection.Key), c.mounted(t, c.connection.Certificate)
	renewCertificate(t, c.node, c.pod.Namespace, etcdSecretName)
	harness.Eventually(t, "the pod has the renewed certificate", func() error {
		if c.mounted(t, c.connection.Key) == key || c.mounted(t, c.connection.Certificate) == certificate {
			return errors.New("it has the old one")
		}
		return nil
	})
}
