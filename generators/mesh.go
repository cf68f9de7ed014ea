package generators

import (
	"cmp"
	"maps"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/fleet"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/netplan"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

const injectLabel = "sidecar.istio.io/inject"

// meshPolicies returns a namespace's fences in the mesh, and the policies for each opening in them.
func meshPolicies(s namespaceScope) []*yaml.RNode {
	if !s.fleet.Mesh().Identity || !s.namespace.Fenced() {
		return nil
	}
	openings := slices.DeleteFunc(slices.Clone(s.openings), func(o netplan.Opening) bool { return o.OutsideMesh })
	objects := []*yaml.RNode{
		peerAuthentication(s.meta(fenceName), nil, strict, nil),
		authorizationPolicy(s.meta(fenceName), nil, allow, meshRule{From: []meshFrom{{meshSource{Namespaces: s.admitted}}}}),
	}
	if s.namespace.Owner == v1alpha1.OwnedByKubeflow {
		objects = append(objects, denyProfilePaths(s, openings))
	}
	preventPruning(objects...)
	for _, opening := range openings {
		var rules []meshRule
		for _, grant := range opening.Grants {
			rules = append(rules, allowGrant(&s.fleet.Spec.Mesh, grant))
		}
		policy := authorizationPolicy(s.meta(policyName(opening.Name)), opening.PodLabels, allow, rules...)
		objects = append(objects, markIntended(policy, opening.Intent))
	}
	return append(objects, plaintextExceptions(s, openings)...)
}

// allowGrant names no source where a caller has no identity. NetworkPolicy then tells it from others.
func allowGrant(mesh *v1alpha1.Mesh, grant netplan.Grant) meshRule {
	operation := meshOperation{Ports: portTexts(grant.Ports), NotPorts: portTexts(grant.ExceptPorts)}
	if grant.Path != "" {
		operation.Methods, operation.Paths = []string{"GET"}, []string{grant.Path}
	}
	rule := meshRule{To: []meshTo{{operation}}}
	if grant.TakesPlaintext() {
		return rule
	}
	// The fields of one source must all match, so each gets a source of its own.
	principals, namespaces := identities(mesh, grant.Callers)
	if len(principals) > 0 {
		rule.From = append(rule.From, meshFrom{meshSource{Principals: principals}})
	}
	if len(namespaces) > 0 {
		rule.From = append(rule.From, meshFrom{meshSource{Namespaces: namespaces}})
	}
	return rule
}

// plaintextExceptions relaxes mTLS on the ports that callers without an identity need.
// Istio applies only the oldest policy that selects a pod, so each also
// carries the ports of every other opening that may lead to one of its pods.
func plaintextExceptions(s namespaceScope, openings []netplan.Opening) []*yaml.RNode {
	var plaintext, wide []netplan.Opening
	for _, opening := range openings {
		if opening.TakesPlaintextWidely() {
			wide = append(wide, opening)
		}
	}
	for _, opening := range openings {
		covers := func(other netplan.Opening) bool { return other.Covers(opening) }
		if opening.TakesPlaintextWidely() || len(opening.PlaintextPorts()) > 0 && !slices.ContainsFunc(wide, covers) {
			plaintext = append(plaintext, opening)
		}
	}
	var objects []*yaml.RNode
	for i, opening := range plaintext {
		samePods := func(other netplan.Opening) bool {
			return other.Family == opening.Family && maps.Equal(other.PodLabels, opening.PodLabels)
		}
		if slices.ContainsFunc(plaintext[:i], samePods) {
			continue
		}
		var ports []v1alpha1.Port
		for _, other := range plaintext {
			if opening.MayShareAPod(other) {
				ports = append(ports, other.PlaintextPorts()...)
			}
		}
		mode := strict
		// On the ports that such an opening leaves out, the AuthorizationPolicies still ask for an identity.
		if slices.ContainsFunc(wide, opening.MayShareAPod) {
			mode, ports = permissive, nil
		}
		objects = append(objects, peerAuthentication(s.meta(policyName(opening.Name)), opening.PodLabels, mode, ports))
	}
	return objects
}

// keepJobOutOfMesh keeps the sidecar, which never exits, from an install's Job, unless the install has chosen.
func keepJobOutOfMesh(resolved *fleet.Fleet, object *yaml.RNode) {
	var path []string
	switch manifest.Text(object.YNode(), "kind") {
	case "Job":
		path = []string{"spec", "template"}
	case "CronJob":
		path = []string{"spec", "jobTemplate", "spec", "template"}
	default:
		return
	}
	if pod := manifest.Get(object.YNode(), path...); pod != nil && resolved.Mesh().Sidecars && injection(pod) == "" {
		manifest.SetText(object.YNode(), "false", append(path, "metadata", "labels", injectLabel)...)
	}
}

// injection returns what a pod template asks of Istio's injector.
func injection(pod *yaml.Node) string {
	return cmp.Or(manifest.Text(pod, "metadata", "labels", injectLabel),
		manifest.Text(pod, "metadata", "annotations", injectLabel))
}
