package sandbox

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
)

const stateFile = "sandbox.json"

// state is what a command needs to enter a sandbox.
type state struct {
	// Init is the process id of init, as the machine sees it.
	Init    int
	Cgroups cgroups
}

func (s state) write(dir string) error {
	data, err := json.Marshal(s)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, stateFile), data, 0o600)
}

// enter replaces this process with a command that runs in the sandbox's cgroups and in all of its namespaces.
func enter(dir string, host Host, command []string) error {
	data, err := os.ReadFile(filepath.Join(dir, stateFile))
	if err != nil {
		return err
	}
	var s state
	if err := json.Unmarshal(data, &s); err != nil {
		return err
	}
	// If init had ended and another process had its id, the command would run unconfined.
	membership, err := os.ReadFile(fmt.Sprintf("/proc/%d/cgroup", s.Init))
	if err != nil || !strings.Contains(string(membership), "/"+filepath.Base(s.Cgroups[0].Dir)+"\n") {
		return fmt.Errorf("the sandbox in %s has ended", dir)
	}
	if err := s.Cgroups.join(); err != nil {
		return err
	}
	nsenter, err := exec.LookPath("nsenter")
	if err != nil {
		return err
	}
	network := "--net"
	if host == ControlPlane {
		network = fmt.Sprintf("--net=/proc/%d/root/run/netns/%s", s.Init, ControlPlane)
	}
	args := []string{
		nsenter, "--target", strconv.Itoa(s.Init), network, "--pid", "--mount", "--uts", "--ipc", "--cgroup", "--",
	}
	return syscall.Exec(nsenter, append(args, command...), os.Environ())
}
