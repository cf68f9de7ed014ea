package cli

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/etcd"
	"tenantset.dev/tenantset/internal/fleet"
	"tenantset.dev/tenantset/internal/render"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// fleetTargets returns a target for each etcd whose users the TenantSet makes.
func (f *etcdFlags) fleetTargets(resolved *fleet.Fleet) []etcdTarget {
	for _, name := range f.only {
		if resolved.Tenant(name) == nil {
			f.Fail(flagPath("only"), "use the names in spec.tenants", "no tenant is named %q", name)
		}
	}
	var names []string
	var targets []etcdTarget
	for i := range resolved.Spec.Etcd {
		cluster := &resolved.Spec.Etcd[i]
		if !cluster.HasJobs() {
			continue
		}
		names = append(names, cluster.Name)
		if f.cluster == "" || f.cluster == cluster.Name {
			if target := f.clusterTarget(resolved, cluster); target.whole || len(target.tenants) > 0 {
				targets = append(targets, target)
			}
		}
	}
	if f.cluster != "" && !slices.Contains(names, f.cluster) {
		f.Fail(flagPath("cluster"), diag.Suggest(f.cluster, names, "use a name from spec.etcd"), "the TenantSet makes users on no etcd named %q", f.cluster)
	}
	if len(targets) > 1 && (f.config.Endpoints != nil || f.config.ServerName != "") {
		f.Fail(flagPath("cluster"), "choose the one that they are for", "is required with --endpoints or --server-name, since there are several etcds")
	}
	if f.adminDir == "" && len(targets) > 1 {
		f.Fail(flagPath("admin-dir"), "name a folder that has a folder of credentials for each etcd", "is required")
		return nil
	}
	for i := range targets {
		// With several, none falls back on a common folder: one's root password must not reach another.
		dir := filepath.Join(f.adminDir, targets[i].name)
		if info, err := os.Stat(dir); len(targets) == 1 && (err != nil || !info.IsDir()) {
			dir = f.adminDir
		}
		targets[i].config.Admin = f.readAdmin(dir)
	}
	return targets
}

func (f *etcdFlags) clusterTarget(resolved *fleet.Fleet, cluster *v1alpha1.EtcdCluster) etcdTarget {
	target := etcdTarget{
		name: cluster.Name, config: f.config, enableAuth: cluster.EnableAuth, whole: len(f.only) == 0,
		owner: etcd.Owner{ClusterID: resolved.Spec.ClusterID, Set: resolved.Name, RenamedFrom: resolved.Spec.RenamedFrom},
	}
	target.config.ServerName = cmp.Or(f.config.ServerName, cluster.ServerName)
	if len(f.config.Endpoints) == 0 {
		target.config.Endpoints = cluster.Endpoints
	}
	for namespace := range resolved.Namespaces() {
		if namespace.Etcd == nil || !namespace.Etcd.Cluster.SameServers(cluster) {
			continue
		}
		target.placed = append(target.placed, namespace.Name)
		if namespace.Etcd.Cluster.Name == cluster.Name && (target.whole || slices.Contains(f.only, namespace.Tenant.Name)) {
			target.tenants = append(target.tenants, f.etcdTenant(namespace))
		}
	}
	return target
}

func (f *etcdFlags) etcdTenant(namespace *fleet.ResolvedNamespace) etcd.Tenant {
	tenant := etcd.Tenant{
		Namespace: namespace.Name, Prefix: namespace.Etcd.Prefix, Login: etcd.ByCertificate,
		Adopt: namespace.Etcd.Adopt, Retired: namespace.State == v1alpha1.Retired,
	}
	if namespace.Etcd.Cluster.Credentials.ByPassword() {
		tenant.Login = etcd.ByPassword
		if f.passwordsDir != "" && !tenant.Retired {
			tenant.Password = f.readPassword("passwords-dir", filepath.Join(f.passwordsDir, namespace.Name))
		}
	}
	return tenant
}

// loadEtcdFleet does not compile the operators' sources, on which nothing in etcd depends.
func loadEtcdFleet(cmd *cobra.Command, path string) (*fleet.Fleet, error) {
	input, err := render.Read(path, cmd.InOrStdin())
	if err != nil {
		return nil, err
	}
	return render.Load(input.Documents)
}
