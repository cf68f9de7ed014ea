package randomset

import (
	"k8s.io/apimachinery/pkg/runtime"
	"pgregory.net/rapid"

	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// ClusterRead is the one resource that a drawn release's clusterReads names.
const ClusterRead = "gadgetclasses"

// gadgetReleases makes one or two operators of the one install, so that they can meet in a namespace.
func gadgetReleases(t *rapid.T) []v1alpha1.Operator {
	gadgets := v1alpha1.Operator{Name: "gadgets", Source: installFile, OwnsCRDs: new(true), Profile: drawProfile(t)}
	if gadgets.Watch.List {
		gadgets.ControllerPer = oneOf(t, v1alpha1.PerTenant, v1alpha1.PerNamespace)
	}
	if gadgets.Instances != nil {
		gadgets.InstanceID = maybe(t, "blue")
	}
	other := v1alpha1.Operator{Name: "other-gadgets", Source: installFile, Profile: v1alpha1.Profile{
		Watch: &v1alpha1.Watch{Env: "WATCH_NAMESPACE"}, NamePrefix: "other-", Pods: drawPods(t, "other-gadget"),
	}}
	return oneOf(t, []v1alpha1.Operator{gadgets}, []v1alpha1.Operator{gadgets, other})
}

// externalReleases describes an operator that has no built-in profile and is installed once for the cluster.
func externalReleases(t *rapid.T) []v1alpha1.Operator {
	return []v1alpha1.Operator{{Name: "sprockets", Profile: v1alpha1.Profile{
		ExternalOnly:       true,
		CustomResources:    []string{"sprockets.example.com"},
		Pods:               drawPods(t, "sprocket"),
		ExternalController: maybe(t, new(drawWorkload(t, "sprockets-system", "sprockets"))),
	}}}
}

// drawProfile draws a profile of the install in gadgets.yaml.
func drawProfile(t *rapid.T) v1alpha1.Profile {
	profile := v1alpha1.Profile{
		Watch:              drawWatch(t),
		PerNamespace:       []v1alpha1.ObjectReference{{Kind: "ServiceAccount", Name: "worker"}},
		ClusterReads:       maybe(t, []string{ClusterRead + ".example.com"}),
		KeepClusterRoles:   rarely(t, []string{"gadget-runner"}),
		WebhookCertificate: maybe(t, &v1alpha1.WebhookCertificate{SecretName: "webhook-server-cert"}),
		Reviewed:           maybe(t, true),
		AcceptedWarnings:   rarely(t, []string{"without nodes"}),
		FenceLabel:         rarely(t, "example.com/own-gadgets"),
		Exclusive:          rarely(t, true),
		UsesEtcd:           rarely(t, true),
		CustomResources:    rarely(t, []string{"gizmos.example.com"}),
		Pods:               drawPods(t, "gadget"),
		Options:            maybe(t, []v1alpha1.Option{drawOption(t)}),
		SettingsIn: oneOf(t, nil, &v1alpha1.SettingsPlace{ConfigMap: "gadgets"},
			&v1alpha1.SettingsPlace{ConfigMap: "gadgets", File: "config.yaml", PullSecrets: "pullSecrets"}),
		RuntimeKind: rarely(t, &v1alpha1.RuntimeKind{
			APIVersion: "example.com/v1", Kind: "Gadget", ClusterKind: maybe(t, "ClusterGadget"),
		}),
		Instances: rarely(t, &v1alpha1.Instances{
			Label: "example.com/instance", Env: "INSTANCE", LockFlag: maybe(t, "--lock-name"),
			Common: maybe(t, []v1alpha1.ObjectReference{{Kind: "Secret", Name: "gadgets-state"}}),
		}),
	}
	if profile.SettingsIn != nil && profile.Options != nil {
		profile.Options[0].Settings = object(`{"mode": "on"}`)
	}
	drawInstallEdits(t, &profile)
	return profile
}

func drawWatch(t *rapid.T) *v1alpha1.Watch {
	watch := oneOf(t,
		v1alpha1.Watch{Flag: "--namespaces", List: true},
		v1alpha1.Watch{Env: "WATCH_NAMESPACE", List: true},
		v1alpha1.Watch{BooleanFlag: "--namespaced"},
		v1alpha1.Watch{ConfigMap: &v1alpha1.WatchLine{Name: "gadgets", Setting: "namespace"}},
		v1alpha1.Watch{List: true, ConfigMap: &v1alpha1.WatchLine{
			Name: "gadgets", Setting: "watched", Files: []string{"config.yaml", "flat.conf"}, Unquoted: []string{"flat.conf"},
		}},
	)
	watch.Workloads, watch.Container = rarely(t, []string{"gadgets"}), rarely(t, "manager")
	return &watch
}

// convertedCRD needs a conversionService.
const convertedCRD = `{"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
	"metadata": {"name": "doodads.example.com"},
	"spec": {"group": "example.com", "scope": "Namespaced", "names": {"kind": "Doodad", "plural": "doodads"},
		"versions": [{"name": "v1", "served": true, "storage": true, "schema": {"openAPIV3Schema": {"type": "object"}}}],
		"conversion": {"strategy": "Webhook", "webhook": {"conversionReviewVersions": ["v1"],
			"clientConfig": {"service": {"name": "gadgets", "namespace": "gadgets-system"}}}}}}`

func drawInstallEdits(t *rapid.T, profile *v1alpha1.Profile) {
	profile.SetFlags = maybe(t, []v1alpha1.Assignment{
		{Name: "--home", Value: "$(tenantset.namespace)", Workload: maybe(t, "gadgets"), Container: maybe(t, "manager")},
		{Name: "--bare", Workload: "absent", Optional: true},
	})
	profile.RemoveFlags = rarely(t, []string{"--lock-namespace"})
	profile.SetEnv = maybe(t, []v1alpha1.Assignment{{Name: "FIXED", Value: awkwardText(t)}})
	profile.Drop = rarely(t, []v1alpha1.ObjectReference{
		{Kind: "ClusterRole", Name: "gadgets-view"}, {Kind: "Service", Name: "absent", Optional: true},
	})
	profile.Patches = rarely(t, []v1alpha1.Patch{
		{Patch: "{kind: Deployment, metadata: {name: gadgets}, spec: {minReadySeconds: 5}}"},
	})
	profile.Objects = maybe(t, []runtime.RawExtension{*object(
		`{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "extra"}, "data": {"at": "$(tenantset.here)"}}`,
	)})
	if rarely(t, true) {
		profile.Objects = append(profile.Objects, *object(convertedCRD))
		profile.ConversionService = &v1alpha1.ConversionService{Namespace: "converters", Name: "doodads", Certificate: "on"}
	}
}

func drawOption(t *rapid.T) v1alpha1.Option {
	option := v1alpha1.Option{
		When:        oneOf(t, "", v1alpha1.OnOpenShift, v1alpha1.WithSidecars, v1alpha1.WithReloader, v1alpha1.WithGateway),
		Env:         maybe(t, map[string]string{"OPTION": awkwardText(t)}),
		RemoveEnv:   maybe(t, []string{"LOG_LEVEL"}),
		PodLabels:   maybe(t, map[string]string{"example.com/option": awkwardLabel(t)}),
		Annotations: maybe(t, map[string]string{"example.com/option": awkwardText(t)}),
		Rules: maybe(t, []v1alpha1.Rule{
			{APIGroups: []string{"batch"}, Resources: []string{"jobs"}, Verbs: []string{"list", "create"}},
		}),
	}
	if option.When == "" {
		option.WhenEnv = "JOBS_ENABLED"
	}
	return option
}

// drawPods always has a port to share.
func drawPods(t *rapid.T, name string) []v1alpha1.PodGroup {
	group := v1alpha1.PodGroup{
		Name:        "worker",
		PodLabels:   map[string]string{"example.com/kind": name},
		LabelKey:    rarely(t, "example.com/"+name),
		OutsideMesh: rarely(t, true),
		Serves:      []v1alpha1.ServedPorts{{Ports: []v1alpha1.Port{7000}, To: []v1alpha1.CallerKind{v1alpha1.ToShares}}},
	}
	group.PlaintextExcept = rarely(t, []v1alpha1.Port{7000, 7001})
	for _, served := range []v1alpha1.ServedPorts{
		{Ports: []v1alpha1.Port{7001}, To: []v1alpha1.CallerKind{v1alpha1.ToManagementShares, v1alpha1.ToOperator}},
		{Ports: []v1alpha1.Port{7004}, To: []v1alpha1.CallerKind{v1alpha1.ToGatewayShares}},
		{Ports: []v1alpha1.Port{7002}, To: []v1alpha1.CallerKind{v1alpha1.ToPeers}},
		{Ports: []v1alpha1.Port{7003}, To: []v1alpha1.CallerKind{v1alpha1.ToMonitoring}, Path: "/metrics"},
		{Ports: []v1alpha1.Port{8012}, To: []v1alpha1.CallerKind{v1alpha1.ToActivator, v1alpha1.ToGateways}, Knative: true},
		{Ports: []v1alpha1.Port{9090}, To: []v1alpha1.CallerKind{v1alpha1.ToAutoscaler}, Knative: true, Path: "/metrics"},
		{Ports: []v1alpha1.Port{8022}, To: []v1alpha1.CallerKind{v1alpha1.ToKubelet}, Knative: true, Path: "/drain"},
	} {
		if rarely(t, true) {
			group.Serves = append(group.Serves, served)
		}
	}
	return []v1alpha1.PodGroup{group}
}
