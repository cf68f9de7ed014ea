package fleet

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

func (r *resolver) resolveReleases() {
	names := r.newNames("release")
	for i, operator := range r.fleet.Spec.Operators {
		release := &Release{Operator: operator, At: diag.Spec("operators").Index(i), ReviewedHere: operator.Reviewed}
		names.claim(release.At.Child("name"), release.Name)
		r.checkIfGiven(dnsLabel, release.At.Child("profile"), release.ProfileName)
		release.ProfileName = cmp.Or(release.ProfileName, release.Name)
		release.Builtin = r.builtins[release.ProfileName]
		release.Profile = joinProfiles(release.Builtin.Profile, operator.Profile)
		if release.ExternalOnly && release.Install == v1alpha1.Namespaced {
			r.Fail(release.At.Child("install"), "install it once for the cluster and use install: External",
				"%s has no way to watch only some namespaces", release.ProfileName)
		}
		release.Install = cmp.Or(release.Install, v1alpha1.Namespaced)
		if release.ExternalOnly {
			release.Install = v1alpha1.External
		}
		r.checkProfile(operator.Profile, release.At)
		r.checkPods(operator.Profile, release.At)
		r.checkInstall(release)
		r.checkTuning(release, release.Tuning, release.At)
		r.fleet.Releases = append(r.fleet.Releases, release)
	}
	slices.SortStableFunc(r.fleet.Releases, func(a, b *Release) int { return cmp.Compare(a.Name, b.Name) })
}

// checkInstall checks that a release has what its way of installing needs, and nothing that it would ignore.
func (r *resolver) checkInstall(release *Release) {
	at := release.At
	_, isBuiltin := r.builtins[release.ProfileName]
	described := release.Source != "" ||
		release.Install == v1alpha1.External && len(release.CustomResources)+len(release.Pods) > 0
	builtinNames := slices.Sorted(maps.Keys(r.builtins))
	switch {
	case !isBuiltin && !described:
		r.Fail(at.Child("profile"), diag.Suggest(release.ProfileName, builtinNames,
			"set source and watch, which describe the operator"),
			"there is no built-in profile %q", release.ProfileName)
	case release.Install == v1alpha1.External:
		if release.Source != "" || len(release.Patches) > len(release.Builtin.Patches) || release.InstanceID != "" {
			r.Fail(at, "install the operator once for the cluster, and remove those fields",
				"%s is External, so it takes no source, patches or instanceID", release.Name)
		}
	case release.Source == "" && !release.Builtin.HasInstall:
		r.Fail(at.Child("source"), "save upstream's install in the repository and give its path",
			"the %s profile has no built-in manifests", release.ProfileName)
	case release.Watch == nil:
		remedy := "name the flag or variable that limits it to a namespace, or install it once and use install: External"
		if meant := diag.Closest(release.ProfileName, builtinNames); meant != "" {
			remedy = "set profile: " + meant + ", or " + remedy
		}
		r.Fail(at.Child("watch"), remedy,
			"%s has no watch field, so every tenant's copy would act on all namespaces", release.Source)
	}
	if strings.Contains(release.Source, ":") || strings.Contains(release.Source, `\`) || path.IsAbs(release.Source) {
		r.Fail(at.Child("source"), "save the install in the repository and give a relative path with forward slashes",
			"%.80q is not a path inside the repository", release.Source)
	}
	if r.checkIfGiven(dnsLabel, at.Child("instanceID"), release.InstanceID) && release.Instances == nil {
		r.Fail(at.Child("instanceID"), "remove it, or describe how in the instances field",
			"%s cannot run more than once in a namespace", release.ProfileName)
	}
}

func (r *resolver) release(name string) *Release {
	if i := slices.IndexFunc(r.fleet.Releases, func(release *Release) bool { return release.Name == name }); i >= 0 {
		return r.fleet.Releases[i]
	}
	return nil
}

// findRelease is release, and reports a name that none has.
func (r *resolver) findRelease(name string, at *diag.Path) *Release {
	release := r.release(name)
	if release == nil {
		known := namesOf(r.fleet.Releases, func(release *Release) string { return release.Name })
		r.Fail(at, diag.Suggest(name, known, "declare it in spec.operators"), "no release is named %.80q", name)
	}
	return release
}

// checkChoices checks one list of operators as written.
func (r *resolver) checkChoices(choices []v1alpha1.OperatorChoice, at *diag.Path) {
	var chosen []*Release
	for i, choice := range choices {
		entry := at.Index(i)
		release := r.findRelease(choice.Name, entry.Child("name"))
		if release == nil {
			continue
		}
		if j := slices.IndexFunc(chosen, release.competesWith); j >= 0 {
			r.Fail(entry.Child("name"), "keep one of them, or give one release an instanceID",
				"%s and %s would both reconcile the namespace's %s objects", chosen[j].Name, release.Name, release.ProfileName)
		}
		chosen = append(chosen, release)
		r.checkTuning(release, choice.Tuning, entry)
		if release.Install == v1alpha1.External && len(choice.Patches) > 0 {
			r.Fail(entry.Child("patches"), "remove them", "%s is External, so it has nothing to patch", release.Name)
		}
	}
}

func (a *Release) competesWith(b *Release) bool {
	return a.ProfileName == b.ProfileName && (a.InstanceID == b.InstanceID || a.Install != b.Install)
}

func (r *resolver) chooseOperators(tenant *ResolvedTenant, layers Layers) []*ResolvedOperator {
	choices, at := r.nearestChoices(layers)
	choices, rollouts := r.rollOut(tenant, choices, at)
	var operators []*ResolvedOperator
	for i, choice := range choices {
		if release := r.release(choice.Name); release != nil {
			operators = append(operators, &ResolvedOperator{
				Release: release, Tuning: joinTunings(release.Tuning, choice.Tuning), Patches: choice.Patches, At: at.Index(i),
				Rollouts: rollouts[i],
			})
		}
	}
	slices.SortFunc(operators, func(a, b *ResolvedOperator) int {
		return cmp.Or(cmp.Compare(a.Release.ProfileName, b.Release.ProfileName),
			cmp.Compare(a.Release.InstanceID, b.Release.InstanceID))
	})
	return operators
}

func (r *resolver) nearestChoices(layers Layers) ([]v1alpha1.OperatorChoice, *diag.Path) {
	choices, at := nearestList(layers, func(s *settings) []v1alpha1.OperatorChoice { return s.Operators })
	if choices != nil {
		return choices, at.Child("operators")
	}
	switch releases := r.fleet.Releases; len(releases) {
	case 0:
		// Plain Jobs on GPUs need no operator.
		if len(r.fleet.Spec.GPUPools) == 0 {
			r.Fail(diag.Spec("operators"), "list at least one, such as {name: modelmesh}", "has no releases")
		}
	case 1:
		return []v1alpha1.OperatorChoice{{Name: releases[0].Name}}, diag.Spec("operators")
	default:
		r.Fail(at.Child("operators"), "choose from spec.operators here or in spec.defaults; [] means none",
			"is required, since spec.operators has several releases")
	}
	return nil, nil
}

// assignControllers decides in which namespaces copies of each release run, and what they watch.
func assignControllers(tenant *ResolvedTenant) {
	controllers := map[*Release]*ResolvedOperator{}
	for _, namespace := range tenant.Namespaces {
		for _, operator := range namespace.Operators {
			if namespace.State != v1alpha1.Active || operator.Release.Install == v1alpha1.External {
				continue
			}
			controller := operator
			if operator.Tuning.ControllerPer == v1alpha1.PerTenant {
				controller = cmp.Or(controllers[operator.Release], operator)
				controllers[operator.Release] = controller
			}
			controller.Watches = append(controller.Watches, namespace.Name)
			slices.Sort(controller.Watches[1:])
		}
	}
}

// checkSharedCluster checks what releases and tenants mean for each other across the cluster.
func (r *resolver) checkSharedCluster() {
	running := map[string]string{}
	for namespace := range r.fleet.Namespaces() {
		for _, operator := range namespace.Operators {
			if len(operator.Watches) > 0 {
				running[operator.Release.ProfileName] = namespace.Name
			}
		}
	}
	for _, release := range r.fleet.Releases {
		namespace, runs := running[release.ProfileName]
		if runs && release.Exclusive && release.Install == v1alpha1.External {
			r.Fail(release.At.Child("install"),
				"stop the cluster-wide controller and remove this release, or keep those tenants Staged until then",
				"a cluster-wide %s deletes the objects of the copy in namespace %s", release.ProfileName, namespace)
		}
		if service := release.ConversionService; service != nil && r.owners[service.Namespace] != nil {
			r.Fail(release.At.Child("conversionService", "namespace"), "run it in a non-tenant namespace",
				"%s belongs to a tenant, which would see every other tenant's objects", service.Namespace)
		}
	}
}
