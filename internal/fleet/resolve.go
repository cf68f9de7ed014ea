package fleet

import (
	"cmp"
	"slices"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/input"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// Load reads the one TenantSet among documents, with its Tenant documents, and resolves it. Other documents are
// ignored, and none is changed. The error is diag.Problems, with every error that the input has.
func Load(documents []manifest.Document, builtins map[string]BuiltinProfile) (*Fleet, error) {
	set, err := input.Decode(documents)
	if err != nil {
		return nil, err
	}
	fleet := &Fleet{Name: set.Name, Spec: set.Spec, Input: set}
	found := slices.DeleteFunc(resolve(fleet, builtins), set.Rejected)
	fleet.Warnings = set.Locate(slices.Concat(set.Problems, found))
	if err := fleet.Warnings.Err(); err != nil {
		return nil, err
	}
	return fleet, nil
}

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
}

func resolve(fleet *Fleet, builtins map[string]BuiltinProfile) diag.Problems {
	r := &resolver{fleet: fleet, builtins: builtins, owners: map[string]*ResolvedTenant{}}
	r.shared = sharedLayers(&fleet.Spec)
	fleet.shared = r.shared
	r.resolveSet()
	r.resolveReleases()
	r.resolveEtcdClusters()
	r.checkClassNames()
	r.resolveTenants()
	r.resolveNetwork()
	r.resolveEgress()
	r.checkSubjects()
	r.checkSharedCluster()
	r.checkEtcdPlacements()
	r.checkMoves()
	r.resolveDelivery()
	return r.Problems
}

func (r *resolver) resolveSet() {
	spec := &r.fleet.Spec
	r.check(dnsLabel, diag.NewPath("metadata", "name"), r.fleet.Name)
	r.checkIfGiven(dnsLabel, diag.Spec("adminNamespace"), spec.AdminNamespace)
	r.checkIfGiven(dnsLabel, diag.Spec("clusterID"), spec.ClusterID)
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
