package reach

import (
	"cmp"
	"net/netip"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/audit/cluster"
	"tenantset.dev/tenantset/internal/manifest"
)

// unreadEntity stands for a peer that is not modelled, such as toServices. It leaves a call's outcome Unknown.
const unreadEntity = "unread"

// addCiliumPolicy reads the egress of a CiliumNetworkPolicy. Its ingress is not modelled.
func (e *Evaluator) addCiliumPolicy(object *cluster.Object) {
	for _, spec := range CiliumSpecs(object) {
		_, pods, readable := ciliumSelectors(manifest.Get(spec, "endpointSelector"))
		policy := &NetworkPolicy{
			Object: object, Selector: pods, Rules: map[Layer][]*NetworkRule{},
			leavesOpen: manifest.Text(spec, "enableDefaultDeny", "egress") == "false",
		}
		for _, list := range [...]string{"egress", "egressDeny"} {
			for i, node := range manifest.Items(spec, list) {
				rule := &NetworkRule{
					RuleRef: RuleRef{object.At(node), i + 1}, Denies: list == "egressDeny",
					Peers: ciliumPeers(node, object.Namespace), Ports: ciliumPorts(node),
				}
				// Unlike a NetworkPolicy's, an empty rule matches nothing.
				if len(rule.Peers)+len(rule.Ports) == 0 {
					rule.Peers = []Peer{{Entity: "none"}}
				}
				policy.Rules[Egress] = append(policy.Rules[Egress], rule)
			}
		}
		if readable && len(policy.Rules) > 0 {
			e.egress[object.Namespace] = append(e.egress[object.Namespace], policy)
		}
	}
}

// CiliumSpecs returns a CiliumNetworkPolicy's spec and the entries of its specs.
func CiliumSpecs(object *cluster.Object) []*yaml.Node {
	return append([]*yaml.Node{object.Get("spec")}, object.Items("specs")...)
}

func ciliumPeers(rule *yaml.Node, namespace string) (peers []Peer) {
	for key, list := range manifest.Fields(rule) {
		for _, item := range manifest.Items(list) {
			if key != "toPorts" {
				peers = append(peers, ciliumPeer(key, item, namespace))
			}
		}
	}
	return peers
}

func ciliumPeer(key string, item *yaml.Node, namespace string) Peer {
	unread := Peer{Entity: unreadEntity}
	switch key {
	case "toEntities":
		return Peer{Entity: cmp.Or(item.Value, unreadEntity)}
	case "toFQDNs":
		if host := cmp.Or(manifest.Text(item, "matchName"), manifest.Text(item, "matchPattern")); host != "" {
			return Peer{Host: host}
		}
	case "toCIDR", "toCIDRSet":
		var blocks []netip.Prefix
		cidr := cmp.Or(item.Value, manifest.Text(item, "cidr"))
		for _, text := range append([]string{cidr}, manifest.Texts(item, "except")...) {
			block, err := netip.ParsePrefix(text)
			if err != nil {
				return unread
			}
			blocks = append(blocks, block)
		}
		return Peer{Block: blocks[0], except: blocks[1:]}
	case "toEndpoints":
		if namespaces, pods, readable := ciliumSelectors(item); readable {
			if len(namespaces) == 0 {
				namespaces = cluster.Equals(map[string]string{cluster.NameLabel: namespace})
			}
			example, _ := pods.Example()
			return Peer{Namespaces: namespaces, Pods: pods, example: example}
		}
	}
	return unread
}

// ciliumSelectors splits an endpoint selector, in which the labels of a pod's namespace have a prefix.
func ciliumSelectors(node *yaml.Node) (namespaces, pods cluster.Selector, readable bool) {
	var written metav1.LabelSelector
	if node == nil || manifest.Decode(node, &written) != nil {
		return nil, nil, false
	}
	selector, err := cluster.NewSelector(&written)
	for _, requirement := range selector {
		requirement.Key = strings.TrimPrefix(strings.TrimPrefix(requirement.Key, "k8s:"), "any:")
		if key, ofNamespace := strings.CutPrefix(requirement.Key, "io.cilium.k8s.namespace.labels."); ofNamespace {
			requirement.Key = key
			namespaces = append(namespaces, requirement)
		} else if requirement.Key == "io.kubernetes.pod.namespace" {
			requirement.Key = cluster.NameLabel
			namespaces = append(namespaces, requirement)
		} else {
			pods = append(pods, requirement)
		}
	}
	return namespaces, pods, err == nil
}

func ciliumPorts(rule *yaml.Node) (ranges []PortRange) {
	for _, entry := range manifest.Items(rule, "toPorts") {
		for _, port := range manifest.Items(entry, "ports") {
			ports := PortRange{First: 1, Last: 65535}
			if number, err := strconv.Atoi(cmp.Or(manifest.Text(port, "port"), "0")); err != nil {
				ports.Name = manifest.Text(port, "port")
			} else if number > 0 {
				last, _ := strconv.Atoi(manifest.Text(port, "endPort"))
				ports.First, ports.Last = number, max(number, last)
			}
			written := cmp.Or(manifest.Text(port, "protocol"), "ANY")
			for _, ports.Protocol = range [...]Protocol{TCP, UDP, SCTP} {
				if written == "ANY" || written == string(ports.Protocol) {
					ranges = append(ranges, ports)
				}
			}
		}
	}
	return ranges
}

// matchesEntity judges one of Cilium's names for a kind of peer. An address is taken to be no node's and not the API
// server's, unless the call says so.
func matchesEntity(entity string, call Call) Outcome {
	isPod, isAPIServer := call.To.Namespace != "", call.Outside.APIServer
	switch entity {
	case "all":
		return Allowed
	case "kube-apiserver":
		return outcomeOf(isAPIServer)
	case "cluster":
		return outcomeOf(isPod || isAPIServer)
	case "world", "world-ipv4", "world-ipv6", "host", "remote-node":
		// The API server may run on a node or outside the cluster.
		if isAPIServer {
			return Unknown
		}
		return outcomeOf(!isPod && strings.HasPrefix(entity, "world"))
	case unreadEntity:
		return Unknown
	}
	return Denied
}
