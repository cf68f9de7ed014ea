package audit

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/audit/cluster"
	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/manifest"
)

// errNoTenant is for one cluster of several, which need not have tenants.
var errNoTenant = errors.New("no tenant")

// maxSuggestedTenants keeps the message to a few lines.
const maxSuggestedTenants = 20

func noTenantIn(objects int, likely []string) diag.Problem {
	problem := diag.Problem{
		Message: fmt.Sprintf("no tenant found in %d objects", objects),
		Remedy: "name the tenants' namespaces with --tenants or --tenant, or give their Namespace objects if tenantset, " +
			"Flux, Kubeflow or Capsule labels them",
	}
	if len(likely) > 0 {
		shown := likely[:min(len(likely), maxSuggestedTenants)]
		problem.Remedy += "; to audit the namespaces where people are bound to edit, admin or cluster-admin, " +
			"use --tenants " + strings.Join(shown, ",")
		if more := len(likely) - len(shown); more > 0 {
			problem.Remedy += fmt.Sprintf(" (there are %d more)", more)
		}
	}
	return problem
}

// likelyTenants returns the sorted namespaces in which a user or a group may run workloads. They are only
// suggested, since a platform's own team has such rights too.
func likelyTenants(index *cluster.Index) (namespaces []string) {
	isPerson := func(subject *yaml.Node) bool {
		return manifest.Text(subject, "kind") != rbacv1.ServiceAccountKind &&
			!strings.HasPrefix(manifest.Text(subject, "name"), "system:")
	}
	for _, binding := range index.Of(cluster.RoleBindings) {
		if binding.Unplaced || isPlatformsOwn(binding.Namespace) {
			continue
		}
		role := manifest.Text(binding.Node, "roleRef", "kind") + " " + manifest.Text(binding.Node, "roleRef", "name")
		if slices.Contains([]string{"ClusterRole admin", "ClusterRole edit", "ClusterRole cluster-admin"}, role) &&
			slices.ContainsFunc(manifest.Items(binding.Node, "subjects"), isPerson) {
			namespaces = append(namespaces, binding.Namespace)
		}
	}
	return union(namespaces, nil)
}
