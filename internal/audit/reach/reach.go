// Package reach answers whether one workload can call another, across
// NetworkPolicy, PeerAuthentication and AuthorizationPolicy, and says which
// rule decides. It models Istio's sidecars; what it cannot decide is Unknown.
package reach

import (
	"cmp"
	"fmt"

	"tenantset.dev/tenantset/internal/audit/cluster"
	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/manifest"
)

// Protocol is what a call speaks.
type Protocol string

// HTTP includes gRPC. An application's own TLS is TCP to Istio.
const (
	HTTP Protocol = "HTTP"
	TCP  Protocol = "TCP"
	UDP  Protocol = "UDP"
	SCTP Protocol = "SCTP"
)

// Call is one connection or request.
type Call struct {
	From, To cluster.Pod
	Outside  Outside
	// Port is the pod's port, not a Service's.
	Port int
	// Protocol defaults to HTTP, Method to GET and Path to "/".
	Protocol           Protocol
	Method, Path, Host string
	Headers            map[string]string
	// Plaintext makes a caller with a sidecar send no identity, as when it dials a pod's IP.
	Plaintext bool
	// Claims are those of a valid JWT. A nested claim's name is "outer.inner".
	Claims map[string][]string
	SNI    string
	// RemoteIP is the original client's address. It defaults to From.IP.
	RemoteIP string
}

// String gives the request alone: "GET :8888/metrics".
func (c Call) String() string {
	if protocol := cmp.Or(c.Protocol, HTTP); protocol != HTTP {
		return fmt.Sprintf("%s :%d", protocol, c.Port)
	}
	return fmt.Sprintf("%s :%d%s", cmp.Or(c.Method, "GET"), c.Port, cmp.Or(c.Path, "/"))
}

// Outcome is a three-valued answer, ordered so that min is "and" and max is "or".
type Outcome int

// The outcomes.
const (
	Denied Outcome = iota
	Unknown
	Allowed
)

func (o Outcome) String() string { return [...]string{"denied", "unknown", "allowed"}[o] }

func (o Outcome) not() Outcome { return Allowed - o }

func outcomeOf(holds bool) Outcome {
	if holds {
		return Allowed
	}
	return Denied
}

// Layer is one of the checks that a call passes.
type Layer string

// The layers, in the order that a call meets them.
const (
	Egress        Layer = "egress"
	Ingress       Layer = "ingress"
	MTLS          Layer = "mtls"
	Authorization Layer = "authorization"
)

// Decision is one layer's answer.
type Decision struct {
	Layer   Layer
	Outcome Outcome
	// Place has a nil Object where no object decides.
	cluster.Place
	// Rule counts the object's rules from 1, and is 0 where no one rule decides.
	Rule   int
	Reason string
}

// RuleRef identifies one rule of a NetworkPolicy or an AuthorizationPolicy.
type RuleRef struct {
	cluster.Place
	// Number counts the policy's rules from 1.
	Number int
}

func (r RuleRef) String() string { return fmt.Sprintf("rule %d of %s", r.Number, r.Object) }

// decides returns the rule's decision. The reason follows the rule's name in a sentence.
func (r RuleRef) decides(layer Layer, outcome Outcome, reason string) Decision {
	return Decision{Layer: layer, Outcome: outcome, Place: r.Place, Rule: r.Number, Reason: r.String() + " " + reason}
}

// Verdict is the answer of every layer, even those that a denied call never meets. A call that leaves the cluster has
// only the layer Egress.
type Verdict struct {
	Outcome Outcome
	Layers  []Decision
}

// Allowed reports whether the call is sure to get through.
func (v Verdict) Allowed() bool { return v.Outcome == Allowed }

// Layer returns one layer's decision.
func (v Verdict) Layer(layer Layer) Decision {
	for _, decision := range v.Layers {
		if decision.Layer == layer {
			return decision
		}
	}
	return Decision{}
}

// Mesh is the outcome of Istio's two layers alone.
func (v Verdict) Mesh() Outcome {
	return min(v.Layer(MTLS).Outcome, v.Layer(Authorization).Outcome)
}

// Deciding returns the first layer that stops the call or leaves it unknown, or
// else the last one in which a rule lets it pass.
func (v Verdict) Deciding() Decision {
	deciding := cmp.Or(v.Layer(Ingress), v.Layer(Egress))
	for _, decision := range v.Layers {
		if decision.Outcome == v.Outcome && v.Outcome != Allowed {
			return decision
		} else if decision.Rule > 0 {
			deciding = decision
		}
	}
	return deciding
}

func (v Verdict) String() string {
	deciding := v.Deciding()
	return fmt.Sprintf("%s (%s): %s", v.Outcome, deciding.Layer, deciding.Reason)
}

// Evaluator holds the compiled policies of one input. It is safe for concurrent use.
type Evaluator struct {
	index          *cluster.Index
	mesh           Mesh
	network        map[string][]*NetworkPolicy
	egress         map[string][]*NetworkPolicy
	firewalls      map[string]*firewall
	authorization  map[string][]*policyGroup
	authentication map[string][]*peerAuthentication
	services       map[string][]*cluster.Object
}

// Load indexes documents and compiles their policies. An error is diag.Problems.
func Load(documents []manifest.Document, mesh Mesh) (*Evaluator, error) {
	index, err := cluster.New(documents, "")
	if err != nil {
		return nil, err
	}
	return New(index, mesh)
}

// New compiles the policies of an index. An error is diag.Problems.
func New(index *cluster.Index, mesh Mesh) (*Evaluator, error) {
	e := &Evaluator{
		index:          index,
		mesh:           mesh.withDefaults(index),
		network:        map[string][]*NetworkPolicy{},
		egress:         map[string][]*NetworkPolicy{},
		firewalls:      map[string]*firewall{},
		authorization:  map[string][]*policyGroup{},
		authentication: map[string][]*peerAuthentication{},
		services:       map[string][]*cluster.Object{},
	}
	for _, service := range index.Of(cluster.Services) {
		e.services[service.Namespace] = append(e.services[service.Namespace], service)
	}
	var problems diag.Problems
	for _, object := range index.Of(cluster.NetworkPolicies) {
		problems = append(problems, diag.ProblemsOf(e.addNetworkPolicy(object))...)
	}
	for _, object := range index.Of(cluster.CiliumPolicies) {
		e.addCiliumPolicy(object)
	}
	for _, object := range index.Of(cluster.EgressFirewalls) {
		e.addFirewall(object)
	}
	for _, object := range index.Of(cluster.AuthorizationPolicies) {
		problems = append(problems, diag.ProblemsOf(e.addAuthorizationPolicy(object))...)
	}
	for _, object := range oldestFirst(index.Of(cluster.PeerAuthentications)) {
		problems = append(problems, diag.ProblemsOf(e.addPeerAuthentication(object))...)
	}
	return e, problems.Err()
}

// Index returns the objects that the evaluator was made from.
func (e *Evaluator) Index() *cluster.Index { return e.index }

// Evaluate answers one call.
func (e *Evaluator) Evaluate(call Call) Verdict {
	egress := e.EvaluateEgress(call)
	if call.To.Namespace == "" {
		return Verdict{Outcome: egress.Outcome, Layers: []Decision{egress}}
	}
	ingress := e.EvaluateIngress(call)
	mtls, authorization := e.evaluateMesh(call)
	return Verdict{
		Outcome: min(egress.Outcome, ingress.Outcome, mtls.Outcome, authorization.Outcome),
		Layers:  []Decision{egress, ingress, mtls, authorization},
	}
}
