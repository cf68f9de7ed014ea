package generators

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/fleet"
	"tenantset.dev/tenantset/internal/kinds"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// appsAccount is the ServiceAccount, in an app's namespace, as which the GitOps tool applies a team's repository.
const appsAccount = "tenantset-apps"

// appsAccounts returns the ServiceAccounts of the apps that sync. They are bound together with the tenant's
// admins, so they have just those rights, and lose them with an apply whether or not anything is pruned.
func appsAccounts(tenant *fleet.ResolvedTenant) (accounts []v1alpha1.Subject) {
	for _, app := range tenant.Apps {
		if account := appsAccountIn(app.Namespace); !app.Retired && !slices.Contains(accounts, account) {
			accounts = append(accounts, account)
		}
	}
	return accounts
}

func appsAccountIn(namespace string) v1alpha1.Subject {
	return v1alpha1.Subject{Kind: rbacv1.ServiceAccountKind, Name: appsAccount, Namespace: namespace}
}

func appsAccountObjects(s namespaceScope) []*yaml.RNode {
	if !slices.Contains(appsAccounts(s.namespace.Tenant), appsAccountIn(s.namespace.Name)) {
		return nil
	}
	account := &corev1.ServiceAccount{ObjectMeta: s.meta(appsAccount), AutomountServiceAccountToken: new(false)}
	return []*yaml.RNode{kinds.Object(account)}
}
