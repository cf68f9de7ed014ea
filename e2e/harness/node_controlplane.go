package harness

import (
	"net"
	"path/filepath"
	"testing"

	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tenantset.dev/tenantset/e2e/sandbox"
	"tenantset.dev/tenantset/internal/testenv"
)

const (
	// kubernetesService is the first address of sandbox.ServiceCIDR, at which pods call the API server.
	kubernetesService = "10.96.0.1"
	kubeconfigContext = "node"
	administrators    = "system:masters"
)

func (n *Node) startControlPlane(t testing.TB, options Options) {
	t.Helper()
	const storage = "http://127.0.0.1:2379"
	n.startDaemon(t, sandbox.ControlPlane, "etcd", Program(t, "etcd"),
		"--data-dir", filepath.Join(n.dir, "etcd-data"), "--listen-client-urls", storage, "--advertise-client-urls", storage)

	ca := WriteFile(t, n.dir, "ca.crt", string(n.CA.PEM))
	serving := n.CA.Issue(t, "kube-apiserver",
		"127.0.0.1", sandbox.ControlPlaneAddress, kubernetesService, "kubernetes.default.svc")
	serverCert, serverKey := n.writeKeyPair(t, "kube-apiserver", serving)
	clientCert, clientKey := n.writeKeyPair(t, "kubelet-client", n.CA.IssueUser(t, "kube-apiserver", administrators))
	tokenCert, tokenKey := n.writeKeyPair(t, "service-accounts", n.CA.Issue(t, "service-accounts"))
	server := []string{
		Program(t, "kube-apiserver"), "--etcd-servers", storage, "--secure-port", sandbox.APIServerPort,
		"--advertise-address", sandbox.ControlPlaneAddress, "--bind-address", sandbox.ControlPlaneAddress,
		"--tls-cert-file", serverCert, "--tls-private-key-file", serverKey, "--client-ca-file", ca,
		"--authorization-mode", "Node,RBAC",
		"--enable-admission-plugins", "NodeRestriction,OwnerReferencesPermissionEnforcement",
		"--service-cluster-ip-range", sandbox.ServiceCIDR, "--service-account-issuer", "https://kubernetes.default.svc",
		"--service-account-key-file", tokenCert, "--service-account-signing-key-file", tokenKey,
		"--kubelet-client-certificate", clientCert, "--kubelet-client-key", clientKey,
		"--kubelet-preferred-address-types", "InternalIP", "--enable-priority-and-fairness=false",
	}
	if options.Audit {
		server = append(server,
			"--audit-policy-file", WriteFile(t, n.dir, "audit-policy.yaml", auditPolicy), "--audit-log-path", n.auditLog())
	}
	n.startDaemon(t, sandbox.ControlPlane, "kube-apiserver", server...)
	n.connect(t)

	n.startDaemon(t, sandbox.ControlPlane, "kube-controller-manager", Program(t, "kube-controller-manager"),
		"--kubeconfig", n.kubeconfigOf(t, "system:kube-controller-manager"), "--leader-elect=false", "--secure-port=0",
		"--use-service-account-credentials", "--service-account-private-key-file", tokenKey, "--root-ca-file", ca,
		"--flex-volume-plugin-dir", filepath.Join(n.dir, "volume-plugins"), "--kube-api-qps=200", "--kube-api-burst=400",
		// On a busy machine the kubelet's heartbeat can be late.
		"--node-monitor-grace-period=5m")
	n.startDaemon(t, sandbox.ControlPlane, "kube-scheduler", Program(t, "kube-scheduler"),
		"--kubeconfig", n.kubeconfigOf(t, "system:kube-scheduler"), "--leader-elect=false", "--secure-port=0")
}

// connect makes the administrator's clients, and waits for the API server.
func (n *Node) connect(t testing.TB) {
	t.Helper()
	var err error
	n.Kubeconfig = n.writeKubeconfig(t, n.sandbox.APIServer, "admin", administrators)
	n.Config, err = clientcmd.BuildConfigFromFlags("", n.Kubeconfig)
	Must(t, err)
	n.Config.WarningHandler, n.Config.QPS = rest.NoWarnings{}, -1
	server, err := discovery.NewDiscoveryClientForConfig(n.Config)
	Must(t, err)
	n.eventually(t, "the node's API server is ready", func() error {
		return server.RESTClient().Get().AbsPath("/readyz").MaxRetries(0).Do(t.Context()).Error()
	})
	n.Client, err = client.New(n.Config, client.Options{})
	Must(t, err)
}

// kubeconfigOf returns the path of a kubeconfig for a program inside the sandbox.
func (n *Node) kubeconfigOf(t testing.TB, user string, groups ...string) string {
	t.Helper()
	return n.writeKubeconfig(t, net.JoinHostPort(sandbox.ControlPlaneAddress, sandbox.APIServerPort), user, groups...)
}

func (n *Node) writeKubeconfig(t testing.TB, address, user string, groups ...string) string {
	t.Helper()
	const name = kubeconfigContext
	pair, path := n.CA.IssueUser(t, user, groups...), filepath.Join(n.dir, "kubeconfigs", user)
	Must(t, clientcmd.WriteToFile(clientcmdapi.Config{
		CurrentContext: name,
		Contexts:       map[string]*clientcmdapi.Context{name: {Cluster: name, AuthInfo: name}},
		Clusters: map[string]*clientcmdapi.Cluster{
			name: {Server: "https://" + address, CertificateAuthorityData: n.CA.PEM},
		},
		AuthInfos: map[string]*clientcmdapi.AuthInfo{
			name: {ClientCertificateData: pair.CertPEM, ClientKeyData: pair.KeyPEM},
		},
	}, path))
	return path
}

func (n *Node) writeKeyPair(t testing.TB, name string, pair testenv.KeyPair) (certificate, key string) {
	t.Helper()
	return WriteFile(t, n.dir, name+".crt", string(pair.CertPEM)), WriteFile(t, n.dir, name+".key", string(pair.KeyPEM))
}
