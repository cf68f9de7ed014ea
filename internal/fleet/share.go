package fleet

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// checkShare checks a share as written, for the namespaces that its layer covers.
func (r *resolver) checkShare(share v1alpha1.Share, path *diag.Path, namespaces []*ResolvedNamespace) {
	if share.PodLabels != nil {
		r.checkSelector(path.Child("podLabels"), share.PodLabels)
	}
	if share.Ports != nil {
		r.checkCount(path.Child("ports"), len(share.Ports), 1)
	}
	if share.Operator != "" {
		r.checkSharedOperator(share.Operator, path.Child("operator"), namespaces)
	} else if share.PodLabels == nil || share.Ports == nil {
		r.Fail(path, "set operator, or both podLabels and ports", "does not say which pods and ports it opens")
	}
	callers := 0
	for i, recipient := range share.With {
		r.checkRecipient(recipient, path.Child("with").Index(i))
		callers += max(len(recipient.Namespaces), 1)
	}
	r.checkCount(path.Child("with"), callers, 1)
}

func (r *resolver) checkSharedOperator(name string, path *diag.Path, namespaces []*ResolvedNamespace) {
	profile := r.profileNamed(name)
	known := namesOf(r.fleet.Releases, func(release *Release) string { return release.ProfileName })
	served := slices.ContainsFunc(namespaces, func(namespace *ResolvedNamespace) bool { return namespace.uses(profile) })
	if !slices.Contains(known, profile) {
		r.Fail(path, diag.Suggest(name, sets.List(sets.New(known...)), "declare it in spec.operators"),
			"no release or profile is named %.80q", name)
	} else if len(namespaces) > 0 && !served {
		r.Fail(path, "add it to operators, or remove the share", "no namespace that has this share uses %s", profile)
	}
}

// profileNamed takes a release for its profile, so that a share outlives a switch of release.
func (r *resolver) profileNamed(name string) string {
	if release := r.release(name); release != nil {
		return release.ProfileName
	}
	return name
}

func (n *ResolvedNamespace) uses(profile string) bool {
	return slices.ContainsFunc(n.Operators, func(o *ResolvedOperator) bool { return o.Release.ProfileName == profile })
}

func (r *resolver) checkRecipient(with v1alpha1.Recipient, path *diag.Path) {
	switch {
	case countSet(with.Tenant != "", with.Namespace != "", with.Gateway) != 1:
		r.Fail(path, "set exactly one of tenant, namespace and gateway", "must name one caller")
	case with.Namespaces != nil && with.Tenant == "":
		r.Fail(path.Child("namespaces"), "give each namespace an entry of its own", "can be used only with tenant")
	case with.ServiceAccount != "" && with.Namespace == "":
		r.Fail(path.Child("serviceAccount"),
			"name its namespace instead of a tenant or the gateway", "can be used only with namespace")
	case with.Tenant != "":
		r.checkRecipientTenant(with, path)
	case with.Namespace != "":
		r.check(dnsLabel, path.Child("namespace"), with.Namespace)
	}
	if with.ServiceAccount == "" {
		return
	}
	r.check(objectName, path.Child("serviceAccount"), with.ServiceAccount)
	if !r.fleet.Mesh().Identity || with.Anonymous() {
		r.Fail(path.Child("serviceAccount"),
			"remove it to share with the whole namespace, or give the caller a sidecar under mesh.mode: Sidecar",
			"cannot be enforced without a mesh identity, since a NetworkPolicy cannot match ServiceAccounts")
	}
}

// checkRecipientTenant makes the share spell out the namespaces, so that a
// change to the other tenant never changes this one's policies unseen.
func (r *resolver) checkRecipientTenant(with v1alpha1.Recipient, path *diag.Path) {
	if r.failIfOffCluster(with.Tenant, path.Child("tenant")) {
		return
	}
	tenant := r.fleet.Tenant(with.Tenant)
	if tenant == nil {
		known := namesOf(r.fleet.Tenants, func(tenant *ResolvedTenant) string { return tenant.Name })
		r.Fail(path.Child("tenant"), diag.Suggest(with.Tenant, known, "use namespace for a caller that is not a tenant"),
			"no tenant is named %.80q", with.Tenant)
		return
	}
	remedy := "write namespaces: [" + strings.Join(tenant.NamespaceNames(), ", ") + "], or some of those"
	switch {
	case with.Namespaces == nil && r.owners[tenant.Name] != tenant:
		r.Fail(path.Child("namespaces"), remedy, "is required, since tenant %s has no namespace of its own name", tenant.Name)
	case with.Namespaces == nil && len(tenant.Namespaces) > 1:
		r.Warn(path.Child("namespaces"), remedy, "is left out, so of that tenant's namespaces only %s may call", tenant.Name)
	case with.Namespaces != nil && len(with.Namespaces) == 0:
		r.Fail(path.Child("namespaces"), remedy, "is empty")
	}
	for i, name := range with.Namespaces {
		if r.owners[name] != tenant {
			r.Fail(path.Child("namespaces").Index(i), remedy, "%.80q is not a namespace of tenant %s", name, tenant.Name)
		}
	}
}
