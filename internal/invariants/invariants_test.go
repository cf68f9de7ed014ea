package invariants_test

import (
	"testing"

	"pgregory.net/rapid"

	"tenantset.dev/tenantset/internal/testenv/randomset"
)

// Rendering is most of the cost, so all invariants share each drawn set and its tree.
func TestInvariants(t *testing.T) {
	invariants := []struct {
		name  string
		check func(*rapid.T, *rendering)
	}{
		{"pure", checkPure},
		{"local", checkLocal},
		{"confined", checkConfined},
		{"only what is delegated", checkDelegation},
		{"no secret", checkNoSecret},
		{"one owner", checkOneOwner},
		{"all or nothing", checkAllOrNothing},
		{"strings stay strings", checkStrings},
	}
	seen := tally{}
	randomset.Check(t, randomset.Cases, func(t *rapid.T) {
		base := render(t, randomset.Set().Draw(t, "set"))
		base.seen = seen
		for _, invariant := range invariants {
			t.Log("checking:", invariant.name)
			invariant.check(t, base)
		}
	})
	for _, sort := range sortsToSee() {
		if seen[sort] == 0 {
			t.Errorf("no case had %s, so nothing about it was checked", sort)
		}
	}
}

// tally counts the sorts of object that the checks met.
type tally map[string]int

const (
	aBinding        = "a RoleBinding"
	aWebhook        = "a webhook"
	aClusterRead    = "a cluster read"
	anAdminObject   = "an object in the admin namespace"
	aPatchedObject  = "a patched object"
	aSecretValue    = "a Secret with a value"
	anAdminSecret   = "a use of etcd's admin Secret"
	aTenantsSecret  = "a Secret that the tenant fills"
	aClusterObject  = "one of clusterObjects"
	aClusterQueue   = "a ClusterQueue"
	aMovedNamespace = "a namespace that another tenant's unit holds"
)

func sortsToSee() []string {
	return []string{
		aBinding, aWebhook, aClusterRead, anAdminObject, aPatchedObject, aSecretValue, anAdminSecret, aTenantsSecret,
		aMovedNamespace, aClusterObject, aClusterQueue,
	}
}
