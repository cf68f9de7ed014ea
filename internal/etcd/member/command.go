package member

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

// stopTimeout is how long an etcd may take to end by itself.
const stopTimeout = 15 * time.Second

// Command is etcd's command line, from which the member learns who it and the others are.
type Command struct {
	line  []string
	flags map[string]string

	volume Volume
	self   peer
	// peers is all members, this one included. The first founds a new cluster.
	peers      []peer
	clientPort string
	listenHost string
}

type peer struct {
	name, url, host string
}

// ParseCommand reads the path of etcd and its flags, each written as --name=value.
func ParseCommand(line []string) (*Command, error) {
	if len(line) == 0 {
		return nil, errors.New("etcd's command line is missing; give it after --")
	}
	c := &Command{line: line, flags: map[string]string{}}
	for _, arg := range line[1:] {
		c.flags[flagName(arg)] = arg[strings.Index(arg, "=")+1:]
	}
	for entry := range strings.SplitSeq(c.flags["initial-cluster"], ",") {
		name, address, _ := strings.Cut(entry, "=")
		c.peers = append(c.peers, peer{name, address, parseURL(address).Hostname()})
	}
	i := slices.IndexFunc(c.peers, func(p peer) bool { return p.name == c.flags["name"] && p.host != "" })
	if i < 0 {
		return nil, fmt.Errorf("etcd's --initial-cluster has no URL for its --name, %q", c.flags["name"])
	}
	if filepath.Base(c.flags["data-dir"]) != dataFolder {
		return nil, errors.New("etcd's --data-dir must be the folder " + dataFolder + " of the member's volume")
	}
	c.self, c.volume = c.peers[i], Volume(filepath.Dir(c.flags["data-dir"]))
	c.clientPort = parseURL(c.flags["advertise-client-urls"]).Port()
	c.listenHost = parseURL(c.flags["listen-peer-urls"]).Hostname()
	if c.clientPort == "" || c.listenHost == "" {
		return nil, errors.New("etcd's --advertise-client-urls and --listen-peer-urls must each be one URL with a port")
	}
	return c, nil
}

func flagName(arg string) string {
	name, _, _ := strings.Cut(strings.TrimLeft(arg, "-"), "=")
	return name
}

// parseURL returns an empty URL for a text that is none.
func parseURL(text string) *url.URL {
	if parsed, err := url.Parse(text); err == nil {
		return parsed
	}
	return &url.URL{}
}

// Exec replaces this process with etcd.
func (c *Command) Exec() error {
	return fmt.Errorf("starting %s: %w", c.line[0], syscall.Exec(c.line[0], c.line, os.Environ()))
}

func (c *Command) isFirst() bool { return c.self == c.peers[0] }

func (c *Command) others() []peer {
	return slices.DeleteFunc(slices.Clone(c.peers), func(p peer) bool { return p == c.self })
}

func (c *Command) othersEndpoints() []string {
	var endpoints []string
	for _, other := range c.others() {
		endpoints = append(endpoints, "https://"+net.JoinHostPort(other.host, c.clientPort))
	}
	return endpoints
}

func initialCluster(peers ...peer) string {
	var entries []string
	for _, p := range peers {
		entries = append(entries, p.name+"="+p.url)
	}
	return "--initial-cluster=" + strings.Join(entries, ",")
}

// runHidden runs etcd with some flags replaced until work ends. No other pod can reach its client port, and it has no
// port for probes, so the pod is not Ready meanwhile. The context of work ends if etcd does.
func (c *Command) runHidden(
	ctx context.Context, log io.Writer, flags []string, work func(ctx context.Context, endpoint string) error,
) error {
	endpoint, err := loopbackURL(ctx)
	if err != nil {
		return err
	}
	flags = append(flags, "--listen-client-urls="+endpoint)
	kept := slices.DeleteFunc(slices.Clone(c.line[1:]), func(arg string) bool {
		replaces := func(flag string) bool { return flagName(flag) == flagName(arg) }
		return flagName(arg) == "listen-metrics-urls" || slices.ContainsFunc(flags, replaces)
	})
	running, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	server := exec.CommandContext(running, c.line[0], append(kept, flags...)...)
	server.Stdout, server.Stderr, server.WaitDelay = log, log, stopTimeout
	server.Cancel = func() error { return server.Process.Signal(syscall.SIGTERM) }
	if err := server.Start(); err != nil {
		return err
	}
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		_ = server.Wait() // ProcessState says the same.
		stop(fmt.Errorf("etcd ended with %v", server.ProcessState))
	}()
	if err = work(running, endpoint); err != nil && running.Err() != nil {
		err = context.Cause(running)
	}
	stop(nil)
	<-ended
	return err
}

// loopbackURL has a port that is free.
func loopbackURL(ctx context.Context) (string, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return "https://" + listener.Addr().String(), listener.Close()
}
