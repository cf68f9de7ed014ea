package generators

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/certmanager"
	"tenantset.dev/tenantset/internal/fleet"
	"tenantset.dev/tenantset/internal/kinds"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// sharedEtcdObjects returns a guard for each issuer that an etcd trusts. It does
// not wait for a tenant to use the issuer, since anyone can order from it.
func sharedEtcdObjects(resolved *fleet.Fleet) []*yaml.RNode {
	guards := map[string]*v1alpha1.CertManagerCredentials{}
	for _, cluster := range resolved.Spec.Etcd {
		if settings := cluster.CertManager(); settings != nil {
			guards[settings.IssuerRef.Name] = settings
		}
	}
	var objects []*yaml.RNode
	for _, issuer := range slices.Sorted(maps.Keys(guards)) {
		objects = append(objects, issuerGuard(resolved, guards[issuer])...)
	}
	preventPruning(objects...)
	return objects
}

// issuerGuard lets a namespace order only its own client certificate. To etcd,
// whoever has a certificate for a name is that user, root included.
func issuerGuard(resolved *fleet.Fleet, settings *v1alpha1.CertManagerCredentials) []*yaml.RNode {
	// The name is the issuer's and not the set's, so that a renamed set updates its guard and leaves none behind.
	meta := metav1.ObjectMeta{
		Name: manifest.TruncateWithHash("tenantset-etcd-issuer-"+settings.IssuerRef.Name, manifest.MaxNameLength),
	}
	policy := admissionv1.ValidatingAdmissionPolicy{
		ObjectMeta: meta,
		Spec: admissionv1.ValidatingAdmissionPolicySpec{
			FailurePolicy: new(admissionv1.Fail),
			// The list is replaced as a whole, so its defaults are spelt out, or they would show as a difference.
			MatchConstraints: &admissionv1.MatchResources{
				MatchPolicy: new(admissionv1.Equivalent), NamespaceSelector: &metav1.LabelSelector{},
				ObjectSelector: &metav1.LabelSelector{},
				ResourceRules: []admissionv1.NamedRuleWithOperations{{RuleWithOperations: admissionv1.RuleWithOperations{
					Operations: []admissionv1.OperationType{admissionv1.Create, admissionv1.Update},
					Rule: admissionv1.Rule{
						APIGroups: []string{certmanager.Group}, APIVersions: []string{"*"},
						Resources: []string{"certificates", "certificaterequests"}, Scope: new(admissionv1.AllScopes),
					},
				}}},
			},
			MatchConditions: []admissionv1.MatchCondition{
				// By name alone, because cert-manager takes several spellings of kind and group.
				{Name: "names-the-issuer", Expression: fmt.Sprintf("object.spec.issuerRef.name == '%s'", settings.IssuerRef.Name)},
				{Name: "changes-the-spec", Expression: "oldObject == null || object.spec != oldObject.spec"},
			},
			Validations: guardRules(resolved, settings),
		},
	}
	binding := admissionv1.ValidatingAdmissionPolicyBinding{
		ObjectMeta: meta,
		Spec: admissionv1.ValidatingAdmissionPolicyBindingSpec{
			PolicyName: meta.Name, ValidationActions: []admissionv1.ValidationAction{admissionv1.Deny},
		},
	}
	return []*yaml.RNode{kinds.Object(&policy), kinds.Object(&binding)}
}

func guardRules(resolved *fleet.Fleet, settings *v1alpha1.CertManagerCredentials) []admissionv1.Validation {
	exempt := celList(append([]string{resolved.Spec.AdminNamespace}, settings.ExemptNamespaces...)...)
	// cert-manager is not exempt from these, because its ingress shim writes Certificates for anyone.
	forCertificates := func(message, expression string) admissionv1.Validation {
		return admissionv1.Validation{
			Expression: fmt.Sprintf("request.kind.kind != 'Certificate' || request.namespace in %s || (%s)", exempt, expression),
			Message:    "this issuer signs etcd client certificates: " + message,
		}
	}
	fields := []string{
		"commonName", "usages", "secretName", "secretTemplate", "issuerRef", "privateKey", "duration", "renewBefore",
		"revisionHistoryLimit",
	}
	certManager := "system:serviceaccount:" + settings.ServiceAccount.Namespace + ":" + settings.ServiceAccount.Name
	return []admissionv1.Validation{
		{
			// CEL cannot read the name inside a signing request.
			Expression: "request.kind.kind != 'CertificateRequest' || request.userInfo.username == '" + certManager + "'",
			Message:    "only cert-manager may write a CertificateRequest for this issuer",
		},
		forCertificates("commonName must be "+fleet.EtcdUser("<namespace>"),
			fmt.Sprintf("object.spec.?commonName.orValue('') == '%s' + request.namespace", fleet.EtcdUser(""))),
		forCertificates("usages must have client auth, and besides only digital signature and key encipherment",
			"object.spec.?usages.orValue([]).exists(u, u == 'client auth') && object.spec.usages.all(u, u in "+
				celList("client auth", "digital signature", "key encipherment")+")"),
		forCertificates("duration must be at most "+clientLifetime.String(),
			fmt.Sprintf("duration(object.spec.?duration.orValue('0s')) <= duration('%v')", clientLifetime)),
		forCertificates("the spec may have only "+strings.Join(fields, ", "),
			"dyn(object.spec).all(f, f in "+celList(fields...)+")"),
	}
}

// celList quotes names, which package fleet has checked to need no escaping.
func celList(names ...string) string { return "['" + strings.Join(names, "', '") + "']" }
