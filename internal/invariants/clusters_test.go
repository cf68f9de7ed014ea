package invariants_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"tenantset.dev/tenantset/internal/testenv/randomset"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

const (
	aTenantOffACluster = "a tenant that is not on every cluster"
	aRolledOutTenant   = "a tenant that a rollout moved"
)

// TestInvariantsOnClusters checks that classes, clusters and rollouts change nothing, and that the other invariants
// hold with them.
func TestInvariantsOnClusters(t *testing.T) {
	seen := tally{}
	randomset.Check(t, randomset.Cases, func(t *rapid.T) {
		// Writing a set out by hand sorts the keys of its free-form objects, whose order reaches the output.
		set := convert[v1alpha1.TenantSet](t, convert[fields](t, randomset.SetOnClusters().Draw(t, "set")))
		keepTeamsWorkOutOfGuardrails(&set.Spec)
		all := render(t, &set)
		for _, cluster := range all.set.Spec.Clusters {
			one := checkSameAsByHand(t, all, cluster.Name)
			one.seen = seen
			for _, check := range []func(*rapid.T, *rendering){checkConfined, checkNoSecret, checkOneOwner, checkStrings} {
				check(t, one)
			}
			if len(one.set.Spec.Tenants) < len(all.set.Spec.Tenants) {
				seen[aTenantOffACluster]++
			}
			for _, tenant := range one.set.Spec.Tenants {
				if slices.ContainsFunc(tenant.Operators, isOnlyReachedByRollout) {
					seen[aRolledOutTenant]++
				}
			}
		}
		checkPureAndLocalOnClusters(t, all)
		checkAllClustersOrNone(t, all)
	})
	for _, sort := range []string{aTenantOffACluster, aRolledOutTenant} {
		if seen[sort] == 0 {
			t.Errorf("no case had %s, so nothing about it was checked", sort)
		}
	}
}

// keepTeamsWorkOutOfGuardrails leaves objects, patches and tuning to the platform where a cluster has guardrails.
// They trust less of what a team wrote, and the set written out by hand has no Tenant documents.
func keepTeamsWorkOutOfGuardrails(spec *v1alpha1.TenantSetSpec) {
	lists, isGuarded := []*[]v1alpha1.DelegatedField{&spec.Delegate}, spec.Guardrails != nil
	for i, cluster := range spec.Clusters {
		lists, isGuarded = append(lists, &spec.Clusters[i].Delegate), isGuarded || cluster.Guardrails != nil
	}
	for i := range spec.Tenants {
		lists = append(lists, &spec.Tenants[i].Delegate)
	}
	for _, list := range lists {
		*list = slices.DeleteFunc(*list, func(field v1alpha1.DelegatedField) bool {
			return isGuarded && (field == "objects" || field == "patches" || field == "operators")
		})
	}
}

func isOnlyReachedByRollout(choice v1alpha1.OperatorChoice) bool {
	return strings.HasSuffix(choice.Name, "-next") && choice.Name != "seldon-next"
}

// checkSameAsByHand returns one cluster's tree, with the set that was written out for it.
func checkSameAsByHand(t *rapid.T, all *rendering, cluster string) *rendering {
	want := render(t, byHand(t, all.set, cluster))
	got := map[string]string{}
	for file, text := range all.files {
		if inTree, isOwn := strings.CutPrefix(file, cluster+"/"); isOwn {
			got[inTree] = text
		}
	}
	// The plugin's Applications render the set itself, so they have to name the cluster.
	if delivery := want.set.Spec.Delivery; delivery != nil && delivery.ArgoCD != nil && delivery.ArgoCD.Plugin {
		for _, file := range []string{"delivery/shared.yaml", "delivery/tenants.yaml"} {
			if !strings.Contains(got[file], "name: cluster\n") {
				t.Fatalf("%s of cluster %s names no cluster:\n%s", file, cluster, got[file])
			}
			want.files[file] = got[file]
		}
	}
	if diff := cmp.Diff(want.files, got); diff != "" {
		t.Fatalf("cluster %s differs from the set written out by hand (-by hand +got):\n%s", cluster, diff)
	}
	return want
}

// checkPureAndLocalOnClusters reverses every list whose order means nothing, and takes the last tenant off one cluster.
func checkPureAndLocalOnClusters(t *rapid.T, all *rendering) {
	set := convert[v1alpha1.TenantSet](t, all.set)
	last := &set.Spec.Tenants[len(set.Spec.Tenants)-1]
	touched, cluster := *last, last.Clusters[0].Name
	if len(last.Clusters) == 1 {
		cluster = ""
	} else {
		last.Clusters = last.Clusters[1:]
	}
	slices.Reverse(set.Spec.Tenants)
	slices.Reverse(set.Spec.Clusters)
	slices.Reverse(set.Spec.Classes)
	slices.Reverse(set.Spec.Rollouts)
	want, got := maps.Clone(all.files), render(t, &set).files
	mayChange := func(file, _ string) bool {
		inTree, isOnCluster := strings.CutPrefix(file, cluster+"/")
		unit, isTenants := strings.CutPrefix(inTree, "tenants/")
		unit, _, _ = strings.Cut(unit, "/")
		return isOnCluster && (!isTenants || unit == touched.Name || takesNamespaceFrom(touched, unit))
	}
	maps.DeleteFunc(want, mayChange)
	maps.DeleteFunc(got, mayChange)
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("in another order, and with %s off cluster %q, others' files differ:\n%s", touched.Name, cluster, diff)
	}
}

// checkAllClustersOrNone has a fault on one cluster, beside a change to every tenant of the others.
func checkAllClustersOrNone(t *rapid.T, all *rendering) {
	faulty := randomset.Faulty(t, all.set)
	faulty.Spec.Defaults.Viewers = []v1alpha1.Subject{{Kind: "User", Name: "new"}}
	cluster := rapid.SampledFrom(all.set.Spec.Clusters).Draw(t, "the cluster at fault").Name
	faulty.Spec.Tenants[len(faulty.Spec.Tenants)-1].Clusters = []v1alpha1.TenantCluster{{Name: cluster}}
	got := run(t, nil, "render", write(t, faulty), "--out", all.tree)
	if got.code != 2 || len(errorsOf(got)) == 0 {
		t.Fatalf("with a fault on cluster %s, render exits %d:\n%s", cluster, got.code, got.stderr)
	}
	if diff := cmp.Diff(all.files, readFiles(t, all.tree)); diff != "" {
		t.Fatalf("a tree changed:\n%s", diff)
	}
}
