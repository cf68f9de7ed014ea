package netplan

import (
	"slices"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// openShare returns a share's openings in one namespace: none, if its operator is not there.
func (p *Planner) openShare(namespace *Namespace, share v1alpha1.Share, path *diag.Path) []Opening {
	mesh := p.Mesh
	profile := p.ProfileOf(share.Operator)
	releases := slices.DeleteFunc(slices.Clone(namespace.Releases), func(release Release) bool {
		return release.ProfileName != profile
	})
	if share.Operator != "" && len(releases) == 0 {
		return nil
	}
	var callers []Caller
	for _, recipient := range share.With {
		callers = append(callers, recipientCallers(recipient, mesh)...)
	}
	openings := shareOpenings(share, releases, callers, mesh)
	for i := range openings {
		openings[i].Intent, openings[i].source = "share: "+share.Name, path
		p.checkSharedPods(namespace, share, openings[i])
	}
	switch {
	case len(openings) > 0 || share.Operator == "" || len(callers) == 0:
	case share.Ports == nil:
		p.FailOnce(path.Child("operator"), "give podLabels and ports, or describe them in the release's pods",
			"the %s profile names no port to share", profile)
	case share.PodLabels == nil:
		p.FailOnce(path.Child("operator"), "give podLabels, or describe them in the release's pods",
			"the %s profile names no pods", profile)
	}
	return openings
}

func recipientCallers(with v1alpha1.Recipient, mesh *v1alpha1.Mesh) []Caller {
	if with.Gateway {
		return []Caller{{Workload: mesh.IngressGateway, Anonymous: with.Anonymous()}}
	}
	var callers []Caller
	for _, namespace := range RecipientNamespaces(with) {
		callers = append(callers, Caller{
			Workload: v1alpha1.Workload{Namespace: namespace, ServiceAccount: with.ServiceAccount}, Anonymous: with.Anonymous(),
		})
	}
	return callers
}

// RecipientNamespaces returns the namespaces that an entry of a share names. The gateway has none.
func RecipientNamespaces(with v1alpha1.Recipient) []string {
	switch {
	case with.Namespace != "":
		return []string{with.Namespace}
	case with.Tenant != "" && with.Namespaces == nil:
		return []string{with.Tenant}
	case with.Tenant != "":
		return Union(with.Namespaces)
	}
	return nil
}

// shareOpenings opens the operator's pod groups, or the one selection that stands in their place.
func shareOpenings(share v1alpha1.Share, releases []Release, callers []Caller, mesh *v1alpha1.Mesh) []Opening {
	var groups []Opening
	var allGatewayPorts []v1alpha1.Port
	allPorts, gateway := share.Ports, gatewayCallers(share, mesh)
	for _, release := range releases {
		for _, group := range release.Pods {
			opening, ports := release.opening("share."+share.Name+"."+group.Name, group), sharedPorts(share, group, mesh)
			gatewayPorts := portsFor(group, v1alpha1.ToGatewayShares, mesh)
			opening.grant(callers, ports, "")
			opening.grant(gateway, gatewayPorts, "")
			if !slices.ContainsFunc(groups, func(other Opening) bool { return other.Name == opening.Name }) {
				groups, allPorts = append(groups, opening), slices.Concat(allPorts, ports)
				allGatewayPorts = append(allGatewayPorts, gatewayPorts...)
			}
		}
	}
	if share.PodLabels != nil {
		inMesh := len(groups) == 0 || slices.ContainsFunc(groups, func(group Opening) bool { return !group.OutsideMesh })
		groups = []Opening{{Name: "share." + share.Name, PodLabels: share.PodLabels, OutsideMesh: !inMesh}}
		groups[0].grant(callers, allPorts, "")
		groups[0].grant(gateway, allGatewayPorts, "")
	}
	return slices.DeleteFunc(groups, Opening.grantsNothing)
}

// gatewayCallers returns who gets a profile's GatewayShares ports: nobody, where the share lists ports of its own.
func gatewayCallers(share v1alpha1.Share, mesh *v1alpha1.Mesh) (callers []Caller) {
	for _, with := range share.With {
		if with.Gateway && share.Ports == nil {
			callers = append(callers, recipientCallers(with, mesh)...)
		}
	}
	return callers
}

func sharedPorts(share v1alpha1.Share, group v1alpha1.PodGroup, mesh *v1alpha1.Mesh) []v1alpha1.Port {
	if share.Ports != nil {
		return share.Ports
	}
	ports := portsFor(group, v1alpha1.ToShares, mesh)
	if share.Management {
		ports = append(ports, portsFor(group, v1alpha1.ToManagementShares, mesh)...)
	}
	return ports
}

// checkSharedPods holds a share against what the profiles say of the pods that it may select.
func (p *Planner) checkSharedPods(namespace *Namespace, share v1alpha1.Share, opening Opening) {
	mesh := p.Mesh
	opens := func(ports []v1alpha1.Port) bool { return intersect(ports, opening.Grants[0].Ports) }
	for _, release := range namespace.Releases {
		profile := release.ProfileName
		for _, group := range release.Pods {
			named := profile == p.ProfileOf(share.Operator)
			if !mayOverlap(group.PodLabels, opening.PodLabels) || share.Operator != "" && !named {
				continue
			}
			managed := opens(portsFor(group, v1alpha1.ToManagementShares, mesh))
			if managed && !share.Management {
				p.FailOnce(opening.source.Child("ports"), "leave that port out, or set management: true",
					"opens the management API of %s, which has no authentication", profile)
			}
			if group.OutsideMesh && namesAccount(share) &&
				(named || managed || opens(portsFor(group, v1alpha1.ToShares, mesh))) {
				p.FailOnce(opening.source.Child("with"), "remove serviceAccount to share with the whole namespace",
					"names a ServiceAccount, which cannot be enforced: the pods of %s are outside the mesh", profile)
			}
			if namesAccount(share) && (named || hasAll(opening.PodLabels, group.PodLabels)) &&
				takesPlaintextOn(group, opening.Grants[0].Ports) {
				p.FailOnce(opening.source.Child("with"), "remove serviceAccount to share with the whole namespace",
					"names a ServiceAccount, which cannot be enforced: the pods of %s take plaintext on that port", profile)
			}
			if mesh.Knative != nil && opens(portsFor(group, v1alpha1.ToActivator, mesh)) {
				p.shareThroughActivator(namespace, share, opening.source)
			}
		}
	}
}

func takesPlaintextOn(group v1alpha1.PodGroup, ports []v1alpha1.Port) bool {
	isOpen := func(port v1alpha1.Port) bool { return !slices.Contains(group.PlaintextExcept, port) }
	return len(group.PlaintextExcept) > 0 && slices.ContainsFunc(ports, isOpen)
}

func namesAccount(s v1alpha1.Share) bool {
	return slices.ContainsFunc(s.With, func(with v1alpha1.Recipient) bool { return with.ServiceAccount != "" })
}

// checkIdentitiesHold refuses a share with one ServiceAccount on a port that takes plaintext:
// the network admits that account's whole namespace, and the mesh would not stop the rest of it.
func (p *Planner) checkIdentitiesHold(openings []Opening) {
	gateway := p.Mesh.IngressGateway
	byAccount := func(caller Caller) bool { return caller.ServiceAccount != "" && caller.Namespace != gateway.Namespace }
	for _, shared := range openings {
		if !p.can.Identity || shared.source == nil || !slices.ContainsFunc(shared.Grants[0].Callers, byAccount) {
			continue
		}
		for _, other := range openings {
			if shared.MayShareAPod(other) && intersect(shared.Grants[0].Ports, other.wholePlaintextPorts()) {
				p.FailOnce(shared.source.Child("with"),
					"remove serviceAccount to share with the whole namespace, or choose other ports",
					"names a ServiceAccount, which cannot be enforced: %s opens one of the ports to callers with no identity",
					other.Name)
			}
		}
	}
}

// wholePlaintextPorts is PlaintextPorts without those that open only one path.
func (o Opening) wholePlaintextPorts() []v1alpha1.Port {
	o.Grants = slices.DeleteFunc(slices.Clone(o.Grants), func(grant Grant) bool { return grant.Path != "" })
	return o.PlaintextPorts()
}

func intersect(a, b []v1alpha1.Port) bool {
	return slices.ContainsFunc(a, func(port v1alpha1.Port) bool { return slices.Contains(b, port) })
}
