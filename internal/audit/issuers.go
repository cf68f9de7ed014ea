package audit

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/audit/cluster"
	"tenantset.dev/tenantset/internal/manifest"
)

func clusterIssuerOf(certificate *cluster.Object) string {
	if manifest.Text(certificate.Node, "spec", "issuerRef", "kind") != "ClusterIssuer" {
		return ""
	}
	return manifest.Text(certificate.Node, "spec", "issuerRef", "name")
}

// checkIssuers asks who else could get a certificate from the issuer that a shared etcd trusts.
func (a *auditor) checkIssuers(connections []*connection) {
	first := map[string]*cluster.Object{}
	for _, c := range connections {
		certificate := c.secret.certificate
		if certificate == nil || c.CertificateFile == "" || !a.tenancy.of[certificate.Namespace].exists() || a.isPrivate(c) {
			continue
		}
		issuer := clusterIssuerOf(certificate)
		switch other := first[issuer]; {
		case issuer == "":
			a.report(etcdUnguardedIssuer, certificate.At(nil), "%s gets its identity on a shared etcd from an issuer in the tenant's own namespace, which will sign the common name root as well", certificate)
		case other == nil:
			first[issuer] = certificate
			if flaw := a.guardFlaw(issuer); flaw != "" {
				a.report(etcdUnguardedIssuer, certificate.At(nil), "anyone who can create a Certificate in %s can have ClusterIssuer %s sign the common name root: %s", certificate.Namespace, issuer, flaw)
			}
		case other.Set() != certificate.Set():
			a.record(claim{rule: collisionIssuer, at: other.At(nil), variant: certificate.Set()},
				"%s of set %q and %s of set %q both use ClusterIssuer %s, whose guard and names can serve only one", other, other.Set(), certificate, certificate.Set(), issuer)
		}
	}
	a.checkIssuersByName(first)
}

// checkIssuersByName judges the issuers that only a name ties to etcd, since the
// Secret with the connection is often kept out of the files.
func (a *auditor) checkIssuersByName(judged map[string]*cluster.Object) {
	judge := func(issuer string, at *cluster.Object, mild bool) {
		if issuer == "" || judged[issuer] != nil {
			return
		}
		judged[issuer] = at
		if flaw := a.guardFlaw(issuer); flaw != "" {
			a.record(claim{rule: etcdUnguardedIssuer, at: at.At(nil), mild: mild},
				"any tenant that can create a Certificate can have ClusterIssuer %s, which by the names in %s is etcd's, sign the common name root: %s", issuer, at, flaw)
		}
	}
	for _, certificate := range a.index.Of(cluster.Certificates) {
		spec, issuer := manifest.Get(certificate.Node, "spec"), clusterIssuerOf(certificate)
		// A server's certificate has host names, and a CA's signs others.
		isClient := manifest.Get(spec, "dnsNames") == nil && !cluster.IsTrue(manifest.Text(spec, "isCA"))
		if isClient && a.tenancy.of[certificate.Namespace].exists() && strings.Contains(issuer+" "+manifest.Text(spec, "secretName"), "etcd") {
			judge(issuer, certificate, false)
		}
	}
	for _, issuer := range a.index.Of(cluster.ClusterIssuers) {
		if strings.Contains(issuer.Name, "etcd") && manifest.Get(issuer.Node, "spec", "selfSigned") == nil {
			judge(issuer.Name, issuer, true) // it may sign only servers' certificates
		}
	}
}

// guardFlaw says what keeps an issuer from being guarded, or returns "". It reads
// the guard's shape and the names in its expressions, and does not evaluate them.
func (a *auditor) guardFlaw(issuer string) string {
	flaw := "no ValidatingAdmissionPolicy names it"
	for _, policy := range a.index.Of(cluster.AdmissionPolicies) {
		spec := manifest.Get(policy.Node, "spec")
		all := expressions(spec, "matchConditions", "variables", "validations")
		if !strings.Contains(all, "'"+issuer+"'") && !strings.Contains(all, `"`+issuer+`"`) {
			continue
		}
		if flaw = cmp.Or(a.policyFlaw(spec), a.bindingFlaw(policy)); flaw == "" {
			return ""
		}
		flaw = policy.String() + " " + flaw
	}
	return flaw
}

func expressions(spec *yaml.Node, lists ...string) string {
	var texts []string
	for _, list := range lists {
		for _, item := range manifest.Items(spec, list) {
			texts = append(texts, manifest.Text(item, "expression"))
		}
	}
	return strings.Join(texts, "\n")
}

// namespaceTest is CEL that compares a namespace with one name or a list of them.
var namespaceTest = regexp.MustCompile(`\.namespace\s*(?:[=!]=\s*['"][\w-]+['"]|in\s*\[[^\]]*\])`)

func (a *auditor) policyFlaw(spec *yaml.Node) string {
	checks := expressions(spec, "variables", "validations")
	switch {
	case manifest.Text(spec, "failurePolicy") == "Ignore":
		return "admits whatever makes it fail"
	case !strings.Contains(checks, "commonName") || !strings.Contains(strings.ToLower(namespaceTest.ReplaceAllString(checks, "")), "namespace"):
		return "does not tie commonName to the namespace"
	case !strings.Contains(checks, "userInfo"):
		return "does not ask who writes a CertificateRequest"
	}
	for _, test := range namespaceTest.FindAllString(expressions(spec, "matchConditions", "variables", "validations"), -1) {
		for _, name := range strings.FieldsFunc(test, func(r rune) bool { return r == '\'' || r == '"' })[1:] {
			if a.tenancy.of[name].exists() {
				return "makes an exception of the namespace " + name
			}
		}
	}
	return a.matchFlaw(manifest.Get(spec, "matchConstraints"), true)
}

func (a *auditor) bindingFlaw(policy *cluster.Object) string {
	flaw := "has no binding that denies"
	for _, binding := range a.index.Of(cluster.AdmissionBindings) {
		spec := manifest.Get(binding.Node, "spec")
		if manifest.Text(spec, "policyName") == policy.Name && slices.Contains(manifest.Texts(spec, "validationActions"), "Deny") {
			if flaw = a.matchFlaw(manifest.Get(spec, "matchResources"), false); flaw == "" {
				break
			}
		}
	}
	return flaw
}

// matchFlaw says what a policy's or a binding's match leaves out.
func (a *auditor) matchFlaw(match *yaml.Node, needsRules bool) string {
	lists := func(rule *yaml.Node, field, value string) bool {
		return slices.ContainsFunc(manifest.Texts(rule, field), func(text string) bool { return text == value || text == "*" })
	}
	covered := func(list, operation, resource string) bool {
		return slices.ContainsFunc(manifest.Items(match, list), func(rule *yaml.Node) bool {
			return lists(rule, "apiGroups", cluster.Certificates.Group) && lists(rule, "operations", operation) && lists(rule, "resources", resource) &&
				(list != "resourceRules" || manifest.Get(rule, "resourceNames") == nil)
		})
	}
	needsRules = needsRules || len(manifest.Items(match, "resourceRules")) > 0
	for _, resource := range [...]string{"certificates", "certificaterequests"} {
		for _, operation := range [...]string{"CREATE", "UPDATE"} {
			if needsRules && !covered("resourceRules", operation, resource) || covered("excludeResourceRules", operation, resource) {
				return "misses " + operation + " of " + resource
			}
		}
	}
	if objects, readable := selectorAt(match, "objectSelector"); len(objects) > 0 || !readable {
		return "skips objects by a label, which their author sets"
	}
	namespaces, _ := selectorAt(match, "namespaceSelector")
	for _, namespace := range a.tenancy.audited() {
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
