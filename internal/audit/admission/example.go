package admission

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"

	"k8s.io/apimachinery/pkg/util/sets"

	"tenantset.dev/tenantset/internal/audit/cluster"
)

// Example returns a request that the webhook matches, on a resource of the given
// scope. Unless that is Namespaced, namespace is nil.
func (w *Webhook) Example(index *cluster.Index, scope cluster.Scope, namespace *cluster.Namespace) (Request, bool) {
	labels, _ := w.Objects.Example()
	for _, rule := range w.Rules {
		for _, request := range requestsOf(rule, index) {
			known := index.ScopeOf(request.Resource)
			mayBeNamespaced := known == cluster.UnknownScope && scope == cluster.Namespaced
			if known != scope && !mayBeNamespaced {
				continue
			}
			request.Namespace, request.Labels = namespace, labels
			if request.Resource == (cluster.Resource{Name: "namespaces"}) {
				request.Labels, _ = slices.Concat(w.Namespaces, w.Objects).Example()
			}
			if w.Matches(request) {
				return request, true
			}
		}
	}
	return Request{}, false
}

// requestsOf spells out a rule, with known resources in place of its wildcards.
func requestsOf(rule admissionv1.RuleWithOperations, index *cluster.Index) []Request {
	if len(rule.Operations) == 0 || len(rule.APIVersions) == 0 {
		return nil
	}
	operation := cmp.Or(strings.Trim(string(rule.Operations[0]), "*"), string(admissionv1.Create))
	var requests []Request
	for _, group := range rule.APIGroups {
		for _, pattern := range rule.Resources {
			name, subresource, _ := strings.Cut(pattern, "/")
			resources := []cluster.Resource{{Group: group, Name: name}}
			if group == "*" || name == "*" {
				resources = slices.Concat([]cluster.Resource{{Name: "pods"}}, index.ClusterResources(), resources)
			}
			request := Request{Operation: operation, Version: rule.APIVersions[0], Subresource: strings.Trim(subresource, "*")}
			for _, request.Resource = range resources {
				requests = append(requests, request)
			}
		}
	}
	return requests
}

var (
	namespaceTest = regexp.MustCompile(`^\s*(?:request|object\.metadata)\.namespace\s*` +
		`(?:==\s*['"][\w-]+['"]|in\s*\[(?:\s*['"][\w-]+['"]\s*,?)*\s*\])\s*$`)
	quoted = regexp.MustCompile(`['"]([\w-]+)['"]`)
)

// FixedNamespaces returns the only namespaces that the webhook can match whatever
// their labels, if its selector or a plain match condition names them.
func (w *Webhook) FixedNamespaces() (namespaces []string, confined bool) {
	namespaces, confined = w.Namespaces.ListedValues(cluster.NameLabel)
	for _, condition := range w.Conditions {
		if !namespaceTest.MatchString(condition) {
			continue
		}
		named := sets.New[string]()
		for _, match := range quoted.FindAllStringSubmatch(condition, -1) {
			if !confined || slices.Contains(namespaces, match[1]) {
				named.Insert(match[1])
			}
		}
		namespaces, confined = sets.List(named), true
	}
	return namespaces, confined
}
