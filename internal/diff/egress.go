package diff

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/audit/cluster"
	"tenantset.dev/tenantset/internal/manifest"
)

// outlet is something that some pods of a namespace may call.
type outlet struct{ pods, destination string }

// egress is what the policies of one namespace say of the calls that leave its pods.
type egress struct {
	// fence is a policy that isolates all pods, if there is one.
	fence object
	// first is one of the policies, and ports what they all allow.
	first object
	ports map[outlet][]string
}

func egressByNamespace(all objects) map[string]*egress {
	found := map[string]*egress{}
	for _, policy := range all.filter(limitsEgress).sorted() {
		e := cmp.Or(found[policy.id.Namespace], &egress{first: policy, ports: map[outlet][]string{}})
		found[policy.id.Namespace] = e
		pods := podsOf(cmp.Or(policy.get("spec", "podSelector"), policy.get("spec", "endpointSelector")))
		if pods == "pods" && policy.id.Kind == "NetworkPolicy" {
			e.fence = policy
		}
		for _, rule := range manifest.Items(policy.get("spec"), "egress") {
			for _, destination := range destinationsOf(policy.id.Kind, rule) {
				to := outlet{pods, destination}
				e.ports[to] = append(e.ports[to], orAnyPort(egressPorts(rule))...)
			}
		}
	}
	return found
}

func limitsEgress(o object) bool {
	types := manifest.Texts(o.get("spec"), "policyTypes")
	switch o.id.Kind {
	case "NetworkPolicy":
		return slices.Contains(types, "Egress") || len(types) == 0 && o.get("spec", "egress") != nil
	case "CiliumNetworkPolicy", "EgressFirewall":
		return o.get("spec", "egress") != nil
	}
	return false
}

// destinationsOf takes only the names from a plugin's policy. A TenantSet's NetworkPolicy says the rest.
func destinationsOf(kind string, rule *yaml.Node) (destinations []string) {
	switch kind {
	case "EgressFirewall":
		if name := manifest.Text(rule, "to", "dnsName"); name != "" && manifest.Text(rule, "type") == "Allow" {
			return []string{name}
		}
	case "CiliumNetworkPolicy":
		for _, name := range manifest.Items(rule, "toFQDNs") {
			destinations = append(destinations, cmp.Or(manifest.Text(name, "matchName"), manifest.Text(name, "matchPattern")))
		}
	default:
		if len(manifest.Items(rule, "to")) == 0 {
			return []string{"any address"}
		}
		for _, peer := range manifest.Items(rule, "to") {
			destinations = append(destinations, peerNames(peer)...)
		}
	}
	return destinations
}

func peerNames(peer *yaml.Node) (names []string) {
	if cidr := manifest.Text(peer, "ipBlock", "cidr"); cidr != "" {
		except := manifest.Texts(peer, "ipBlock", "except")
		switch excepts := sets.New(except...).HasAll; {
		case cidr == "0.0.0.0/0" && excepts("10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "169.254.0.0/16"),
			cidr == "::/0" && excepts("fc00::/7", "fe80::/10"):
			return []string{"the internet"}
		case len(except) > 0:
			return []string{cidr + " except " + strings.Join(except, ", ")}
		}
		return []string{cidr}
	}
	pods, selector := podsOf(manifest.Get(peer, "podSelector")), manifest.Get(peer, "namespaceSelector")
	for _, namespace := range namespacesNamedBy(selector) {
		if namespace != "" {
			names = append(names, pods+" in "+namespace)
		}
	}
	labels := manifest.TextMap(selector, "matchLabels")
	isCallerLabel := func(key string) bool { return strings.HasPrefix(key, manifest.CallerLabelPrefix) }
	switch {
	case len(names) > 0:
		return names
	case selector == nil:
		return []string{pods + " in their own namespace"}
	case labels[manifest.TenantLabel] != "":
		return []string{pods + " of tenant " + labels[manifest.TenantLabel]}
	case slices.ContainsFunc(slices.Collect(maps.Keys(labels)), isCallerLabel):
		return []string{"what is shared with them"}
	}
	return []string{pods + " in " + strings.Replace(podsOf(selector), "pods", "namespaces", 1)}
}

// namespacesNamedBy returns the names that a namespace selector lists. The first is empty unless it has just one.
func namespacesNamedBy(selector *yaml.Node) []string {
	namespaces := []string{manifest.Text(selector, "matchLabels", cluster.NameLabel)}
	for _, expression := range manifest.Items(selector, "matchExpressions") {
		if manifest.Text(expression, "key") == cluster.NameLabel && manifest.Text(expression, "operator") == "In" {
			namespaces = append(namespaces, manifest.Texts(expression, "values")...)
		}
	}
	return namespaces
}

func egressPorts(rule *yaml.Node) (ports []string) {
	entries := manifest.Items(rule, "ports")
	for _, group := range manifest.Items(rule, "toPorts") {
		entries = slices.Concat(entries, manifest.Items(group, "ports"))
	}
	for _, port := range entries {
		text := cmp.Or(strings.TrimSuffix(manifest.Text(port, "port")+"-"+manifest.Text(port, "endPort"), "-"), "every")
		if protocol := cmp.Or(manifest.Text(port, "protocol"), "TCP"); protocol != "TCP" {
			text += "/" + protocol
		}
		ports = append(ports, text)
	}
	return ports
}

// compareEgress reports what each namespace's pods may newly call, and what they no longer may.
func (c *comparison) compareEgress() {
	was, now := egressByNamespace(c.old), egressByNamespace(c.new)
	c.egressReported = map[string]bool{}
	for _, namespace := range sets.List(sets.KeySet(was).Union(sets.KeySet(now))) {
		before, after := cmp.Or(was[namespace], &egress{}), cmp.Or(now[namespace], &egress{})
		before.narrowByFirewall(c.old, namespace)
		after.narrowByFirewall(c.new, namespace)
		at := c.placeOf(cmp.Or(after.first, before.first))
		wasDenied, isDenied := before.fence.RNode != nil, after.fence.RNode != nil
		_, stays := c.after.unitOf[namespace]
		lines := len(c.changes)
		switch {
		case !stays:
		case wasDenied && !isDenied:
			c.add(change{place: at, section: egressPaths, dangerous: true,
				text: "egress is no longer denied, so pods may call anything"})
		case isDenied && !wasDenied:
			c.add(change{place: at, section: egressPaths, dangerous: true, text: "egress is now denied"})
			c.reportOutlets(at, "%s may still call %s on %s", after.ports, nil, false)
		default:
			c.reportOutlets(at, "%s may now call %s on %s", after.ports, before.ports, true)
			c.reportOutlets(at, "%s may no longer call %s on %s", before.ports, after.ports, false)
		}
		c.egressReported[namespace] = len(c.changes) > lines
	}
}

// narrowByFirewall corrects the ports on which the internet is open. Beside an EgressFirewall, the NetworkPolicy also
// opens it on the ports of the hosts, and the firewall holds those to the names.
func (e *egress) narrowByFirewall(all objects, namespace string) {
	firewall := all[manifest.ID{Group: "k8s.ovn.org", Kind: "EgressFirewall", Namespace: namespace, Name: "default"}]
	if firewall.RNode == nil {
		return
	}
	var open []string
	for _, rule := range manifest.Items(firewall.get("spec"), "egress") {
		if !strings.HasSuffix(manifest.Text(rule, "to", "cidrSelector"), "/0") {
			continue
		}
		if manifest.Text(rule, "type") == "Allow" {
			open = append(open, orAnyPort(egressPorts(rule))...)
			continue
		}
		for _, destination := range [...]string{"the internet", "0.0.0.0/0", "::/0"} {
			if to := (outlet{"pods", destination}); !slices.Contains(e.ports[to], anyPort) {
				e.ports[to] = portsBeyond(e.ports[to], portsBeyond(e.ports[to], open))
			} else {
				e.ports[to] = open
			}
		}
		return
	}
}

func (c *comparison) reportOutlets(at place, format string, has, other map[outlet][]string, dangerous bool) {
	outlets := slices.SortedFunc(maps.Keys(has), func(a, b outlet) int {
		return cmp.Or(cmp.Compare(a.pods, b.pods), cmp.Compare(a.destination, b.destination))
	})
	for _, to := range outlets {
		ports := sets.New(portsBeyond(has[to], other[to])...)
		which := phrasef("port %s", strings.Join(sets.List(ports), ", "))
		if ports.Has(anyPort) {
			which = "any port"
		}
		if len(ports) > 0 {
			c.add(change{place: at, section: egressPaths, dangerous: dangerous,
				text: phrasef(format, to.pods, to.destination, which)})
		}
	}
}
