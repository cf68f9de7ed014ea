package audit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/audit/cluster"
	"tenantset.dev/tenantset/internal/audit/guard"
	"tenantset.dev/tenantset/internal/manifest"
)

// forbiddenRequest is a request that an issuer's guard must refuse.
type forbiddenRequest struct {
	guard.Request
	description string
	// minor marks one that cannot give another etcd user's name.
	minor bool
}

// forbiddenRequests has the minor ones last.
func forbiddenRequests() []forbiddenRequest {
	with := func(field string, minor bool) forbiddenRequest {
		return forbiddenRequest{guard.Request{Kind: "Certificate", Field: field}, "a Certificate with " + field, minor}
	}
	return []forbiddenRequest{
		{guard.Request{Kind: "Certificate", ForeignName: true},
			"a Certificate with the commonName root or another tenant's", false},
		{guard.Request{Kind: "CertificateRequest"}, "a tenant's own CertificateRequest", false},
		with("literalSubject", false), with("isCA", false), with("dnsNames", true), with("ipAddresses", true),
		{guard.Request{Kind: "Certificate", Usage: "server auth"}, "a Certificate for server auth", true},
		{guard.Request{Kind: "Certificate", Usage: "any"}, "a Certificate for any usage", true},
		{guard.Request{Kind: "Certificate", NoUsages: true}, "a Certificate with no usages, and so for all", true},
		{guard.Request{Kind: "Certificate", Field: "duration"}, "a Certificate that lasts ten years", true},
	}
}

// enforcedGuard is a guard, a ValidatingAdmissionPolicy on an issuer, that sees and can deny every tenant's requests.
type enforcedGuard struct {
	*guard.Policy
	object *cluster.Object
}

// guardFlaw says what keeps an issuer from being guarded, or returns "". A guard
// counts only for what it is proved to refuse.
func (a *auditor) guardFlaw(issuer string) (flaw string, warnOnly bool) {
	guards, flaw := a.enforcedGuards(issuer)
	if len(guards) == 0 {
		return flaw, false
	}
	for _, tried := range forbiddenRequests() {
		tried.Issuer, tried.MayBe = issuer, a.mayBeTenants
		for _, tried.Namespace = range a.namespacesNamedBy(guards) {
			for _, tried.Update = range [...]bool{false, true} {
				if flaw := missingRefusal(guards, tried); flaw != "" {
					// A TenantSet's guard refuses them all, so one that does not was changed.
					return flaw, tried.minor && guards[0].object.Set() == ""
				}
			}
		}
	}
	return "", false
}

// enforcedGuards returns an issuer's guards, and what is wrong with the last policy that names it and is none.
func (a *auditor) enforcedGuards(issuer string) (guards []enforcedGuard, flaw string) {
	flaw = "no ValidatingAdmissionPolicy names it"
	for _, object := range a.index.Of(cluster.AdmissionPolicies) {
		spec := object.Get("spec")
		if !namesIssuer(spec, issuer) {
			continue
		}
		policy, err := guard.Parse(spec)
		if err != nil {
			flaw = fmt.Sprint(object, " ", err)
		} else if gap := cmp.Or(a.policyFlaw(spec), a.bindingFlaw(object), a.prefixFlaw(policy, issuer)); gap != "" {
			flaw = fmt.Sprint(object, " ", gap)
		} else {
			guards = append(guards, enforcedGuard{policy, object})
		}
	}
	return guards, flaw
}

func namesIssuer(spec *yaml.Node, issuer string) bool {
	items := slices.Concat(
		manifest.Items(spec, "matchConditions"), manifest.Items(spec, "variables"), manifest.Items(spec, "validations"))
	return slices.ContainsFunc(items, func(item *yaml.Node) bool {
		return strings.Contains(strings.ReplaceAll(manifest.Text(item, "expression"), `"`, "'"), "'"+issuer+"'")
	})
}

// namespacesNamedBy returns "", which stands for any other, and the tenants' namespaces that the guards name.
func (a *auditor) namespacesNamedBy(guards []enforcedGuard) []string {
	names := []string{""}
	for _, g := range guards {
		for _, text := range g.Texts {
			if a.tenancy.has(text) && !slices.Contains(names, text) {
				names = append(names, text)
			}
		}
	}
	return names
}

// mayBeTenants is false only for a ServiceAccount of the platform's.
func (a *auditor) mayBeTenants(user string) bool {
	account, isAccount := strings.CutPrefix(user, "system:serviceaccount:")
	namespace, _, _ := strings.Cut(account, ":")
	return !isAccount || a.tenancy.has(namespace)
}

func missingRefusal(guards []enforcedGuard, tried forbiddenRequest) (flaw string) {
	description := tried.description
	if tried.Update {
		description = "an UPDATE to " + description
	}
	for _, g := range guards {
		refuses, skippedBy := g.Refuses(tried.Request)
		if refuses {
			return ""
		}
		flaw = fmt.Sprintf("audit cannot prove that %s refuses %s in the namespace %s",
			g.object, description, cmp.Or(tried.Namespace, "of any tenant"))
		if skippedBy != "" {
			flaw += fmt.Sprintf(", since the match condition %q may skip it", skippedBy)
		}
	}
	return flaw
}

// prefixFlaw finds a tenant to which the guard gives a name that is someone else's.
func (a *auditor) prefixFlaw(policy *guard.Policy, issuer string) string {
	if !policy.HasPrefix {
		return ""
	}
	if namespace, fits := strings.CutPrefix(rootUser, policy.Prefix); fits && a.tenancy.has(namespace) {
		return "gives the commonName root to the namespace " + namespace
	}
	for _, certificate := range a.index.Of(cluster.Certificates) {
		// A name that does not end in the Certificate's own namespace is that Certificate's fault, not the guard's.
		name := requestedName(certificate)
		namespace, fits := strings.CutPrefix(name, policy.Prefix)
		isOwnName := clusterIssuerOf(certificate) == issuer && strings.HasSuffix(name, certificate.Namespace)
		if fits && isOwnName && a.tenancy.isForeign(namespace, a.tenancy.of[certificate.Namespace]) {
			return fmt.Sprintf("gives the commonName of %s to the namespace %s", certificate, namespace)
		}
	}
	return ""
}

func (a *auditor) policyFlaw(spec *yaml.Node) string {
	if manifest.Text(spec, "failurePolicy") == "Ignore" {
		return "admits whatever makes it fail"
	}
	if manifest.Get(spec, "paramKind") != nil {
		return "takes parameters, which audit does not read and without which it may not run"
	}
	return a.matchFlaw(manifest.Get(spec, "matchConstraints"), true)
}

func (a *auditor) bindingFlaw(policy *cluster.Object) string {
	flaw := "has no binding that denies"
	for _, binding := range a.index.Of(cluster.AdmissionBindings) {
		spec := binding.Get("spec")
		denies := slices.Contains(manifest.Texts(spec, "validationActions"), "Deny")
		if denies && manifest.Text(spec, "policyName") == policy.Name {
			if flaw = a.matchFlaw(manifest.Get(spec, "matchResources"), false); flaw == "" {
				break
			}
		}
	}
	return flaw
}

// resourceFlaw says which writes of certificates a match's rules leave out.
func resourceFlaw(match *yaml.Node, needsRules bool) string {
	included, excluded := manifest.Items(match, "resourceRules"), manifest.Items(match, "excludeResourceRules")
	for _, resource := range [...]string{"certificates", "certificaterequests"} {
		for _, operation := range [...]string{"CREATE", "UPDATE"} {
			coversSome := func(rule *yaml.Node) bool {
				return lists(rule, "apiGroups", cluster.Certificates.Group) &&
					lists(rule, "operations", operation) && lists(rule, "resources", resource)
			}
			coversAll := func(rule *yaml.Node) bool {
				return coversSome(rule) && len(manifest.Items(rule, "resourceNames")) == 0 &&
					lists(rule, "apiVersions", "v1") && manifest.Text(rule, "scope") != "Cluster"
			}
			isIncluded := !needsRules && len(included) == 0 || slices.ContainsFunc(included, coversAll)
			if !isIncluded || slices.ContainsFunc(excluded, coversSome) {
				return "misses " + operation + " of " + resource
			}
		}
	}
	return ""
}

func lists(rule *yaml.Node, field, value string) bool {
	texts := manifest.Texts(rule, field)
	return slices.Contains(texts, value) || slices.Contains(texts, "*") || slices.Contains(texts, "*/*")
}

// matchFlaw says what a policy's or a binding's match leaves out.
func (a *auditor) matchFlaw(match *yaml.Node, needsRules bool) string {
	if flaw := resourceFlaw(match, needsRules); flaw != "" {
		return flaw
	}
	if objects, readable := selectorAt(match, "objectSelector"); len(objects) > 0 || !readable {
		return "skips objects by a label, which their author sets"
	}
	namespaces, readable := selectorAt(match, "namespaceSelector")
	if namespaces.EditableKey() != "" || !readable {
		return "skips namespaces by a label, which can be edited"
	}
	for _, namespace := range a.tenancy.namespaces {
		if !namespaces.Matches(namespace.Labels) {
			return "skips the namespace " + namespace.Name
		}
	}
	return ""
}

func selectorAt(node *yaml.Node, key string) (selector cluster.Selector, readable bool) {
	var from metav1.LabelSelector
	if node = manifest.Get(node, key); node != nil && manifest.Decode(node, &from) != nil {
		return nil, false
	}
	selector, err := cluster.NewSelector(&from)
	return selector, err == nil
}
