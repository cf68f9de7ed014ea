package fleet

import (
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
