package randomset

import (
	"fmt"

	"pgregory.net/rapid"

	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// drawShares opens pods of the layer's operators, or other pods.
func drawShares(t *rapid.T, l *layer) {
	if !rarely(t, true) {
		return
	}
	for i := range oneOf(t, 1, 2) {
		share := v1alpha1.Share{Name: fmt.Sprint("share-", i)}
		// Only pods that no profile puts outside the mesh can tell a caller's account.
		byAccount := false
		if maybe(t, true) {
			share.Operator, share.Management = oneOf(t, l.operators...).Name, maybe(t, true)
		} else {
			share.PodLabels, share.Ports = map[string]string{"app": "no"}, []v1alpha1.Port{6566 + v1alpha1.Port(i)}
			byAccount = l.set.Spec.Mesh.Mode == v1alpha1.Sidecar && maybe(t, true)
		}
		for range oneOf(t, 1, 2) {
			share.With = append(share.With, drawRecipient(t, l.set, byAccount))
		}
		l.settings.Shares = append(l.settings.Shares, share)
	}
}

// drawRecipient draws one of the set's tenants so far, or a caller that is no tenant.
func drawRecipient(t *rapid.T, set *v1alpha1.TenantSet, byAccount bool) v1alpha1.Recipient {
	choices := []v1alpha1.Recipient{{Gateway: true}, {Namespace: "checkout"}}
	for _, other := range set.Spec.Tenants {
		names := Namespaces(other)
		choices = append(choices,
			v1alpha1.Recipient{Tenant: other.Name, Namespaces: names}, v1alpha1.Recipient{Namespace: names[0]})
	}
	with := oneOf(t, choices...)
	switch {
	case !byAccount:
		with.Meshed = rarely(t, new(false))
	case with.Namespace != "":
		with.ServiceAccount = "api"
	}
	return with
}
