package generators

import (
	"path"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/fleet"
	"tenantset.dev/tenantset/internal/kinds"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// deliveryGroups spreads tenants, by the first digit of their hash, so that no object lists too many of them. All
// groups always exist, so that a new tenant changes nothing outside its own.
const deliveryGroups = "0123456789abcdef"

// fluxSpec has no "wait": a Kustomization that waits for an unhealthy tenant holds one
// of the controller's few workers, and so delays the others.
type fluxSpec struct {
	SourceRef          v1alpha1.FluxSource      `json:"sourceRef"`
	Path               string                   `json:"path"`
	DependsOn          []v1alpha1.NameReference `json:"dependsOn,omitempty"`
	Interval           string                   `json:"interval"`
	RetryInterval      string                   `json:"retryInterval"`
	Prune              bool                     `json:"prune"`
	DeletionPolicy     string                   `json:"deletionPolicy"`
	ServiceAccountName string                   `json:"serviceAccountName,omitempty"`
}

// addFlux puts each tenant's Kustomization in a file that no other file lists.
// A Kustomization for each group applies whatever lies in the group's folder.
func addFlux(unit *manifest.Unit, resolved *fleet.Fleet, flux *v1alpha1.Flux) {
	kustomization := func(name, folder string, dependsOn ...v1alpha1.NameReference) *yaml.RNode {
		// Flux labels what it applies with the name.
		name = manifest.TruncateWithHash(resolved.Spec.Delivery.Name+"."+name, manifest.MaxLabelLength)
		meta := metav1.ObjectMeta{Name: name, Namespace: flux.Namespace}
		return kinds.CustomObject(fluxGroup+"/v1", "Kustomization", meta, fluxSpec{
			SourceRef: flux.SourceRef, Path: "./" + folder, DependsOn: dependsOn,
			Interval: flux.Interval, RetryInterval: "1m",
			Prune: true, DeletionPolicy: "Orphan", ServiceAccountName: flux.ServiceAccountName,
		})
	}
	shared := kustomization(manifest.SharedUnit, unitPath(flux.Path, manifest.SharedUnit))
	afterShared := v1alpha1.NameReference{Name: manifest.IDOf(shared).Name}
	unit.Add("shared", shared)
	for _, digit := range deliveryGroups {
		folder := path.Join("groups", string(digit))
		unit.Folders = append(unit.Folders, folder)
		unit.Add("groups", kustomization(manifest.DeliveryUnit+"."+string(digit),
			path.Join(unitPath(flux.Path, manifest.DeliveryUnit), folder)))
	}
	for _, tenant := range resolved.Tenants {
		object := kustomization(tenant.Name, unitPath(flux.Path, tenant.Name), afterShared)
		manifest.PutLabel(object, manifest.TenantLabel, tenant.Name)
		// The prefix keeps a tenant named "kustomization" from being read as the folder's list of files.
		name := path.Join("groups", manifest.Hash(tenant.Name)[:1], "tenant-"+tenant.Name)
		unit.Components = append(unit.Components, manifest.Component{Name: name, Objects: []*yaml.RNode{object}})
	}
}
