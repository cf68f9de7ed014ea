package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tenantset.dev/tenantset/e2e/harness"
	"tenantset.dev/tenantset/e2e/sandbox"
)

// managedCluster is a managed etcd of three members on the live node, as its administrator sees it.
type managedCluster struct {
	node            *harness.Node
	name, namespace string
}

func newManagedCluster(node *harness.Node, set, entry string) managedCluster {
	return managedCluster{node: node, name: "etcd-" + entry, namespace: "tenantset-" + set}
}

func (c managedCluster) podName(member int) string { return c.name + "-" + strconv.Itoa(member) }

func (c managedCluster) url(scheme string, member, port int) string {
	return fmt.Sprintf("%s://%s.%s.%s.svc:%d", scheme, c.podName(member), c.name, c.namespace, port)
}

func (c managedCluster) pod(t testing.TB, member int) *corev1.Pod {
	t.Helper()
	var pod corev1.Pod
	key := client.ObjectKey{Namespace: c.namespace, Name: c.podName(member)}
	harness.Must(t, c.node.Client.Get(t.Context(), key, &pod))
	return &pod
}

func (c managedCluster) kubectl(t testing.TB, args ...string) string {
	t.Helper()
	result := c.node.Kubectl(t, append([]string{"--namespace", c.namespace}, args...)...)
	harness.Must(t, result.Err())
	return result.Stdout
}

// copyOfSecret returns a folder with a Secret's keys as they are now.
func copyOfSecret(t testing.TB, node *harness.Node, namespace, name string) string {
	t.Helper()
	var secret corev1.Secret
	harness.Must(t, node.Client.Get(t.Context(), client.ObjectKey{Namespace: namespace, Name: name}, &secret))
	dir := t.TempDir()
	for key, data := range secret.Data {
		harness.WriteFile(t, dir, key, string(data))
	}
	return dir
}

func (c managedCluster) secret(t testing.TB, role string) string {
	t.Helper()
	return copyOfSecret(t, c.node, c.namespace, c.name+"-"+role)
}

// etcdctl calls one member from the node.
func (c managedCluster) etcdctl(t testing.TB, member int, credentials string, args ...string) harness.Result {
	t.Helper()
	return c.node.Run(t, sandbox.Node, append([]string{
		harness.Program(t, "etcdctl"), "--endpoints", c.url("https", member, 2379), "--command-timeout=3s",
		"--cacert", filepath.Join(credentials, "ca.crt"),
		"--cert", filepath.Join(credentials, "tls.crt"), "--key", filepath.Join(credentials, "tls.key"),
	}, args...)...)
}

// callPeerPort asks a member for the list of members, as a new one does. kubectl is the HTTPS client that the node has.
func (c managedCluster) callPeerPort(t testing.TB, member int, trusted, credentials string) error {
	t.Helper()
	// The port offers HTTP/2 and does not speak it.
	return c.node.Run(t, sandbox.Node, "env", "DISABLE_HTTP2=1",
		harness.Program(t, "kubectl"), "get", "--raw=/members", "--request-timeout=3s",
		"--kubeconfig", os.DevNull, "--server", c.url("https", member, 2380), "--certificate-authority", trusted,
		"--client-certificate", filepath.Join(credentials, "tls.crt"),
		"--client-key", filepath.Join(credentials, "tls.key")).Err()
}

func (c managedCluster) certificate(t testing.TB, namespace, commonName, issuerKind, issuer string) *harness.Object {
	t.Helper()
	return harness.ParseOne(t, fmt.Sprintf(`{apiVersion: cert-manager.io/v1, kind: Certificate,
  metadata: {name: %[1]s, namespace: %[2]s},
  spec: {secretName: %[1]s, commonName: %[3]s, usages: [digital signature, client auth],
    privateKey: {algorithm: ECDSA}, issuerRef: {kind: %[4]s, name: %[5]s}}}`,
		c.node.FreshName("ordered-"), namespace, commonName, issuerKind, issuer))
}

// orderPeerName returns a folder with a certificate for the members' common name.
func (c managedCluster) orderPeerName(t testing.TB, issuerKind, issuer string) string {
	t.Helper()
	certificate := c.certificate(t, c.namespace, c.name+"-peer", issuerKind, issuer)
	c.node.Apply(t, certificate)
	c.node.AwaitReady(t, certificate)
	return copyOfSecret(t, c.node, c.namespace, certificate.GetName())
}

// awaitVoters waits until each member answers with a quorum and knows of three that vote. It returns their ids.
func (c managedCluster) awaitVoters(t testing.TB) sets.Set[uint64] {
	t.Helper()
	admin := c.secret(t, "admin")
	var voters sets.Set[uint64]
	for _, member := range []int{2, 1, 0} {
		harness.Eventually(t, c.podName(member)+" is one of three that vote", func() error {
			if err := c.etcdctl(t, member, admin, "get", "any").Err(); err != nil {
				return err
			}
			var list struct {
				Members []struct {
					ID        uint64
					IsLearner bool
				}
			}
			result := c.etcdctl(t, member, admin, "member", "list", "--write-out=json")
			if err := errors.Join(result.Err(), json.Unmarshal([]byte(result.Stdout), &list)); err != nil {
				return err
			}
			voters = sets.New[uint64]()
			for _, listed := range list.Members {
				if !listed.IsLearner {
					voters.Insert(listed.ID)
				}
			}
			if voters.Len() != 3 || len(list.Members) != 3 {
				return fmt.Errorf("it knows of %s", result.Stdout)
			}
			return nil
		})
	}
	return voters
}

func (c managedCluster) metric(t testing.TB, member int, name string) float64 {
	t.Helper()
	result := c.node.Run(t, sandbox.Node, harness.Program(t, "kubectl"), "get", "--raw=/metrics",
		"--kubeconfig", os.DevNull, "--server", c.url("http", member, 2381))
	harness.Must(t, result.Err())
	line := regexp.MustCompile(`(?m)^` + name + ` (.*)$`).FindStringSubmatch(result.Stdout)
	if line == nil {
		t.Fatalf("%s has no metric %s", c.podName(member), name)
	}
	value, err := strconv.ParseFloat(line[1], 64)
	harness.Must(t, err)
	return value
}

// runCronJob runs a CronJob now, and returns its log.
func (c managedCluster) runCronJob(t testing.TB, task string) string {
	t.Helper()
	name := c.node.FreshName(task)
	c.kubectl(t, "create", "job", name, "--from=cronjob/"+c.name+"-"+task)
	c.node.AwaitReady(t, c.node.List(t, "batch/v1", "Job", c.namespace).Named(name)...)
	return c.kubectl(t, "logs", "job/"+name)
}

// loseVolumes ends the pods at once. Otherwise one would come back and copy the data of another that is slow to stop.
func (c managedCluster) loseVolumes(t testing.TB, members ...int) {
	t.Helper()
	claims, pods := []string{"delete", "pvc", "--wait=false"}, []string{"delete", "pod", "--now", "--wait=false"}
	for _, member := range members {
		claims, pods = append(claims, "data-"+c.podName(member)), append(pods, c.podName(member))
	}
	c.kubectl(t, claims...)
	c.kubectl(t, pods...)
	c.awaitDeletedPods(t)
}

// awaitDeletedPods stands in for kubectl's own wait. That of 1.34 never ends if a StatefulSet
// replaces the pod between kubectl's first look and its watch.
func (c managedCluster) awaitDeletedPods(t testing.TB) {
	t.Helper()
	harness.Eventually(t, "the deleted pods of "+c.name+" are gone", func() error {
		for _, pod := range c.node.List(t, "v1", "Pod", c.namespace) {
			if strings.HasPrefix(pod.GetName(), c.name+"-") && pod.GetDeletionTimestamp() != nil {
				return fmt.Errorf("%s is terminating", pod.GetName())
			}
		}
		return nil
	})
}

func (c managedCluster) awaitLog(t testing.TB, member int, want string) {
	t.Helper()
	harness.Eventually(t, c.podName(member)+" says "+want, func() error {
		log := c.node.Kubectl(t, "logs", "--namespace", c.namespace, c.podName(member))
		if !strings.Contains(log.Stdout, want) {
			return fmt.Errorf("it says %.2000s%s", log.Stdout, log.Stderr)
		}
		return nil
	})
}

// logMembers shows what the members last said, if the test has failed. Defer it, since it needs the test's context.
func (c managedCluster) logMembers(t testing.TB) {
	t.Helper()
	if !t.Failed() {
		return
	}
	for member := range 3 {
		log := c.node.Kubectl(t, "logs", "--namespace", c.namespace, c.podName(member)).Stdout
		ours := regexp.MustCompile(`(?m)^[^{].*$`).FindAllString(log, -1)
		t.Logf("%s:\n%s\n...%s", c.podName(member), strings.Join(ours, "\n"), log[max(len(log)-700, 0):])
	}
}
