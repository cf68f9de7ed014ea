package randomset

import (
	"fmt"
	"slices"

	"pgregory.net/rapid"

	"tenantset.dev/tenantset/schemas"
)

// drawShares opens pods of a namespace with these operators to the set's tenants so far, and to others.
func drawShares(t *rapid.T, set *schemas.TenantSet, operators []schemas.OperatorChoice) []schemas.Share {
	var shares []schemas.Share
	for i := range rapid.IntRange(1, 2).Draw(t, "shares") {
		share := schemas.Share{Name: fmt.Sprint("share-", i), Operator: oneOf(t, "shared operator", operators...).Name}
		// Only pods that no profile puts outside the mesh can tell a caller's account.
		byAccount := false
		if slices.Contains([]string{"gadgets", "other-gadgets"}, share.Operator) || chance(t, "other pods") {
			share.Operator, share.PodLabels, share.Ports = "", map[string]string{"app": "no"}, []schemas.Port{6566 + schemas.Port(i)}
			byAccount = set.Spec.Mesh.Mode == schemas.Sidecar && chance(t, "by account")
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

func drawRecipient(t *rapid.T, set *schemas.TenantSet, byAccount bool) schemas.Recipient {
	choices := []schemas.Recipient{{Gateway: true}, {Namespace: "checkout"}}
	for _, other := range set.Spec.Tenants {
		names := Namespaces(other)
		choices = append(choices, schemas.Recipient{Tenant: other.Name, Namespaces: names}, schemas.Recipient{Namespace: names[0]})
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
