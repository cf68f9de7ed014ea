package reach

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"

	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"tenantset.dev/tenantset/internal/audit/cluster"
)

const undecided = "depends on an address, a port's name or a namespace's labels that the input lacks"

// NetworkPolicy is a compiled NetworkPolicy.
type NetworkPolicy struct {
	Object   *cluster.Object
	Selector cluster.Selector
	// Rules has a key for each direction that the policy isolates, even with no rules.
	Rules map[Layer][]*NetworkRule

	// leavesOpen marks a policy of Cilium's that has rules and isolates nothing.
	leavesOpen bool
}

// NetworkRule is one ingress or egress rule. Empty lists match everything.
type NetworkRule struct {
	RuleRef
	Peers []Peer
	Ports []PortRange
	// Denies marks a rule of a network plugin's that stops what it matches.
	Denies bool
}

// Peer is the other end of a rule: pods by label, or else a block of addresses.
type Peer struct {
	Namespaces, Pods cluster.Selector
	Block            netip.Prefix
	except           []netip.Prefix
	example          map[string]string
	// Host is a DNS name or a pattern, and Entity one of Cilium's kinds of peer. Only a plugin's own objects have them.
	Host, Entity string
}

// PortRange is the ports from First to Last, or the one that a pod calls Name.
type PortRange struct {
	Protocol    Protocol
	First, Last int
	Name        string
}

func (e *Evaluator) addNetworkPolicy(object *cluster.Object) error {
	var spec networkingv1.NetworkPolicySpec
	node := object.Get("spec")
	if err := object.Decode(node, &spec); err != nil {
		return err
	}
	selector, err := cluster.NewSelector(&spec.PodSelector)
	if err != nil {
		return object.Problem(node, err.Error(), cluster.SelectorRemedy)
	}
	policy := &NetworkPolicy{Object: object, Selector: selector, Rules: map[Layer][]*NetworkRule{}}
	defaulted := len(spec.PolicyTypes) == 0
	if defaulted || slices.Contains(spec.PolicyTypes, networkingv1.PolicyTypeIngress) {
		policy.Rules[Ingress] = nil
	}
	if defaulted && len(spec.Egress) > 0 || slices.Contains(spec.PolicyTypes, networkingv1.PolicyTypeEgress) {
		policy.Rules[Egress] = nil
	}
	for _, rule := range spec.Ingress {
		err = cmp.Or(err, policy.addRule(Ingress, rule.From, rule.Ports))
	}
	for _, rule := range spec.Egress {
		err = cmp.Or(err, policy.addRule(Egress, rule.To, rule.Ports))
	}
	e.network[object.Namespace] = append(e.network[object.Namespace], policy)
	if _, isolates := policy.Rules[Egress]; isolates {
		e.egress[object.Namespace] = append(e.egress[object.Namespace], policy)
	}
	return err
}

func (p *NetworkPolicy) addRule(
	direction Layer, peers []networkingv1.NetworkPolicyPeer, ports []networkingv1.NetworkPolicyPort,
) error {
	rules, isolates := p.Rules[direction]
	if !isolates {
		return nil
	}
	node := p.Object.Items("spec", string(direction))[len(rules)]
	rule := &NetworkRule{RuleRef: RuleRef{p.Object.At(node), len(rules) + 1}}
	p.Rules[direction] = append(rules, rule)
	for _, from := range peers {
		peer, err := newPeer(from, p.Object.Namespace)
		if err != nil {
			return p.Object.Problem(node, err.Error(),
				"give each peer an ipBlock with valid CIDRs, or selectors that "+cluster.SelectorRemedy)
		}
		rule.Peers = append(rule.Peers, peer)
	}
	for _, port := range ports {
		rule.Ports = append(rule.Ports, newPortRange(port))
	}
	return nil
}

func newPeer(from networkingv1.NetworkPolicyPeer, namespace string) (peer Peer, err error) {
	if from.IPBlock != nil {
		for _, text := range append([]string{from.IPBlock.CIDR}, from.IPBlock.Except...) {
			block, err := netip.ParsePrefix(text)
			if err != nil {
				return peer, fmt.Errorf("has the invalid CIDR %q", text)
			}
			peer.except = append(peer.except, block)
		}
		return Peer{Block: peer.except[0], except: peer.except[1:]}, nil
	}
	if from.NamespaceSelector == nil && from.PodSelector == nil {
		return peer, fmt.Errorf("has an empty peer")
	}
	if from.NamespaceSelector == nil {
		peer.Namespaces = cluster.Equals(map[string]string{cluster.NameLabel: namespace})
	} else if peer.Namespaces, err = cluster.NewSelector(from.NamespaceSelector); err != nil {
		return peer, err
	}
	peer.Pods, err = cluster.NewSelector(from.PodSelector)
	peer.example, _ = peer.Pods.Example()
	return peer, err
}

func newPortRange(port networkingv1.NetworkPolicyPort) PortRange {
	ports := PortRange{Protocol: TCP, First: 1, Last: 65535}
	if port.Protocol != nil {
		ports.Protocol = Protocol(*port.Protocol)
	}
	switch {
	case port.Port == nil:
	case port.Port.Type == intstr.String:
		ports.Name = port.Port.StrVal
	case port.EndPort != nil:
		ports.First, ports.Last = port.Port.IntValue(), int(*port.EndPort)
	default:
		ports.First, ports.Last = port.Port.IntValue(), port.Port.IntValue()
	}
	return ports
}

// NetworkPolicies returns the policies of a namespace.
func (e *Evaluator) NetworkPolicies(namespace string) []*NetworkPolicy { return e.network[namespace] }

// ingressRules returns a pod's rules, and the first policy that isolates it, which is nil if none does.
func (e *Evaluator) ingressRules(pod cluster.Pod) (rules []*NetworkRule, isolating *cluster.Object) {
	if pod.HostNetwork {
		return nil, nil
	}
	for _, policy := range e.network[pod.Namespace] {
		if own, isolates := policy.Rules[Ingress]; isolates && policy.Selector.Matches(pod.Labels) {
			rules, isolating = append(rules, own...), cmp.Or(isolating, policy.Object)
		}
	}
	return rules, isolating
}

// IngressRules returns the ingress rules of the policies that select a pod.
func (e *Evaluator) IngressRules(pod cluster.Pod) []*NetworkRule {
	rules, _ := e.ingressRules(pod)
	return rules
}

// EvaluateIngress says whether NetworkPolicy lets a call reach its pod.
func (e *Evaluator) EvaluateIngress(call Call) Decision {
	rules, isolating := e.ingressRules(call.To)
	if isolating == nil {
		return Decision{Layer: Ingress, Outcome: Allowed, Reason: "no NetworkPolicy isolates " + call.To.String()}
	}
	var deciding *NetworkRule
	outcome := Denied
	for _, rule := range rules {
		if match := min(rule.matchesPort(call), e.matchesPeers(rule, call.From)); match > outcome {
			deciding, outcome = rule, match
		}
	}
	switch outcome {
	case Allowed:
		return deciding.decides(Ingress, Allowed, "matches")
	case Unknown:
		return deciding.decides(Ingress, Unknown, undecided)
	}
	reason := fmt.Sprintf("%s isolates the pod, and no ingress rule matches", isolating)
	return Decision{Layer: Ingress, Outcome: Denied, Place: isolating.At(nil), Reason: reason}
}

func (r *NetworkRule) matchesPort(call Call) Outcome {
	protocol := call.Protocol
	if protocol == "" || protocol == HTTP {
		protocol = TCP
	}
	outcome := outcomeOf(len(r.Ports) == 0)
	for _, ports := range r.Ports {
		switch {
		case ports.Protocol != protocol:
		case ports.Name == "":
			outcome = max(outcome, outcomeOf(ports.First <= call.Port && call.Port <= ports.Last))
		case call.To.Object == nil && len(call.To.Ports) == 0:
			outcome = max(outcome, Unknown)
		default:
			outcome = max(outcome, outcomeOf(call.To.PortNumber(ports.Name) == call.Port))
		}
	}
	return outcome
}

func (e *Evaluator) matchesPeers(rule *NetworkRule, pod cluster.Pod) Outcome {
	outcome := outcomeOf(len(rule.Peers) == 0)
	for _, peer := range rule.Peers {
		outcome = max(outcome, e.matchesPeer(peer, pod))
	}
	return outcome
}

func (e *Evaluator) matchesPeer(peer Peer, pod cluster.Pod) Outcome {
	namespace := e.index.Namespace(pod.Namespace)
	hasUnknownLabels := namespace.Object == nil && peer.Namespaces.EditableKey() != ""
	switch {
	case peer.Block.IsValid():
		return inBlock(pod.IP, pod.Namespace != "", peer.Block, peer.except)
	case pod.Namespace == "" || pod.HostNetwork || !peer.Pods.Matches(pod.Labels):
		return Denied
	case hasUnknownLabels && peer.Namespaces.Admits(cluster.NameLabel, namespace.Name):
		return Unknown
	default:
		return outcomeOf(peer.Namespaces.Matches(namespace.Labels))
	}
}

// podRanges are the ranges that clusters take pod addresses from.
var podRanges = []netip.Prefix{
	netip.MustParsePrefix("10.0.0.0/8"), netip.MustParsePrefix("172.16.0.0/12"), netip.MustParsePrefix("192.168.0.0/16"),
	netip.MustParsePrefix("100.64.0.0/10"), netip.MustParsePrefix("fc00::/7"),
}

// inBlock says whether an address is in a block. Of a pod without a known
// address it assumes only that the address is private.
func inBlock(ip string, isPod bool, block netip.Prefix, except []netip.Prefix) Outcome {
	if address, err := netip.ParseAddr(ip); err == nil {
		excepted := slices.ContainsFunc(except, func(p netip.Prefix) bool { return p.Contains(address) })
		return outcomeOf(block.Contains(address) && !excepted)
	}
	if block.Bits() == 0 && len(except) == 0 {
		return Allowed
	}
	for _, private := range podRanges {
		encloses := func(p netip.Prefix) bool { return p.Bits() <= private.Bits() && p.Overlaps(private) }
		if !isPod || block.Overlaps(private) && !slices.ContainsFunc(except, encloses) {
			return Unknown
		}
	}
	return Denied
}
