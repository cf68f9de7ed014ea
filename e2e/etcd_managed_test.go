package e2e

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"tenantset.dev/tenantset/e2e/harness"
	"tenantset.dev/tenantset/e2e/sandbox"
)

// The requests are small because other tests share the node.
const managedSpec = `
guardrails: {mode: Enforce}
operators: [{name: modelmesh, runtimes: []}]
etcd:
  - name: main
    restart: Reloader
    managed: {replicas: 3, resources: {requests: {cpu: 10m}}, snapshots: {claimName: snapshots}}
  - {name: spare, restart: Reloader, managed: {replicas: 3, resources: {requests: {cpu: 10m}}}}
  - {name: dedicated, dedicated: {}}
defaults:
  etcd: {cluster: main}
  monitoring: [{namespace: %[1]s-monitoring}]
tenants:
  - {name: %[1]s-a, etcd: {cluster: %[2]s}}
  - {name: %[1]s-ab}
  - {name: %[1]s-mover, etcd: {cluster: %[3]s}}`

// managedRun is one set with two managed etcds, which the steps of TestNodeRunsManagedEtcds take through their life.
// As in node_etcd_test.go, a stand-in fills the controllers' pods and etcdctl plays ModelMesh's clients.
type managedRun struct {
	node        *harness.Node
	set         string
	main, spare managedCluster
	// The name of own begins that of neighbour. mover begins on a dedicated etcd.
	own, neighbour, mover *etcdClient
	objects               harness.Objects
}

func TestNodeRunsManagedEtcds(t *testing.T) {
	t.Parallel()
	node := suite.Node(t)
	r := &managedRun{node: node, set: node.FreshName("managed")}
	r.main, r.spare = newManagedCluster(node, r.set, "main"), newManagedCluster(node, r.set, "spare")
	defer r.main.logMembers(t)
	defer r.spare.logMembers(t)
	r.objects = r.render(t, "main", "dedicated")
	// The tenants' pods come first, so that they try etcd from the moment that it exists.
	isManaged := func(o *harness.Object) bool {
		return o.GetKind() == "StatefulSet" && o.GetNamespace() == r.main.namespace
	}
	node.Deploy(t, r.objects.Where(func(o *harness.Object) bool { return !isManaged(o) })...)
	node.Deploy(t, harness.ParseOne(t, "{apiVersion: v1, kind: Namespace, metadata: {name: "+r.set+"-monitoring}}"))
	node.AwaitReady(t, r.objects.Kind("Certificate")...)
	r.own, r.neighbour = mountEtcdSecret(t, node, r.set+"-a"), mountEtcdSecret(t, node, r.set+"-ab")
	stopTrying := r.tryWithoutRights(t)
	node.Deploy(t, r.objects.Where(isManaged)...)
	node.AwaitReady(t, r.objects...)
	stopTrying()
	r.mover = startEtcdClient(t, node, r.set+"-mover")

	for _, step := range []struct {
		name string
		run  func(*testing.T)
	}{
		{"tenants keep to their prefixes", r.checkPrefixes},
		{"each port admits only its callers", r.checkPorts},
		{"only the peer CA makes a member", r.checkPeerTrust},
		{"no acknowledged write is lost", r.checkWritesSurvive},
		{"a tenant moves in from a dedicated etcd", r.checkMove},
		{"snapshots are saved on a schedule", r.checkScheduledSnapshot},
		{"a snapshot and a last member are restored", r.checkRestores},
		{"the Jobs run again when all is lost", r.checkTotalLoss},
	} {
		if !t.Run(step.name, step.run) {
			return
		}
	}
}

func (r *managedRun) render(t *testing.T, ownOn, moverOn string) harness.Objects {
	t.Helper()
	return suite.Render(t, tenantSetOf(r.set, fmt.Sprintf(managedSpec, r.set, ownOn, moverOn)))
}

// repeatInPod runs a shell command again and again in a client's pod, where $tls and $endpoints are etcdctl's flags
// and $i counts. stop returns all that it has printed so far.
func repeatInPod(t *testing.T, c *etcdClient, command string) (output func() string, stop func() string) {
	t.Helper()
	file := "/tmp/" + c.node.FreshName("loop")
	script := fmt.Sprintf(`cd %s; ca="--cacert=ca.crt"; tls="$ca --cert=tls.crt --key=tls.key"; endpoints=$(cat endpoints)
{ i=0; while [ ! -e %[2]s.stop ]; do i=$((i+1)); %[3]s; sleep 0.1; done; touch %[2]s.done; } >%[2]s 2>&1 &`,
		etcdSecretMount, file, command)
	shell := func(script string) string {
		result := c.node.Exec(t, c.pod.Namespace, c.pod.Name, "sh", "-c", script)
		harness.Must(t, result.Err())
		return result.Stdout
	}
	shell(script)
	output = func() string { return shell("cat " + file) }
	return output, func() string {
		return shell(fmt.Sprintf("touch %[1]s.stop; until [ -e %[1]s.done ]; do sleep 0.1; done; cat %[1]s", file))
	}
}

// tryWithoutRights calls each member without a certificate, and with a tenant's for a key that is not its own.
func (r *managedRun) tryWithoutRights(t *testing.T) (stop func()) {
	t.Helper()
	_, stopLoop := repeatInPod(t, r.own, `for member in ${endpoints//,/ }; do
  call="etcdctl --endpoints=$member --command-timeout=1s"
  { $call $ca get any && echo "SERVED without a certificate by $member"; } &
  { $call $tls put foreign any && echo "SERVED a foreign key by $member"; } &
done; wait; sleep 0.4`)
	return func() {
		t.Helper()
		output := stopLoop()
		if _, served, found := strings.Cut(output, "SERVED"); found {
			t.Errorf("during the start, etcd served%.200s", served)
		}
		if !strings.Contains(output, "etcdserver: permission denied") {
			t.Errorf("the calls never reached etcd:\n%.2000s", output)
		}
	}
}

func (r *managedRun) checkPrefixes(t *testing.T) {
	for _, cluster := range []managedCluster{r.main, r.spare} {
		cluster.awaitVoters(t)
	}
	r.own.checkWrites(t, "own")
	r.neighbour.checkWrites(t, "the neighbour's")
	r.own.checkDenied(t, r.neighbour.key())
	r.neighbour.checkDenied(t, r.own.key())
	r.own.checkDenied(t, "@tenantset/any")
}

func (r *managedRun) checkPorts(t *testing.T) {
	prometheus := r.node.StartPod(t, harness.BusyboxPod(r.set+"-monitoring", "prometheus", nil))
	main, spare := r.main.pod(t, 1).Status.PodIP, r.spare.pod(t, 1).Status.PodIP
	harness.Eventually(t, "monitoring reads the metrics", func() error {
		result := r.node.Exec(t, prometheus.Namespace, prometheus.Name, "wget", "-qO-", "http://"+main+":2381/metrics")
		if result.Code == 0 && !strings.Contains(result.Stdout, "etcd_server_has_leader 1") {
			return errors.New("the member has no leader")
		}
		return result.Err()
	})
	addresses := []string{main + ":2379", main + ":2380", main + ":2381", spare + ":2379"}
	open := map[*corev1.Pod]string{r.own.pod: main + ":2379", prometheus: main + ":2381", r.mover.pod: ""}
	for from, want := range open {
		accepted := makeCalls(t, r.node, from, addresses)
		for _, address := range addresses {
			if accepted[address] != (address == want) {
				t.Errorf("from %s, %s accepts: %v", from.Namespace, address, accepted[address])
			}
		}
	}
}

// checkPeerTrust calls from the node, which no fence stops. The certificates that it orders have a member's name, and
// no host names for etcd to compare with the caller's address, so that they differ in their CA alone.
func (r *managedRun) checkPeerTrust(t *testing.T) {
	peerCA := filepath.Join(r.main.secret(t, "peer"), "ca.crt")
	harness.Must(t, r.main.callPeerPort(t, 0, peerCA, r.main.orderPeerName(t, "Issuer", r.main.name+"-peer-ca")))
	for name, credentials := range map[string]string{
		"a tenant's certificate":               copyOfSecret(t, r.node, r.own.pod.Namespace, etcdSecretName),
		"a member's name from the clients' CA": r.main.orderPeerName(t, "ClusterIssuer", r.main.name+"."+r.main.namespace),
		"a member of another etcd":             r.spare.secret(t, "peer"),
	} {
		if r.main.callPeerPort(t, 0, peerCA, credentials) == nil {
			t.Errorf("the peer port accepts %s", name)
		}
	}
	root := r.main.certificate(t, r.own.pod.Namespace, "root", "ClusterIssuer", r.main.name+"."+r.main.namespace)
	if err := offer(t, r.node.Cluster, root); err == nil || !strings.Contains(err.Error(), "commonName must be") {
		t.Errorf("want the guard to refuse root's certificate to a tenant, got %v", err)
	}
}

func (r *managedRun) checkWritesSurvive(t *testing.T) {
	prefix := r.own.connection.Prefix + "/written/"
	output, stop := repeatInPod(t, r.own,
		`etcdctl --endpoints=$endpoints $tls put `+prefix+`$i any >/dev/null 2>&1 && echo $i`)
	awaitWrite := func(after string) {
		t.Helper()
		before := output()
		harness.Eventually(t, "a write is acknowledged after "+after, func() error {
			if output() == before {
				return errors.New("none is")
			}
			return nil
		})
	}
	awaitWrite("the start")
	// This comes first, so that the members that restart below meet the others with the new certificates.
	r.main.renewCertificates(t)
	renewEtcdCertificate(t, r.own)
	awaitWrite("the renewal")
	r.main.killLeader(t)
	awaitWrite("the leader's death")
	// The first member is the one that could begin a second cluster.
	before := r.main.awaitVoters(t)
	r.main.runPage(t, t.TempDir(), replaceVolumeBlock)
	awaitWrite("the volume's loss")
	if after := r.main.awaitVoters(t); after.Intersection(before).Len() != 2 {
		t.Errorf("want one new member, got %v after %v", sets.List(after), sets.List(before))
	}
	if log := r.main.runCronJob(t, "defragment"); strings.Count(log, " bytes\n") != 3 {
		t.Errorf("want three members defragmented, got:\n%s", log)
	}
	awaitWrite("the defragmentation")

	acknowledged, admin := strings.Fields(stop()), r.main.secret(t, "admin")
	t.Logf("%d of %s writes were acknowledged", len(acknowledged), acknowledged[len(acknowledged)-1])
	for member := range 3 {
		stored := r.main.etcdctl(t, member, admin, "get", "--prefix", "--keys-only", prefix)
		harness.Must(t, stored.Err())
		keys := sets.New(strings.Fields(strings.ReplaceAll(stored.Stdout, prefix, ""))...)
		if lost := sets.New(acknowledged...).Difference(keys); lost.Len() > 0 {
			t.Errorf("member %d lacks the writes %v", member, sets.List(lost))
		}
	}
}

// place applies a changed set to one tenant without its Job, restarts its pod as Reloader would, and returns that Job.
func (r *managedRun) place(t *testing.T, c **etcdClient, objects harness.Objects) *harness.Object {
	t.Helper()
	namespace := (*c).pod.Namespace
	ofTenant := func(o *harness.Object) bool { return o.GetLabels()["tenantset.dev/tenant"] == namespace }
	unit, kept := objects.Where(ofTenant), sets.New[string]()
	r.node.Apply(t, unit.Except("Job")...)
	for _, object := range unit {
		kept.Insert(harness.Describe(object))
	}
	isGone := func(o *harness.Object) bool { return ofTenant(o) && !kept.Has(harness.Describe(o)) }
	r.node.Delete(t, r.objects.Where(isGone)...)
	r.node.AwaitReady(t, unit.Kind("Certificate")...)
	r.objects, *c = objects, mountEtcdSecret(t, r.node, namespace)
	return unit.Kind("Job").One(t)
}

func (r *managedRun) checkMove(t *testing.T) {
	r.mover.checkWrites(t, "on the dedicated etcd")
	job := r.place(t, &r.mover, r.render(t, "main", "main"))
	r.node.Apply(t, job)
	r.node.AwaitReady(t, job)
	harness.Eventually(t, "the tenant finds an empty prefix", func() error { return r.mover.checkValue(t, "") })
	r.mover.checkWrites(t, "on the managed etcd")
	r.mover.checkDenied(t, r.own.key())
	if claims := r.node.List(t, "v1", "PersistentVolumeClaim", r.mover.pod.Namespace); len(claims) != 1 {
		t.Errorf("want the dedicated etcd's volume kept, got %d volumes", len(claims))
	}
}

func (r *managedRun) checkScheduledSnapshot(t *testing.T) {
	r.node.Apply(t, harness.ParseOne(t, `{apiVersion: v1, kind: PersistentVolumeClaim,
  metadata: {name: snapshots, namespace: `+r.main.namespace+`},
  spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}`))
	if log := r.main.runCronJob(t, "snapshot"); !strings.HasPrefix(log, "saved /snapshots/etcd-main-") {
		t.Errorf("the Job said %q", log)
	}
}

// checkRestores has both etcds at work at once, to save time. spare has CAs of its own, and has never seen a tenant.
func (r *managedRun) checkRestores(t *testing.T) {
	dir := t.TempDir()
	r.main.runPage(t, dir, snapshotBlock)
	r.spare.runPage(t, dir, restoreBlock)

	harness.Must(t, os.Remove(filepath.Join(dir, "snapshot.db")))
	r.neighbour.checkWrites(t, "after the snapshot")
	r.main.loseVolumes(t, 0, 1)
	r.main.awaitLog(t, 0, "these are not: etcd-main-2")
	r.main.runPage(t, dir, salvageBlock)
	r.main.runPage(t, dir, restoreBlock)

	r.spare.awaitVoters(t)
	job := r.place(t, &r.own, r.render(t, "spare", "main"))
	harness.Eventually(t, "the tenant finds its key, with no Job run", func() error { return r.own.checkValue(t, "own") })
	r.own.checkWrites(t, "on the new cluster")
	r.own.checkDenied(t, r.neighbour.key())
	r.node.Apply(t, job)
	r.node.AwaitReady(t, job)
	if log := r.spare.kubectl(t, "logs", "job/"+job.GetName()); !strings.Contains(log, " 0 changes made") {
		t.Errorf("want the user, role and owner record restored, and the Job said:\n%s", log)
	}

	r.main.awaitVoters(t)
	harness.Eventually(t, "the last member's data is back", func() error {
		return r.neighbour.checkValue(t, "after the snapshot")
	})
}

func (r *managedRun) checkTotalLoss(t *testing.T) {
	r.main.loseVolumes(t, 0, 1, 2)
	harness.Eventually(t, "the new, empty etcd refuses the tenant", func() error {
		result := r.neighbour.etcdctl(t, "get", r.neighbour.key())
		if result.Code == 0 {
			t.Fatalf("a tenant without a user was served %q", result.Stdout)
		} else if !strings.Contains(result.Stderr, "etcdserver: permission denied") {
			return result.Err()
		}
		return nil
	})
	if log := r.main.runCronJob(t, "snapshot"); !strings.Contains(log, "the earlier snapshots stay") {
		t.Errorf("want no snapshot of the empty etcd, and the Job said %q", log)
	}
	r.main.runPage(t, t.TempDir(), rerunJobsBlock)
	jobs := r.objects.Kind("Job")
	r.node.Apply(t, jobs...)
	r.node.AwaitReady(t, jobs...)
	r.main.awaitVoters(t)
	harness.Must(t, r.neighbour.checkValue(t, ""))
	r.neighbour.checkWrites(t, "anew")
	r.neighbour.checkDenied(t, r.mover.key())
}

// The sh blocks of docs/how-to/etcd-recovery.md, in their order.
const (
	replaceVolumeBlock = iota
	snapshotBlock
	restoreBlock
	salvageBlock
	rerunJobsBlock
	recoveryBlocks
)

// runPage runs a procedure of the manual as it is written.
func (c managedCluster) runPage(t *testing.T, dir string, block int) {
	t.Helper()
	blocks := blocksRunBy(t, "TestNodeRunsManagedEtcds", "etcd-recovery.md", recoveryBlocks)
	env := []string{"KUBECONFIG=" + c.node.Kubeconfig, "NS=" + c.namespace, "ETCD=" + c.name}
	harness.Must(t, runBlock(t, harness.Command{Dir: dir, Env: env}, blocks[block]).Err())
	c.awaitDeletedPods(t)
}

// killLeader gives the leader no chance to hand over, and waits until the kubelet has started it again.
func (c managedCluster) killLeader(t *testing.T) {
	t.Helper()
	for member := range 3 {
		if c.metric(t, member, "etcd_server_is_leader") != 1 {
			continue
		}
		id := strings.TrimPrefix(c.pod(t, member).Status.ContainerStatuses[0].ContainerID, "containerd://")
		harness.Must(t, c.node.Run(t, sandbox.Node, "ctr", "tasks", "kill", "--signal=SIGKILL", id).Err())
		harness.Eventually(t, "member "+strconv.Itoa(member)+" has restarted", func() error {
			if c.pod(t, member).Status.ContainerStatuses[0].RestartCount == 0 {
				return errors.New("it has not")
			}
			return nil
		})
		return
	}
	t.Fatal("no member is the leader")
}

// renewCertificates waits until each member shows the new certificates, without a restart. A client that trusts
// nothing but one certificate accepts no other.
func (c managedCluster) renewCertificates(t *testing.T) {
	t.Helper()
	caller := c.orderPeerName(t, "Issuer", c.name+"-peer-ca")
	renewCertificate(t, c.node, "cert-manager", c.name+"."+c.namespace)
	for _, name := range []string{"peer-ca", "server", "peer", "admin"} {
		renewCertificate(t, c.node, c.namespace, c.name+"-"+name)
	}
	server, peer, admin := c.secret(t, "server"), c.secret(t, "peer"), c.secret(t, "admin")
	for member := range 3 {
		harness.Eventually(t, "member "+strconv.Itoa(member)+" has the new certificates", func() error {
			return errors.Join(c.callPeerPort(t, member, filepath.Join(peer, "tls.crt"), caller),
				c.etcdctl(t, member, admin, "get", "any", "--cacert", filepath.Join(server, "tls.crt")).Err())
		})
		if restarts := c.pod(t, member).Status.ContainerStatuses[0].RestartCount; restarts > 0 {
			t.Errorf("member %d has restarted %d times", member, restarts)
		}
	}
}
