package harness

import (
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
)

// proxy stands in for the cluster's network. The API server has it as its
// HTTPS_PROXY, so a webhook's Service reference stays as it was generated and
// TLS is verified against the Service's real name. It refuses what it has no route for.
type proxy struct {
	server *httptest.Server
	// routes maps "service.namespace.svc:port" to a local address.
	routes sync.Map
}

func newProxy() *proxy {
	p := &proxy{}
	p.server = httptest.NewServer(p)
	return p
}

func (p *proxy) close() error {
	p.server.Close()
	return nil
}

func (p *proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	address, routed := p.routes.Load(r.Host)
	if !routed || r.Method != http.MethodConnect {
		w.WriteHeader(http.StatusServiceUnavailable)
		return
	}
	server, err := new(net.Dialer).DialContext(r.Context(), "tcp", address.(string))
	if err != nil {
		w.WriteHeader(http.StatusBadGateway)
		return
	}
	defer server.Close()
	caller, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer caller.Close()
	if _, err := io.WriteString(caller, "HTTP/1.1 200 OK\r\n\r\n"); err == nil {
		tunnel(caller, server)
	}
}

// Route sends the API server's calls to "service.namespace.svc:port" to a local address until the test ends.
func (c *Cluster) Route(t testing.TB, service, address string) {
	t.Helper()
	if c.proxy == nil {
		t.Fatal("on the live node a Service leads to its pods, and cannot be routed elsewhere")
	}
	c.proxy.routes.Store(service, address)
	t.Cleanup(func() { c.proxy.routes.CompareAndDelete(service, address) })
}
