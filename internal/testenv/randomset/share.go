package randomset

import (
	"fmt"
	"slices"

	"pgregory.net/rapid"

	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// drawShares opens pods of a namespace with these operators to the set's tenants so far, and to others.
func drawShares(t *rapid.T, set *v1alpha1.TenantSet, operators []v1alpha1.OperatorChoice) []v1alpha1.Share {
	var shares []v1alpha1.Share
	for i := range rapid.IntRange(1, 2).Draw(t, "shares") {
		share := v1alpha1.Share{Name: fmt.Sprint("share-", i), Operator: oneOf(t, "shared operator", operators...).Name}
		// Only pods that no profile puts outside the mesh can tell a caller's account.
		byAccount := false
		if slices.Contains([]string{"gadgets", "other-gadgets"}, share.Operator) || chance(t, "other pods") {
			share.Operator, share.PodLabels, share.Ports = "", map[string]string{"app": "no"}, []v1alpha1.Port{6566 + v1alpha1.Port(i)}
			byAccount = set.Spec.Mesh.Mode == v1alpha1.Sidecar && chance(t, "by account")
		} else {
			share.Management = chance(t, "management")
		}
		for range rapid.IntRange(1, 2).Draw(t, "recipients") {
			share.With = append(share.With, drawRecipient(t, set, byAccount))
		}
		shares = append(shares, share)
	}
	return shares
}

func drawRecipient(t *rapid.T, set *v1alpha1.TenantSet, byAccount bool) v1alpha1.Recipient {
	choices := []v1alpha1.Recipient{{Gateway: true}, {Namespace: "checkout"}}
	for _, other := range set.Spec.Tenants {
		names := Namespaces(other)
		choices = append(choices, v1alpha1.Recipient{Tenant: other.Name, Namespaces: names}, v1alpha1.Recipient{Namespace: names[0]})
	}
	with := oneOf(t, "recipient", choices...)
	switch {
	case byAccount && with.Namespace != "":
		with.ServiceAccount = "api"
	case !byAccount && chance(t, "no sidecar"):
		with.Meshed = new(false)
	}
	return with
}
