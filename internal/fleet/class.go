package fleet

import (
	"slices"

	"tenantset.dev/tenantset/internal/diag"
)

func (r *resolver) class(name string) (Layer, bool) {
	for _, class := range r.shared.from(ClassLevel) {
		if name != "" && class.Settings.Name == name {
			return class, true
		}
	}
	return Layer{}, false
}

func (r *resolver) checkClassNames() {
	names := r.newNames("class")
	for _, class := range r.shared.from(ClassLevel) {
		names.claim(class.At.Child("name"), class.Settings.Name)
	}
}

// checkClassChoice checks a layer's `class` as written.
func (r *resolver) checkClassChoice(layer Layer) {
	name := layer.Settings.Class
	switch _, found := r.class(name); {
	case name == "":
	case layer.Level == ClassLevel:
		r.Fail(layer.At.Child("class"), "put what classes have in common in spec.defaults",
			"a class cannot inherit from another")
	case !found:
		known := namesOf(r.shared.from(ClassLevel), func(class Layer) string { return class.Settings.Name })
		r.Fail(layer.At.Child("class"), diag.Suggest(name, known, "declare it in spec.classes"),
			"no class is named %.80q", name)
	}
}

// setAsideUnusedClasses lets a class name what only some clusters have, such as a release, as long as no tenant on the
// other clusters has that class.
func (r *resolver) setAsideUnusedClasses() {
	unused := map[string]bool{}
	for _, class := range r.shared.from(ClassLevel) {
		isUsed := slices.ContainsFunc(r.fleet.Tenants, func(tenant *ResolvedTenant) bool {
			return tenant.Layers.from(ClassLevel)[0].Settings == class.Settings
		})
		unused[class.At.String()] = !isUsed
		if isOnlyHere := !r.fleet.Input.WrittenAt(class.At).IsForAllClusters(); isOnlyHere && !isUsed {
			r.Warn(class.At.Child("name"), "to change a class on this cluster, give its name as spec.classes has it",
				"declares a new class %s, which no tenant on the cluster has", class.Settings.Name)
		}
	}
	r.setAside(func(problem diag.Problem) bool {
		at := problem.At
		for at != nil && !unused[at.String()] {
			at = at.Parent()
		}
		// What the cluster's own entry says is wrong here or nowhere.
		return at != nil && r.fleet.Input.WrittenAt(problem.At).IsForAllClusters()
	})
}
