package audit

import (
	"slices"
	"strings"

	"tenantset.dev/tenantset/internal/audit/cluster"
	"tenantset.dev/tenantset/internal/audit/route"
)

// checkRoutes finds the objects by which a tenant takes traffic that is not its own.
func (a *auditor) checkRoutes() {
	var claims []route.Claim
	for _, namespace := range a.tenancy.audited() {
		for _, object := range namespace.Objects {
			claims = append(claims, route.Claims(object)...)
			if object.GroupKind() == cluster.Services && len(object.Items("spec", "externalIPs")) > 0 {
				a.reportOnRendered(routeExternalIP, object.At(object.Get("spec", "externalIPs")),
					"%s has externalIPs, so it gets every pod's calls to those addresses", object)
			}
		}
	}
	// Two owners are enough to find another than any one tenant.
	owners := map[route.Requests][]route.Claim{}
	for _, claim := range claims {
		if known := owners[claim.Requests]; len(known) == 0 || len(known) == 1 && a.areRivals(known[0], claim) {
			owners[claim.Requests] = append(known, claim)
		}
	}
	for _, claim := range claims {
		switch {
		case claim.Gateway == route.Mesh && a.checkMeshClaim(claim):
		case isCatchAll(claim.Requests) && a.tenancy.of[claim.GatewayNamespace] != a.tenancy.of[claim.Object.Namespace]:
			a.reportOnRendered(routeCatchAll, claim.Place,
				"%s names no host and no path, so on %s it gets whatever no other route claims", claim.Object, claim.Gateway)
		default:
			a.checkRivals(claim, owners)
		}
	}
}

func isCatchAll(requests route.Requests) bool {
	return requests == route.Requests{Gateway: requests.Gateway, Host: route.AnyHost}
}

func (a *auditor) areRivals(x, y route.Claim) bool {
	return a.tenancy.of[x.Object.Namespace] != a.tenancy.of[y.Object.Namespace]
}

// checkRivals leaves a catch-all to its own finding, or every other tenant's route would have one too.
func (a *auditor) checkRivals(claim route.Claim, owners map[route.Requests][]route.Claim) {
	for _, wider := range slices.DeleteFunc(claim.Enclosing(), isCatchAll) {
		for _, other := range owners[wider] {
			if a.areRivals(claim, other) {
				a.reportOnRendered(routeOtherTenant, claim.Object.At(nil),
					"%s claims %s on %s, where %s (%s) of another tenant claims %s, so one gets requests for the other",
					claim.Object, claim.Requests, claim.Gateway, other.Object, location(other.Object), other.Requests)
				return
			}
		}
	}
}

// checkMeshClaim reports a VirtualService that redirects other tenants' sidecars, and returns whether it did.
func (a *auditor) checkMeshClaim(claim route.Claim) bool {
	name, _, isService := strings.Cut(claim.Host+".", ".svc.")
	labels := strings.Split(name, ".")
	namespace := labels[len(labels)-1]
	isService = isService || len(labels) == 2 && a.index.HasNamespace(namespace)
	isOwn := a.tenancy.of[namespace] == a.tenancy.of[claim.Object.Namespace]
	if isService && !isOwn || slices.Contains([]string{route.AnyHost, "*.local", "*.cluster.local"}, claim.Host) {
		a.reportOnRendered(routeMeshHost, claim.Object.At(claim.Object.Get("spec", "hosts")),
			"%s redirects every sidecar's calls to %s, which is not its tenant's", claim.Object, claim.Host)
		return true
	}
	return false
}
