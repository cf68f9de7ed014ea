package diff

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/manifest"
)

// route is one caller that a policy names. An audit gives one example for a
// policy, so it would not show a second caller that is added to a share.
type route struct {
	// from is the caller's namespace, and caller says which of its pods.
	from, caller    string
	namespace, pods string
}

// grant is a route and the ports that it is allowed on. The port "any" stands for all.
type grant struct {
	route
	ports []string
}

const anyPort = "any"

func orAnyPort(ports []string) []string {
	if len(ports) == 0 {
		return []string{anyPort}
	}
	return ports
}

func grantsOf(policy object) []grant {
	spec := policy.get("spec")
	var all []grant
	switch kind := policy.id.Kind; {
	case kind == "NetworkPolicy":
		for _, rule := range manifest.Items(spec, "ingress") {
			all = append(all, networkGrants(rule, podsOf(manifest.Get(spec, "podSelector")))...)
		}
	case kind == "AuthorizationPolicy" && cmp.Or(manifest.Text(spec, "action"), "ALLOW") == "ALLOW":
		for _, rule := range manifest.Items(spec, "rules") {
			all = append(all, meshGrants(rule, podsOf(manifest.Get(spec, "selector")))...)
		}
	}
	for i := range all {
		all[i].namespace = policy.id.Namespace
	}
	return all
}

func podsOf(selector *yaml.Node) string {
	labels := manifest.TextMap(selector, "matchLabels")
	var terms []string
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		terms = append(terms, key+"="+labels[key])
	}
	for _, expression := range manifest.Items(selector, "matchExpressions") {
		terms = append(terms, compact(expression))
	}
	return strings.TrimSpace("pods " + strings.Join(terms, ","))
}

func networkGrants(rule *yaml.Node, pods string) []grant {
	var ports []string
	for _, port := range manifest.Items(rule, "ports") {
		ports = append(ports, strings.TrimSuffix(manifest.Text(port, "port")+"-"+manifest.Text(port, "endPort"), "-"))
	}
	var all []grant
	for _, peer := range manifest.Items(rule, "from") {
		caller := podsOf(manifest.Get(peer, "podSelector"))
		for _, namespace := range namespacesNamedBy(manifest.Get(peer, "namespaceSelector")) {
			all = append(all, grant{route{from: namespace, caller: caller, pods: pods}, orAnyPort(ports)})
		}
	}
	return all
}

func meshGrants(rule *yaml.Node, pods string) []grant {
	var ports []string
	for _, to := range manifest.Items(rule, "to") {
		ports = append(ports, manifest.Texts(to, "operation", "ports")...)
	}
	var all []grant
	for _, from := range manifest.Items(rule, "from") {
		for _, namespace := range manifest.Texts(from, "source", "namespaces") {
			all = append(all, grant{route{from: namespace, caller: "meshed pods", pods: pods}, orAnyPort(ports)})
		}
		for _, principal := range manifest.Texts(from, "source", "principals") {
			_, identity, _ := strings.Cut(principal, "/ns/")
			namespace, account, _ := strings.Cut(identity, "/sa/")
			all = append(all, grant{route{from: namespace, caller: "ServiceAccount " + account, pods: pods}, orAnyPort(ports)})
		}
	}
	return all
}

// comparePaths reports the callers that policies newly name, and the ports that they newly get.
func (c *comparison) comparePaths() {
	known := map[route][]string{}
	for _, policy := range c.old {
		for _, open := range grantsOf(policy) {
			// A namespace that was the tenant's own and no longer is has become a path.
			if c.before.unitOf[open.from] != policy.unit {
				known[open.route] = append(known[open.route], open.ports...)
			}
		}
	}
	// Both layers follow from one share. The mesh's comes first, and says more of the caller.
	reported := map[route][]string{}
	for _, policy := range c.new.filter(func(o object) bool { return strings.HasSuffix(o.id.Kind, "Policy") }).sorted() {
		for _, open := range grantsOf(policy) {
			pods := route{from: open.from, namespace: open.namespace, pods: open.pods}
			ports := portsBeyond(open.ports, known[open.route])
			if len(ports) == 0 || !c.needsReview(policy, open.from) {
				continue
			}
			c.reportedPolicies[policy.id.String()] = true
			if policy.id.Kind == "NetworkPolicy" {
				ports = portsBeyond(ports, reported[pods])
			} else {
				reported[pods] = append(reported[pods], ports...)
			}
			if len(ports) > 0 {
				c.reportPath(policy, grant{open.route, ports})
			}
		}
	}
}

func portsBeyond(ports, had []string) []string {
	wasOpen := func(port string) bool { return slices.Contains(had, port) || slices.Contains(had, anyPort) }
	return slices.DeleteFunc(slices.Clone(ports), wasOpen)
}

// needsReview holds for other tenants, for whoever is let in on purpose, and for
// every caller of a shared workload, which leads on to all tenants.
func (c *comparison) needsReview(policy object, from string) bool {
	if owner, isTenants := c.after.unitOf[from]; isTenants {
		return owner != policy.unit
	}
	isIntended := manifest.Annotation(policy.RNode, manifest.IntendedAnnotation) != ""
	return from != "" && (policy.unit == manifest.SharedUnit || isIntended)
}

// reportPath gives a path to a shared workload to the tenant that calls, so that many callers are one line.
func (c *comparison) reportPath(policy object, open grant) {
	at, target := c.placeOf(policy), phrasef("%s", open.pods)
	owner, isTenants := c.after.unitOf[open.from]
	if policy.unit == manifest.SharedUnit {
		if target = phrasef("%s in %s", target, open.namespace); isTenants {
			at = place{unit: owner, namespace: open.from}
		}
	}
	c.add(change{place: at, section: newPaths, dangerous: isTenants,
		text: phrasef("%s in %s may call %s on port %s", open.caller, open.from, target, strings.Join(open.ports, ", "))})
}
