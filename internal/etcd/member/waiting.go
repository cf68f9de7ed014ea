package member

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"
)

// noData is all that a member ever says on its waiting port. Silence may mean anything, so it counts as having data.
const noData = "no data\n"

// peerTLS trusts only members, on both sides.
func (m *Member) peerTLS() (*tls.Config, error) {
	flags := m.Command.flags
	certificate, err := tls.LoadX509KeyPair(flags["peer-cert-file"], flags["peer-key-file"])
	if err != nil {
		return nil, fmt.Errorf("reading the peer certificate: %w", err)
	}
	ca, err := os.ReadFile(flags["peer-trusted-ca-file"])
	if err != nil {
		return nil, fmt.Errorf("reading the peer CA: %w", err)
	}
	members := x509.NewCertPool()
	members.AppendCertsFromPEM(ca)
	return &tls.Config{
		MinVersion: tls.VersionTLS13, Certificates: []tls.Certificate{certificate},
		RootCAs: members, ClientCAs: members, ClientAuth: tls.RequireAndVerifyClientCert,
	}, nil
}

func (m *Member) waitingAddress(host string) string {
	return net.JoinHostPort(host, strconv.Itoa(m.WaitingPort))
}

// answerOthers tells each member that asks whether this one has no data, until stop is called.
func (m *Member) answerOthers(ctx context.Context) (stop func(), err error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", m.waitingAddress(m.Command.listenHost))
	if err != nil {
		return nil, err
	}
	go func() {
		for {
			conn, err := listener.Accept()
			if errors.Is(err, net.ErrClosed) {
				return
			} else if err == nil {
				go m.answer(ctx, conn)
			}
		}
	}()
	return func() { _ = listener.Close() }, nil
}

func (m *Member) answer(ctx context.Context, conn net.Conn) {
	config, err := m.peerTLS()
	if err != nil {
		_ = conn.Close()
		return
	}
	secure := tls.Server(conn, config)
	defer func() { _ = secure.Close() }()
	_ = secure.SetDeadline(time.Now().Add(requestTimeout))
	// The flag is read before the volume, since it is cleared only after the volume has changed.
	if secure.HandshakeContext(ctx) != nil || m.founding.Load() {
		return
	}
	if state, err := m.Command.volume.state(); err == nil && state == empty {
		_, _ = io.WriteString(secure, noData)
	}
}

// requireOthersEmpty fails unless every other member says that it has no data.
func (m *Member) requireOthersEmpty(ctx context.Context) error {
	config, err := m.peerTLS()
	if err != nil {
		return err
	}
	var silent []string
	for _, other := range m.Command.others() {
		if !saysNoData(ctx, config, m.waitingAddress(other.host)) {
			silent = append(silent, other.name)
		}
	}
	if len(silent) > 0 {
		return fmt.Errorf(
			"a new cluster is created only when all other members are running with an empty volume, and these are not: %s",
			strings.Join(silent, ", "))
	}
	return nil
}

// requireTurn has empty members join in their order, since etcd takes one learner at a time.
func (m *Member) requireTurn(ctx context.Context) error {
	config, err := m.peerTLS()
	if err != nil {
		return err
	}
	c := m.Command
	for _, earlier := range c.peers[:slices.Index(c.peers, c.self)] {
		if saysNoData(ctx, config, m.waitingAddress(earlier.host)) {
			return fmt.Errorf("%s joins first", earlier.name)
		}
	}
	return nil
}

func saysNoData(ctx context.Context, config *tls.Config, address string) bool {
	dialer := tls.Dialer{NetDialer: &net.Dialer{Timeout: requestTimeout}, Config: config}
	conn, err := dialer.DialContext(ctx, "tcp", address)
	if err != nil {
		return false
	}
	defer func() { _ = conn.Close() }()
	_ = conn.SetDeadline(time.Now().Add(requestTimeout))
	answer, _ := io.ReadAll(io.LimitReader(conn, int64(len(noData))))
	return string(answer) == noData
}
