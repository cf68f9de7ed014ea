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

func virtualServiceClaims(object *cluster.Object) []Claim {
	hosts := manifest.Texts(object.Node, "spec", "hosts")
	if len(hosts) == 0 {
		return nil // a delegate, which serves what another VirtualService claims
	}
	var matches []match
	for _, rule := range object.Items("spec", "http") {
		entries := manifest.Items(rule, "match")
		if len(entries) == 0 {
			matches = append(matches, match{at: rule})
		}
		for _, entry := range entries {
			matches = append(matches, istioMatch(entry))
		}
	}
	// A name without a dot is a Service of the VirtualService's own namespace.
	hosts = slices.DeleteFunc(hosts, func(host string) bool { return !strings.ContainsAny(host, ".*") })
	if len(hosts) == 0 {
		return nil
	}
	return combine(object, istioGateways(object), hosts, matches)
}

func istioGateways(object *cluster.Object) (gateways []gateway) {
	names := manifest.Texts(object.Node, "spec", "gateways")
	if len(names) == 0 {
		names = []string{"mesh"}
	}
	for _, name := range names {
		namespace, _, qualified := strings.Cut(name, "/")
		if labels := strings.Split(name, "."); !qualified && len(labels) > 1 {
			namespace, name = labels[1], labels[1]+"/"+labels[0]
		} else if !qualified && name != "mesh" {
			namespace, name = object.Namespace, object.Namespace+"/"+name
		}
		exported := manifest.Texts(object.Node, "spec", "exportTo")
		isElsewhere := func(to string) bool { return to != "." && to != object.Namespace }
		switch {
		case name != "mesh":
			gateways = append(gateways, gateway{"Istio's Gateway " + name, namespace})
		case len(exported) == 0 || slices.ContainsFunc(exported, isElsewhere):
			gateways = append(gateways, gateway{name: Mesh})
		}
	}
	return gateways
}

func istioMatch(entry *yaml.Node) match {
	uri := manifest.Get(entry, "uri")
	m := match{at: entry, authority: manifest.Get(entry, "authority"), path: cmp.Or(
		manifest.Text(uri, "prefix"), manifest.Text(uri, "exact"), fixedPart(manifest.Text(uri, "regex")))}
	var headers []string
	for name, header := range manifest.Fields(entry, "headers") {
		if value := manifest.Text(header, "exact"); value != "" {
			headers = append(headers, strings.ToLower(name)+"="+value)
		}
	}
	slices.Sort(headers)
	m.headers = strings.Join(headers, "\n")
	return m
}

// narrow returns the part of a route's host that the match takes, or "". KServe lists a common host beside a model's
// own, and tells them apart by authority.
func (m match) narrow(host string) string {
	exact, prefix := manifest.Text(m.authority, "exact"), manifest.Text(m.authority, "prefix")
	if strings.HasPrefix(host, "*") {
		return cmp.Or(exact, host)
	}
	takes := strings.HasPrefix(host, prefix) && (exact == "" || exact == host)
	if pattern := manifest.Text(m.authority, "regex"); pattern != "" {
		matches, err := regexp.MatchString(pattern, host)
		takes = matches || err != nil
	}
	if takes {
		return host
	}
	return ""
}
