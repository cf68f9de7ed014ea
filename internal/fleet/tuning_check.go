package fleet

import (
	"reflect"
	"slices"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/validate/apirules"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

func (r *resolver) checkTuning(release *Release, tuning v1alpha1.Tuning, path *diag.Path) {
	if release.Install == v1alpha1.External {
		if !reflect.ValueOf(tuning).IsZero() {
			r.Fail(path, "set these on the cluster-wide install",
				"%s is External, so the TenantSet cannot set its version, resources or settings", release.Name)
		}
		return
	}
	if r.checkIfGiven(imageTag, path.Child("version"), tuning.Version) {
		r.checkVersion(release, tuning, path)
	}
	if tuning.ControllerPer == v1alpha1.PerTenant && release.Watch != nil && !release.Watch.List {
		r.Fail(path.Child("controllerPer"),
			"use Namespace, or set watch.list if the operator does accept a list of namespaces",
			"a %s controller cannot watch several namespaces", release.ProfileName)
	}
	if tuning.Settings != nil && release.SettingsIn == nil {
		r.Fail(path.Child("settings"), "use env or patches, or name the ConfigMap in settingsIn",
			"%s has no ConfigMap for settings", release.ProfileName)
	}
	r.checkSettingKeys(release, tuning, path)
	if tuning.Runtimes != nil && release.RuntimeKind == nil {
		r.Fail(path.Child("runtimes"), "remove it", "%s has no runtimes", release.ProfileName)
	}
	for i, entry := range tuning.Runtimes {
		r.check(objectName, path.Child("runtimes").Index(i).Child("name"), entry.Name)
	}
	for name := range sortedEntries(tuning.Env) {
		r.check(variableName, path.Child("env", name), name)
		if release.fixesVariable(name) {
			r.Fail(path.Child("env", name), "remove it", "is set by the profile, to confine the operator")
		}
	}
	r.checkAmounts(path.Child("resources", "requests"), tuning.Resources.Requests)
	r.checkAmounts(path.Child("resources", "limits"), tuning.Resources.Limits)
	r.Add(apirules.Scheduling(path.Child("scheduling"), tuning.Scheduling.Tolerations, tuning.Scheduling.Affinity)...)
	r.checkLabels(path.Child("scheduling", "nodeSelector"), tuning.Scheduling.NodeSelector)
	r.checkIfGiven(objectName, path.Child("scheduling", "priorityClassName"), tuning.Scheduling.PriorityClassName)
}

func (r *Release) fixesVariable(name string) bool {
	return slices.ContainsFunc(r.SetEnv, func(set v1alpha1.Assignment) bool { return set.Name == name }) ||
		r.Watch != nil && r.Watch.Env == name || r.Instances != nil && r.Instances.Env == name
}
