package tree

import (
	"cmp"
	"fmt"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/version"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/manifest"
)

// checkManagedEtcds reports what a running etcd would not survive. One that is gone keeps its volumes, and checkEtcd
// reports the namespaces that were on it.
func (g *guard) checkManagedEtcds() {
	for _, was := range g.before[manifest.SharedUnit].ManagedEtcds {
		for _, now := range g.after[manifest.SharedUnit].ManagedEtcds {
			if was.Name == now.Name {
				g.checkManagedEtcd(was, now)
				g.checkEtcdRelease(was, now)
			}
		}
	}
}

func (g *guard) checkManagedEtcd(was, now manifest.ManagedEtcdRecord) {
	refuse := func(at *diag.Path, what string, from, to any, because string) {
		g.Fail(at, "undo the change; to make it, add a second managed etcd, restore a snapshot into it and move the tenants",
			"the %s of etcd %s would change from %v to %v, %s", what, was.Name, from, to, because)
	}
	const immutable = "which Kubernetes refuses for a StatefulSet's volumes"
	storage := below(now.At, "storage")
	if was.Namespace != now.Namespace {
		refuse(diag.Spec("adminNamespace"), "namespace", was.Namespace, now.Namespace, "where it would start empty")
	}
	if was.Replicas != now.Replicas {
		refuse(below(now.At, "replicas"), "member count", was.Replicas, now.Replicas, "which could cost it its quorum")
	}
	if !sameQuantity(was.StorageSize, now.StorageSize) {
		refuse(below(storage, "size"), "volume size", was.StorageSize, now.StorageSize, immutable)
	}
	if was.StorageClass != now.StorageClass {
		refuse(below(storage, "className"), "storage class",
			cmp.Or(was.StorageClass, "the default"), cmp.Or(now.StorageClass, "the default"), immutable)
	}
	if was.CANamespace != now.CANamespace {
		g.Fail(below(now.At, "certManager"),
			"set clusterResourceNamespace: "+was.CANamespace+", and have cert-manager use it",
			"the CA of etcd %s would be recreated in %s, and its members and tenants trust the one in %s",
			was.Name, now.CANamespace, was.CANamespace)
	}
}

func sameQuantity(a, b string) bool {
	first, errFirst := resource.ParseQuantity(a)
	second, errSecond := resource.ParseQuantity(b)
	return errFirst == nil && errSecond == nil && first.Equal(second)
}

// checkEtcdRelease follows etcd's rule: a cluster goes up one minor release at a time, and not down.
func (g *guard) checkEtcdRelease(was, now manifest.ManagedEtcdRecord) {
	from, errFrom := version.ParseGeneric(was.ImageTag)
	to, errTo := version.ParseGeneric(now.ImageTag)
	if errFrom != nil || errTo != nil {
		return
	}
	if from.Major() != to.Major() || to.Minor() != from.Minor() && to.Minor() != from.Minor()+1 {
		g.Fail(below(now.At, "image"),
			fmt.Sprintf("name an image of %d.%d or %d.%d, and let all members run it before the next step",
				from.Major(), from.Minor(), from.Major(), from.Minor()+1),
			"etcd %s would go from %s to %s, and its members start only on the same minor release or the next",
			was.Name, was.ImageTag, now.ImageTag)
	}
}
