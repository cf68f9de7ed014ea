package audit

import (
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/audit/cluster"
	"tenantset.dev/tenantset/internal/audit/rbac"
	"tenantset.dev/tenantset/internal/manifest"
)

// hazard is a request that RBAC cannot tell from ordinary work, so that only admission can stop it.
type hazard struct {
	// harm follows "keeps a tenant from".
	harm            string
	group, resource string
	operations      []string
	// fields is what a policy's CEL must mention to count as a check of it. Audit does not evaluate that CEL.
	fields []string
	// through is the resources from which a cluster-wide controller copies such an object unchecked.
	through []rbac.Request

	// candidates is the policies that mention the fields and have a rule for the resource.
	candidates []*admissionPolicy
	granted    cache[*rbac.Role, bool]
}

func newHazards() []*hazard {
	const networking = "networking.k8s.io"
	write := func(harm, group, resource string, fields ...string) *hazard {
		return &hazard{harm: harm, group: group, resource: resource, operations: []string{"CREATE", "UPDATE"}, fields: fields}
	}
	routes := write("claiming any host with an HTTPRoute", "gateway.networking.k8s.io", "httproutes", "hostnames")
	routes.through = []rbac.Request{{Verb: "create", Group: "serving.kserve.io", Resource: "llminferenceservices"}}
	return []*hazard{
		write("running a pod that reaches the node", "", "pods", "hostPath", "privileged"),
		{harm: "deleting a NetworkPolicy", group: networking, resource: "networkpolicies", operations: []string{"DELETE"}},
		write("adding a NetworkPolicy that admits anyone", networking, "networkpolicies", "ingress"),
		write("adding an AuthorizationPolicy that admits anyone", "security.istio.io", "authorizationpolicies", "source"),
		write("taking traffic with a Service's externalIPs", "", "services", "externalIPs"),
		write("claiming any host with an Ingress", networking, "ingresses", "host"),
		routes,
		write("claiming any host with a VirtualService", "networking.istio.io", "virtualservices", "hosts"),
		write("claiming any host with a Route", "route.openshift.io", "routes", "host"),
	}
}

func (h *hazard) isGranted(roles []*rbac.Role) bool {
	request := rbac.Request{Verb: strings.ToLower(h.operations[0]), Group: h.group, Resource: h.resource}
	return slices.ContainsFunc(roles, func(role *rbac.Role) bool {
		return h.granted.get(role, func() bool { return role.Allows(request) || slices.ContainsFunc(h.through, role.Allows) })
	})
}

// isIn reports whether a list of resource rules has the hazard's resource for one operation.
func (h *hazard) isIn(rules []*yaml.Node, operation string) bool {
	return slices.ContainsFunc(rules, func(rule *yaml.Node) bool {
		return lists(rule, "apiGroups", h.group) && lists(rule, "resources", h.resource) &&
			lists(rule, "operations", operation) && manifest.Text(rule, "scope") != "Cluster"
	})
}

// admissionPolicy is a ValidatingAdmissionPolicy and its bindings.
type admissionPolicy struct {
	*cluster.Object
	bindings []*cluster.Object
}

// guardrails says which hazards the input's ValidatingAdmissionPolicies stop.
type guardrails struct {
	hazards    []*hazard
	nodeAccess *hazard
	// policies is those that are a candidate for any hazard.
	policies  []*admissionPolicy
	selectors cache[*yaml.Node, cluster.Selector]
}

func findGuardrails(index *cluster.Index) *guardrails {
	g := &guardrails{hazards: newHazards()}
	g.nodeAccess = g.hazards[0]
	bindings := map[string][]*cluster.Object{}
	for _, binding := range index.Of(cluster.AdmissionBindings) {
		name := binding.Text("spec", "policyName")
		bindings[name] = append(bindings[name], binding)
	}
	for _, object := range index.Of(cluster.AdmissionPolicies) {
		policy, code := &admissionPolicy{object, bindings[object.Name]}, expressionsOf(object)
		for _, h := range g.hazards {
			lacks := func(field string) bool { return !strings.Contains(code, field) }
			if code != "" && !slices.ContainsFunc(h.fields, lacks) &&
				h.isIn(object.Items("spec", "matchConstraints", "resourceRules"), h.operations[0]) {
				h.candidates, g.policies = append(h.candidates, policy), append(g.policies, policy)
			}
		}
	}
	return g
}

// expressionsOf returns a policy's CEL, or "" if it validates nothing.
func expressionsOf(policy *cluster.Object) string {
	validations := slices.DeleteFunc(slices.Clone(policy.Items("spec", "validations")), func(item *yaml.Node) bool {
		return strings.TrimSpace(manifest.Text(item, "expression")) == "true"
	})
	if len(validations) == 0 {
		return ""
	}
	var code strings.Builder
	for _, item := range slices.Concat(validations, policy.Items("spec", "variables")) {
		code.WriteString(manifest.Text(item, "expression") + "\n")
	}
	return code.String()
}

// guardrailGap is a hazard that nothing stops, and the policy that comes nearest, if there is one.
type guardrailGap struct {
	*hazard
	policy *cluster.Object
	flaw   string
}

const onlyWarns = "only warns"

func (g *guardrails) keepsOffNode(namespace *cluster.Namespace) bool {
	return g.stops(g.nodeAccess, namespace)
}

func (g *guardrails) stops(h *hazard, namespace *cluster.Namespace) bool {
	return slices.ContainsFunc(h.candidates, func(policy *admissionPolicy) bool {
		return g.flaw(policy, h, namespace) == ""
	})
}

// firstGap has no hazard where all are stopped.
func (g *guardrails) firstGap(namespace *cluster.Namespace) guardrailGap {
	set := guardrailParameters(namespace).Label(guardrailLabel)
	for _, h := range g.hazards {
		if g.stops(h, namespace) {
			continue
		}
		gap := guardrailGap{hazard: h}
		for _, policy := range h.candidates {
			// The policy for all of the set's objects is a candidate for many hazards, and comes nearest to one.
			if flaw := g.flaw(policy, h, namespace); policy.Set() == set && (gap.policy == nil || gap.flaw == skipsByLabel) {
				gap.policy, gap.flaw = policy.Object, flaw
			}
		}
		return gap
	}
	return guardrailGap{}
}

// allOnlyWarn tells a set in the mode Warn from one with a binding that was changed.
func (g *guardrails) allOnlyWarn(set string) bool {
	return !slices.ContainsFunc(g.policies, func(policy *admissionPolicy) bool {
		return policy.Set() == set && slices.ContainsFunc(policy.bindings, denies)
	})
}

func denies(binding *cluster.Object) bool {
	return slices.Contains(manifest.Texts(binding.Node, "spec", "validationActions"), "Deny")
}

// flaw says why a policy does not stop a hazard in a namespace, or returns "".
func (g *guardrails) flaw(policy *admissionPolicy, h *hazard, namespace *cluster.Namespace) string {
	if flaw := g.matchFlaw(policy.Get("spec", "matchConstraints"), h, namespace); flaw != "" {
		return flaw
	}
	flaw := "has no binding for the namespace"
	for _, binding := range policy.bindings {
		switch {
		case g.matchFlaw(binding.Get("spec", "matchResources"), h, namespace) != "" || !g.hasParameters(binding, namespace):
		case !denies(binding):
			flaw = onlyWarns
		case policy.Text("spec", "failurePolicy") == "Ignore":
			return "admits whatever makes it fail"
		default:
			return ""
		}
	}
	return flaw
}

const skipsByLabel = "skips objects by a label, which their author sets"

func (g *guardrails) matchFlaw(match *yaml.Node, h *hazard, namespace *cluster.Namespace) string {
	included, excluded := manifest.Items(match, "resourceRules"), manifest.Items(match, "excludeResourceRules")
	for _, operation := range h.operations {
		if len(included) > 0 && !h.isIn(included, operation) || h.isIn(excluded, operation) {
			return "misses " + operation + " of " + h.resource
		}
	}
	// What is deleted has the labels that the platform gave it.
	if len(g.selector(match, "objectSelector")) > 0 && h.operations[0] != "DELETE" {
		return skipsByLabel
	}
	if !g.selector(match, "namespaceSelector").Matches(namespace.Labels) {
		return "skips the namespace"
	}
	return ""
}

// hasParameters is false where a binding admits everything because the namespace lacks the LimitRange that it selects.
func (g *guardrails) hasParameters(binding *cluster.Object, namespace *cluster.Namespace) bool {
	reference := binding.Get("spec", "paramRef")
	if binding.Set() == "" || manifest.Text(reference, "parameterNotFoundAction") != "Allow" {
		return true
	}
	return slices.ContainsFunc(namespace.Of(cluster.LimitRanges), func(limits *cluster.Object) bool {
		return g.selector(reference, "selector").Matches(manifest.TextMap(limits.Node, "metadata", "labels"))
	})
}

// selector takes one that it cannot read to match nothing.
func (g *guardrails) selector(node *yaml.Node, key string) cluster.Selector {
	return g.selectors.get(manifest.Get(node, key), func() cluster.Selector {
		if selector, readable := selectorAt(node, key); readable {
			return selector
		}
		return cluster.Selector{{Operator: "In"}}
	})
}
