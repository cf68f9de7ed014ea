package randomset

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"pgregory.net/rapid"

	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// drawReleases draws the releases of one or two operators. More would only make each render slower.
func drawReleases(t *rapid.T, set *v1alpha1.TenantSet) {
	operators := []func(*rapid.T) []v1alpha1.Operator{
		modelMeshReleases, seldonReleases, kserveReleases, gadgetReleases, externalReleases,
	}
	first := oneOf(t, 0, 0, 1, 2, 3, 3)
	second := oneOf(t, 0, 1, 2, 3, 4)
	set.Spec.Operators = operators[first](t)
	if second != first {
		set.Spec.Operators = append(set.Spec.Operators, operators[second](t)...)
	}
	drawRouteWriters(t, set)
	for i := range set.Spec.Operators {
		if release := &set.Spec.Operators[i]; !isExternal(*release) && rarely(t, true) {
			release.Tuning = drawTuning(t, *release)
		}
	}
}

// drawRouteWriters has cluster-wide operators write routes, where guardrails let them.
func drawRouteWriters(t *rapid.T, set *v1alpha1.TenantSet) {
	for i := range set.Spec.Operators {
		switch release := &set.Spec.Operators[i]; {
		case set.Spec.Guardrails == nil:
		case release.Name == "kserve":
			release.ProfileName = maybe(t, "kserve-llm")
		case release.ExternalOnly:
			release.WritesRoutes = maybe(t, true)
		}
	}
}

func writesRoutes(release v1alpha1.Operator) bool {
	return release.WritesRoutes || release.ProfileName == "kserve-llm"
}

func modelMeshReleases(t *rapid.T) []v1alpha1.Operator {
	return []v1alpha1.Operator{{Name: "modelmesh", Install: maybe(t, v1alpha1.Namespaced)}}
}

func kserveReleases(*rapid.T) []v1alpha1.Operator { return []v1alpha1.Operator{{Name: "kserve"}} }

func seldonReleases(t *rapid.T) []v1alpha1.Operator {
	const profile = "seldon-core"
	return append([]v1alpha1.Operator{{Name: "seldon", ProfileName: profile}}, oneOf(t, nil,
		[]v1alpha1.Operator{{
			Name: "seldon-next", ProfileName: profile, LicenseAccepted: true, Tuning: v1alpha1.Tuning{Version: "1.18.2"},
		}},
		[]v1alpha1.Operator{{Name: "seldon-canary", ProfileName: profile, InstanceID: "canary"}},
		[]v1alpha1.Operator{{Name: "seldon-central", ProfileName: profile, Install: v1alpha1.External}},
	)...)
}

func isExternal(release v1alpha1.Operator) bool {
	return release.Install == v1alpha1.External || release.ExternalOnly || release.Name == "kserve"
}

// compete reports whether two releases would reconcile the same objects of a namespace.
func compete(a, b v1alpha1.Operator) bool {
	return cmp.Or(a.ProfileName, a.Name) == cmp.Or(b.ProfileName, b.Name) &&
		(a.InstanceID == b.InstanceID || isExternal(a) != isExternal(b))
}

// drawOperatorChoices always chooses in the defaults, so that any layer may leave the choice out.
func drawOperatorChoices(t *rapid.T, l *layer) {
	if l.operators != nil && oneOf(t, false, false, true) {
		return
	}
	var chosen []v1alpha1.Operator
	for range oneOf(t, 1, 2, 3) {
		release := oneOf(t, l.set.Spec.Operators...)
		if slices.ContainsFunc(chosen, func(other v1alpha1.Operator) bool { return compete(release, other) }) {
			continue
		}
		chosen = append(chosen, release)
		choice := v1alpha1.OperatorChoice{Name: release.Name}
		if !isExternal(release) && rarely(t, true) {
			choice.Tuning = drawTuning(t, release)
			choice.Patches = maybe(t, []v1alpha1.Patch{drawMarkingPatch(t, l.tenant, "example.com/chosen-for")})
		}
		l.settings.Operators = append(l.settings.Operators, choice)
	}
	l.operators = l.settings.Operators
}

func drawTuning(t *rapid.T, release v1alpha1.Operator) v1alpha1.Tuning {
	tuning := v1alpha1.Tuning{
		Version:  rarely(t, "1.20"),
		Replicas: maybe(t, new(int32(2))),
		Env:      maybe(t, map[string]string{"EXTRA": awkwardText(t)}),
		Resources: rarely(t, v1alpha1.Resources{
			Requests: amount(corev1.ResourceCPU, "10m"), Limits: amount(corev1.ResourceMemory, "1Gi"),
		}),
		Scheduling:    rarely(t, drawScheduling(t)),
		ControllerPer: rarely(t, v1alpha1.PerNamespace),
	}
	if release.Watch != nil && release.Watch.List {
		tuning.ControllerPer = oneOf(t, tuning.ControllerPer, v1alpha1.PerTenant)
	}
	switch {
	case release.Name == "modelmesh":
		tuning.Settings = maybe(t, object(`{"podsPerRuntime": 1, "scaleToZero": {"enabled": false}, "metrics": null}`))
		tuning.Runtimes = maybe(t, []v1alpha1.Runtime{{Name: "triton-2.x", Spec: maybe(t, object(`{"replicas": 4}`))}})
	case release.SettingsIn != nil:
		tuning.Settings = maybe(t, object(`{"verbose": "yes"}`))
	}
	if release.RuntimeKind != nil {
		tuning.Runtimes = maybe(t, []v1alpha1.Runtime{{Name: "own", Spec: object(`{"size": "010"}`)}})
	}
	return tuning
}

func drawScheduling(t *rapid.T) v1alpha1.Scheduling {
	onLinux := corev1.NodeSelectorTerm{MatchExpressions: []corev1.NodeSelectorRequirement{
		{Key: corev1.LabelOSStable, Operator: corev1.NodeSelectorOpIn, Values: []string{"linux"}},
	}}
	return v1alpha1.Scheduling{
		NodeSelector:      maybe(t, map[string]string{"pool": awkwardLabel(t)}),
		Tolerations:       maybe(t, []corev1.Toleration{{Key: "pool", Value: awkwardLabel(t)}}),
		PriorityClassName: maybe(t, "controllers"),
		Affinity: maybe(t, &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{
			PreferredDuringSchedulingIgnoredDuringExecution: []corev1.PreferredSchedulingTerm{{Weight: 1, Preference: onLinux}},
		}}),
	}
}
