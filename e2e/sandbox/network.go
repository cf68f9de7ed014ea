package sandbox

import (
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"strings"
)

// setUpNetwork joins the two hosts by one link. Neither gets a default route, or a link to the machine.
func setUpNetwork() error {
	const other = "-netns " + string(ControlPlane) + " "
	for _, command := range []string{
		"netns add " + string(ControlPlane),
		"link add eth0 type veth peer name eth0 netns " + string(ControlPlane),
		"link set lo up",
		"address add " + NodeAddress + "/24 dev eth0",
		"link set eth0 up",
		"route add " + ServiceCIDR + " dev eth0",
		other + "link set lo up",
		other + "address add " + ControlPlaneAddress + "/24 dev eth0",
		other + "link set eth0 up",
		other + "route add " + PodCIDR + " via " + NodeAddress,
		other + "route add " + ServiceCIDR + " via " + NodeAddress,
	} {
		output, err := exec.CommandContext(context.Background(), "ip", strings.Fields(command)...).CombinedOutput()
		if err != nil {
			return fmt.Errorf("ip %s: %w: %s", command, err, output)
		}
	}
	// Each network namespace has its own copy of these. Without the second, calls between pods bypass iptables.
	for _, sysctl := range []string{"ipv4/ip_forward", "bridge/bridge-nf-call-iptables"} {
		if err := os.WriteFile("/proc/sys/net/"+sysctl, []byte("1"), 0o644); err != nil {
			return fmt.Errorf("the live node needs a kernel with br_netfilter loaded: %w", err)
		}
	}
	return nil
}

// forwardToAPIServer is the one way in. The listener was made on the machine's loopback and stays there,
// while the connections that this process dials are made inside.
func forwardToAPIServer(listener net.Listener) {
	for {
		caller, err := listener.Accept()
		if err != nil {
			return
		}
		go func() {
			defer caller.Close()
			address := net.JoinHostPort(ControlPlaneAddress, APIServerPort)
			server, err := new(net.Dialer).DialContext(context.Background(), "tcp", address)
			if err != nil {
				return
			}
			// Either side's end or failure closes the other.
			go func() {
				defer server.Close()
				_, _ = io.Copy(server, caller)
			}()
			_, _ = io.Copy(caller, server)
		}()
	}
}
