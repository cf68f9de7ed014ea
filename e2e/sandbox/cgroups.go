package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	cgroupRoot = "/sys/fs/cgroup"
	// cpuShares is what eight processes weigh. By default all of the node's together would weigh as much as one.
	cpuShares = "8192"
	// removalTimeout bounds the wait for a cgroup's last process to be reaped.
	removalTimeout = time.Minute
)

// cgroup is a place in one cgroup v1 hierarchy.
type cgroup struct {
	// Controllers is as /proc/self/cgroup spells it, such as "cpu,cpuacct" or "name=systemd".
	Controllers string
	Dir         string
}

// cgroups is a place in every hierarchy.
type cgroups []cgroup

func (c cgroup) has(controller string) bool {
	return slices.Contains(strings.Split(c.Controllers, ","), controller)
}

func ownCgroups() (cgroups, error) {
	membership, err := os.ReadFile("/proc/self/cgroup")
	if err != nil {
		return nil, err
	}
	return parseCgroups(string(membership))
}

// parseCgroups reads /proc/PID/cgroup. It refuses a machine on which a controller that the kubelet uses is not in a
// v1 hierarchy, since the sandbox would not confine that one.
func parseCgroups(membership string) (cgroups, error) {
	var found cgroups
	for line := range strings.Lines(membership) {
		// The line of cgroup v2 names no controller. The sandbox does not mount that hierarchy.
		if fields := strings.SplitN(strings.TrimSpace(line), ":", 3); len(fields) == 3 && fields[1] != "" {
			dir := filepath.Join(cgroupRoot, strings.TrimPrefix(fields[1], "name="), fields[2])
			found = append(found, cgroup{Controllers: fields[1], Dir: dir})
		}
	}
	for _, controller := range []string{"cpu", "cpuacct", "cpuset", "memory", "devices", "freezer", "pids"} {
		if !slices.ContainsFunc(found, func(c cgroup) bool { return c.has(controller) }) {
			return nil, fmt.Errorf("the live node can be confined only under cgroup v1, and this machine has no v1 "+
				"hierarchy for the controller %s; run these tests on a machine that has", controller)
		}
	}
	return found, nil
}

func (all cgroups) child(name string) cgroups {
	children := slices.Clone(all)
	for i := range children {
		children[i].Dir = filepath.Join(children[i].Dir, name)
	}
	return children
}

func (all cgroups) create() error {
	for _, c := range all {
		err := os.Mkdir(c.Dir, 0o755)
		if err == nil && c.has("cpuset") {
			// A new cpuset is empty, and takes no process until it is filled.
			err = errors.Join(c.inherit("cpuset.cpus"), c.inherit("cpuset.mems"))
		}
		if err == nil && c.has("cpu") {
			err = c.set("cpu.shares", cpuShares)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c cgroup) inherit(file string) error {
	value, err := os.ReadFile(filepath.Join(filepath.Dir(c.Dir), file))
	if err != nil {
		return err
	}
	return c.set(file, string(value))
}

func (c cgroup) set(file, value string) error {
	return os.WriteFile(filepath.Join(c.Dir, file), []byte(value), 0o644)
}

// join moves this process into the cgroups.
func (all cgroups) join() error {
	var errs []error
	for _, c := range all {
		errs = append(errs, c.set("cgroup.procs", strconv.Itoa(os.Getpid())))
	}
	return errors.Join(errs...)
}

// remove removes the cgroups and all below them.
func (all cgroups) remove() error {
	for deadline := time.Now().Add(removalTimeout); ; time.Sleep(50 * time.Millisecond) {
		var errs []error
		for _, c := range all {
			errs = append(errs, removeCgroupTree(c.Dir))
		}
		if err := errors.Join(errs...); err == nil || time.Now().After(deadline) {
			return err
		}
	}
}

// removeCgroupTree differs from os.RemoveAll in that a cgroup's files cannot be removed, and go with their folder.
func removeCgroupTree(dir string) error {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		if entry.IsDir() {
			err = errors.Join(err, removeCgroupTree(filepath.Join(dir, entry.Name())))
		}
	}
	return errors.Join(err, os.Remove(dir))
}
