package manifest

import (
	"iter"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// The units that are not tenants. No tenant may take these names.
const (
	SharedUnit   = "shared"
	DeliveryUnit = "delivery"
)

// TenantsFolder holds the tenants' units in a tree.
const TenantsFolder = "tenants"

// Folder returns where a unit lies in a tree.
func Folder(unit string) string {
	if unit == SharedUnit || unit == DeliveryUnit {
		return unit
	}
	return TenantsFolder + "/" + unit
}

// Unit is what one Argo CD Application or Flux Kustomization applies.
type Unit struct {
	// Name is SharedUnit, DeliveryUnit or a tenant's name.
	Name       string
	Components []Component
	// Folders must exist in a tree even while no component lies in them.
	Folders []string
}

// Component is the objects of one concern, which share a file in a tree.
type Component struct {
	// Name is the file's name without its extension. A component in a folder,
	// "groups/3/name", is applied by one of the unit's own objects.
	Name    string
	Objects []*yaml.RNode
}

// Add appends objects to the named component. No component is ever empty.
func (u *Unit) Add(component string, objects ...*yaml.RNode) {
	if len(objects) == 0 {
		return
	}
	i := slices.IndexFunc(u.Components, func(c Component) bool { return c.Name == component })
	if i < 0 {
		i = len(u.Components)
		u.Components = append(u.Components, Component{Name: component})
	}
	u.Components[i].Objects = append(u.Components[i].Objects, objects...)
}

// Objects returns all of a unit's objects in apply order.
func (u *Unit) Objects() []*yaml.RNode {
	var stages [StageCustom + 1][]*yaml.RNode
	for object := range u.All() {
		stage := StageOf(object)
		stages[stage] = append(stages[stage], object)
	}
	return slices.Concat(stages[:]...)
}

// Remove takes objects out of the unit, with the components that this leaves empty, and returns them.
func (u *Unit) Remove(unwanted func(*yaml.RNode) bool) (removed []*yaml.RNode) {
	for i := range u.Components {
		u.Components[i].Objects = slices.DeleteFunc(u.Components[i].Objects, func(object *yaml.RNode) bool {
			if !unwanted(object) {
				return false
			}
			removed = append(removed, object)
			return true
		})
	}
	u.Components = slices.DeleteFunc(u.Components, func(c Component) bool { return len(c.Objects) == 0 })
	return removed
}

// All yields a unit's objects, component by component.
func (u *Unit) All() iter.Seq[*yaml.RNode] {
	return func(yield func(*yaml.RNode) bool) {
		for _, component := range u.Components {
			for _, object := range component.Objects {
				if !yield(object) {
					return
				}
			}
		}
	}
}
