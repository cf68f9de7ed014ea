package testenv

import (
	"net"
	"testing"
)

// ReserveAddress returns a loopback address on which nothing listens, for a server that must be told
// its port. Until the test ends the kernel gives that port to nobody who asks for any, in this process
// or another, so the server can take its time to start, and can restart.
func ReserveAddress(t testing.TB) string {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	Must(t, err)
	defer listener.Close()

	// An accepted connection holds the port after its listener has gone. A listener that names
	// the port and sets SO_REUSEADDR, as all of Go's do, is still let in.
	caller, err := new(net.Dialer).DialContext(t.Context(), "tcp", listener.Addr().String())
	Must(t, err)
	t.Cleanup(func() { _ = caller.Close() })
	accepted, err := listener.Accept()
	Must(t, err)
	t.Cleanup(func() { _ = accepted.Close() })
	return listener.Addr().String()
}
