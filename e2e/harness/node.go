package harness

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"

	"tenantset.dev/tenantset/e2e/sandbox"
)

// Node is a cluster of one node with running pods, in a sandbox. Beside the control plane it has the kubelet,
// containerd, kube-proxy, CoreDNS, cert-manager without its webhook, kube-router's NetworkPolicy controller and a
// default StorageClass. It cannot pull, so a pod's image must be imported first.
type Node struct {
	// Cluster reaches the API server by an address on the machine's loopback.
	*Cluster

	suite   *Suite
	sandbox *sandbox.Sandbox
	names   atomic.Int64
	// exits maps the name of each daemon that has ended to its error.
	exits sync.Map

	kueue once[bool]

	importing sync.Mutex
	// imported maps an image's name to the name of its contents.
	imported map[string]string
}

// nodeHelpers are the paths of the programs that this repository builds for the node.
type nodeHelpers struct {
	sandbox, standIn, addons string
}

// Node returns the live node that tests share. As on the shared Cluster, a test keeps to names of its own.
func (s *Suite) Node(t testing.TB) *Node {
	t.Helper()
	return s.node.get(t, "the live node", func() *Node { return s.startNode(t, Options{Audit: true}, s.onClose) })
}

// StartNode starts a live node for this test alone.
func (s *Suite) StartNode(t testing.TB, options Options) *Node {
	t.Helper()
	return s.startNode(t, options, atEndOf(t))
}

func (s *Suite) nodeHelpers(t testing.TB) nodeHelpers {
	t.Helper()
	return s.helpers.get(t, "the live node's programs", func() nodeHelpers {
		dir := s.folder(t, "node-programs")
		goCommand(t, "e2e", "build", "-o", dir, "./cmd/sandbox", "./cmd/standin")
		return nodeHelpers{
			sandbox: filepath.Join(dir, "sandbox"), standIn: filepath.Join(dir, "standin"),
			// As a tool, this large program stays linked in Go's cache.
			addons: goCommand(t, "e2e/addons", "tool", "-n", "addons"),
		}
	})
}

func (s *Suite) startNode(t testing.TB, options Options, onClose func(func() error)) *Node {
	t.Helper()
	program := s.nodeHelpers(t).sandbox
	dir, err := os.MkdirTemp(s.folder(t, "nodes"), "") //nolint:usetesting // It may outlive this test.
	Must(t, err)
	n := &Node{
		Cluster: &Cluster{CA: NewCA(t, "cluster"), dir: dir, installed: map[string]bool{}},
		suite:   s, imported: map[string]string{},
	}
	n.sandbox, err = sandbox.Start(t.Context(), program, dir, nodeEnvironment(t, dir))
	Must(t, err)
	onClose(n.sandbox.Close)

	n.startContainerd(t)
	n.startControlPlane(t, options)
	n.startNodeDaemons(t)
	n.startAddons(t)
	n.createVolumes(t)
	n.awaitNode(t)
	return n
}

// debianPath returns a path in the packages that scripts/install-programs.sh unpacks.
func debianPath(t testing.TB, path string) string {
	t.Helper()
	path = filepath.Join(programsFolder(t), "debian", path)
	if _, err := os.Stat(path); err != nil {
		t.Fatalf("%v; `make e2e` installs the programs that these tests need", err)
	}
	return path
}

// nodeEnvironment has none of the caller's variables, so no proxy and no kubeconfig of theirs.
func nodeEnvironment(t testing.TB, dir string) []string {
	t.Helper()
	root := debianPath(t, "")
	libraries, err := filepath.Glob(filepath.Join(root, "usr/lib/*-linux-gnu"))
	Must(t, err)
	if len(libraries) != 1 {
		t.Fatalf("want one folder of libraries in %s, got %q", root, libraries)
	}
	return []string{
		"HOME=" + dir,
		fmt.Sprintf("PATH=%[1]s/usr/bin:%[1]s/usr/sbin:%[1]s/sbin:/usr/sbin:/usr/bin:/sbin:/bin", root),
		fmt.Sprintf("LD_LIBRARY_PATH=%s:%s/lib/%s", libraries[0], root, filepath.Base(libraries[0])),
		"XTABLES_LIBDIR=" + filepath.Join(libraries[0], "xtables"),
		"CONTAINERD_NAMESPACE=k8s.io",
	}
}

// FreshName returns a name that nobody else on this node is given, also when a test is repeated.
func (n *Node) FreshName(prefix string) string {
	return fmt.Sprintf("%s%d", prefix, n.names.Add(1))
}

// Run runs a program in the sandbox but in no pod, whatever its exit code turns out to be.
func (n *Node) Run(t testing.TB, host sandbox.Host, args ...string) Result {
	t.Helper()
	return resultOf(t, n.sandbox.Command(t.Context(), host, args...))
}

// startDaemon starts a program that runs until the sandbox ends.
func (n *Node) startDaemon(t testing.TB, host sandbox.Host, name string, args ...string) {
	t.Helper()
	output, err := os.Create(n.logPath(name))
	Must(t, err)
	defer output.Close()
	cmd := n.sandbox.Command(context.WithoutCancel(t.Context()), host, args...)
	cmd.Stdout, cmd.Stderr = output, output
	Must(t, cmd.Start())
	go func() { n.exits.Store(name, cmd.Wait()) }()
}

func (n *Node) logPath(daemon string) string {
	return filepath.Join(n.dir, daemon+".log")
}

// eventually is Eventually, but does not wait for what a daemon that has ended will never do.
func (n *Node) eventually(t testing.TB, what string, check func() error) {
	t.Helper()
	Eventually(t, what, func() error {
		for name, err := range n.exits.Range {
			t.Fatalf("the node's %s has ended (%v):\n%s", name, err, tail(ReadFile(t, n.logPath(name.(string)))))
		}
		return check()
	})
}
