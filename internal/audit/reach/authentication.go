package reach

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"tenantset.dev/tenantset/internal/audit/cluster"
)

// The modes of a PeerAuthentication.
const (
	Strict     = "STRICT"
	Permissive = "PERMISSIVE"
	Disable    = "DISABLE"
)

type workloadSelector struct {
	MatchLabels map[string]string `json:"matchLabels"`
}

type mtlsSetting struct {
	Mode string `json:"mode"`
}

type peerAuthentication struct {
	object   *cluster.Object
	selector cluster.Selector
	ports    []int                  // the keys of Ports, in order
	Selector workloadSelector       `json:"selector"`
	MTLS     mtlsSetting            `json:"mtls"`
	Ports    map[string]mtlsSetting `json:"portLevelMtls"`
}

// oldestFirst orders policies as Istio does. One that is not yet applied is the newest.
func oldestFirst(objects []*cluster.Object) []*cluster.Object {
	created := func(o *cluster.Object) string {
		return cmp.Or(o.Text("metadata", "creationTimestamp"), "~")
	}
	slices.SortStableFunc(objects, func(a, b *cluster.Object) int {
		return cmp.Or(cmp.Compare(created(a), created(b)), cmp.Compare(a.Name, b.Name))
	})
	return objects
}

func (e *Evaluator) addPeerAuthentication(object *cluster.Object) error {
	policy := &peerAuthentication{}
	if err := object.Decode(object.Get("spec"), policy); err != nil {
		return err
	}
	modes := []string{policy.MTLS.Mode}
	for text, setting := range policy.Ports {
		port, _ := strconv.Atoi(text)
		policy.ports, modes = append(policy.ports, port), append(modes, setting.Mode)
	}
	slices.Sort(policy.ports)
	for _, mode := range modes {
		if !slices.Contains([]string{"", "UNSET", Strict, Permissive, Disable}, mode) {
			return object.Problem(nil, "has an unknown mode", "use STRICT, PERMISSIVE, DISABLE or UNSET")
		}
	}
	policy.object, policy.selector = object, cluster.Equals(policy.Selector.MatchLabels)
	e.authentication[object.Namespace] = append(e.authentication[object.Namespace], policy)
	return nil
}

// ModeOf returns the mTLS mode of a pod's port, and the policy that sets it, if one does.
func (e *Evaluator) ModeOf(pod cluster.Pod, port int) (string, *cluster.Object) {
	if pod.Gateway {
		return Permissive, nil
	}
	oldest := func(namespace string, selective bool) *peerAuthentication {
		for _, policy := range e.authentication[namespace] {
			if len(policy.selector) > 0 == selective && policy.selector.Matches(pod.Labels) {
				return policy
			}
		}
		return &peerAuthentication{}
	}
	workload := &peerAuthentication{}
	if pod.Namespace != e.mesh.RootNamespace {
		workload = oldest(pod.Namespace, true)
	}
	onPort := &peerAuthentication{object: workload.object, MTLS: workload.Ports[strconv.Itoa(port)]}
	namespaceWide, meshWide := oldest(pod.Namespace, false), oldest(e.mesh.RootNamespace, false)
	for _, policy := range [...]*peerAuthentication{onPort, workload, namespaceWide, meshWide} {
		if mode := policy.MTLS.Mode; mode != "" && mode != "UNSET" {
			return mode, policy.object
		}
	}
	return Permissive, nil
}

func (e *Evaluator) principalOf(pod cluster.Pod) string {
	return e.mesh.TrustDomain + "/ns/" + pod.Namespace + "/sa/" + pod.Account()
}

// authenticate also returns the principal that the callee sees, or "".
func (e *Evaluator) authenticate(call Call) (Decision, string) {
	mode, policy := e.ModeOf(call.To, call.Port)
	decision := Decision{Layer: MTLS, Outcome: Allowed, Reason: mode + " by default"}
	if policy != nil {
		decision.Place, decision.Reason = policy.At(nil), fmt.Sprintf("%s by %s", mode, policy)
	}
	plaintext := call.Plaintext || mode == Disable || e.ProxyOf(call.From) == NoProxy ||
		slices.Contains(portList(call.From.Annotations[excludeOutbound]), call.Port)
	if plaintext {
		decision.Outcome = outcomeOf(mode != Strict)
		decision.Reason += "; the caller has no identity"
		return decision, ""
	}
	principal := e.principalOf(call.From)
	decision.Reason += "; the caller is " + principal
	return decision, principal
}
