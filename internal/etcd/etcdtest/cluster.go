// Package etcdtest runs a real etcd, with TLS, inside a test.
package etcdtest

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"go.etcd.io/etcd/client/pkg/v3/transport"
	clientv3 "go.etcd.io/etcd/client/v3"
	"go.etcd.io/etcd/server/v3/embed"
	"go.uber.org/zap"
	"golang.org/x/crypto/bcrypt"
	"google.golang.org/grpc"

	"tenantset.dev/tenantset/internal/testenv"
)

// Patience is how long a test waits for what should happen at once on an idle machine.
const Patience = 90 * time.Second

// Access is how to reach an etcd whose server and client certificates have one CA.
type Access struct {
	Endpoints []string
	CA        *testenv.CA
}

// Options say how a cluster differs from one member with authentication on.
type Options struct {
	Members int
	AuthOff bool
	// Durable syncs every write to disk, as production does.
	Durable bool
	// Adjust changes each member's settings.
	Adjust func(ca *testenv.CA, config *embed.Config)
}

// Cluster is an embedded etcd on loopback.
type Cluster struct {
	Access
	// Root is a client whose certificate names root.
	Root    *clientv3.Client
	members []*embed.Etcd
	stops   []func()

	mutex    sync.Mutex
	requests []any
}

// Start starts a cluster that ends with the test.
func Start(t testing.TB, options Options) *Cluster {
	t.Helper()
	c := &Cluster{Access: Access{CA: testenv.NewCA(t, "etcd")}}
	server := c.SecretDir(t, "etcd", "127.0.0.1")
	peers := make([]url.URL, max(options.Members, 1))
	var initial []string
	for i := range peers {
		peers[i] = url.URL{Scheme: "http", Host: testenv.ReserveAddress(t)}
		initial = append(initial, fmt.Sprintf("m%d=%s", i, &peers[i]))
	}
	for i, peer := range peers {
		config := embed.NewConfig()
		config.Name, config.Dir, config.InitialCluster = fmt.Sprint("m", i), t.TempDir(), strings.Join(initial, ",")
		config.ListenPeerUrls, config.AdvertisePeerUrls = []url.URL{peer}, []url.URL{peer}
		config.ListenClientUrls = []url.URL{{Scheme: "https", Host: "127.0.0.1:0"}}
		config.AdvertiseClientUrls = config.ListenClientUrls
		config.ClientTLSInfo = transport.TLSInfo{
			CertFile: filepath.Join(server, "tls.crt"), KeyFile: filepath.Join(server, "tls.key"),
			TrustedCAFile: filepath.Join(server, "ca.crt"), ClientCertAuth: true,
		}
		config.ZapLoggerBuilder = embed.NewZapLoggerBuilder(zap.NewNop())
		config.UnsafeNoFsync, config.EnableGRPCGateway, config.BcryptCost = !options.Durable, false, uint(bcrypt.MinCost)
		if len(peers) == 1 {
			config.TickMs, config.ElectionMs = 10, 100
		}
		if options.Adjust != nil {
			options.Adjust(c.CA, config)
		}
		c.start(t, config)
	}
	for _, member := range c.members {
		select {
		case <-member.Server.ReadyNotify():
		case <-time.After(Patience):
			t.Fatal("etcd did not start")
		}
	}
	c.Root = c.Client(t, "root")
	if !options.AuthOff {
		EnableAuth(t, c.Root)
	}
	return c
}

func (c *Cluster) start(t testing.TB, config *embed.Config) {
	t.Helper()
	config.GRPCAdditionalServerOptions = append(config.GRPCAdditionalServerOptions, grpc.ChainUnaryInterceptor(c.remember))
	member, err := embed.StartEtcd(config)
	testenv.Must(t, err)
	stop := sync.OnceFunc(func() {
		member.Server.HardStop()
		member.Close()
	})
	t.Cleanup(stop)
	c.members, c.stops = append(c.members, member), append(c.stops, stop)
	c.Endpoints = append(c.Endpoints, "https://"+member.Clients[0].Addr().String())
}

func (c *Cluster) remember(
	ctx context.Context, request any, _ *grpc.UnaryServerInfo, handler grpc.UnaryHandler,
) (any, error) {
	c.mutex.Lock()
	c.requests = append(c.requests, request)
	c.mutex.Unlock()
	return handler(ctx, request)
}

// Requests returns every request that a member has received.
func (c *Cluster) Requests() []any {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return slices.Clone(c.requests)
}

// Stop stops every member.
func (c *Cluster) Stop() {
	for _, stop := range c.stops {
		stop()
	}
}

// StopLeader stops the leader without letting it hand over, and reports whether there was one.
func (c *Cluster) StopLeader() bool {
	for i, member := range c.members {
		if member.Server.Leader() == member.Server.MemberID() {
			c.stops[i]()
			return true
		}
	}
	return false
}

// AuthRevision counts the writes to users and roles.
func (c *Cluster) AuthRevision(t testing.TB) uint64 {
	t.Helper()
	status, err := c.Root.AuthStatus(Context(t))
	testenv.Must(t, err)
	return status.AuthRevision
}

// RootPassword is the password that EnableAuth gives root.
const RootPassword = "root's own secret"

// EnableAuth makes root and turns authentication on.
func EnableAuth(t testing.TB, root *clientv3.Client) {
	t.Helper()
	ctx := Context(t)
	_, err := root.UserAdd(ctx, "root", RootPassword)
	testenv.Must(t, err)
	_, err = root.UserGrantRole(ctx, "root", "root")
	testenv.Must(t, err)
	_, err = root.AuthEnable(ctx)
	testenv.Must(t, err)
}

// Context ends with the test or with its Patience.
func Context(t testing.TB) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), Patience)
	t.Cleanup(cancel)
	return ctx
}

// Secret returns the keys that cert-manager would write for a common name.
func (a Access) Secret(t testing.TB, commonName string, hosts ...string) map[string][]byte {
	t.Helper()
	pair := a.CA.Issue(t, commonName, hosts...)
	return map[string][]byte{"ca.crt": a.CA.PEM, "tls.crt": pair.CertPEM, "tls.key": pair.KeyPEM}
}

// SecretDir is Secret as a pod would see it.
func (a Access) SecretDir(t testing.TB, commonName string, hosts ...string) string {
	t.Helper()
	return Mount(t, a.Secret(t, commonName, hosts...))
}

// Mount writes a Secret's keys to a new folder.
func Mount(t testing.TB, secret map[string][]byte) string {
	t.Helper()
	dir := t.TempDir()
	for name, data := range secret {
		testenv.Must(t, os.WriteFile(filepath.Join(dir, name), data, 0o600))
	}
	return dir
}

// Client connects with a certificate for a common name.
func (a Access) Client(t testing.TB, commonName string) *clientv3.Client {
	t.Helper()
	client, err := a.Login(t, commonName, "", "")
	testenv.Must(t, err)
	return client
}

// Login connects with a certificate and, unless they are empty, a user and password.
func (a Access) Login(t testing.TB, commonName, user, password string) (*clientv3.Client, error) {
	t.Helper()
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(a.CA.PEM)
	return Dial(t, clientv3.Config{
		Endpoints: a.Endpoints, Username: user, Password: password,
		TLS: &tls.Config{RootCAs: roots, Certificates: []tls.Certificate{a.CA.Issue(t, commonName).TLS(t)}},
	})
}

// Dial returns a quiet client that is closed with the test.
func Dial(t testing.TB, config clientv3.Config) (*clientv3.Client, error) {
	config.DialTimeout, config.Logger = Patience, zap.NewNop()
	client, err := clientv3.New(config)
	if err == nil {
		t.Cleanup(func() { _ = client.Close() })
	}
	return client, err
}
