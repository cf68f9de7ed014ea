package cli

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/etcd"
	"tenantset.dev/tenantset/internal/fleet"
)

// fleetTargets returns the TenantSet's targets that the flags select, with their credentials.
func (f *etcdFlags) fleetTargets(resolved *fleet.Fleet) []etcd.Target {
	for _, name := range f.only {
		if resolved.OffCluster[name] != nil {
			f.Fail(flagPath("only"), "choose one of its clusters", "tenant %s is not on cluster %s", name, resolved.Cluster())
		} else if resolved.Tenant(name) == nil {
			f.Fail(flagPath("only"), "use the names in spec.tenants", "no tenant is named %q", name)
		}
	}
	var names []string
	var targets []etcd.Target
	for _, target := range etcd.Targets(resolved, f.only) {
		names = append(names, target.Name)
		if (f.cluster == "" || f.cluster == target.Name) && (target.Whole || len(target.Tenants) > 0) {
			targets = append(targets, f.completed(target))
		}
	}
	if f.cluster != "" && !slices.Contains(names, f.cluster) {
		f.Fail(flagPath("cluster"), diag.Suggest(f.cluster, names, "use a name from spec.etcd"),
			"the TenantSet does not manage the users of any etcd named %q", f.cluster)
	}
	if len(targets) > 1 && (f.config.Endpoints != nil || f.config.ServerName != "") {
		f.Fail(flagPath("cluster"), "name the etcd that they apply to",
			"is required with --endpoints or --server-name, since there are several etcds")
	}
	if f.adminDir == "" && len(targets) > 1 {
		f.Fail(flagPath("admin-dir"), "name a folder that has a folder of credentials for each etcd", "is required")
		return nil
	}
	for i := range targets {
		// With several, none falls back on a common folder: one's root password must not reach another.
		dir := filepath.Join(f.adminDir, targets[i].Name)
		if info, err := os.Stat(dir); len(targets) == 1 && (err != nil || !info.IsDir()) {
			dir = f.adminDir
		}
		targets[i].Config.Admin = f.readAdmin(dir)
	}
	return targets
}

// completed lays the flags over what the TenantSet says of an etcd, and reads its tenants' passwords.
func (f *etcdFlags) completed(target etcd.Target) etcd.Target {
	target.Config.Timeout = f.config.Timeout
	target.Config.ServerName = cmp.Or(f.config.ServerName, target.Config.ServerName)
	if len(f.config.Endpoints) > 0 {
		target.Config.Endpoints = f.config.Endpoints
	}
	for i, tenant := range target.Tenants {
		if tenant.Login == etcd.ByPassword && f.passwordsDir != "" && !tenant.Retired {
			target.Tenants[i].Password = f.readPassword("passwords-dir", filepath.Join(f.passwordsDir, tenant.Namespace))
		}
	}
	return target
}
