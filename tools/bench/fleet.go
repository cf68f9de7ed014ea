package main

import (
	"cmp"
	"fmt"
	"strings"
)

const setFile = "tenantset.yaml"

// fleet is a TenantSet of any size, with ModelMesh on a shared etcd, Seldon and the mesh.
type fleet struct {
	name string
	// seldonVersion is empty for the built-in version.
	seldonVersion string
	// clusters is the line of spec.clusters, or empty for one cluster.
	clusters string
	// releases and defaults are more lines for spec.operators and spec.defaults.
	releases, defaults string
	// tenant returns a tenant's entry, and its Tenant document if it has one.
	tenant func(number int) (entry, document string)
}

const fleetHead = `apiVersion: tenantset.dev/v1alpha1
kind: TenantSet
metadata:
  name: bench
spec:
  %s
  images:
    tenantset: registry.example.com/tenantset:v0.1.0
  operators:
    - name: modelmesh
    - name: seldon
      profile: seldon-core
%s  etcd:
    - name: main
      endpoints: [https://etcd.etcd.svc:2379]
      adminSecretRef: {name: etcd-admin}
      credentials:
        certManager:
          issuerRef: {name: etcd-clients}
      restart: Reloader
  mesh:
    mode: Sidecar
  defaults:
    operators: [{name: modelmesh}, {name: seldon}]
    etcd: {cluster: main}
%s  tenants:
`

// files returns the text of each of the fleet's files, by its path.
func (f fleet) files(tenants int) map[string]string {
	releases := f.releases
	if f.seldonVersion != "" {
		releases = "      version: " + f.seldonVersion + "\n" + releases
	}
	var set strings.Builder
	fmt.Fprintf(&set, fleetHead, cmp.Or(f.clusters, "clusterID: bench"), releases, f.defaults)
	files := map[string]string{}
	for number := range tenants {
		entry, document := f.tenant(number)
		set.WriteString(entry)
		if document != "" {
			files["tenants/"+tenantName(number)+".yaml"] = document
		}
	}
	files[setFile] = set.String()
	return files
}

// upgraded is the fleet with a newer Seldon.
func (f fleet) upgraded() fleet {
	f.name, f.seldonVersion = f.name+"-upgraded", "1.18.2"
	return f
}

func tenantName(number int) string { return fmt.Sprintf("team-%05d", number) }

const plainTenant = `    - name: %[1]s
      admins: [{kind: Group, name: %[1]s-admins}]
      quota: {requests.cpu: "20"}
`

// plain has tenants that differ only in name.
func plain() fleet {
	return fleet{name: "plain", tenant: func(number int) (string, string) {
		return fmt.Sprintf(plainTenant, tenantName(number)), ""
	}}
}

// fiveClusters has the plain tenants on each of five clusters.
func fiveClusters() fleet {
	f := plain()
	f.name, f.clusters = "five-clusters", "clusters: [{name: a}, {name: b}, {name: c}, {name: d}, {name: e}]"
	return f
}

const defaultPatch = `    patches:
      - target: {kind: Deployment}
        patch: |
          metadata:
            labels: {cost-center: "42"}
`

// onePatch has one patch in defaults.
func onePatch() fleet {
	f := plain()
	f.name, f.defaults = "one-patch", defaultPatch
	return f
}

const ownPatch = `      patches:
        - target: {kind: Deployment}
          patch: |
            metadata:
              labels: {cost-center: "%d"}
`

// ownPatches has a different patch for each tenant.
func ownPatches() fleet {
	return fleet{name: "own-patches", tenant: func(number int) (string, string) {
		return fmt.Sprintf(plainTenant, tenantName(number)) + fmt.Sprintf(ownPatch, number), ""
	}}
}
