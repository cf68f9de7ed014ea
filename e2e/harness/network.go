package harness

import (
	"context"
	"errors"
	"io"
	"net"
	"runtime"
	"testing"

	"golang.org/x/sys/unix"
)

// network is a network namespace with nothing in it but loopback. A socket or
// process belongs to the namespace of the thread that made it, so one thread
// stays inside and does such work for the others.
type network struct {
	work chan func()
}

func newNetwork(t testing.TB) *network {
	t.Helper()
	n := &network{work: make(chan func())}
	entered := make(chan error)
	go func() {
		runtime.LockOSThread()
		entered <- enterNewNetwork()
		// This goroutine never returns. That would end its thread, and with it
		// every server that another goroutine once started from that thread.
		for job := range n.work {
			job()
		}
	}()
	if err := <-entered; err != nil {
		t.Fatalf("cannot make a network namespace, which takes root: %v", err)
	}
	return n
}

func enterNewNetwork() error {
	if err := unix.Unshare(unix.CLONE_NEWNET); err != nil {
		return err
	}
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	loopback, err := unix.NewIfreq("lo")
	if err == nil {
		loopback.SetUint16(unix.IFF_UP)
		err = unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, loopback)
	}
	return errors.Join(err, unix.Close(socket))
}

// inside runs job in the namespace.
func (n *network) inside(job func() error) error {
	result := make(chan error)
	n.work <- func() { result <- job() }
	return <-result
}

// dial connects to an IP address and port in the namespace.
func (n *network) dial(ctx context.Context, protocol, address string) (connection net.Conn, err error) {
	err = n.inside(func() error {
		connection, err = new(net.Dialer).DialContext(ctx, protocol, address)
		return err
	})
	return connection, err
}

// admit makes a server on the machine's loopback reachable in the namespace, at the same address.
func (n *network) admit(t testing.TB, address string) {
	t.Helper()
	var listener net.Listener
	Must(t, n.inside(func() (err error) {
		listener, err = new(net.ListenConfig).Listen(t.Context(), "tcp", address)
		return err
	}))
	forward(t, listener, address)
}

func forward(t testing.TB, listener net.Listener, address string) {
	ctx := t.Context()
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for {
			caller, err := listener.Accept()
			if err != nil {
				return
			}
			go func() {
				defer caller.Close()
				if server, err := new(net.Dialer).DialContext(ctx, "tcp", address); err == nil {
					tunnel(caller, server)
				}
			}()
		}
	}()
}

// tunnel joins two connections until either ends or fails, which the other then sees.
func tunnel(caller, server net.Conn) {
	go func() {
		defer server.Close()
		_, _ = io.Copy(server, caller)
	}()
	defer caller.Close()
	_, _ = io.Copy(caller, server)
}
