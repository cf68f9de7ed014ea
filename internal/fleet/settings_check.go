package fleet

import (
	"maps"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// SettingKeys is the keys that an operator reads, each with those below it. Below an empty one, any key may be read.
type SettingKeys map[string]SettingKeys

// checkSettingKeys warns of settings that the operator never reads.
func (r *resolver) checkSettingKeys(release *Release, tuning v1alpha1.Tuning, at *diag.Path) {
	if tuning.Settings != nil && release.SettingsIn == release.Builtin.SettingsIn {
		r.compareKeys(release, at.Child("settings"), manifest.Value(tuning.Settings), release.Builtin.Upstream.Settings)
	}
}

func (r *resolver) compareKeys(release *Release, at *diag.Path, settings *yaml.Node, known SettingKeys) {
	if len(known) == 0 {
		return
	}
	names := slices.Sorted(maps.Keys(known))
	for key, value := range manifest.Fields(settings) {
		i := slices.IndexFunc(names, func(name string) bool {
			return name == key || release.Builtin.Upstream.SettingsIgnoreCase && strings.EqualFold(name, key)
		})
		switch {
		case i >= 0:
			r.compareKeys(release, at.Child(key), value, known[names[i]])
		// An install of the user's own may be of a fork that reads more.
		case release.Source == "" || diag.Closest(key, names) != "":
			r.Warn(at.Child(key), diag.Suggest(key, names, "remove it"),
				"has no effect, since %s reads no such setting", release.ProfileName)
		}
	}
}
