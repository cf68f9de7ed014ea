package describe

import (
	"k8s.io/apimachinery/pkg/util/sets"

	"tenantset.dev/tenantset/internal/fleet"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// etcdSaving returns nil unless a managed etcd would take fewer pods than the dedicated ones, and no more of the rest.
func (s *inventory) etcdSaving() *EtcdSaving {
	saving, entries := &EtcdSaving{Managed: defaultManagedCost()}, sets.New[string]()
	for _, namespace := range s.namespaces {
		if etcd := namespace.Etcd; etcd != nil && etcd.Cluster.Dedicated != nil && namespace.State == v1alpha1.Active {
			saving.Namespaces++
			entries.Insert(etcd.Cluster.Name)
		}
	}
	for entry := range entries {
		saving.Dedicated = saving.Dedicated.plus(s.costs["etcd "+entry], 1)
	}
	now, then := saving.Dedicated, saving.Managed
	if then.Pods >= now.Pods || then.CPU > now.CPU || then.Memory > now.Memory || then.Storage > now.Storage {
		return nil
	}
	return saving
}

func defaultManagedCost() Cost {
	settings := fleet.DefaultManagedEtcd(v1alpha1.ManagedEtcd{})
	requests := settings.Resources.Requests
	member := Cost{
		Pods: 1, CPU: requests.Cpu().MilliValue(), Memory: requests.Memory().Value(), Storage: settings.Storage.Size.Value(),
	}
	return Cost{}.plus(member, int64(settings.Replicas))
}
