package etcd

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"tenantset.dev/tenantset/internal/fleet"
)

const probeTimeout = 5 * time.Second

// http2Greeting is the client's preface and an empty SETTINGS frame. Under
// TLS 1.3 only the answer to it shows whether the server took our certificate.
const http2Greeting = "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n\x00\x00\x00\x04\x00\x00\x00\x00\x00"

// errUnreachable marks a failure to connect that may end by itself.
var errUnreachable = errors.New("cannot reach etcd")

// Probe returns nil once one endpoint answers, and otherwise the cause for
// each. It exists because etcd's client hides them all behind its deadline.
func Probe(ctx context.Context, config Config) error {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	type result struct {
		endpoint string
		err      error
	}
	results := make(chan result, len(config.Endpoints))
	for _, endpoint := range config.Endpoints {
		go func() { results <- result{endpoint, probe(ctx, config, endpoint)} }()
	}
	var causes []string
	transient := false
	for range config.Endpoints {
		r := <-results
		if r.err == nil {
			return nil
		}
		cause, permanent := explainProbe(r.err)
		causes = append(causes, r.endpoint+": "+cause)
		transient = transient || !permanent
	}
	slices.Sort(causes)
	if transient {
		return fmt.Errorf("%w: %s", errUnreachable, strings.Join(causes, "; "))
	}
	return errors.New(strings.Join(causes, "; "))
}

func probe(ctx context.Context, config Config, endpoint string) error {
	address, err := url.Parse(endpoint)
	if err != nil {
		return err
	}
	dial := new(net.Dialer).DialContext
	if address.Scheme == "https" {
		settings := config.tls()
		settings.NextProtos = []string{"h2"}
		dial = (&tls.Dialer{Config: settings}).DialContext
	}
	conn, err := dial(ctx, "tcp", address.Host)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close() }()
	defer context.AfterFunc(ctx, func() { _ = conn.SetDeadline(time.Now()) })()
	// If the server has hung up already, the read says why.
	_, _ = io.WriteString(conn, http2Greeting)
	_, err = conn.Read(make([]byte, 1))
	return err
}

// explainProbe names the cause, and says whether it will outlast any wait.
func explainProbe(err error) (cause string, permanent bool) {
	if dns, ok := errors.AsType[*net.DNSError](err); ok {
		return fmt.Sprintf("DNS does not resolve %s (%s)", dns.Name, dns.Err), false
	}
	if _, ok := errors.AsType[x509.UnknownAuthorityError](err); ok {
		return "the server's certificate is not signed by the CA in ca.crt", true
	}
	if invalid, ok := errors.AsType[x509.CertificateInvalidError](err); ok && invalid.Reason == x509.Expired {
		return "the server's certificate has expired or is not yet valid (" + invalid.Detail + ")", true
	}
	if name, ok := errors.AsType[x509.HostnameError](err); ok {
		return "the server's certificate is for another name (" +
			name.Error() + "); correct the endpoint, or set serverName", true
	}
	if _, ok := errors.AsType[tls.RecordHeaderError](err); ok {
		return "the server does not speak TLS", true
	}
	// crypto/tls does not export the alerts that it receives.
	switch text := err.Error(); {
	case strings.Contains(text, "tls: certificate required"):
		return "the server wants a client certificate: add tls.crt and tls.key to the admin credentials", true
	case strings.Contains(text, "tls: unknown certificate authority"), strings.Contains(text, "tls: bad certificate"):
		return "the server does not trust the CA of the admin certificate", true
	case strings.Contains(text, "tls: expired certificate"):
		return "the server says that the admin certificate has expired or is not yet valid", true
	default:
		return text, false
	}
}

// unsafeServers describes each endpoint that lets a tenant past its grant. One
// that is down has no version to judge, and must not hold up the rest.
func (s *Session) unsafeServers(ctx context.Context) []string {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	unsafe := make([]string, len(s.config.Endpoints))
	var group sync.WaitGroup
	for i, endpoint := range s.config.Endpoints {
		group.Go(func() {
			if probe(ctx, s.config, endpoint) != nil {
				return
			}
			if status, err := s.client.Status(ctx, endpoint); err == nil && fleet.EtcdVersionIsUnsafe(status.Version) {
				unsafe[i] = fmt.Sprintf("%s runs etcd %s, in which a user can get past its grants; upgrade to %s",
					endpoint, status.Version, fleet.SafeEtcdVersions)
			}
		})
	}
	group.Wait()
	return slices.DeleteFunc(unsafe, func(text string) bool { return text == "" })
}
