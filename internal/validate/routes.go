package validate

import (
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// checkRoutes finds a listed route that takes another tenant's requests. Guardrails admit whatever the GitOps tool
// applies, so nothing in the cluster would.
func (c *tenantCheck) checkRoutes() {
	guardrails, report := c.fleet.Spec.Guardrails, c.Fail
	if guardrails == nil {
		return
	} else if guardrails.Mode == v1alpha1.WarnOfGuardrails {
		report = c.Warn
	}
	for _, component := range c.unit.Components {
		if component.Name != "objects" {
			continue
		}
		for _, object := range component.Objects {
			if claim, owner := c.foreignClaim(object); owner != "" {
				id, at := manifest.IDOf(object), c.sourceOf(object, c.tenant.Namespaces[0])
				report(at, "use this tenant's own hosts and paths, or list it in that tenant's objects",
					"%s %s of tenant %s claims %s, and so requests for tenant %s", id.Kind, id.Name, c.tenant.Name, claim, owner)
			}
		}
	}
}

// foreignClaim returns the first thing that a route claims of another tenant's, and that tenant.
func (c *tenantCheck) foreignClaim(object *yaml.RNode) (claim, owner string) {
	claims := claimsOf(object)
	for _, host := range claims.hosts {
		if other := c.fleet.OtherOwnerOfHost(strings.ToLower(host), c.tenant); other != nil {
			return "the host " + host, other.Name
		}
	}
	for _, path := range claims.paths {
		if other := c.fleet.OtherOwnerOfPath(path, c.tenant); other != nil {
			return "the path " + path, other.Name
		}
	}
	for _, model := range claims.models {
		// A model's name is also its path.
		if other := c.fleet.OtherOwnerOfPath(model, c.tenant); other != nil && strings.HasPrefix(model, "publishers/") {
			return "the model " + model, other.Name
		}
	}
	return "", ""
}

// routeClaims is the hosts that a route names, and the paths and KServe's model headers that it matches on any host.
type routeClaims struct{ hosts, paths, models []string }

func claimsOf(object *yaml.RNode) (claims routeClaims) {
	spec := manifest.Get(object.YNode(), "spec")
	switch id := manifest.IDOf(object); {
	case id.Group == "gateway.networking.k8s.io" && strings.HasSuffix(id.Kind, "Route"):
		return gatewayClaims(spec)
	case id.Group == "networking.k8s.io" && id.Kind == "Ingress":
		return ingressClaims(spec)
	case id.Group == "networking.istio.io" && id.Kind == "VirtualService":
		return virtualServiceClaims(spec)
	case id.Group == "route.openshift.io" && id.Kind == "Route":
		claims.hosts = []string{manifest.Text(spec, "host")}
	}
	return claims
}

func gatewayClaims(spec *yaml.Node) routeClaims {
	claims := routeClaims{hosts: manifest.Texts(spec, "hostnames")}
	// A route for Services is on no gateway.
	isGateway := func(parent *yaml.Node) bool { return manifest.Text(parent, "kind") != "Service" }
	parents := manifest.Items(spec, "parentRefs")
	if len(claims.hosts) > 0 || len(parents) > 0 && !slices.ContainsFunc(parents, isGateway) {
		return claims
	}
	for _, rule := range manifest.Items(spec, "rules") {
		for _, match := range manifest.Items(rule, "matches") {
			claims.paths = append(claims.paths, manifest.Text(match, "path", "value"))
			for _, header := range manifest.Items(match, "headers") {
				if strings.EqualFold(manifest.Text(header, "name"), "X-Gateway-Model-Name") {
					claims.models = append(claims.models, manifest.Text(header, "value"))
				}
			}
		}
	}
	return claims
}

func ingressClaims(spec *yaml.Node) (claims routeClaims) {
	for _, rule := range manifest.Items(spec, "rules") {
		if host := manifest.Text(rule, "host"); host != "" {
			claims.hosts = append(claims.hosts, host)
			continue
		}
		for _, path := range manifest.Items(rule, "http", "paths") {
			claims.paths = append(claims.paths, manifest.Text(path, "path"))
		}
	}
	return claims
}

func virtualServiceClaims(spec *yaml.Node) (claims routeClaims) {
	for _, host := range manifest.Texts(spec, "hosts") {
		if host != "*" {
			claims.hosts = append(claims.hosts, host)
			continue
		}
		for _, rule := range manifest.Items(spec, "http") {
			for _, match := range manifest.Items(rule, "match") {
				claims.paths = append(claims.paths, manifest.Text(match, "uri", "prefix"), manifest.Text(match, "uri", "exact"))
			}
		}
	}
	return claims
}
