// Package randomset draws TenantSets for property tests.
//
// A set is drawn in steps, and each concern has a file with its own. To draw a new field, add it to
// the step of its concern, or write a step and list it in setSteps, tenantSteps or layerSteps.
// TestEveryFieldIsDrawn fails until then. Whatever a step draws must be valid, be accepted by an
// API server, and give audit no error.
package randomset

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"

	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// setSteps fill in a set. Each may read what those before it drew.
func setSteps() []func(*rapid.T, *v1alpha1.TenantSet) {
	return []func(*rapid.T, *v1alpha1.TenantSet){
		drawIdentity,
		drawImages,
		drawMesh,
		drawNetwork,
		drawGuardrails,
		drawGPUPools,
		drawEtcdClusters,
		drawReleases,
		drawRollouts,
		drawDelivery,
		drawDelegation,
		drawDefaults,
		drawClasses,
		drawTenants,
	}
}

// Set draws a valid TenantSet of two or three tenants, each of which names only tenants before it.
// Write puts it on disk with its other files. Example(seed) gives one outside a property.
func Set() *rapid.Generator[*v1alpha1.TenantSet] {
	return rapid.Custom(func(t *rapid.T) *v1alpha1.TenantSet {
		set := &v1alpha1.TenantSet{TypeMeta: metav1.TypeMeta{APIVersion: v1alpha1.APIVersion, Kind: v1alpha1.TenantSetKind}}
		for _, step := range setSteps() {
			step(t, set)
		}
		return set
	})
}

func drawIdentity(t *rapid.T, set *v1alpha1.TenantSet) {
	set.ObjectMeta = metav1.ObjectMeta{
		Name:        oneOf(t, "ml", "off", "2"),
		Namespace:   rarely(t, "config"),
		Labels:      rarely(t, map[string]string{"team": "platform"}),
		Annotations: rarely(t, map[string]string{"config.kubernetes.io/local-config": "true"}),
	}
	set.Spec.ClusterID = oneOf(t, "prod-eu", "yes")
	set.Spec.Platform = oneOf(t, "", v1alpha1.Kubernetes, v1alpha1.OpenShift)
	set.Spec.AdminNamespace = rarely(t, "ml-admin")
	set.Spec.RenamedFrom = rarely(t, "serving")
}

// AdminNamespace returns where a drawn set's etcd Jobs run.
func AdminNamespace(set *v1alpha1.TenantSet) string {
	if set.Spec.AdminNamespace != "" {
		return set.Spec.AdminNamespace
	}
	return "tenantset-" + set.Name
}

func drawImages(t *rapid.T, set *v1alpha1.TenantSet) {
	set.Spec.Images = v1alpha1.Images{
		TenantSet:   "registry.example.com/tenantset:v0.1.0",
		Mirrors:     rarely(t, []v1alpha1.Mirror{{From: "docker.io", To: "mirror.example.com/hub"}}),
		PullSecrets: rarely(t, []v1alpha1.NameReference{{Name: "mirror"}}),
	}
}
