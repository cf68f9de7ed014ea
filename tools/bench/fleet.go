package main

import (
	"fmt"
	"strings"
)

const fleetHead = `apiVersion: tenantset.dev/v1alpha1
kind: TenantSet
metadata:
  name: bench
spec:
  clusterID: bench
  images:
    tenantset: registry.example.com/tenantset:v0.1.0
  operators:
    - name: modelmesh
    - name: seldon
      profile: seldon-core
  etcd:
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
  tenants:
`

func tenantName(number int) string { return fmt.Sprintf("team-%05d", number) }

// fleet is a TenantSet with ModelMesh, Seldon and the mesh on.
func fleet(tenants int) string {
	var text strings.Builder
	text.WriteString(fleetHead)
	for number := range tenants {
		fmt.Fprintf(&text, "    - name: %[1]s\n      admins: [{kind: Group, name: %[1]s-admins}]\n      quota: {requests.cpu: \"20\"}\n", tenantName(number))
	}
	return text.String()
}

// resourceList is what a host hands to a generator.
func resourceList(config string) string {
	return "apiVersion: config.kubernetes.io/v1\nkind: ResourceList\nitems: []\nfunctionConfig:\n  " + strings.ReplaceAll(config, "\n", "\n  ")
}
