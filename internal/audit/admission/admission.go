// Package admission says which requests the API server sends to a webhook.
package admission

import (
	"cmp"
	"encoding/json"
	"net/url"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/audit/cluster"
	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/manifest"
)

// Webhook is one entry of a validating or mutating configuration.
type Webhook struct {
	cluster.Place
	Name                string
	Server              Server
	HasCABundle         bool
	FailsOpen           bool
	Namespaces, Objects cluster.Selector
	Rules               []admissionv1.RuleWithOperations
	// Conditions are CEL expressions, which Matches takes to hold.
	Conditions []string
}

func (w *Webhook) String() string { return "webhook " + w.Name + " of " + w.Object.String() }

// Server is the Service that the API server calls. It is zero for a URL outside the cluster.
type Server struct{ Namespace, Name, Port string }

// Host is the name that the server's certificate must have.
func (s Server) Host() string { return s.Name + "." + s.Namespace + ".svc" }

// ServerOf reads a clientConfig, or an APIService's spec.
func ServerOf(config *yaml.Node) Server {
	if service := manifest.Get(config, "service"); service != nil {
		port := cmp.Or(manifest.Text(service, "port"), "443")
		return Server{manifest.Text(service, "namespace"), manifest.Text(service, "name"), port}
	}
	if address, err := url.Parse(manifest.Text(config, "url")); err == nil {
		if labels := strings.Split(address.Hostname(), "."); len(labels) > 2 && labels[2] == "svc" {
			return Server{labels[1], labels[0], cmp.Or(address.Port(), "443")}
		}
	}
	return Server{}
}

// Read returns every webhook of an index. An error is diag.Problems.
func Read(index *cluster.Index) ([]*Webhook, error) {
	var webhooks []*Webhook
	var problems diag.Problems
	for _, object := range index.Of(cluster.ValidatingWebhooks, cluster.MutatingWebhooks) {
		if list := object.Get("webhooks"); list != nil && list.Kind != yaml.SequenceNode {
			problems = append(problems, object.Problem(list, "has webhooks that are not a list", `begin each with "- "`))
		}
		for _, node := range object.Items("webhooks") {
			webhook, err := newWebhook(object, node)
			if problems = append(problems, diag.ProblemsOf(err)...); err == nil {
				webhooks = append(webhooks, webhook)
			}
		}
	}
	return webhooks, problems.Err()
}

func newWebhook(object *cluster.Object, node *yaml.Node) (*Webhook, error) {
	var spec struct {
		ClientConfig      json.RawMessage                  `json:"clientConfig"`
		NamespaceSelector *metav1.LabelSelector            `json:"namespaceSelector"`
		ObjectSelector    *metav1.LabelSelector            `json:"objectSelector"`
		Rules             []admissionv1.RuleWithOperations `json:"rules"`
		MatchConditions   []admissionv1.MatchCondition     `json:"matchConditions"`
	}
	err := object.Decode(node, &spec, "name", "admissionReviewVersions",
		"failurePolicy", "matchPolicy", "reinvocationPolicy", "sideEffects", "timeoutSeconds")
	if err != nil {
		return nil, err
	}
	namespaces, namespacesErr := cluster.NewSelector(spec.NamespaceSelector)
	objects, objectsErr := cluster.NewSelector(spec.ObjectSelector)
	if err := cmp.Or(namespacesErr, objectsErr); err != nil {
		return nil, object.Problem(node, err.Error(), cluster.SelectorRemedy)
	}
	webhook := &Webhook{
		Place:       object.At(node),
		Name:        manifest.Text(node, "name"),
		Server:      ServerOf(manifest.Get(node, "clientConfig")),
		HasCABundle: manifest.Text(node, "clientConfig", "caBundle") != "",
		FailsOpen:   manifest.Text(node, "failurePolicy") == string(admissionv1.Ignore),
		Namespaces:  namespaces,
		Objects:     objects,
		Rules:       spec.Rules,
	}
	for _, condition := range spec.MatchConditions {
		webhook.Conditions = append(webhook.Conditions, condition.Expression)
	}
	return webhook, nil
}

// Request is one write to the API server.
type Request struct {
	Operation, Version string
	Resource           cluster.Resource
	Subresource        string
	// Namespace is nil for a cluster-scoped object.
	Namespace *cluster.Namespace
	Labels    map[string]string
}

func (r Request) String() string {
	return r.Operation + " of " + strings.TrimSuffix(r.Resource.String()+"/"+r.Subresource, "/")
}

// Matches reports whether the webhook's rules and selectors match a request. The API server's own matcher is in
// k8s.io/apiserver, which the product does not depend on; an e2e test compares the two.
func (w *Webhook) Matches(request Request) bool {
	// No namespaceSelector exempts a cluster-scoped object. A Namespace is tested by its own labels.
	switch {
	case request.Namespace != nil && !w.Namespaces.Matches(request.Namespace.Labels),
		request.Resource == cluster.Resource{Name: "namespaces"} && !w.Namespaces.Matches(request.Labels):
		return false
	}
	return w.Objects.Matches(request.Labels) &&
		slices.ContainsFunc(w.Rules, func(rule admissionv1.RuleWithOperations) bool { return covers(rule, request) })
}

func covers(rule admissionv1.RuleWithOperations, request Request) bool {
	excluded := admissionv1.NamespacedScope
	if request.Namespace != nil {
		excluded = admissionv1.ClusterScope
	}
	return (rule.Scope == nil || *rule.Scope != excluded) &&
		lists(rule.Operations, admissionv1.OperationType(request.Operation)) &&
		lists(rule.APIGroups, request.Resource.Group) && lists(rule.APIVersions, request.Version) &&
		slices.ContainsFunc(rule.Resources, func(pattern string) bool {
			resource, subresource, _ := strings.Cut(pattern, "/")
			return lists([]string{resource}, request.Resource.Name) && lists([]string{subresource}, request.Subresource)
		})
}

func lists[T ~string](list []T, value T) bool {
	return slices.Contains(list, value) || slices.Contains(list, "*")
}
