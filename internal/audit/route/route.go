// Package route reads which requests an Ingress, a Gateway API route, a VirtualService or an OpenShift Route claims.
package route

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/audit/cluster"
	"tenantset.dev/tenantset/internal/manifest"
)

const (
	// AnyHost is the Host of a claim that names none.
	AnyHost = "*"
	// Mesh is the Gateway of a claim that every sidecar follows.
	Mesh = "the mesh"
)

// Requests is the requests to one gateway that have a host, begin with a path, and have some headers.
type Requests struct {
	// Gateway names it in a sentence.
	Gateway string
	// Host may begin with "*.".
	Host string
	// Path has no slash at its end, so it is empty for all paths.
	Path string
	// Headers is the exact values that are asked for, as one text.
	Headers string
}

// Claim is requests that a route takes.
type Claim struct {
	Requests
	cluster.Place
	// GatewayNamespace is empty where the gateway is the whole cluster's.
	GatewayNamespace string
}

func (r Requests) String() string {
	host := r.Host
	if host == AnyHost {
		host = "every host"
	}
	if r.Path != "" {
		return r.Path + " on " + host
	}
	return host
}

// Enclosing returns r and all wider Requests: with a shorter path, a wildcard for the host, or no headers.
func (r Requests) Enclosing() (wider []Requests) {
	hosts, paths := []string{r.Host}, []string{r.Path}
	for i := range len(r.Host) {
		if r.Host[i] == '.' {
			hosts = append(hosts, "*"+r.Host[i:])
		}
	}
	for i := len(r.Path) - 1; i >= 0; i-- {
		if r.Path[i] == '/' {
			paths = append(paths, r.Path[:i])
		}
	}
	for _, host := range slices.Compact(append(hosts, AnyHost)) {
		for _, path := range paths {
			for _, headers := range slices.Compact([]string{r.Headers, ""}) {
				wider = append(wider, Requests{r.Gateway, host, path, headers})
			}
		}
	}
	return wider
}

// gateway is where a route attaches.
type gateway struct{ name, namespace string }

// match is the part of a claim that one entry of a route's rules gives.
type match struct {
	path, headers string
	// authority is Istio's condition on the host, if there is one.
	authority, at *yaml.Node
}

// Claims returns what an object claims, which is nothing unless it is a route.
func Claims(object *cluster.Object) []Claim {
	switch object.Group + "/" + object.Kind {
	case "networking.k8s.io/Ingress":
		return ingressClaims(object)
	case "route.openshift.io/Route":
		// Without a host, the router makes one from the Route's name and namespace.
		host := object.Text("spec", "host")
		if _, domain, _ := strings.Cut(host, "."); object.Text("spec", "wildcardPolicy") == "Subdomain" {
			host = "*." + domain
		}
		if host != "" {
			matches := []match{{path: object.Text("spec", "path")}}
			return combine(object, []gateway{{name: "OpenShift's router"}}, []string{host}, matches)
		}
	case "networking.istio.io/VirtualService":
		return virtualServiceClaims(object)
	case "gateway.networking.k8s.io/HTTPRoute", "gateway.networking.k8s.io/GRPCRoute",
		"gateway.networking.k8s.io/TLSRoute":
		return gatewayAPIClaims(object)
	}
	return nil
}

// combine gives a claim for each gateway, host and match. No host stands for any, and no match for every request.
func combine(object *cluster.Object, gateways []gateway, hosts []string, matches []match) (claims []Claim) {
	if len(hosts) == 0 {
		hosts = []string{AnyHost}
	}
	if len(matches) == 0 {
		matches = []match{{}}
	}
	for _, to := range gateways {
		for _, host := range hosts {
			host = cmp.Or(strings.ToLower(strings.TrimSuffix(host, ".")), AnyHost)
			for _, m := range matches {
				if taken := m.narrow(host); taken != "" {
					requests := Requests{to.name, taken, strings.TrimRight(m.path, "/"), m.headers}
					claims = append(claims, Claim{requests, object.At(m.at), to.namespace})
				}
			}
		}
	}
	return claims
}

// ingressClaims takes all classes for one, since an Ingress with none may be any controller's.
func ingressClaims(object *cluster.Object) (claims []Claim) {
	controller, rules := []gateway{{name: "the ingress controller"}}, object.Items("spec", "rules")
	if len(rules) == 0 && object.Get("spec", "defaultBackend") != nil {
		return combine(object, controller, nil, nil)
	}
	for _, rule := range rules {
		var matches []match
		for _, entry := range manifest.Items(rule, "http", "paths") {
			path := manifest.Text(entry, "path")
			if strings.ContainsAny(path, `*([\^$|?+`) {
				path = fixedPart(path)
			}
			matches = append(matches, match{path: path, at: entry})
		}
		claims = append(claims, combine(object, controller, []string{manifest.Text(rule, "host")}, matches)...)
	}
	return claims
}

func gatewayAPIClaims(object *cluster.Object) []Claim {
	var gateways []gateway
	for _, parent := range object.Items("spec", "parentRefs") {
		namespace := cmp.Or(manifest.Text(parent, "namespace"), object.Namespace)
		name := cmp.Or(manifest.Text(parent, "kind"), "Gateway") + " " + namespace + "/" + manifest.Text(parent, "name")
		// A listener may have a host name of its own, which then stands for a route's.
		if section := manifest.Text(parent, "sectionName"); section != "" && object.Get("spec", "hostnames") == nil {
			name, namespace = "the listener "+section+" of "+name, object.Namespace
		}
		if manifest.Text(parent, "kind") != "Service" {
			gateways = append(gateways, gateway{name, namespace})
		}
	}
	var matches []match
	for _, rule := range object.Items("spec", "rules") {
		entries := manifest.Items(rule, "matches")
		if len(entries) == 0 {
			matches = append(matches, match{at: rule})
		}
		for _, entry := range entries {
			matches = append(matches, gatewayAPIMatch(entry))
		}
	}
	return combine(object, gateways, manifest.Texts(object.Node, "spec", "hostnames"), matches)
}

func gatewayAPIMatch(entry *yaml.Node) match {
	isExact := func(node *yaml.Node) bool { return manifest.Text(node, "type") != "RegularExpression" }
	m := match{path: manifest.Text(entry, "path", "value"), at: entry}
	if !isExact(manifest.Get(entry, "path")) {
		m.path = fixedPart(m.path)
	}
	if service := manifest.Text(entry, "method", "service"); service != "" && isExact(manifest.Get(entry, "method")) {
		m.path = "/" + service
	}
	var headers []string
	for _, header := range manifest.Items(entry, "headers") {
		if isExact(header) {
			headers = append(headers, strings.ToLower(manifest.Text(header, "name"))+"="+manifest.Text(header, "value"))
		}
	}
	slices.Sort(headers)
	m.headers = strings.Join(headers, "\n")
	return m
}

// fixedPart returns the whole segments with which every path that a regular expression matches begins.
func fixedPart(pattern string) string {
	pattern = strings.TrimPrefix(pattern, "^")
	compiled, err := regexp.Compile(pattern)
	if err != nil {
		return ""
	}
	prefix, isWhole := compiled.LiteralPrefix()
	// This is the usual way to say that a segment ends.
	if isWhole || strings.HasPrefix(pattern, prefix+"(/|$)") {
		return prefix
	}
	return prefix[:max(strings.LastIndex(prefix, "/"), 0)]
}
