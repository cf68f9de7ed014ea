package harness

import (
	"fmt"
	"net/netip"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tenantset.dev/tenantset/e2e/sandbox"
)

const (
	pauseImage = "localhost/pause:1"
	// certManagerNamespace holds the Secrets of ClusterIssuers.
	certManagerNamespace = "cert-manager"
)

// The plugin "opt" would write to the machine's /opt.
const containerdConfig = `version = 2
disabled_plugins = [
  "io.containerd.internal.v1.opt", "io.containerd.snapshotter.v1.aufs",
  "io.containerd.snapshotter.v1.zfs", "io.containerd.snapshotter.v1.devmapper",
]
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "` + pauseImage + `"
restrict_oom_score_adj = true
disable_apparmor = true
disable_hugetlb_controller = true
cni = { bin_dir = %q, conf_dir = %q }
`

const cniConfig = `{"cniVersion": "0.4.0", "name": "pods", "plugins": [{
  "type": "bridge", "bridge": "cni0", "isDefaultGateway": true, "hairpinMode": true,
  "ipam": {"type": "host-local", "subnet": "` + sandbox.PodCIDR + `"}
}]}`

const kubeletConfig = `apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
containerRuntimeEndpoint: unix:///run/containerd/containerd.sock
authentication: {x509: {clientCAFile: %q}}
volumePluginDir: %q
address: ` + sandbox.NodeAddress + `
clusterDNS: [` + sandbox.NodeAddress + `]
clusterDomain: cluster.local
resolvConf: ""
cgroupDriver: cgroupfs
failSwapOn: false
# A changed Secret reaches its pods within this time.
syncFrequency: 5s
# The kubelet fails rather than write a sysctl, and raises no limit of its own.
protectKernelDefaults: true
oomScoreAdj: 0
maxOpenFiles: %d
# The machine's memory and disk are not the node's to manage: it evicts nothing and collects no image.
enforceNodeAllocatable: [none]
evictionHard:
  memory.available: 0%%
  nodefs.available: 0%%
  nodefs.inodesFree: 0%%
  imagefs.available: 0%%
  imagefs.inodesFree: 0%%
imageGCHighThresholdPercent: 100
`

// CoreDNS forwards nothing. It caches nothing either, so a name resolves as soon as its pod exists.
const corefile = `.:53 {
  bind ` + sandbox.NodeAddress + `
  errors
  kubernetes cluster.local in-addr.arpa ip6.arpa {
    kubeconfig %q ` + kubeconfigContext + `
    pods insecure
  }
}
`

func (n *Node) startContainerd(t testing.TB) {
	t.Helper()
	networks := filepath.Dir(WriteFile(t, n.dir, "cni/10-bridge.conflist", cniConfig))
	config := fmt.Sprintf(containerdConfig, debianPath(t, "usr/lib/cni"), networks)
	n.startDaemon(t, sandbox.Node, "containerd",
		debianPath(t, "usr/bin/containerd"), "--config", WriteFile(t, n.dir, "containerd.toml", config))
}

func (n *Node) startNodeDaemons(t testing.TB) {
	t.Helper()
	n.eventually(t, "containerd answers", func() error { return n.Run(t, sandbox.Node, "ctr", "version").Err() })
	n.Import(t, pauseContents(t), pauseImage)
	n.Import(t, busyboxContents(t), BusyboxImage)

	var openFiles unix.Rlimit
	Must(t, unix.Getrlimit(unix.RLIMIT_NOFILE, &openFiles))
	config := fmt.Sprintf(kubeletConfig,
		filepath.Join(n.dir, "ca.crt"), filepath.Join(n.dir, "volume-plugins"), openFiles.Max)
	n.startDaemon(t, sandbox.Node, "kubelet", Program(t, "kubelet"),
		"--config", WriteFile(t, n.dir, "kubelet.yaml", config), "--node-ip", sandbox.NodeAddress,
		"--kubeconfig", n.kubeconfigOf(t, "system:node:"+sandbox.Hostname, "system:nodes"))
	n.startDaemon(t, sandbox.Node, "coredns", Program(t, "coredns"),
		"-conf", WriteFile(t, n.dir, "Corefile", fmt.Sprintf(corefile, n.kubeconfigOf(t, "coredns", administrators))))
}

// startAddons starts what needs the Node object or cert-manager's CRDs.
func (n *Node) startAddons(t testing.TB) {
	t.Helper()
	addons := n.suite.nodeHelpers(t).addons
	n.InstallCRDs(t, "cert-manager.io")
	n.CreateNamespaces(t, certManagerNamespace)
	// The issuer guard admits a CertificateRequest only from this name.
	certManager := n.kubeconfigOf(t, ServiceAccount(certManagerNamespace, "cert-manager").Name, administrators)
	n.startDaemon(t, sandbox.ControlPlane, "cert-manager", addons, "cert-manager", certManager)
	n.startDaemon(t, sandbox.ControlPlane, "cainjector", addons, "cainjector", certManager)

	n.eventually(t, "the kubelet has registered", func() error {
		return n.Client.Get(t.Context(), client.ObjectKey{Name: sandbox.Hostname}, &corev1.Node{})
	})
	n.startDaemon(t, sandbox.Node, "kube-proxy", Program(t, "kube-proxy"),
		"--kubeconfig", n.kubeconfigOf(t, "system:kube-proxy"), "--proxy-mode=iptables", "--cluster-cidr", sandbox.PodCIDR,
		// Otherwise it would resize the machine's connection table.
		"--conntrack-max-per-core=0", "--oom-score-adj=0")
	// kube-router rewrites the whole filter table. If that removes a chain that kube-proxy has just made, kube-proxy's
	// first sync fails, and no Service ever answers.
	apiService := netip.MustParsePrefix(sandbox.ServiceCIDR).Addr().Next().String()
	n.awaitAPIServerAt(t, apiService, "kube-proxy")
	n.startDaemon(t, sandbox.Node, "netpol",
		addons, "netpol", n.kubeconfigOf(t, "kube-router", administrators), sandbox.ServiceCIDR)
}

func (n *Node) awaitNode(t testing.TB) {
	t.Helper()
	n.eventually(t, "the node takes pods", func() error {
		var node corev1.Node
		Must(t, n.Client.Get(t.Context(), client.ObjectKey{Name: sandbox.Hostname}, &node))
		// The node is tainted until the controller manager has seen it Ready.
		if len(node.Spec.Taints) > 0 {
			return fmt.Errorf("it has the taints %v and the conditions %v", node.Spec.Taints, node.Status.Conditions)
		}
		return nil
	})
	n.awaitAdminRole(t)
	n.awaitAPIServerAt(t, "kubernetes.default.svc.cluster.local", "coredns")
}

// awaitAPIServerAt connects to the API server's Service. A failure has the log of the daemon that the call depends on.
func (n *Node) awaitAPIServerAt(t testing.TB, host, daemon string) {
	t.Helper()
	n.eventually(t, host+" answers", func() error {
		err := n.Run(t, sandbox.Node, debianPath(t, "bin/busybox"), "nc", "-w", "1", host, "443", "-e", "true").Err()
		if err != nil {
			return fmt.Errorf("%w\n%s wrote:\n%s", err, daemon, tail(ReadFile(t, n.logPath(daemon))))
		}
		return nil
	})
}
