// Package sandbox confines a Kubernetes node, whose programs would otherwise change the machine: the kubelet
// writes machine-wide sysctls and manages cgroups, and kube-proxy rewrites iptables.
//
// A sandbox is a child of the caller's cgroups with new pid, network, mount, UTS, IPC and cgroup namespaces, and no
// route out. Two processes keep it. Its init ends when the caller closes the sandbox or dies, which ends every
// process inside, and mounts, links and firewall rules go with their namespaces. A supervisor outside then removes
// the cgroups and the folder.
package sandbox

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"syscall"
)

// The sandbox's network. None of these addresses exists outside it.
const (
	Hostname            = "node"
	NodeAddress         = "10.200.0.1"
	ControlPlaneAddress = "10.200.0.2"
	APIServerPort       = "6443"
	PodCIDR             = "10.244.0.0/24"
	ServiceCIDR         = "10.96.0.0/16"
)

// Host is one of the sandbox's two network namespaces. There are two because a network plugin always admits a pod's
// own node, so the API server's calls to a webhook would otherwise meet no NetworkPolicy.
type Host string

// The hosts of a sandbox.
const (
	Node         Host = "node"
	ControlPlane Host = "control-plane"
)

// Sandbox is a running sandbox.
type Sandbox struct {
	// APIServer is an address on the machine's loopback that leads to APIServerPort on the control plane.
	APIServer string

	program, dir string
	env          []string
	supervisor   *exec.Cmd
	// stdin is init's. The kernel closes it however the caller ends.
	stdin  io.Closer
	output *bufio.Reader
}

// Start makes a sandbox. program is the built cmd/sandbox, and env all the variables of every process inside.
// The sandbox keeps its files in the folder dir, and removes that folder in the end.
func Start(ctx context.Context, program, dir string, env []string) (*Sandbox, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	defer listener.Close()
	socket, err := listener.(*net.TCPListener).File()
	if err != nil {
		return nil, err
	}
	defer socket.Close()

	s := &Sandbox{APIServer: listener.Addr().String(), program: program, dir: dir, env: env}
	s.supervisor = exec.CommandContext(context.WithoutCancel(ctx), program, "supervise", dir)
	s.supervisor.Env, s.supervisor.ExtraFiles = env, []*os.File{socket}
	// A signal to the caller's process group must not reach the process that cleans up.
	s.supervisor.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if s.stdin, err = s.supervisor.StdinPipe(); err != nil {
		return nil, err
	}
	output, err := s.supervisor.StdoutPipe()
	if err != nil {
		return nil, err
	}
	s.supervisor.Stderr, s.output = s.supervisor.Stdout, bufio.NewReader(output)
	if err := s.supervisor.Start(); err != nil {
		return nil, err
	}
	if line, _ := s.output.ReadString('\n'); line != readyLine {
		return nil, errors.Join(fmt.Errorf("cannot make the sandbox: %s", line), s.Close())
	}
	return s, nil
}

// Command returns a command that runs inside, on one of the hosts.
func (s *Sandbox) Command(ctx context.Context, host Host, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, s.program, append([]string{"enter", s.dir, string(host)}, args...)...)
	cmd.Env = s.env
	return cmd
}

// Close ends every process inside, and returns when nothing is left of the sandbox.
func (s *Sandbox) Close() error {
	_ = s.stdin.Close() // Wait reports what matters.
	output, _ := io.ReadAll(s.output)
	if err := s.supervisor.Wait(); err != nil {
		return fmt.Errorf("the sandbox's supervisor: %w: %s", err, output)
	}
	return nil
}

// Main is cmd/sandbox.
func Main(args []string) error {
	switch {
	case len(args) == 2 && args[0] == "supervise":
		return supervise(args[1])
	case len(args) == 2 && args[0] == "init":
		return runInit(args[1])
	case len(args) > 3 && args[0] == "enter":
		return enter(args[1], Host(args[2]), args[3:])
	}
	return errors.New("usage: sandbox supervise|init DIR, or sandbox enter DIR HOST COMMAND")
}
