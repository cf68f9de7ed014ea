package diff

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/manifest"
)

const namespaceNameLabel = "kubernetes.io/metadata.name"

// opening is one caller that a policy names. An audit gives one witness for a
// policy, so it would not show a second caller that is added to a share.
type opening struct {
	// from is the caller's namespace, and caller says which of its pods.
	from, caller           string
	namespace, pods, ports string
}

func openingsOf(policy object) []opening {
	spec := get(policy, "spec")
	var all []opening
	switch policy.id.Kind {
	case "NetworkPolicy":
		for _, rule := range manifest.Items(spec, "ingress") {
			all = append(all, networkOpenings(rule, podsOf(manifest.Get(spec, "podSelector")))...)
		}
	case "AuthorizationPolicy":
		for _, rule := range manifest.Items(spec, "rules") {
			if cmp.Or(manifest.Text(spec, "action"), "ALLOW") == "ALLOW" {
				all = append(all, meshOpenings(rule, podsOf(manifest.Get(spec, "selector")))...)
			}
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

func networkOpenings(rule *yaml.Node, pods string) []opening {
	var ports []string
	for _, port := range manifest.Items(rule, "ports") {
		ports = append(ports, strings.TrimSuffix(manifest.Text(port, "port")+"-"+manifest.Text(port, "endPort"), "-"))
	}
	var all []opening
	for _, peer := range manifest.Items(rule, "from") {
		namespaces := []string{manifest.Text(peer, "namespaceSelector", "matchLabels", namespaceNameLabel)}
		for _, expression := range manifest.Items(peer, "namespaceSelector", "matchExpressions") {
			if manifest.Text(expression, "key") == namespaceNameLabel && manifest.Text(expression, "operator") == "In" {
				namespaces = append(namespaces, manifest.Texts(expression, "values")...)
			}
		}
		for _, namespace := range namespaces {
			all = append(all, opening{from: namespace, caller: podsOf(manifest.Get(peer, "podSelector")), pods: pods, ports: strings.Join(ports, ", ")})
		}
	}
	return all
}

func meshOpenings(rule *yaml.Node, pods string) []opening {
	var ports []string
	for _, to := range manifest.Items(rule, "to") {
		ports = append(ports, manifest.Texts(to, "operation", "ports")...)
	}
	var all []opening
	for _, from := range manifest.Items(rule, "from") {
		for _, namespace := range manifest.Texts(from, "source", "namespaces") {
			all = append(all, opening{from: namespace, caller: "meshed pods", pods: pods, ports: strings.Join(ports, ", ")})
		}
		for _, principal := range manifest.Texts(from, "source", "principals") {
			_, identity, _ := strings.Cut(principal, "/ns/")
			namespace, account, _ := strings.Cut(identity, "/sa/")
			all = append(all, opening{from: namespace, caller: "ServiceAccount " + account, pods: pods, ports: strings.Join(ports, ", ")})
		}
	}
	return all
}

// comparePaths reports the callers that policies newly name: other tenants, and whoever is let in on purpose.
func (c *comparison) comparePaths() {
	known := map[opening]bool{}
	for _, policy := range c.old {
		for _, open := range openingsOf(policy) {
			// A namespace that was the tenant's own and no longer is has become a path.
			known[open] = known[open] || c.before.homes[open.from] != policy.unit
		}
	}
	// Both layers follow from one share. The mesh's comes first, and says more of the caller.
	reported := map[opening]bool{}
	for _, policy := range c.new.sorted() {
		for _, open := range openingsOf(policy) {
			home, isTenants := c.after.homes[open.from]
			if known[open] || open.from == "" || home == policy.unit || !isTenants && manifest.Annotation(policy.RNode, manifest.IntendedAnnotation) == "" {
				continue
			}
			c.opened[policy.id.String()] = true
			caller := open.caller
			if open.caller = ""; !reported[open] || policy.id.Kind != "NetworkPolicy" {
				c.add(change{place: c.placeOf(policy), section: newPaths, grave: isTenants,
					text: say("%s in %s may call %s on port %s", caller, open.from, open.pods, cmp.Or(open.ports, "any"))})
			}
			reported[open] = true
		}
	}
}
