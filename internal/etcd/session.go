package etcd

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"time"

	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"
	"google.golang.org/grpc"
)

// Config says how to reach one etcd cluster.
type Config struct {
	// Endpoints are URLs with one scheme.
	Endpoints []string
	// ServerName is the name in the servers' certificates, if not the endpoints' own.
	ServerName string
	Admin      Admin
	// Timeout bounds each wait: for the first answer, and for each tenant.
	Timeout time.Duration
	// Waiting, if set, is told once why Connect has to wait.
	Waiting func(cause error)
}

func (c Config) tls() *tls.Config {
	return &tls.Config{
		MinVersion: tls.VersionTLS12,
		RootCAs:    c.Admin.roots,
		ServerName: c.ServerName,
		// Certificates would be withheld from a server that names other CAs, which hides the cause.
		GetClientCertificate: func(*tls.CertificateRequestInfo) (*tls.Certificate, error) {
			if c.Admin.certificate == nil {
				return &tls.Certificate{}, nil
			}
			return c.Admin.certificate, nil
		},
	}
}

// Session is a connection to one etcd cluster as its administrator.
type Session struct {
	config      Config
	client      *clientv3.Client
	authEnabled bool
}

// Connect waits for etcd, and checks that the admin has the root role.
func Connect(ctx context.Context, config Config) (*Session, error) {
	s := &Session{config: config}
	told := config.Waiting == nil
	login := func(ctx context.Context) error {
		err := s.login(ctx)
		if !told && errors.Is(err, errUnreachable) {
			told = true
			config.Waiting(err)
		}
		return err
	}
	if err := s.retry(ctx, login); err != nil {
		s.Close()
		return nil, s.explainLogin(err)
	}
	return s, nil
}

// login finds out whether authentication is on, and if so becomes the admin. It may be called again.
func (s *Session) login(ctx context.Context) (err error) {
	if s.client == nil {
		if err := Probe(ctx, s.config); err != nil {
			return err
		}
		if err := s.dial("", ""); err != nil {
			return err
		}
	}
	// A client that is given a password while authentication is off gets no token, and
	// once it is on does not ask for one, if etcd takes its certificate's name for a user.
	if admin := s.config.Admin; admin.password != "" && s.client.Password == "" {
		if _, err := s.client.Authenticate(ctx, admin.username, admin.password); err != nil {
			return ignore(err, rpctypes.ErrAuthNotEnabled)
		}
		if err := s.dial(admin.username, admin.password); err != nil {
			return err
		}
	}
	if _, err := s.client.UserList(ctx); errors.Is(err, rpctypes.ErrUserNotFound) {
		// Here the missing user is the admin, and waiting will not bring it.
		return rpctypes.ErrPermissionDenied
	} else if err != nil {
		return err
	}
	s.authEnabled, err = s.readAuthEnabled(ctx)
	return err
}

// dial replaces the session's client.
func (s *Session) dial(username, password string) error {
	client, err := clientv3.New(clientv3.Config{
		Endpoints: s.config.Endpoints, TLS: s.config.tls(), Username: username, Password: password,
		DialTimeout: min(attemptTimeout, s.config.Timeout),
		// The probe that explains failures goes direct, so the client does too.
		// gRPC verifies the server by its authority, and ignores the name in the TLS settings.
		DialOptions: []grpc.DialOption{grpc.WithNoProxy(), grpc.WithAuthority(s.config.ServerName)},
		Logger:      zap.NewNop(),
	})
	if err == nil {
		s.Close()
		s.client = client
	}
	return err
}

func (s *Session) explainLogin(err error) error {
	name := s.config.Admin.String()
	switch {
	case errors.Is(err, rpctypes.ErrPermissionDenied):
		return fmt.Errorf("the admin %q is not root; use root's credentials, or give that user the root role", name)
	case errors.Is(err, rpctypes.ErrUserEmpty):
		return fmt.Errorf(
			"etcd does not accept the admin certificate's name %q as a user name; it needs https and --client-cert-auth, "+
				"or else username and password", name)
	case isFailedLogin(err):
		return fmt.Errorf("etcd refuses the password of the admin %q", name)
	default:
		return err
	}
}

// explainTimeout explains a wait that ran out.
func (s *Session) explainTimeout(ctx context.Context, last error) error {
	if errors.Is(last, context.DeadlineExceeded) || errors.Is(last, errUnreachable) {
		// The client reports only its deadline, so look for the cause.
		if last = Probe(ctx, s.config); last == nil {
			last = errors.New("etcd accepts connections and answers no request; check that it has a leader")
		}
	}
	// The cause is flattened so that no caller takes it for a transient failure again.
	return fmt.Errorf("gave up after %v: %s", s.config.Timeout, last.Error())
}

// Close ends the session.
func (s *Session) Close() {
	if s.client != nil {
		_ = s.client.Close()
	}
}
