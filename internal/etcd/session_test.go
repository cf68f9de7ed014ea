package etcd_test

import (
	"fmt"
	"io"
	"net"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"go.etcd.io/etcd/server/v3/embed"

	"tenantset.dev/tenantset/internal/etcd"
	"tenantset.dev/tenantset/internal/etcd/etcdtest"
	"tenantset.dev/tenantset/internal/testenv"
)

func with(secret map[string][]byte, pairs ...string) map[string][]byte {
	for i := 0; i < len(pairs); i += 2 {
		secret[pairs[i]] = []byte(pairs[i+1])
	}
	return secret
}

func TestErrorsNameTheCause(t *testing.T) {
	t.Parallel()
	s := start(t, etcdtest.Options{})
	s.apply(tenant("a"))
	stranger := etcdtest.Access{CA: testenv.NewCA(t, "stranger")}
	root := s.config(s.Secret(t, "root"))
	elsewhere := func(endpoint string) etcd.Config {
		return etcd.Config{Endpoints: []string{endpoint}, Admin: root.Admin, Timeout: 200 * time.Millisecond}
	}
	misnamed := root
	misnamed.ServerName = "other.example"
	for want, config := range map[string]etcd.Config{
		// Go refuses a label of this length itself, and asks no name server.
		"DNS does not resolve":               elsewhere("https://" + strings.Repeat("x", 64) + ".invalid:2379"),
		"connection refused":                 elsewhere("https://" + testenv.ReserveAddress(t)),
		"not signed by the CA in ca.crt":     s.config(with(s.Secret(t, "root"), "ca.crt", string(stranger.CA.PEM))),
		"does not trust the CA of the admin": s.config(with(stranger.Secret(t, "root"), "ca.crt", string(s.CA.PEM))),
		"wants a client certificate": s.config(with(map[string][]byte{"ca.crt": s.CA.PEM},
			"username", "root", "password", "s3cret")),
		"certificate is for another name": misnamed,
		`the admin "_a" is not root`:      s.config(s.Secret(t, "_a")),
		`the admin "nobody" is not root`:  s.config(s.Secret(t, "nobody")),
		`refuses the password of the admin "root"`: s.config(with(s.Secret(t, "transport"),
			"username", "root", "password", "s3cret")),
	} {
		_, err := etcd.Connect(t.Context(), config)
		wantError(t, err, want)
		if text := fmt.Sprintf("%v %+v", err, config); strings.Contains(text, "s3cret") {
			t.Errorf("the password shows in %s", text)
		}
	}
}

func TestAnExpiredServerCertificateIsNamed(t *testing.T) {
	t.Parallel()
	cluster := etcdtest.Start(t, etcdtest.Options{AuthOff: true, Adjust: func(ca *testenv.CA, config *embed.Config) {
		pair := ca.IssueUntil(t, time.Now().Add(-time.Hour), "etcd", "127.0.0.1")
		dir := etcdtest.Mount(t, map[string][]byte{"crt": pair.CertPEM, "key": pair.KeyPEM})
		config.ClientTLSInfo.CertFile, config.ClientTLSInfo.KeyFile = filepath.Join(dir, "crt"), filepath.Join(dir, "key")
	}})
	s := server{Cluster: cluster, t: t}
	_, err := etcd.Connect(t.Context(), s.config(s.Secret(t, "root")))
	wantError(t, err, "the server's certificate has expired")
}

func TestConnectWaitsForEtcd(t *testing.T) {
	t.Parallel()
	s := start(t, etcdtest.Options{})
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	testenv.Must(t, err)
	defer listener.Close()
	go func() {
		// Like a Service with no ready pod: it drops the first connections, then forwards.
		for n := 0; ; n++ {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			if n < 3 {
				_ = conn.Close()
			} else if etcdConn, err := new(net.Dialer).DialContext(t.Context(),
				"tcp", strings.TrimPrefix(s.Endpoints[0], "https://")); err == nil {
				go func() { _, _ = io.Copy(etcdConn, conn); _ = etcdConn.Close() }()
				go func() { _, _ = io.Copy(conn, etcdConn); _ = conn.Close() }()
			}
		}
	}()
	config := s.config(with(s.Secret(t, "transport"), "username", "root\n", "password", etcdtest.RootPassword+"\r\n"))
	config.Endpoints = []string{"https://" + testenv.ReserveAddress(t), "https://" + listener.Addr().String()}
	session, err := etcd.Connect(t.Context(), config)
	testenv.Must(t, err)
	defer session.Close()
	testenv.Must(t, session.Apply(t.Context(), prod, []etcd.Tenant{tenant("a")}, etcd.Options{}).Err())
	s.hasExactly(tenant("a"))
}

func TestAuthOff(t *testing.T) {
	t.Parallel()
	s := start(t, etcdtest.Options{AuthOff: true})
	s.refuses("authentication is off", prod, etcd.Options{}, tenant("a"))
	s.refuses("authentication is off", prod, etcd.Options{}, retired(tenant("a")))
	if findings := s.verify(); len(findings) != 1 || !strings.HasPrefix(findings[0], "unsafe : authentication is off") {
		t.Errorf("Verify found %q", findings)
	}

	other, err := etcd.Connect(t.Context(), s.config(s.Secret(t, "ops")))
	testenv.Must(t, err)
	defer other.Close()
	wantError(t, other.Apply(t.Context(), prod, nil, etcd.Options{EnableAuth: true}).Err(), "would lock out")

	before := s.revisions()
	planned, _ := s.try(prod, etcd.Options{EnableAuth: true, DryRun: true}, tenant("a"))
	same(t, []string{before}, []string{s.revisions()})
	made, problems := s.try(prod, etcd.Options{EnableAuth: true}, tenant("a"))
	testenv.Must(t, problems.Err())
	same(t, planned, made)
	etcdtest.Allowed(t, s.Client(t, "_a"), "tenants/a")
	etcdtest.Denied(t, s.Client(t, "_a"), "tenants/ab")
}

func TestAnAdminWithAPasswordTurnsAuthOn(t *testing.T) {
	t.Parallel()
	s := start(t, etcdtest.Options{AuthOff: true})
	// The second stands for a Job that connected before the first had finished.
	var sessions []*etcd.Session
	for range 2 {
		session, err := etcd.Connect(t.Context(),
			s.config(with(s.Secret(t, "transport"), "username", "root", "password", "pw")))
		testenv.Must(t, err)
		t.Cleanup(session.Close)
		sessions = append(sessions, session)
	}
	tenants := fleet(2)
	for i, session := range sessions {
		testenv.Must(t, session.Apply(t.Context(), prod, tenants[i:i+1], etcd.Options{EnableAuth: true}).Err())
	}
	same(t, rightsOf(tenants...),
		slices.DeleteFunc(s.rights(), func(line string) bool { return strings.HasPrefix(line, "role root") }))
}

func TestEnablingAuthNeverLocksTheAdminOut(t *testing.T) {
	t.Parallel()
	s := start(t, etcdtest.Options{AuthOff: true, Adjust: func(_ *testenv.CA, config *embed.Config) {
		config.ClientTLSInfo.ClientCertAuth = false
	}})
	_, problems := s.try(prod, etcd.Options{EnableAuth: true}, tenant("a"))
	wantError(t, problems.Err(), "authentication was turned off again")

	session, err := etcd.Connect(t.Context(),
		s.config(with(s.Secret(t, "transport"), "username", "root", "password", "pw")))
	testenv.Must(t, err)
	defer session.Close()
	testenv.Must(t,
		session.Apply(t.Context(), prod, []etcd.Tenant{withPassword(tenant("a"), "a")}, etcd.Options{EnableAuth: true}).Err())
	_, err = etcd.Connect(t.Context(), s.config(s.Secret(t, "root")))
	wantError(t, err, "--client-cert-auth")
}

func TestBadCredentialFiles(t *testing.T) {
	t.Parallel()
	access := etcdtest.Access{CA: testenv.NewCA(t, "etcd")}
	expired := access.CA.IssueUntil(t, time.Now().Add(-time.Hour), "root")
	for want, secret := range map[string]map[string][]byte{
		"neither tls.crt with tls.key nor": {"ca.crt": access.CA.PEM},
		"username and password go":         {"password": []byte("s3cret")},
		"ca.crt holds no PEM":              with(access.Secret(t, "root"), "ca.crt", "text"),
		"are no key pair":                  with(access.Secret(t, "root"), "tls.key", string(expired.KeyPEM)),
		"tls.crt expired on":               {"tls.crt": expired.CertPEM, "tls.key": expired.KeyPEM},
	} {
		_, err := etcd.ReadAdmin(etcdtest.Mount(t, secret))
		wantError(t, err, want)
	}
	for want, password := range map[string]string{
		"is empty": "", "ends with a line end": "s3cret\n", "72 bytes": strings.Repeat("s3cret", 13),
	} {
		_, err := etcd.ReadPassword(filepath.Join(etcdtest.Mount(t, map[string][]byte{"password": []byte(password)}),
			"password"))
		wantError(t, err, want)
	}
}

func TestServerNameStandsInForTheEndpointsOwn(t *testing.T) {
	t.Parallel()
	c := etcdtest.Start(t, etcdtest.Options{AuthOff: true, Adjust: func(ca *testenv.CA, config *embed.Config) {
		dir := etcdtest.Access{CA: ca}.SecretDir(t, "etcd", "etcd.example.com")
		config.ClientTLSInfo.CertFile, config.ClientTLSInfo.KeyFile = dir+"/tls.crt", dir+"/tls.key"
	}})
	admin, err := etcd.ReadAdmin(c.SecretDir(t, "root"))
	testenv.Must(t, err)
	session, err := etcd.Connect(t.Context(),
		etcd.Config{Endpoints: c.Endpoints, ServerName: "etcd.example.com", Admin: admin, Timeout: etcdtest.Patience})
	testenv.Must(t, err)
	session.Close()
}
