package testenv_test

import (
	"net"
	"testing"

	"tenantset.dev/tenantset/internal/testenv"
)

func listen(t *testing.T, address string) net.Listener {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", address)
	testenv.Must(t, err)
	return listener
}

func TestAReservedAddressGoesToNobodyElse(t *testing.T) {
	t.Parallel()
	// With ports that are merely free, this many meet about thirty times.
	const reservations, strangers = 50, 4000
	reserved := map[string]bool{}
	for range reservations {
		reserved[testenv.ReserveAddress(t)] = true
	}
	if len(reserved) != reservations {
		t.Fatalf("%d reservations gave %d addresses", reservations, len(reserved))
	}
	for range strangers {
		stranger := listen(t, "127.0.0.1:0")
		testenv.Must(t, stranger.Close())
		if reserved[stranger.Addr().String()] {
			t.Fatalf("%s is reserved, and was given out again", stranger.Addr())
		}
	}
}

func TestAServerStartsAndRestartsOnAReservedAddress(t *testing.T) {
	t.Parallel()
	address := testenv.ReserveAddress(t)
	answers := func() bool {
		connection, err := new(net.Dialer).DialContext(t.Context(), "tcp", address)
		return err == nil && connection.Close() == nil
	}
	for range 2 {
		if answers() {
			t.Fatal("it answers while no server runs")
		}
		server := listen(t, address)
		if !answers() {
			t.Fatal("the server does not answer")
		}
		testenv.Must(t, server.Close())
	}
}
