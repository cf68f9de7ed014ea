package generators

import (
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/fleet"
	"tenantset.dev/tenantset/internal/kinds"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/objects"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// AddListed adds the user's own objects to a draft, and returns those that retirement has not taken out.
func (d *Draft) AddListed(all []objects.Listed) (added []objects.Listed) {
	for _, listed := range all {
		object := listed.Object
		if holdsUsersData(object) || isEmptyConfigMap(object) {
			preventPruning(object)
		}
		if kinds.Of(object) == "Secret" {
			preventOverwriting(object)
		}
		if isRetired(d.tenant, listed.Namespace) && !retireListed(object) {
			continue
		}
		d.labels.PutOn(object)
		if listed.Namespace != nil {
			d.add(listed.Namespace, "objects", []*yaml.RNode{object})
		} else {
			manifest.PutAnnotation(object, manifest.ClusterObjectAnnotation, "true")
			d.Unit.Add("cluster-objects", object)
		}
		added = append(added, listed)
	}
	return added
}

// isRetired reports whether a namespace is retired, or for nil whether all of the tenant's are.
func isRetired(tenant *fleet.ResolvedTenant, namespace *fleet.ResolvedNamespace) bool {
	inUse := func(namespace *fleet.ResolvedNamespace) bool { return namespace.State != v1alpha1.Retired }
	if namespace != nil {
		return !inUse(namespace)
	}
	return !slices.ContainsFunc(tenant.Namespaces, inUse)
}

// holdsUsersData reports whether deleting a listed object is known to delete what Git cannot restore.
func holdsUsersData(object *yaml.RNode) bool {
	switch kinds.Of(object) {
	case "PersistentVolumeClaim", "PersistentVolume", "Secret", "CustomResourceDefinition",
		"VolumeSnapshot", "VolumeSnapshotContent", "ObjectBucketClaim", "BucketClaim":
		return true
	case "StatefulSet":
		return manifest.Text(object.YNode(), "spec", "persistentVolumeClaimRetentionPolicy", "whenDeleted") == "Delete"
	}
	return false
}

// retireListed changes a listed object for a retired tenant, and reports whether it stays in the unit.
func retireListed(object *yaml.RNode) (stays bool) {
	if kinds.IsBinding(object) {
		removeSubjects(object)
		return true
	}
	// Either tool's mark says that the user means the object to stay.
	marked := manifest.Annotation(object, manifest.FluxPruneAnnotation) == "disabled" ||
		strings.Contains(manifest.Annotation(object, manifest.ArgoSyncOptionsAnnotation), "Prune=false")
	id := manifest.IDOf(object)
	stays = marked || isAddedTo(id) || onlyRestricts(object) || mayHoldData(id.Group)
	if stays {
		preventPruning(object)
	}
	return stays
}

// onlyRestricts reports whether an object limits the workloads that outlive a tenant, and lets no caller in.
func onlyRestricts(object *yaml.RNode) bool {
	spec := manifest.Get(object.YNode(), "spec")
	switch manifest.IDOf(object).Kind {
	case "LimitRange", "ResourceQuota", "ValidatingAdmissionPolicy", "ValidatingAdmissionPolicyBinding":
		return true
	case "NetworkPolicy":
		return len(manifest.Items(spec, "ingress")) == 0
	case "AuthorizationPolicy":
		return manifest.Text(spec, "action") == "DENY"
	}
	return false
}

// mayHoldData reports an API group that tenantset does not know, whose objects may stand for a database or a bucket.
func mayHoldData(group string) bool {
	switch strings.TrimPrefix(group, "generators.") {
	case "rbac.authorization.k8s.io", "networking.k8s.io", "gateway.networking.k8s.io", "admissionregistration.k8s.io",
		"coordination.k8s.io", "discovery.k8s.io", "flowcontrol.apiserver.k8s.io", "cert-manager.io", "external-secrets.io",
		"bitnami.com", "monitoring.coreos.com", "networking.istio.io", "security.istio.io", "route.openshift.io":
		return false
	}
	return strings.Contains(group, ".")
}
