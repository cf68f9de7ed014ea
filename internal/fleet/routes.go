package fleet

import (
	"slices"
	"strings"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// OwnsPathOfItsName reports whether /NAME/ on a shared gateway is the namespace's.
func (n *ResolvedNamespace) OwnsPathOfItsName() bool { return !isReservedPath(n.Name) }

// isReservedPath reports a name that begins other tenants' paths, or one that vLLM serves. KServe routes those by a
// header alone, which any path outranks. vLLM's APIs with an underscore are left out, since no namespace has one.
func isReservedPath(name string) bool {
	return slices.Contains([]string{
		"seldon", "publishers", "v1", "v2",
		"checkpoint", "classify", "cohere", "detokenize", "health", "inference", "invocations", "load", "metrics", "pause",
		"ping", "pooling", "rerank", "resume", "score", "sleep", "tokenize", "version",
	}, name)
}

// OtherOwnerOfPath returns the other tenant under whose prefix a path without a host is, or nil.
func (f *Fleet) OtherOwnerOfPath(path string, tenant *ResolvedTenant) *ResolvedTenant {
	name, rest, _ := strings.Cut(strings.TrimPrefix(path, "/"), "/")
	isNested := name == "seldon" || name == "publishers"
	if isNested {
		name, _, _ = strings.Cut(rest, "/")
	}
	if owner := f.namespaceOwners[name]; owner != tenant && (isNested || !isReservedPath(name)) {
		return owner
	}
	return nil
}

// OtherOwnerOfHost returns another tenant whose allow.hosts overlap a host or a wildcard, or nil.
func (f *Fleet) OtherOwnerOfHost(host string, tenant *ResolvedTenant) *ResolvedTenant {
	for _, pattern := range patternsCovering(host) {
		if owner := f.hostOwners[pattern]; owner == tenant {
			return nil
		} else if owner != nil {
			return owner
		}
	}
	if suffix, isWildcard := strings.CutPrefix(host, "*"); isWildcard {
		isCovered := func(allowed string) bool { return strings.HasSuffix(allowed, suffix) }
		for namespace := range f.Namespaces() {
			if namespace.Tenant != tenant && slices.ContainsFunc(namespace.Allow.Hosts, isCovered) {
				return namespace.Tenant
			}
		}
	}
	return nil
}

// checkRouteWriters checks the namespaces in which an operator turns a tenant's resource into a route.
func (r *resolver) checkRouteWriters() {
	for namespace := range r.fleet.Namespaces() {
		for _, choice := range namespace.Operators {
			if choice.Release.WritesRoutes && namespace.State != v1alpha1.Retired {
				r.checkRouteWriter(namespace, choice.Release)
			}
		}
	}
}

func (r *resolver) checkRouteWriter(namespace *ResolvedNamespace, release *Release) {
	switch guardrails := r.fleet.Spec.Guardrails; {
	case guardrails == nil:
		r.FailOnce(release.At, "set spec.guardrails: {mode: Enforce}",
			"%s needs guardrails: it writes any route that a tenant asks for, also one that takes another tenant's requests",
			release.Name)
	case guardrails.Mode == v1alpha1.WarnOfGuardrails:
		r.WarnOnce(diag.Spec("guardrails", "mode"), "set it to Enforce before tenants serve models",
			"is Warn, so a tenant can have %s write a route that takes another tenant's requests", release.Name)
	}
	if !namespace.OwnsPathOfItsName() {
		r.Fail(namespace.Layers.own()[0].At, "give the namespace another name",
			"%s would route /%s/ to the namespace %[2]s, and requests for other tenants' models begin so too",
			release.Name, namespace.Name)
	}
}
