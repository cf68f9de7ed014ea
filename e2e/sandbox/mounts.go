package sandbox

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"
)

// KubeletSysctls returns the machine-wide sysctls that the kubelet sets, by their files, with the values that it wants.
// Inside, an ordinary file with that value covers each.
func KubeletSysctls() map[string]string {
	return map[string]string{
		"/proc/sys/vm/overcommit_memory":      "1",
		"/proc/sys/vm/panic_on_oom":           "0",
		"/proc/sys/kernel/panic":              "10",
		"/proc/sys/kernel/panic_on_oops":      "1",
		"/proc/sys/kernel/keys/root_maxkeys":  "1000000",
		"/proc/sys/kernel/keys/root_maxbytes": "25000000",
	}
}

// setUpMounts covers every place where the node's programs write.
func setUpMounts(dir string) error {
	// This comes first, or the mounts below would propagate to the machine.
	if err := mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
		return err
	}
	if err := mount("proc", "/proc", "proc", unix.MS_NOSUID|unix.MS_NODEV|unix.MS_NOEXEC, ""); err != nil {
		return err
	}
	if err := mountCgroups(); err != nil {
		return err
	}
	if err := mount("tmpfs", "/run", "tmpfs", 0, ""); err != nil {
		return err
	}
	for _, target := range []string{"/var/lib", "/var/log"} {
		source := filepath.Join(dir, "mounts", target)
		if err := os.MkdirAll(source, 0o755); err != nil {
			return err
		}
		if err := mount(source, target, "", unix.MS_BIND, ""); err != nil {
			return err
		}
	}
	files := KubeletSysctls()
	files["/etc/resolv.conf"] = "nameserver " + NodeAddress + "\nsearch cluster.local\noptions ndots:5"
	for target, text := range files {
		source := filepath.Join(dir, "mounts", filepath.Base(target))
		if err := os.WriteFile(source, []byte(text+"\n"), 0o644); err != nil {
			return err
		}
		if err := mount(source, target, "", unix.MS_BIND, ""); err != nil {
			return err
		}
	}
	// The kubelet needs shared mounts. These are new peer groups, of which the machine has no member.
	return mount("", "/", "", unix.MS_REC|unix.MS_SHARED, "")
}

// mountCgroups replaces the machine's hierarchies with views whose root is the sandbox's own cgroup,
// so that neither the kubelet nor runc can name one outside it.
func mountCgroups() error {
	own, err := ownCgroups()
	if err != nil {
		return err
	}
	if err := unix.Unmount(cgroupRoot, unix.MNT_DETACH); err != nil {
		return fmt.Errorf("unmount %s: %w", cgroupRoot, err)
	}
	if err := mount("tmpfs", cgroupRoot, "tmpfs", 0, "mode=755"); err != nil {
		return err
	}
	for _, c := range own {
		options := c.Controllers
		if strings.HasPrefix(options, "name=") {
			options = "none," + options
		}
		if err := os.Mkdir(c.Dir, 0o755); err != nil {
			return err
		}
		if err := mount("cgroup", c.Dir, "cgroup", 0, options); err != nil {
			return err
		}
	}
	return nil
}

func mount(source, target, filesystem string, flags uintptr, options string) error {
	if err := unix.Mount(source, target, filesystem, flags, options); err != nil {
		return fmt.Errorf("mount %s: %w", target, err)
	}
	return nil
}
