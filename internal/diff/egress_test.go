package diff_test

import (
	"strings"
	"testing"
)

func TestEgressIsSaidInWords(t *testing.T) {
	const open, denied = "default: Allow", "default: Deny"
	const hosts = denied + ", to: [{hosts: [hf.co], ports: [443]}]"
	for name, test := range map[string]struct{ plugin, before, after, want, not string }{
		"denied":  {"Cilium", open, denied, "egress is now denied", "may now"},
		"allowed": {"Cilium", denied, open, "egress is no longer denied", "may no longer"},
		"a range": {"Cilium", denied, denied + ", to: [{cidr: 52.216.0.0/15, ports: [443]}]",
			"pods may now call 52.216.0.0/15 on port 443", "spec.egress"},
		"the internet": {"OVN", denied, denied + ", to: [{internet: true}]",
			"pods may now call the internet on any port", "::/0"},
		"a tenant": {"OVN", denied + ", to: [{tenant: b, ports: [80]}]", denied,
			"pods may no longer call pods of tenant b on port 80", "may now"},
		"a host under Cilium": {"Cilium", denied, hosts, "pods may now call hf.co on port 443", "the internet"},
		"a host under OVN":    {"OVN", denied, hosts, "pods may now call hf.co on port 443", "the internet"},
		"from a host to the internet": {"OVN", hosts, denied + ", to: [{internet: true, ports: [443]}]",
			"pods may now call the internet on port 443", "may still"},
	} {
		t.Run(name, func(t *testing.T) {
			set := func(egress string) string {
				return kserve + "  network: {apiServer: [10.0.0.0/28], plugin: " + test.plugin + "}\n" +
					"  tenants: [{name: a, egress: {" + egress + "}}, {name: b}]"
			}
			text := compare(t, side(t, set(test.before)), side(t, set(test.after))).Text(false, plain)
			if !strings.Contains(text, "1 tenant (a): "+test.want) || strings.Contains(text, test.not) {
				t.Error(text)
			}
		})
	}
}
