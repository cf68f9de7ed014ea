package operator

import (
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/patch"
	"tenantset.dev/tenantset/internal/placeholder"
	"tenantset.dev/tenantset/internal/validate/apirules"
)

// sampleValue fills every placeholder while a template is checked, once for all of its copies.
const sampleValue = "sample-value"

func withSampleValues(object *yaml.RNode) *yaml.RNode {
	return yaml.NewRNode(manifest.NewCopier(object.YNode(), placeholder.In).Copy(func(text string) string {
		filled, err := placeholder.Replace(text, func(string) (string, error) { return sampleValue, nil })
		if err != nil {
			return sampleValue
		}
		return filled
	}))
}

// forAnyValue leaves out the problems that a tenant's real value might not have.
func forAnyValue(problems diag.Problems) diag.Problems {
	return slices.DeleteFunc(problems, func(problem diag.Problem) bool {
		return strings.Contains(problem.Message, sampleValue)
	})
}

// checkPatched reports what the API server would refuse because of the release's patches.
func (c *compiler) checkPatched(change patch.Change) {
	c.Add(forAnyValue(change.Refusals(withSampleValues))...)
}

// checkAccepted reports what the API server would refuse in the install itself. The tests cover a built-in one.
func (c *compiler) checkAccepted() {
	release := c.release
	if release.Source == "" && len(release.Objects) == len(release.Builtin.Objects) {
		return
	}
	for _, object := range slices.Concat(c.objects, c.shared) {
		for _, problem := range forAnyValue(apirules.Check(nil, withSampleValues(object))) {
			at := c.sourceAt()
			if c.origins[object].place == "" && len(release.Objects) > len(release.Builtin.Objects) {
				at = release.At.Child("objects")
			}
			if !problem.Warning {
				c.Fail(at, "change it there or with a patch on the release: "+problem.Remedy,
					"the API server would refuse %s: %s: %s",
					c.describe(object), problem.Field, problem.Message)
			}
		}
	}
}

// writtenAt returns where a field of the tuning is written: in the release, unless the choice has changed it.
func (u *tuner) writtenAt(field string, tuned, ofRelease any) *diag.Path {
	if reflect.DeepEqual(tuned, ofRelease) {
		return u.Release.At.Child(field)
	}
	return u.path.Child(field)
}

func (u *tuner) resourcesAt() *diag.Path {
	return u.writtenAt("resources", u.Tuning.Resources, u.Release.Resources)
}

func (u *tuner) settingsAt() *diag.Path {
	return u.writtenAt("settings", u.Tuning.Settings, u.Release.Settings)
}

// checkResources comes after the tuning's requests and limits are laid over the install's, since the rules join them.
func (u *tuner) checkResources(_ *yaml.RNode, container *yaml.Node) {
	var resources corev1.ResourceRequirements
	if u.Problems.Err() == nil && len(u.Tuning.Resources.Requests)+len(u.Tuning.Resources.Limits) > 0 &&
		manifest.Decode(manifest.Get(container, "resources"), &resources) == nil {
		u.Add(apirules.Resources(u.resourcesAt(), resources)...)
	}
}

// checkRuntime takes the path of an entry of runtimes, whose spec is the object's.
func (u *tuner) checkRuntime(at *diag.Path, object *yaml.RNode) {
	u.Add(forAnyValue(apirules.Check(at, withSampleValues(object)))...)
}

// checkSettingsSize finds settings that no ConfigMap can hold.
func (u *tuner) checkSettingsSize() {
	settings := u.Tuning.Settings
	if settings != nil && len(settings.Raw) > corev1.MaxSecretSize/8 && u.Problems.Err() == nil {
		configMap := u.find(u.settingsMap())
		u.Add(apirules.About(configMap, u.settingsAt(), apirules.Check(nil, withSampleValues(configMap))...)...)
	}
}
