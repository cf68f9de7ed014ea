package e2e

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	apiserver "k8s.io/apiserver/pkg/admission"
	"k8s.io/apiserver/pkg/admission/plugin/webhook"
	"k8s.io/apiserver/pkg/admission/plugin/webhook/predicates/namespace"
	"k8s.io/apiserver/pkg/admission/plugin/webhook/predicates/object"
	"k8s.io/apiserver/pkg/admission/plugin/webhook/predicates/rules"
	listers "k8s.io/client-go/listers/core/v1"
	"k8s.io/client-go/tools/cache"

	"tenantset.dev/tenantset/e2e/harness"
	"tenantset.dev/tenantset/internal/audit/admission"
	"tenantset.dev/tenantset/internal/audit/cluster"
)

func (d randomCases) labels() map[string]string {
	labels := map[string]string{}
	for range d.IntN(3) {
		labels[d.one("team", "tier")] = d.one("a", "b", "")
	}
	return labels
}

func (d randomCases) selector() *metav1.LabelSelector {
	selector := &metav1.LabelSelector{}
	if d.IntN(6) == 0 {
		selector.MatchLabels = d.labels()
	}
	for range d.IntN(2) {
		expression := metav1.LabelSelectorRequirement{
			Key:      d.one("team", "tier", corev1.LabelMetadataName),
			Operator: metav1.LabelSelectorOperator(d.one("In", "NotIn", "Exists", "DoesNotExist")),
		}
		if strings.HasSuffix(string(expression.Operator), "In") {
			expression.Values = d.some("a", "b", "")
		}
		selector.MatchExpressions = append(selector.MatchExpressions, expression)
	}
	return selector
}

func (d randomCases) webhook() admissionv1.ValidatingWebhook {
	hook := admissionv1.ValidatingWebhook{Name: "w", NamespaceSelector: d.selector(), ObjectSelector: d.selector()}
	for range 1 + d.IntN(3) {
		rule := admissionv1.RuleWithOperations{
			Operations: []admissionv1.OperationType{admissionv1.OperationType(d.one("CREATE", "UPDATE", "*", "*"))},
			Rule: admissionv1.Rule{
				APIGroups: d.some("", "apps", "*"), APIVersions: d.some("v1", "v2", "*"),
				Resources: d.some("pods", "pods/status", "pods/*", "*/status", "*", "*/*", "nodes", "namespaces", "deployments"),
			},
		}
		if scope := d.one("", "*", "Namespaced", "Cluster"); scope != "" {
			rule.Scope = new(admissionv1.ScopeType(scope))
		}
		hook.Rules = append(hook.Rules, rule)
	}
	return hook
}

// apiServerMatches asks the three matchers that the API server combines.
func apiServerMatches(t *testing.T, hook admissionv1.ValidatingWebhook, request admission.Request) bool {
	t.Helper()
	meta := metav1.ObjectMeta{Name: "a", Labels: request.Labels}
	stored, home := cache.NewIndexer(cache.MetaNamespaceKeyFunc, nil), ""
	if request.Namespace != nil {
		home = request.Namespace.Name
		namespaceMeta := metav1.ObjectMeta{Name: home, Labels: request.Namespace.Labels}
		harness.Must(t, stored.Add(&corev1.Namespace{ObjectMeta: namespaceMeta}))
	} else if request.Resource.Name == "namespaces" {
		home = meta.Name
		harness.Must(t, stored.Add(&corev1.Namespace{ObjectMeta: meta}))
	}
	resource := schema.GroupVersionResource{
		Group: request.Resource.Group, Version: request.Version, Resource: request.Resource.Name,
	}
	attributes := apiserver.NewAttributesRecord(
		&metav1.PartialObjectMetadata{ObjectMeta: meta}, nil, schema.GroupVersionKind{}, home, meta.Name,
		resource, request.Subresource, apiserver.Operation(request.Operation), nil, false, nil)
	accessor := webhook.NewValidatingWebhookAccessor("uid", "configuration", &hook)
	namespaceMatcher := &namespace.Matcher{NamespaceLister: listers.NewNamespaceLister(stored)}
	inNamespace, namespaceErr := namespaceMatcher.MatchNamespaceSelector(accessor, attributes)
	hasLabels, objectErr := (&object.Matcher{}).MatchObjectSelector(accessor, attributes)
	if namespaceErr != nil || objectErr != nil {
		t.Fatal(namespaceErr, objectErr)
	}
	return inNamespace && hasLabels && slices.ContainsFunc(hook.Rules, func(rule admissionv1.RuleWithOperations) bool {
		return (&rules.Matcher{Rule: rule, Attr: attributes}).Matches()
	})
}

func TestAuditAgreesWithTheAPIServersWebhookMatchers(t *testing.T) {
	d, matched := randomCases{rand.New(rand.NewPCG(5, 2))}, 0
	const cases = 5000
	for range cases {
		hook := d.webhook()
		index := indexOf(t, &admissionv1.ValidatingWebhookConfiguration{
			TypeMeta: metav1.TypeMeta{
				APIVersion: admissionv1.SchemeGroupVersion.String(), Kind: "ValidatingWebhookConfiguration",
			},
			ObjectMeta: metav1.ObjectMeta{Name: "w"},
			Webhooks:   []admissionv1.ValidatingWebhook{hook},
		})
		read, err := admission.Read(index)
		harness.Must(t, err)
		group, name, _ := strings.Cut(d.one(":pods", ":pods", ":nodes", ":namespaces", "apps:deployments"), ":")
		request := admission.Request{
			Operation:   d.one("CREATE", "UPDATE"),
			Version:     "v1",
			Resource:    cluster.Resource{Group: group, Name: name},
			Subresource: d.one("", "", "status"),
			Labels:      d.labels(),
		}
		scope := index.ScopeOf(request.Resource)
		if scope == cluster.Namespaced {
			request.Namespace = &cluster.Namespace{Name: d.one("a", "b", "c"), Labels: d.labels()}
			request.Namespace.Labels[corev1.LabelMetadataName] = request.Namespace.Name
		}
		want := apiServerMatches(t, hook, request)
		if read[0].Matches(request) != want {
			t.Fatalf("the API server says %t of %#v and %s", want, request, hook.String())
		}
		// The rules ask for an example, which must exist if any request matches.
		if _, found := read[0].Example(index, scope, request.Namespace); want && !found {
			t.Fatalf("audit finds no request like %#v that matches %s", request, hook.String())
		}
		if want {
			matched++
		}
	}
	if t.Logf("%d of %d matched", matched, cases); matched < cases/10 {
		t.Error("too few matched")
	}
}
