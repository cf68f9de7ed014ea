package audit_test

import (
	"strings"
	"testing"
)

const (
	podGuardrail = "ValidatingAdmissionPolicy tenantset-ml.guardrail-pods"
	podBinding   = "ValidatingAdmissionPolicyBinding tenantset-ml.guardrail-pods"
	parameters   = "metadata annotations tenantset.dev/guardrails."
)

func guarded(defaults string) mutation {
	return withSpec("guardrails: {mode: Enforce}\n  network: {apiServer: [10.0.0.0/28]}", defaults)
}

func guardrailMutations() []mutationCase {
	broken := func(how mutation) mutation { return all(guarded("egress: {default: Deny}"), how) }
	return []mutationCase{
		{"no guardrails", "warning guardrail-missing: a or b from deleting a NetworkPolicy", all()},
		{"a namespace loses its label", "warning guardrail-missing: admins of a from",
			broken(set("Namespace a", "metadata labels tenantset.dev/guardrails", "null"))},
		{"routes through KServe", "warning guardrail-missing: admins of a from claiming any host with an HTTPRoute",
			set("Role a/tenantset-admin", "rules +",
				"{apiGroups: [serving.kserve.io], resources: [llminferenceservices], verbs: [create]}")},
		{"mode Warn", "warning guardrail-warn-only", withSpec("guardrails: {mode: Warn}", "")},
		{"policy gone", "error guardrail-not-enforced: reaches the node", broken(remove(podGuardrail))},
		{"binding gone", "error guardrail-not-enforced: no binding", broken(remove(podBinding))},
		{"one binding warns", "error guardrail-not-enforced: only warns",
			broken(set(podBinding, "spec validationActions", "[Warn]"))},
		{"fails open", "error guardrail-not-enforced: makes it fail",
			broken(set(podGuardrail, "spec failurePolicy", "Ignore"))},
		{"misses updates", "error guardrail-not-enforced: UPDATE",
			broken(set(podGuardrail, "spec matchConstraints resourceRules 0 operations", "[CREATE]"))},
		{"skips by label", "error guardrail-not-enforced: by a label",
			broken(set(podGuardrail, "spec matchConstraints objectSelector", "{matchLabels: {checked: 'yes'}}"))},
		{"checks nothing", "error guardrail-not-enforced",
			broken(set(podGuardrail, "spec validations", "[{expression: 'true'}]"))},
		{"a neighbour counts as its own", "error guardrail-parameters: counts b",
			broken(set("Namespace a", parameters+"tenantNamespaces", "a b"))},
		{"egress said to be open", "error guardrail-parameters: egress is open",
			broken(set("Namespace a", parameters+"unfenced", "Egress"))},
		{"hosts overlap", "error guardrail-parameters: m.example.com", broken(all(
			set("Namespace a", parameters+"hosts", "'*.example.com'"),
			set("Namespace b", parameters+"hosts", "m.example.com")))},
	}
}

func TestGuardrailsLeaveNoFindingOfTheirFamilies(t *testing.T) {
	for _, defaults := range []string{"egress: {default: Deny}", "namespaceOwner: External\n    fenceLabelSet: true"} {
		for _, finding := range run(t, guarded(defaults)(t, nil)).Findings {
			if strings.HasPrefix(finding.Rule, "pod-") || strings.HasPrefix(finding.Rule, "guardrail-") {
				t.Errorf("with %s: %s: %s", defaults, finding.Rule, finding.Message)
			}
		}
	}
}
