package e2e

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"

	"tenantset.dev/tenantset/e2e/harness"
	"tenantset.dev/tenantset/e2e/sandbox"
)

// The tests in this file only look at the sandbox. None tries to get out of it.

// ownThread shows the machine's namespaces. /proc/self may not, if another test's network has taken the main thread.
const ownThread = "/proc/thread-self"

func outputInSandbox(t *testing.T, node *harness.Node, host sandbox.Host, command ...string) string {
	t.Helper()
	result := node.Run(t, host, command...)
	harness.Must(t, result.Err())
	return strings.TrimSpace(result.Stdout)
}

func TestNodeHasNamespacesOfItsOwn(t *testing.T) {
	t.Parallel()
	node := suite.Node(t)
	for program, host := range map[string]sandbox.Host{
		"kubelet":        sandbox.Node,
		"containerd":     sandbox.Node,
		"kube-proxy":     sandbox.Node,
		"kube-apiserver": sandbox.ControlPlane,
	} {
		name := outputInSandbox(t, node, host, "sh", "-c", `grep -lx "$0" /proc/[0-9]*/comm | head -1`, program)
		for _, kind := range []string{"pid", "net", "mnt", "uts", "ipc", "cgroup"} {
			machine, err := os.Readlink(ownThread + "/ns/" + kind)
			harness.Must(t, err)
			got := outputInSandbox(t, node, host, "readlink", filepath.Join(filepath.Dir(name), "ns", kind))
			if want := outputInSandbox(t, node, host, "readlink", "/proc/self/ns/"+kind); got == machine || got != want {
				t.Errorf("%s is in %s; the machine has %s, and the host %s has %s", program, got, machine, host, want)
			}
		}
	}
}

func TestNodeHasNoRouteOut(t *testing.T) {
	t.Parallel()
	node := suite.Node(t)
	if !strings.HasPrefix(node.Config.Host, "https://127.0.0.1:") {
		t.Errorf("the API server is published at %s", node.Config.Host)
	}
	var own []netip.Prefix
	for _, cidr := range []string{
		sandbox.NodeAddress + "/24", sandbox.PodCIDR, sandbox.ServiceCIDR,
		"127.0.0.0/8", "fe80::/64", "ff00::/8", "::1/128",
	} {
		own = append(own, netip.MustParsePrefix(cidr))
	}
	for _, host := range []sandbox.Host{sandbox.Node, sandbox.ControlPlane} {
		var routes []struct{ Dst string }
		output := outputInSandbox(t, node, host, "ip", "-json", "route", "show", "table", "all")
		harness.Must(t, json.Unmarshal([]byte(output), &routes))
		if len(routes) == 0 {
			t.Errorf("%s has no routes", host)
		}
		for _, route := range routes {
			first, _, _ := strings.Cut(route.Dst, "/")
			address, err := netip.ParseAddr(first)
			if err != nil || !slices.ContainsFunc(own, func(p netip.Prefix) bool { return p.Contains(address) }) {
				t.Errorf("%s has a route to %s", host, route.Dst)
			}
		}
	}
}

func TestNodeCoversWhatItsProgramsWrite(t *testing.T) {
	t.Parallel()
	node := suite.Node(t)
	covered := []string{"/run", "/var/lib", "/var/log", "/etc/resolv.conf"}
	covered = slices.AppendSeq(covered, maps.Keys(sandbox.KubeletSysctls()))
	for _, path := range covered {
		machine := strings.TrimSpace(harness.Command{}.Output(t, "stat", "--dereference", "--format=%d:%i", path))
		got := outputInSandbox(t, node, sandbox.Node, "stat", "--dereference", "--format=%d:%i", path)
		filesystem := outputInSandbox(t, node, sandbox.Node, "stat", "--file-system", "--format=%T", path)
		if got == machine || filesystem == "proc" {
			t.Errorf("%s is the machine's own", path)
		}
	}
	// The machine would see what is mounted under a mount that is its peer.
	machine := harness.ReadFile(t, ownThread+"/mountinfo")
	for field := range strings.FieldsSeq(outputInSandbox(t, node, sandbox.Node, "cat", "/proc/self/mountinfo")) {
		if strings.HasPrefix(field, "shared:") && strings.Contains(machine, " "+field+" ") {
			t.Errorf("the sandbox and the machine have mounts in the peer group %s", field)
		}
	}

	var kubelet struct {
		KubeletConfig struct {
			ProtectKernelDefaults       bool
			ImageGCHighThresholdPercent int
			EvictionHard                map[string]string
		}
	}
	configz := node.Kubectl(t, "get", "--raw", "/api/v1/nodes/"+sandbox.Hostname+"/proxy/configz")
	harness.Must(t, configz.Err())
	harness.Must(t, json.Unmarshal([]byte(configz.Stdout), &kubelet))
	config := kubelet.KubeletConfig
	thresholds := slices.Compact(slices.Collect(maps.Values(config.EvictionHard)))
	neverEvicts := slices.Equal(thresholds, []string{"0%"})
	if !config.ProtectKernelDefaults || config.ImageGCHighThresholdPercent != 100 || !neverEvicts {
		t.Errorf("the kubelet may write sysctls, collect images or evict: %+v", config)
	}
}

// killedVariable is set for the copy of the test binary that is killed.
const killedVariable = "TENANTSET_NODE_TO_KILL"

// This test is not parallel, so that nothing else changes the machine meanwhile.
func TestNodeLeavesNothingWhenTheTestBinaryIsKilled(t *testing.T) {
	if os.Getenv(killedVariable) != "" {
		suite.Node(t).StartPod(t, harness.BusyboxPod("default", "running", nil))
		fmt.Println(killedVariable)
		_, err := io.Copy(io.Discard, os.Stdin)
		t.Fatalf("this process should have been killed: %v", err)
	}
	before, others := machineSettings(t), sandboxCgroups(t)
	dir := t.TempDir()
	kill := startNodeInAnotherProcess(t, dir)

	cgroups := slices.DeleteFunc(sandboxCgroups(t), func(path string) bool { return slices.Contains(others, path) })
	processes := processesIn(t, cgroups)
	for _, program := range []string{"kubelet", "containerd", "kube-apiserver", "sleep"} {
		if !slices.Contains(slices.Collect(maps.Values(processes)), program) {
			t.Errorf("%s is not in the sandbox's cgroups, which hold %v", program, processes)
		}
	}
	if diff := cmp.Diff(before, machineSettings(t)); diff != "" {
		t.Errorf("the running node has changed the machine:\n%s", diff)
	}
	folders, err := filepath.Glob(filepath.Join(dir, "*", "nodes", "*"))
	if err != nil || len(folders) != 1 {
		t.Fatalf("want the node's folder, got %q, %v", folders, err)
	}

	kill()
	harness.Eventually(t, "the node's processes, cgroups and folder are gone", func() error {
		for _, path := range slices.Concat(slices.Collect(maps.Keys(processes)), cgroups, folders) {
			if _, err := os.Stat(path); err == nil {
				return fmt.Errorf("%s is still there", path)
			}
		}
		return nil
	})
	if diff := cmp.Diff(before, machineSettings(t)); diff != "" {
		t.Errorf("the node has left the machine changed:\n%s", diff)
	}
}

// startNodeInAnotherProcess returns once a pod runs, with what kills that process and all of its process group.
func startNodeInAnotherProcess(t *testing.T, dir string) (kill func()) {
	t.Helper()
	self, err := os.Executable()
	harness.Must(t, err)
	cmd := exec.CommandContext(t.Context(), self, "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), killedVariable+"=true", "TMPDIR="+dir)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	_, err = cmd.StdinPipe()
	harness.Must(t, err)
	stdout, err := cmd.StdoutPipe()
	harness.Must(t, err)
	harness.Must(t, cmd.Start())
	output := bufio.NewReader(stdout)
	if line, _ := output.ReadString('\n'); line != killedVariable+"\n" {
		rest, _ := io.ReadAll(output)
		t.Fatalf("no pod ran (%v):\n%s%s", cmd.Wait(), line, rest)
	}
	return func() {
		harness.Must(t, syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL))
		_ = cmd.Wait() // This reports only the kill.
	}
}

// machineSettings returns what a node would change if it had no sandbox.
func machineSettings(t *testing.T) map[string]string {
	t.Helper()
	settings := map[string]string{}
	for _, path := range slices.AppendSeq([]string{
		"/proc/sys/kernel/hostname", "/proc/sys/net/ipv4/ip_forward", "/proc/sys/net/ipv4/conf/all/route_localnet",
		"/proc/sys/net/netfilter/nf_conntrack_max", "/sys/module/nf_conntrack/parameters/hashsize", "/etc/resolv.conf",
		ownThread + "/net/route", ownThread + "/mountinfo",
	}, maps.Keys(sandbox.KubeletSysctls())) {
		settings[path] = harness.ReadFile(t, path)
	}
	for _, path := range []string{
		"/var/lib/kubelet", "/var/lib/containerd", "/var/lib/cni", "/var/log/pods", "/run/containerd", "/opt/containerd",
		"/usr/libexec/kubernetes", "/sys/class/net/cni0", "/sys/fs/cgroup/pids/kubepods",
	} {
		_, err := os.Stat(path)
		settings[path] = fmt.Sprint(err)
	}
	return settings
}

// sandboxCgroups returns the cgroups of every sandbox that a child of this process could have made.
func sandboxCgroups(t *testing.T) (paths []string) {
	t.Helper()
	for line := range strings.Lines(harness.ReadFile(t, "/proc/self/cgroup")) {
		fields := strings.SplitN(strings.TrimSpace(line), ":", 3)
		hierarchy := strings.TrimPrefix(fields[1], "name=")
		found, err := filepath.Glob(filepath.Join("/sys/fs/cgroup", hierarchy, fields[2], "tenantset-node-*"))
		harness.Must(t, err)
		paths = append(paths, found...)
	}
	return paths
}

// processesIn returns the name of each process in or below the cgroups, by its folder in /proc.
func processesIn(t *testing.T, cgroups []string) map[string]string {
	t.Helper()
	processes := map[string]string{}
	for _, cgroup := range cgroups {
		harness.Must(t, filepath.WalkDir(cgroup, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.Name() != "cgroup.procs" {
				return err
			}
			for id := range strings.FieldsSeq(harness.ReadFile(t, path)) {
				// A short-lived process may have ended since.
				if name, err := os.ReadFile("/proc/" + id + "/comm"); err == nil {
					processes["/proc/"+id] = strings.TrimSpace(string(name))
				}
			}
			return nil
		}))
	}
	return processes
}
