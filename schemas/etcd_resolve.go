package schemas

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"
)

// EtcdPlacement is where one namespace's ModelMesh keeps its state.
type EtcdPlacement struct {
	Cluster *EtcdCluster
	// Prefix is the root_prefix, without a trailing slash.
	Prefix string
	User   string
	Adopt  bool
}

// RestartsByReloader reports whether ModelMesh's pods are to carry Reloader's annotation.
func (p *EtcdPlacement) RestartsByReloader() bool {
	return p.Cluster.Restart == RestartByReloader
}

const defaultEtcdPrefix = "tenants"

func (r *resolver) resolveEtcdClusters() {
	names := r.newNames("etcd cluster")
	for i := range r.fleet.Spec.Etcd {
		cluster, path := &r.fleet.Spec.Etcd[i], specPath("etcd").Index(i)
		cluster.Prefix = cmp.Or(cluster.Prefix, defaultEtcdPrefix)
		names.claim(path.Child("name"), cluster.Name)
	}
}

func (r *resolver) placeOnEtcd(namespace *ResolvedNamespace, layers []layer) *EtcdPlacement {
	name, namePath := nearest(layers, "etcd", func(s *NamespaceSettings) string { return s.Etcd.Cluster })
	prefix, _ := nearest(layers, "etcd", func(s *NamespaceSettings) string { return s.Etcd.Prefix })
	adopt, _ := nearest(layers, "etcd", func(s *NamespaceSettings) *bool { return s.Etcd.Adopt })
	clusters := r.fleet.Spec.Etcd
	var cluster *EtcdCluster
	switch i := slices.IndexFunc(clusters, func(c EtcdCluster) bool { return c.Name == name }); {
	case i >= 0:
		cluster = &clusters[i]
	case name != "":
		var known []string
		for _, c := range clusters {
			known = append(known, c.Name)
		}
		r.fail(namePath.Child("cluster"), Suggest(name, known, "declare it in spec.etcd"), "no etcd cluster is named %q", name)
		return nil
	case !namespace.usesEtcd():
	case len(clusters) > 0:
		r.fail(namePath.Child("cluster"), "name one of spec.etcd here or in spec.defaults.etcd",
			"namespace %s runs an operator that needs etcd", namespace.Name)
		return nil
	default:
		cluster = &EtcdCluster{Name: "dedicated", Prefix: defaultEtcdPrefix, Dedicated: &DedicatedEtcd{Replicas: 1}}
	}
	if !namespace.usesEtcd() {
		return nil
	}
	return &EtcdPlacement{
		Cluster: cluster,
		Prefix:  cmp.Or(prefix, cluster.Prefix+"/"+namespace.Name),
		User:    "_" + namespace.Name,
		Adopt:   adopt != nil && *adopt,
	}
}

// checkEtcdPlacements refuses two namespaces whose key ranges overlap on one shared cluster.
func (r *resolver) checkEtcdPlacements() {
	type claim struct {
		cluster, keys, namespace string
		path                     *field.Path
	}
	var claims []claim
	for namespace := range r.fleet.Namespaces() {
		if etcd := namespace.Etcd; etcd != nil && etcd.Cluster.Dedicated == nil {
			claims = append(claims, claim{etcd.Cluster.Name, etcd.Prefix + "/", namespace.Name, namespace.Path})
		}
	}
	slices.SortFunc(claims, func(a, b claim) int {
		return cmp.Or(cmp.Compare(a.cluster, b.cluster), cmp.Compare(a.keys, b.keys), cmp.Compare(a.namespace, b.namespace))
	})
	var outer claim
	for i, inner := range claims {
		if i == 0 || inner.cluster != outer.cluster || !strings.HasPrefix(inner.keys, outer.keys) {
			outer = inner
		} else if inner.namespace != outer.namespace {
			r.fail(inner.path.Child("etcd", "prefix"), "give each namespace a prefix that lies inside no other",
				"the prefix %s of namespace %s overlaps %s of namespace %s", inner.keys, inner.namespace, outer.keys, outer.namespace)
		}
	}
}
