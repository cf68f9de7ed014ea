// Package validate finds what is wrong in a fleet's finished objects, which the input alone does not show.
//
// To check one object as the API server would, call apirules.Check.
package validate

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/fleet"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/operator"
	"tenantset.dev/tenantset/internal/patch"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

const prefixRemedy = "give one of the releases a namePrefix"

// Validator checks one fleet. It is safe for concurrent use.
type Validator struct {
	fleet    *fleet.Fleet
	releases *operator.Releases
}

// New returns the validator of a fleet and its compiled releases.
func New(resolved *fleet.Fleet, releases *operator.Releases) Validator {
	return Validator{resolved, releases}
}

// Fleet finds what no single tenant's objects show.
func (v Validator) Fleet() diag.Problems { return append(v.checkClusterNames(), v.checkMirrors()...) }

// checkClusterNames finds copies in two namespaces whose cluster-scoped objects get one name,
// as "a-b" in "c" and "a" in "b-c" do.
func (v Validator) checkClusterNames() diag.Problems {
	var found diag.Collector
	owners := make(map[manifest.ID]*fleet.ResolvedOperator, 2*len(v.fleet.Tenants))
	for namespace := range v.fleet.Namespaces() {
		for _, choice := range namespace.Operators {
			if len(choice.Watches) == 0 {
				continue
			}
			for _, id := range v.releases.Templates[choice.Release].ClusterNames(namespace.Name) {
				// Within a namespace, checkOneOwner reports it.
				if owner := owners[id]; owner != nil && owner.Watches[0] != namespace.Name {
					found.Fail(choice.Release.At.Child("namePrefix"), prefixRemedy, "%s in %s and %s in %s both make %s",
						owner.Release.Name, owner.Watches[0], choice.Release.Name, namespace.Name, id)
				}
				owners[id] = choice
			}
		}
	}
	return append(found.Problems, v.checkRevokedNames(owners)...)
}

// checkRevokedNames finds an emptied ClusterRoleBinding that would overwrite that of a copy in another namespace.
func (v Validator) checkRevokedNames(owners map[manifest.ID]*fleet.ResolvedOperator) diag.Problems {
	var found diag.Collector
	for namespace := range v.fleet.Namespaces() {
		for _, release := range v.fleet.ReleasesToRevoke(namespace) {
			for _, id := range v.releases.Templates[release].ClusterNames(namespace.Name) {
				if owner := owners[id]; id.Kind == "ClusterRoleBinding" && owner != nil && owner.Watches[0] != namespace.Name {
					found.Fail(release.At.Child("namePrefix"), prefixRemedy, "%s in %s and %s in %s both make %s",
						owner.Release.Name, owner.Watches[0], release.Name, namespace.Name, id)
				}
			}
		}
	}
	return found.Problems
}

// tenantCheck is the state of one call of Tenant.
type tenantCheck struct {
	Validator
	diag.Collector
	tenant  *fleet.ResolvedTenant
	unit    *manifest.Unit
	changes patch.Changes
}

// Tenant checks all of a tenant's objects after their patches. changes leads from an object to the patch at fault.
func (v Validator) Tenant(tenant *fleet.ResolvedTenant, unit *manifest.Unit, changes patch.Changes) diag.Problems {
	c := tenantCheck{Validator: v, tenant: tenant, unit: unit, changes: changes}
	for _, namespace := range tenant.Namespaces {
		c.checkSettings(namespace)
	}
	c.checkOneOwner()
	c.checkWaves()
	c.checkRoutes()
	for _, namespace := range tenant.Namespaces {
		c.checkWebhookSelectors(namespace)
		c.checkAnnotationSize(namespace)
		c.checkFilledPatches(namespace)
		c.checkQuotas(namespace)
		c.checkGPUs(namespace)
	}
	return c.Problems
}

// checkSettings finds settings for a copy that has no ConfigMap of its own to put them in.
func (c *tenantCheck) checkSettings(namespace *fleet.ResolvedNamespace) {
	for _, choice := range namespace.Operators {
		instance := operator.InstanceOf(namespace, choice)
		if choice.Tuning.Settings != nil && instance.SkipCommonObjects && len(instance.Watches) > 0 {
			c.Fail(choice.At, "give them to the release without an instanceID, or else to the one whose id comes first",
				"%s has settings, but all copies of %s in a namespace read one ConfigMap",
				choice.Release.Name, choice.Release.ProfileName)
		}
	}
}

// checkOneOwner finds two components that make one object, or have cert-manager make one Secret.
func (c *tenantCheck) checkOneOwner() {
	owners := make(map[manifest.ID]string, 48)
	reported := map[[2]string]bool{}
	claim := func(id manifest.ID, component string) {
		owner, taken := owners[id]
		owners[id] = component
		// A component may hold its Certificate's Secret too: the two write different keys.
		if pair := [2]string{owner, component}; taken && !reported[pair] && (owner != component || id.Kind != "Secret") {
			reported[pair] = true
			c.Fail(c.tenant.At, prefixRemedy, "%s and %s both make %s", owner, component, id)
		}
	}
	for _, component := range c.unit.Components {
		for _, object := range component.Objects {
			id := manifest.IDOf(object)
			claim(id, component.Name)
			if id.Kind == "Certificate" {
				secret := manifest.Text(object.YNode(), "spec", "secretName")
				claim(manifest.ID{Kind: "Secret", Namespace: id.Namespace, Name: secret}, component.Name)
			}
		}
	}
}

// checkWaves warns of the first patch that would make Argo CD wait for health again.
func (c *tenantCheck) checkWaves() {
	if delivery := c.fleet.Spec.Delivery; delivery == nil || delivery.ArgoCD == nil {
		return
	}
	for _, object := range c.unit.Objects() {
		if manifest.Annotation(object, manifest.ArgoSyncWaveAnnotation) == manifest.LastSyncWave &&
			cmp.Or(manifest.Annotation(object, manifest.ArgoHookAnnotation), "Skip") == "Skip" {
			continue
		}
		id, at := manifest.IDOf(object), diag.Spec("operators")
		if change, patched := c.changes[object]; patched {
			at = change.Last()
		}
		c.Warn(at, "remove that annotation", "gives %s %s its own sync wave or hook, so Argo CD "+
			"will take no new commit for a tenant while it waits for an unhealthy object", id.Kind, id.Name)
		return
	}
}

// checkWebhookSelectors finds a webhook whose own selector leaves out the Namespace that it is for.
func (c *tenantCheck) checkWebhookSelectors(namespace *fleet.ResolvedNamespace) {
	object := c.namespaceObject(namespace.Name)
	if object == nil || namespace.State != v1alpha1.Active {
		return
	}
	labels := manifest.TextMap(object.YNode(), "metadata", "labels")
	labels[corev1.LabelMetadataName] = namespace.Name
	for _, choice := range namespace.Operators {
		if err := c.releases.Templates[choice.Release].CheckSelectors(labels); err != nil {
			c.Fail(choice.At, "set namespaceLabels to match, or remove that selector with a patch on the release",
				"%s would check nothing in %s: %v", choice.Release.Name, namespace.Name, err)
		}
	}
}

// namespaceObject returns nil where someone else makes the Namespace.
func (c *tenantCheck) namespaceObject(name string) *yaml.RNode {
	for object := range c.unit.All() {
		if manifest.IDOf(object) == (manifest.ID{Kind: "Namespace", Name: name}) {
			return object
		}
	}
	return nil
}
