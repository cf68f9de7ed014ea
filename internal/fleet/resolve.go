package fleet

import (
	"cmp"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/input"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// resolver defaults and validates a decoded TenantSet in one pass, since most
// checks need the resolved value. It goes on after an error.
type resolver struct {
	diag.Collector
	fleet    *Fleet
	builtins map[string]BuiltinProfile
	// shared is the defaults and all classes. It is no chain, but the layers to check once for all tenants.
	shared Layers
	// owners is the tenant of each namespace. It is filled in by resolveTenants.
	owners map[string]*ResolvedTenant
	// selecting is the rollouts, of any cluster, whose selectors are valid.
	selecting []*Rollout
	// ifEverywhere is the problems that count only if every cluster has them.
	ifEverywhere diag.Problems
	// lacksGPUCounts says that a number of GPUs failed the schema.
	lacksGPUCounts bool
}

func resolve(set *input.Set, builtins map[string]BuiltinProfile) *resolver {
	fleet := &Fleet{Name: set.Name, Spec: set.Spec, Input: set, OffCluster: map[string]*diag.Path{}}
	r := &resolver{fleet: fleet, builtins: builtins, owners: map[string]*ResolvedTenant{}}
	fleet.namespaceOwners = r.owners
	r.shared = sharedLayers(&fleet.Spec)
	fleet.shared, fleet.Defaults = r.shared, r.shared.below(ClassLevel)
	r.resolveSet()
	r.resolveReleases()
	r.resolveRollouts()
	r.resolveEtcdClusters()
	r.checkClassNames()
	r.resolveTenants()
	r.checkPlacement()
	r.checkSelectors()
	r.resolveNetwork()
	r.resolveEgress()
	r.resolveGuardrails()
	r.resolveGPUs()
	r.checkSubjects()
	r.checkSharedCluster()
	r.checkEtcdPlacements()
	r.checkMoves()
	r.resolveDelivery()
	r.resolveApps()
	r.checkPlatformOwners()
	r.setAsideUnusedClasses()
	r.warnOfNoEffect()
	return r
}

func (r *resolver) resolveSet() {
	spec := &r.fleet.Spec
	r.check(dnsLabel, diag.NewPath("metadata", "name"), r.fleet.Name)
	r.checkIfGiven(dnsLabel, diag.Spec("adminNamespace"), spec.AdminNamespace)
	if len(spec.Clusters) == 0 {
		r.checkIfGiven(dnsLabel, diag.Spec("clusterID"), spec.ClusterID)
	}
	r.checkIfGiven(dnsLabel, diag.Spec("renamedFrom"), spec.RenamedFrom)
	spec.Platform = cmp.Or(spec.Platform, v1alpha1.Kubernetes)
	spec.AdminNamespace = cmp.Or(spec.AdminNamespace,
		manifest.TruncateWithHash("tenantset-"+r.fleet.Name, manifest.MaxLabelLength))
	if isPlatformNamespace(spec.AdminNamespace) {
		r.Fail(diag.Spec("adminNamespace"), "give it a namespace of its own",
			"%s belongs to the platform", spec.AdminNamespace)
	}
	r.checkImages(spec.Images, diag.Spec("images"))
}

func (r *resolver) checkImages(images v1alpha1.Images, path *diag.Path) {
	r.checkIfGiven(imageName, path.Child("tenantset"), images.TenantSet)
	mirrored := map[string]bool{}
	for i, mirror := range images.Mirrors {
		entry := path.Child("mirrors").Index(i)
		r.check(imagePrefix, entry.Child("from"), mirror.From)
		r.check(imagePrefix, entry.Child("to"), mirror.To)
		if mirrored[mirror.From] {
			r.Fail(entry.Child("from"), "keep one entry", "%s has two mirrors", mirror.From)
		}
		mirrored[mirror.From] = true
	}
	for i, secret := range images.PullSecrets {
		r.check(objectName, path.Child("pullSecrets").Index(i).Child("name"), secret.Name)
	}
}
