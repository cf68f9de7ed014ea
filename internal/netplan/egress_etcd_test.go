package netplan_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"tenantset.dev/tenantset/internal/netplan"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

func TestEtcdDestinations(t *testing.T) {
	usual := []v1alpha1.Port{2379}
	inCluster := []netplan.Destination{{Namespaces: []string{"infra"}, Ports: usual}}
	for endpoint, want := range map[string][]netplan.Destination{
		"https://etcd:2379":                                 nil,
		"https://etcd.infra:2379":                           inCluster,
		"https://etcd-0.etcd.infra:2379":                    inCluster,
		"https://etcd-0.etcd-headless.infra:2379":           inCluster,
		"https://etcd.infra.svc:2379":                       inCluster,
		"https://etcd-0.etcd.infra.svc.cluster.local.:2379": inCluster,

		"https://etcd.infra.svc:443": {{Namespaces: []string{"infra"}, Ports: []v1alpha1.Port{443, 2379}}},
		"https://10.0.0.5:2379":      {{CIDRs: []string{"10.0.0.5/32"}, Ports: usual}},

		"https://etcd-0.example.com:2379": {{Hosts: []string{"etcd-0.example.com"}, MayBePrivate: true, Ports: usual}},
		"https://Etcd.example.com:2379":   {{Hosts: []string{"etcd.example.com"}, MayBePrivate: true, Ports: usual}},
	} {
		if diff := cmp.Diff(want, netplan.EtcdDestinations([]string{endpoint, endpoint})); diff != "" {
			t.Errorf("%s:\n%s", endpoint, diff)
		}
	}
}
