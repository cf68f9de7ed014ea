package fleet

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// EtcdPlacement is where one namespace's ModelMesh keeps its state.
type EtcdPlacement struct {
	// Cluster has its defaults filled in.
	Cluster *v1alpha1.EtcdCluster
	// Prefix is the root_prefix, without a trailing slash.
	Prefix   string
	User     string
	Adopt    bool
	Rotation int32

	namespace string
}

// RestartsByReloader reports whether ModelMesh's pods are to carry Reloader's annotation.
func (p *EtcdPlacement) RestartsByReloader() bool {
	return p.Cluster.Restart == v1alpha1.RestartByReloader
}

// Expand fills in the placeholders of a reference to a secret.
func (p *EtcdPlacement) Expand(reference string) string {
	return expand(reference, p.namespace, p.Rotation)
}

func expand(reference, namespace string, rotation int32) string {
	reference = strings.ReplaceAll(reference, namespacePlaceholder, namespace)
	return strings.ReplaceAll(reference, rotationPlaceholder, strconv.Itoa(int(rotation)))
}

// EtcdUser names a namespace's etcd user and role, and is its certificate's
// common name. The mark keeps a namespace called root from being etcd's root,
// and is one byte because a common name has at most 64.
func EtcdUser(namespace string) string { return "_" + namespace }

func (r *resolver) placeOnEtcd(namespace *ResolvedNamespace, layers Layers) *EtcdPlacement {
	cluster := r.chooseEtcd(namespace, layers)
	if cluster == nil || !namespace.usesEtcd() {
		return nil
	}
	prefix, prefixPath := nearest(layers, func(s *settings) string { return s.Etcd.Prefix })
	user, userPath := nearest(layers, func(s *settings) string { return s.Etcd.User })
	adopt, _ := nearest(layers, func(s *settings) *bool { return s.Etcd.Adopt })
	rotation, _ := nearest(layers, func(s *settings) *int32 { return s.Etcd.Rotation })
	// A namespace whose own name is wrong has been reported as that.
	if prefix == "" && IsEtcdPrefix(namespace.Name) && len(namespace.Name) <= 63 {
		r.check(rootPrefix, prefixPath.Child("etcd", "prefix"), cluster.Prefix+"/"+namespace.Name)
	}
	if user != "" && (cluster.HasJobs() || cluster.Credentials.StoredPassword() == nil) {
		r.Fail(userPath.Child("etcd", "user"), "remove it",
			"applies only to a password from a store, on an etcd with users: External")
	}
	return &EtcdPlacement{
		Cluster:   cluster,
		Prefix:    cmp.Or(prefix, cluster.Prefix+"/"+namespace.Name),
		User:      cmp.Or(user, EtcdUser(namespace.Name)),
		Adopt:     adopt != nil && *adopt,
		Rotation:  *cmp.Or(rotation, new(int32)),
		namespace: namespace.Name,
	}
}

func (r *resolver) chooseEtcd(namespace *ResolvedNamespace, layers Layers) *v1alpha1.EtcdCluster {
	name, path := nearest(layers, func(s *settings) string { return s.Etcd.Cluster })
	clusters := r.fleet.Spec.Etcd
	switch i := slices.IndexFunc(clusters, func(c v1alpha1.EtcdCluster) bool { return c.Name == name }); {
	case i >= 0:
		return &clusters[i]
	case name != "":
		known := namesOf(clusters, func(c v1alpha1.EtcdCluster) string { return c.Name })
		r.Fail(path.Child("etcd", "cluster"), diag.Suggest(name, known, "declare it in spec.etcd"),
			"no etcd cluster is named %q", name)
	case len(clusters) == 0:
		return &v1alpha1.EtcdCluster{
			Name: "dedicated", Prefix: defaultEtcdPrefix, Dedicated: defaultDedicatedEtcd(&v1alpha1.DedicatedEtcd{}),
		}
	case len(clusters) == 1 && clusters[0].Managed != nil:
		return &clusters[0]
	case namespace.usesEtcd():
		r.Fail(path.Child("etcd", "cluster"), "name one of spec.etcd here or in spec.defaults.etcd",
			"namespace %s runs an operator that needs etcd", namespace.Name)
	}
	return nil
}

func (r *resolver) checkEtcdPlacements() {
	var placed []*ResolvedNamespace
	tenantsOn := map[*v1alpha1.EtcdCluster][]string{}
	for namespace := range r.fleet.Namespaces() {
		if etcd := namespace.Etcd; etcd != nil && etcd.Cluster.Dedicated == nil {
			placed = append(placed, namespace)
			tenantsOn[etcd.Cluster] = append(tenantsOn[etcd.Cluster], namespace.Tenant.Name)
		}
	}
	needsImage := len(r.fleet.ManagedEtcds) > 0
	for i := range r.fleet.Spec.Etcd {
		cluster, path := &r.fleet.Spec.Etcd[i], diag.Spec("etcd").Index(i)
		tenants := sets.New(tenantsOn[cluster]...)
		needsImage = needsImage || cluster.HasJobs() && len(tenants) > 0
		if !cluster.HasJobs() && len(tenants) > 1 {
			r.Warn(path.Child("users"),
				"give each namespace a user that reaches only its own prefix, or let the TenantSet make them",
				"is External, so nothing here keeps the %d tenants on this etcd apart", len(tenants))
		}
		if cluster.Managed == nil {
			r.checkIssuerGuard(i)
			r.checkEtcdHost(cluster, path, tenants)
			r.checkEtcdNames(cluster, path, len(tenantsOn[cluster]))
		}
	}
	r.checkManagedEtcds()
	if needsImage && r.fleet.Spec.Images.TenantSet == "" {
		r.Fail(diag.Spec("images", "tenantset"),
			"build the repository's Dockerfile, push it, and name the image here", "is required, because the etcd Jobs run it")
	}
	r.checkPrefixOverlap(placed)
}

// checkEtcdHost finds an etcd that runs in a tenant's namespace and is called from outside that tenant.
func (r *resolver) checkEtcdHost(cluster *v1alpha1.EtcdCluster, at *diag.Path, tenants sets.Set[string]) {
	for i, endpoint := range cluster.Endpoints {
		host, path := r.owners[serviceNamespace(hostOf(endpoint))], at.Child("endpoints").Index(i)
		if host == nil || len(tenants) == 0 {
			continue
		}
		if len(tenants) > 1 || !tenants.Has(host.Name) {
			r.Fail(path, "run a shared etcd in a namespace that does not belong to a tenant",
				"is in a namespace of tenant %s, whose admins control it and whose network policies keep other tenants out",
				host.Name)
		} else if cluster.HasJobs() && host.Isolation == v1alpha1.Enforced {
			r.Warn(path,
				"admit namespace "+r.fleet.Spec.AdminNamespace+" with a NetworkPolicy of your own, or set users: External",
				"is in a namespace of tenant %s, whose network policies keep the etcd Job out", host.Name)
		}
		return
	}
}

func (r *resolver) checkIssuerGuard(index int) {
	given := r.fleet.Spec.Etcd[index].CertManager()
	path := diag.Spec("etcd").Index(index).Child("credentials", "certManager")
	if given == nil {
		return
	}
	if account := given.ServiceAccount; account != nil && r.owners[account.Namespace] != nil {
		r.Fail(path.Child("serviceAccount", "namespace"),
			"run cert-manager in a namespace that does not belong to a tenant",
			"%s belongs to a tenant, which could act as cert-manager and request a certificate for etcd's root user",
			account.Namespace)
	}
	for i, namespace := range given.ExemptNamespaces {
		if r.owners[namespace] != nil {
			r.Fail(path.Child("exemptNamespaces").Index(i), "remove it",
				"%s belongs to a tenant, which could then request a certificate for etcd's root user", namespace)
		}
	}
	for _, earlier := range r.fleet.Spec.Etcd[:index] {
		other := earlier.CertManager()
		if other == nil || other.IssuerRef.Name != given.IssuerRef.Name ||
			other.ServiceAccount == nil || given.ServiceAccount == nil {
			continue
		}
		if *other.ServiceAccount != *given.ServiceAccount || !slices.Equal(other.ExemptNamespaces, given.ExemptNamespaces) {
			r.Fail(path, "give both the same serviceAccount and exemptNamespaces",
				"shares its issuer, and so the issuer's admission policy, with etcd %s", earlier.Name)
		}
	}
}

// checkPrefixOverlap refuses two namespaces whose key ranges overlap on one etcd.
func (r *resolver) checkPrefixOverlap(placed []*ResolvedNamespace) {
	type claim struct {
		servers         int
		keys, namespace string
		path            *diag.Path
	}
	claims := make([]claim, 0, len(placed))
	for _, namespace := range placed {
		servers := slices.IndexFunc(r.fleet.Spec.Etcd, func(c v1alpha1.EtcdCluster) bool {
			return c.Name == namespace.Etcd.Cluster.Name || c.SameServers(namespace.Etcd.Cluster)
		})
		claims = append(claims, claim{servers, namespace.Etcd.Prefix + "/", namespace.Name, namespace.At})
	}
	slices.SortFunc(claims, func(a, b claim) int {
		return cmp.Or(cmp.Compare(a.servers, b.servers), cmp.Compare(a.keys, b.keys), cmp.Compare(a.namespace, b.namespace))
	})
	var outer claim
	for i, inner := range claims {
		if i == 0 || inner.servers != outer.servers || !strings.HasPrefix(inner.keys, outer.keys) {
			outer = inner
		} else if inner.namespace != outer.namespace {
			r.Fail(inner.path.Child("etcd", "prefix"), "choose prefixes so that none is inside another",
				"the prefix %s of namespace %s overlaps %s of namespace %s",
				inner.keys, inner.namespace, outer.keys, outer.namespace)
		}
	}
}
