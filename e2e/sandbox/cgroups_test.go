package sandbox

import (
	"slices"
	"strings"
	"testing"
)

func TestOnlyCgroupV1IsAccepted(t *testing.T) {
	const v1 = "7:name=systemd:/a\n6:pids:/\n5:freezer:/\n4:devices:/\n3:memory:/b\n2:cpuset:/\n1:cpu,cpuacct:/\n0::/\n"
	found, err := parseCgroups(v1)
	if err != nil || len(found) != 7 || !slices.Contains(found, cgroup{"name=systemd", "/sys/fs/cgroup/systemd/a"}) {
		t.Errorf("cgroup v1 gives %v, %v", found, err)
	}
	for name, membership := range map[string]string{
		"cgroup v2 alone":   "0::/user.slice\n",
		"memory left to v2": strings.Replace(v1, "3:memory:/b\n", "", 1),
	} {
		if _, err := parseCgroups(membership); err == nil || !strings.Contains(err.Error(), "only under cgroup v1") {
			t.Errorf("%s: want a refusal, got %v", name, err)
		}
	}
}
