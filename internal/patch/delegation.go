package patch

import (
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/fleet"
	"tenantset.dev/tenantset/internal/kinds"
	"tenantset.dev/tenantset/internal/manifest"
)

const askThePlatform = "ask the TenantSet's owners to make the change"

// checkDelegated keeps a patch in a team's own file to what the team was given: its operators' objects, apart from
// their rights and limits, and the objects of any other field that the team may set. It may label all of them.
func (t *tenantPatcher) checkDelegated(change Change) {
	if !t.tenant.IsInTenantDocument(change.Last()) || change.OnlyAddsNotes() {
		return
	}
	what, remedy := t.undelegated(change)
	if what == "" {
		return
	}
	verb, at := "deletes", change.Last()
	if !change.Deleted {
		isCause := func(step result) bool { return !onlyAddsNotes(change.Before, step.object) }
		verb, at = "changes", change.results[slices.IndexFunc(change.results, isCause)].patch
	}
	t.Fail(at, remedy, "%s %s, but %s not delegated to this file", verb, manifest.IDOf(change.Object), what)
}

// undelegated names what a change reaches that is not the team's, or returns "".
func (t *tenantPatcher) undelegated(change Change) (what, remedy string) {
	id := manifest.IDOf(change.Object)
	namespace := t.tenant.Namespaces[slices.IndexFunc(t.tenant.Namespaces,
		func(n *fleet.ResolvedNamespace) bool { return n.Name == id.Namespace })]
	ofOperator := slices.ContainsFunc(t.copies,
		func(made Copy) bool { return slices.Contains(made.Objects, change.Object) })
	switch kind, component := kinds.Of(change.Object), t.componentOf(change.Object); {
	case component == "namespaces" && namespace.TeamSetsQuota():
		return "", ""
	case component == "objects" && t.tenant.TeamListsObjects():
		// Package objects holds this to the rights of the team's admins.
		return "", ""
	case component == "objects":
		return "objects are", askThePlatform + ", or to delegate objects"
	case component == manifest.GPUComponent:
		return "GPU quota is", askThePlatform
	case kind == "ResourceQuota" || kind == "LimitRange":
		return "the quota is", askThePlatform + ", or to delegate quota and leave it out of the tenant's entry"
	case kind == "Role" || kind == "RoleBinding":
		return "access rights are", "list people in admins or viewers, or " + askThePlatform
	case kind == "NetworkPolicy" || id.Group == "security.istio.io":
		return "network and mesh policies are", "open a workload with shares, or " + askThePlatform
	case !ofOperator:
		return "that object is", askThePlatform
	case change.Deleted && !namespace.TeamSetsOperators():
		return "the choice of operators is", askThePlatform + ", or to delegate operators"
	}
	return "", ""
}

func (t *tenantPatcher) componentOf(object *yaml.RNode) string {
	for _, component := range t.unit.Components {
		if slices.Contains(component.Objects, object) {
			return component.Name
		}
	}
	return ""
}

// OnlyAddsNotes reports whether the patches did no more than label or annotate the object, which any team may.
func (c Change) OnlyAddsNotes() bool { return !c.Deleted && onlyAddsNotes(c.Before, c.Object) }

// onlyAddsNotes reports whether all that changed is new labels and annotations that no tool acts on.
func onlyAddsNotes(before, after *yaml.RNode) bool {
	was, now := manifest.Get(before.YNode(), "metadata"), manifest.Get(after.YNode(), "metadata")
	if !sameExcept(before.YNode(), after.YNode(), "metadata") || !sameExcept(was, now, "labels", "annotations") {
		return false
	}
	for _, section := range []string{"labels", "annotations"} {
		old, current := manifest.TextMap(was, section), manifest.TextMap(now, section)
		for key, value := range old {
			if kept, found := current[key]; !found || kept != value {
				return false
			}
		}
		for key := range current {
			if _, had := old[key]; !had && instructsTool(key) {
				return false
			}
		}
	}
	return true
}

// instructsTool reports a key that can keep an object from being applied, or change what it does.
func instructsTool(key string) bool {
	domain, name, _ := strings.Cut(strings.ToLower(key), "/")
	if domain == "app.kubernetes.io" {
		// Argo CD may track its objects by this label.
		return name == "instance"
	}
	return slices.ContainsFunc([]string{
		"argoproj.io", "fluxcd.io", "helm.sh", "kpt.dev", "k8s.io", "kubernetes.io", "configmanagement.gke.io",
		"istio.io", "cert-manager.io", "external-secrets.io", "stakater.com",
	}, func(tool string) bool { return strings.HasSuffix("."+domain, "."+tool) })
}
