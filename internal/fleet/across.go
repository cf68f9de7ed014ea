package fleet

import (
	"cmp"
	"slices"
	"strings"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/placeholder"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// checkAcrossClusters gives each cluster the problems that only the clusters together show.
func checkAcrossClusters(all []*resolver) {
	reportIfEverywhere(all)
	for i, a := range all {
		for _, b := range all[i+1:] {
			pair := clusterPair{a, b}
			pair.checkEtcdIdentities()
			pair.checkDelivery()
		}
	}
}

// setAside makes some of the problems so far count only if every cluster has them.
func (r *resolver) setAside(isAside func(diag.Problem) bool) {
	r.Problems = slices.DeleteFunc(r.Problems, func(problem diag.Problem) bool {
		aside := isAside(problem)
		if aside {
			r.ifEverywhere = append(r.ifEverywhere, problem)
		}
		return aside
	})
}

func reportIfEverywhere(all []*resolver) {
	key := func(problem diag.Problem) [2]string { return [2]string{problem.Field, problem.Message} }
	clusters := map[[2]string]int{}
	for i, r := range all {
		r.setAside(func(p diag.Problem) bool { return p.Unused && r.fleet.Input.WrittenAt(p.At).IsForAllClusters() })
		for _, problem := range r.ifEverywhere {
			if clusters[key(problem)] == i {
				clusters[key(problem)]++
			}
		}
	}
	for _, r := range all {
		for _, problem := range r.ifEverywhere {
			if clusters[key(problem)] == len(all) {
				r.Add(problem)
			}
		}
	}
}

// clusterPair is two clusters, in the order of their names.
type clusterPair struct{ a, b *resolver }

// report gives both clusters one problem, at the place where the second has the field.
func (p clusterPair) report(problem diag.Problem) {
	if !p.b.fleet.Input.Rejected(problem) {
		located := p.b.fleet.Locate(diag.Problems{problem})
		p.a.Add(located...)
		p.b.Add(located...)
	}
}

// checkEtcdIdentities refuses namespaces of two clusters that would be one user of an etcd, or share its keys.
func (p clusterPair) checkEtcdIdentities() {
	for i := range p.b.fleet.Spec.Etcd {
		etcd := &p.b.fleet.Spec.Etcd[i]
		var ofFirst, ofSecond []*ResolvedNamespace
		for namespace := range p.a.fleet.Namespaces() {
			if namespace.Etcd != nil && sameServersFromAnywhere(namespace.Etcd.Cluster, etcd) {
				ofFirst = append(ofFirst, namespace)
			}
		}
		for namespace := range p.b.fleet.Namespaces() {
			if len(ofFirst) > 0 && namespace.Etcd != nil && namespace.Etcd.Cluster == etcd {
				ofSecond = append(ofSecond, namespace)
			}
		}
		if first, what := firstSharedIdentity(ofFirst, ofSecond); first != nil {
			p.report(diag.Errorf(diag.Spec("etcd").Index(i).Child("endpoints"),
				"give each cluster an etcd of its own in its entry of spec.clusters, or the namespaces different names "+
					"and prefixes; if each cluster runs its own, write the host as NAME.NAMESPACE.svc",
				"two clusters would share an identity on etcd %s: both would have %s, for namespace %s",
				etcd.Name, what, first.Name))
		}
	}
}

// firstSharedIdentity returns a namespace whose user or keys one of the other list has too, and says which.
func firstSharedIdentity(first, second []*ResolvedNamespace) (*ResolvedNamespace, string) {
	for _, lists := range [][2][]*ResolvedNamespace{{first, second}, {second, first}} {
		users, prefixes := map[string]bool{}, map[string]bool{}
		for _, namespace := range lists[0] {
			users[namespace.Etcd.User], prefixes[namespace.Etcd.Prefix] = true, true
		}
		for _, namespace := range lists[1] {
			if users[namespace.Etcd.User] {
				return namespace, "the user " + namespace.Etcd.User
			}
			for prefix := namespace.Etcd.Prefix; prefix != ""; prefix = prefix[:max(strings.LastIndex(prefix, "/"), 0)] {
				if prefixes[prefix] {
					return namespace, "keys under " + prefix
				}
			}
		}
	}
	return nil, ""
}

// sameServersFromAnywhere is SameServers for two Kubernetes clusters, in which one Service's name is two Services.
func sameServersFromAnywhere(a, b *v1alpha1.EtcdCluster) bool {
	return slices.ContainsFunc(a.Endpoints, func(endpoint string) bool {
		host := hostOf(endpoint)
		isInside := strings.Contains(host+".", ".svc.") || !strings.Contains(host, ".")
		return !isInside && slices.ContainsFunc(b.Endpoints, func(other string) bool {
			return strings.EqualFold(endpoint, other)
		})
	})
}

// checkDelivery warns where two clusters have one value that must differ. It cannot be sure: each cluster may have
// its own Argo CD, and a Flux source of one name may be another repository on each.
func (p clusterPair) checkDelivery() {
	a, b := p.a.fleet.Spec.Delivery, p.b.fleet.Spec.Delivery
	warn := func(format, value string, field ...string) {
		// A placeholder that is still there has been reported as unknown.
		if !placeholder.In(value) {
			p.report(diag.Warningf(diag.Spec("delivery").Child(field...),
				"set it for each cluster, in its entry of spec.clusters", format, value))
		}
	}
	const samePath = "is %s for several clusters, which would all apply one tree"
	switch {
	case a == nil || b == nil:
	case a.Flux != nil && b.Flux != nil:
		if a.Flux.SourceRef == b.Flux.SourceRef && a.Flux.Path == b.Flux.Path {
			warn(samePath, a.Flux.Path, "flux", "path")
		}
	case a.ArgoCD != nil && b.ArgoCD != nil:
		x, y := a.ArgoCD, b.ArgoCD
		if !x.Plugin && !y.Plugin && x.RepoURL == y.RepoURL && x.Revision == y.Revision && x.Path == y.Path {
			warn(samePath, x.Path, "argocd", "path")
		}
		if isLocal(x.Destination) && isLocal(y.Destination) {
			return
		}
		if x.Destination == y.Destination {
			warn("is %s for several clusters, whose objects would all go there",
				cmp.Or(x.Destination.Name, x.Destination.Server), "argocd", "destination")
		}
		if a.Name == b.Name && x.Namespace == y.Namespace {
			warn("is %s for several clusters, whose Applications would replace each other in one Argo CD", a.Name, "name")
		}
	}
}
