package schemas

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"tenantset.dev/tenantset/internal/diag"
)

// checkShare checks a share as written, for the namespaces that its layer covers.
func (r *resolver) checkShare(share Share, path *field.Path, namespaces []*ResolvedNamespace, owners tenantsByNamespace) {
	if share.PodLabels != nil {
		r.checkSelector(path.Child("podLabels"), share.PodLabels)
	}
	if share.Ports != nil {
		r.checkCount(path.Child("ports"), len(share.Ports), 1)
	}
	if share.Operator != "" {
		r.checkSharedOperator(share.Operator, path.Child("operator"), namespaces)
	} else if share.PodLabels == nil || share.Ports == nil {
		r.fail(path, "set operator, or both podLabels and ports", "does not say which pods and ports it opens")
	}
	callers := 0
	for i, recipient := range share.With {
		r.checkRecipient(recipient, path.Child("with").Index(i), owners)
		callers += max(len(recipient.Namespaces), 1)
	}
	r.checkCount(path.Child("with"), callers, 1)
}

func (r *resolver) checkSharedOperator(name string, path *field.Path, namespaces []*ResolvedNamespace) {
	profile := r.profileNamed(name)
	var known []string
	for _, release := range r.fleet.Releases {
		known = append(known, release.ProfileName)
	}
	served := slices.ContainsFunc(namespaces, func(namespace *ResolvedNamespace) bool { return len(namespace.releasesOf(profile)) > 0 })
	if !slices.Contains(known, profile) {
		r.fail(path, diag.Suggest(name, sortedSet(known), "declare it in spec.operators"), "no release or profile is named %.80q", name)
	} else if len(namespaces) > 0 && !served {
		r.fail(path, "add it to operators, or remove the share", "no namespace that has this share uses %s", profile)
	}
}

// profileNamed takes a release for its profile, so that a share outlives a switch of release.
func (r *resolver) profileNamed(name string) string {
	if release := r.release(name); release != nil {
		return release.ProfileName
	}
	return name
}

func (n *ResolvedNamespace) releasesOf(profile string) []*Release {
	var releases []*Release
	for _, operator := range n.Operators {
		if operator.Release.ProfileName == profile {
			releases = append(releases, operator.Release)
		}
	}
	return releases
}

func (r *resolver) checkRecipient(with Recipient, path *field.Path, owners tenantsByNamespace) {
	kinds := slices.DeleteFunc([]bool{with.Tenant != "", with.Namespace != "", with.Gateway}, func(set bool) bool { return !set })
	switch {
	case len(kinds) != 1:
		r.fail(path, "set exactly one of tenant, namespace and gateway", "must name one caller")
	case with.Namespaces != nil && with.Tenant == "":
		r.fail(path.Child("namespaces"), "give each namespace an entry of its own", "goes only with tenant")
	case with.ServiceAccount != "" && with.Namespace == "":
		r.fail(path.Child("serviceAccount"), "name its namespace instead of a tenant or the gateway", "goes only with namespace")
	case with.Tenant != "":
		r.checkRecipientTenant(with, path, owners)
	case with.Namespace != "":
		r.checkLabel(path.Child("namespace"), with.Namespace)
	}
	if with.ServiceAccount == "" {
		return
	}
	r.checkObjectName(path.Child("serviceAccount"), with.ServiceAccount)
	if r.fleet.Spec.Mesh.Mode == NoMesh || with.anonymous() {
		r.fail(path.Child("serviceAccount"), "remove it to share with the whole namespace, or give the caller a sidecar under mesh.mode: Sidecar",
			"cannot be enforced without a mesh identity, since NetworkPolicy knows no ServiceAccounts")
	}
}

// checkRecipientTenant makes the share spell out the namespaces, so that a
// change to the other tenant never changes this one's policies unseen.
func (r *resolver) checkRecipientTenant(with Recipient, path *field.Path, owners tenantsByNamespace) {
	tenant := r.fleet.Tenant(with.Tenant)
	if tenant == nil {
		var known []string
		for _, tenant := range r.fleet.Tenants {
			known = append(known, tenant.Name)
		}
		r.fail(path.Child("tenant"), diag.Suggest(with.Tenant, known, "use namespace for a caller that is no tenant"), "no tenant is named %.80q", with.Tenant)
		return
	}
	remedy := "write namespaces: [" + strings.Join(tenant.NamespaceNames(), ", ") + "], or some of those"
	switch {
	case with.Namespaces == nil && owners[tenant.Name] != tenant:
		r.fail(path.Child("namespaces"), remedy, "is required, since tenant %s has no namespace of its own name", tenant.Name)
	case with.Namespaces == nil && len(tenant.Namespaces) > 1:
		r.warn(path.Child("namespaces"), remedy, "is left out, so of that tenant's namespaces only %s may call", tenant.Name)
	case with.Namespaces != nil && len(with.Namespaces) == 0:
		r.fail(path.Child("namespaces"), remedy, "is empty")
	}
	for i, name := range with.Namespaces {
		if owners[name] != tenant {
			r.fail(path.Child("namespaces").Index(i), remedy, "%.80q is not a namespace of tenant %s", name, tenant.Name)
		}
	}
}

func (with Recipient) anonymous() bool { return with.Meshed != nil && !*with.Meshed }

func (with Recipient) callers(mesh *Mesh) []Caller {
	if with.Gateway {
		return []Caller{{Workload: mesh.IngressGateway, Anonymous: with.anonymous()}}
	}
	var callers []Caller
	for _, namespace := range with.namespaces() {
		callers = append(callers, Caller{Workload: Workload{Namespace: namespace, ServiceAccount: with.ServiceAccount}, Anonymous: with.anonymous()})
	}
	return callers
}

func (with Recipient) namespaces() []string {
	switch {
	case with.Namespace != "":
		return []string{with.Namespace}
	case with.Tenant != "":
		return sortedSet(replace([]string{with.Tenant}, with.Namespaces))
	}
	return nil
}

// openShare returns a share's openings in one namespace: none, if its operator is not there.
func (r *resolver) openShare(namespace *ResolvedNamespace, share Share, path *field.Path, owners tenantsByNamespace) []Opening {
	mesh := &r.fleet.Spec.Mesh
	releases := namespace.releasesOf(r.profileNamed(share.Operator))
	if share.Operator != "" && len(releases) == 0 {
		return nil
	}
	var callers []Caller
	for _, recipient := range share.With {
		callers = append(callers, recipient.callers(mesh)...)
	}
	var openings []Opening
	for _, target := range share.targets(releases, mesh) {
		opening := target.Opening
		opening.Intent, opening.source = "share: "+share.Name, path
		opening.grant(callers, target.ports, "")
		if len(opening.Grants) > 0 {
			r.checkSharedPods(namespace, share, opening, owners)
			openings = append(openings, opening)
		}
	}
	if len(openings) == 0 && share.Operator != "" && len(callers) > 0 && share.Ports == nil {
		r.failOnce(path.Child("operator"), "give podLabels and ports, or describe them in the release's pods",
			"the %s profile names no port to share", releases[0].ProfileName)
	} else if len(openings) == 0 && share.Operator != "" && len(callers) > 0 && share.PodLabels == nil {
		r.failOnce(path.Child("operator"), "give podLabels, or describe them in the release's pods", "the %s profile names no pods", releases[0].ProfileName)
	}
	return openings
}

type shareTarget struct {
	Opening
	ports []Port
}

// targets returns the operator's pod groups, or the one selection that stands in their place.
func (s Share) targets(releases []*Release, mesh *Mesh) []shareTarget {
	var groups []shareTarget
	for _, release := range releases {
		for _, group := range release.Pods {
			ports := group.portsFor(ToShares, mesh)
			if s.Management {
				ports = append(ports, group.portsFor(ToManagementShares, mesh)...)
			}
			target := shareTarget{release.opening("share."+s.Name+"."+group.Name, group), replace(ports, s.Ports)}
			if !slices.ContainsFunc(groups, func(other shareTarget) bool { return other.Name == target.Name }) {
				groups = append(groups, target)
			}
		}
	}
	if s.PodLabels == nil {
		return groups
	}
	chosen := shareTarget{Opening{Name: "share." + s.Name, PodLabels: s.PodLabels, OutsideMesh: len(groups) > 0}, slices.Clone(s.Ports)}
	for _, group := range groups {
		chosen.ports = append(chosen.ports, group.ports...)
		chosen.OutsideMesh = chosen.OutsideMesh && group.OutsideMesh
	}
	return []shareTarget{chosen}
}

// checkSharedPods holds a share against what the profiles say of the pods that it may select.
func (r *resolver) checkSharedPods(namespace *ResolvedNamespace, share Share, opening Opening, owners tenantsByNamespace) {
	mesh := &r.fleet.Spec.Mesh
	opens := func(ports []Port) bool { return intersect(ports, opening.Grants[0].Ports) }
	for _, operator := range namespace.Operators {
		profile := operator.Release.ProfileName
		for _, group := range operator.Release.Pods {
			named := profile == r.profileNamed(share.Operator)
			if !mayOverlap(group.PodLabels, opening.PodLabels) || share.Operator != "" && !named {
				continue
			}
			managed := opens(group.portsFor(ToManagementShares, mesh))
			if managed && !share.Management {
				r.failOnce(opening.source.Child("ports"), "leave that port out, or set management: true",
					"opens the management API of %s, which has no authentication", profile)
			}
			if group.OutsideMesh && share.namesAccount() && (named || managed || opens(group.portsFor(ToShares, mesh))) {
				r.failOnce(opening.source.Child("with"), "remove serviceAccount to share with the whole namespace",
					"names a ServiceAccount, which cannot be enforced: the pods of %s are outside the mesh", profile)
			}
			if mesh.Knative != nil && opens(group.portsFor(ToActivator, mesh)) {
				r.shareThroughActivator(namespace, share, opening.source, owners)
			}
		}
	}
}

func (s Share) namesAccount() bool {
	return slices.ContainsFunc(s.With, func(with Recipient) bool { return with.ServiceAccount != "" })
}

// checkIdentitiesHold refuses a share with one ServiceAccount on a port that takes plaintext:
// the network admits that account's whole namespace, and the mesh would not stop the rest of it.
func (r *resolver) checkIdentitiesHold(openings []Opening) {
	gateway := r.fleet.Spec.Mesh.IngressGateway
	byAccount := func(caller Caller) bool { return caller.ServiceAccount != "" && caller.Namespace != gateway.Namespace }
	for _, shared := range openings {
		if r.fleet.Spec.Mesh.Mode == NoMesh || shared.source == nil || !slices.ContainsFunc(shared.Grants[0].Callers, byAccount) {
			continue
		}
		for _, other := range openings {
			if shared.MayShareAPod(other) && intersect(shared.Grants[0].Ports, other.wholePlaintextPorts()) {
				r.failOnce(shared.source.Child("with"), "remove serviceAccount to share with the whole namespace, or choose other ports",
					"names a ServiceAccount, which cannot be enforced: %s opens one of the ports to callers with no identity", other.Name)
			}
		}
	}
}

// wholePlaintextPorts is PlaintextPorts without those that open only one path.
func (o Opening) wholePlaintextPorts() []Port {
	o.Grants = slices.DeleteFunc(slices.Clone(o.Grants), func(grant Grant) bool { return grant.Path != "" })
	return o.PlaintextPorts()
}

func intersect(a, b []Port) bool {
	return slices.ContainsFunc(a, func(port Port) bool { return slices.Contains(b, port) })
}
