package fleet

import (
	"slices"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// conditional is a field of a layer that has an effect only in some namespaces.
type conditional struct {
	field []string
	isSet func(*settings) bool
	works func(*ResolvedNamespace) bool
	// outerOnly says that warnOfIgnoredSettings covers a namespace's own layers.
	outerOnly      bool
	reason, remedy string
}

func conditionals() []conditional {
	isOurs := func(n *ResolvedNamespace) bool { return n.Owner == v1alpha1.OwnedByTenantSet }
	const notOurs, askOwner = "the TenantSet owns none of the Namespaces that it applies to",
		"have the Namespaces' owner set them"
	return []conditional{{
		field: []string{"etcd"},
		isSet: func(s *settings) bool { return s.Etcd != v1alpha1.EtcdChoice{MovedFrom: s.Etcd.MovedFrom} },
		works: func(n *ResolvedNamespace) bool {
			return slices.ContainsFunc(n.Operators, func(o *ResolvedOperator) bool { return o.Release.UsesEtcd })
		},
		reason: "none of the namespaces that it applies to has an operator that uses etcd",
		remedy: "remove it, or choose such a release",
	}, {
		field:  []string{"etcd", "adopt"},
		isSet:  func(s *settings) bool { return s.Etcd.Adopt != nil && *s.Etcd.Adopt },
		works:  func(n *ResolvedNamespace) bool { return n.Etcd == nil || n.Etcd.Cluster.HasJobs() },
		reason: "only a Job adopts a prefix, and a dedicated etcd or one with users: External has none", remedy: "remove it",
	}, {
		field: []string{"quota"}, outerOnly: true,
		isSet:  func(s *settings) bool { return len(s.Quota) > 0 },
		works:  func(n *ResolvedNamespace) bool { return n.Owner != v1alpha1.OwnedByKubeflow },
		reason: "Kubeflow owns the quota of every namespace that it applies to",
		remedy: "set it in the Profiles' resourceQuotaSpec",
	}, {
		field: []string{"namespaceLabels"}, outerOnly: true, works: isOurs, reason: notOurs, remedy: askOwner,
		isSet: func(s *settings) bool { return len(s.NamespaceLabels) > 0 },
	}, {
		field: []string{"namespaceAnnotations"}, outerOnly: true, works: isOurs, reason: notOurs, remedy: askOwner,
		isSet: func(s *settings) bool { return len(s.NamespaceAnnotations) > 0 },
	}}
}

// warnOfNoEffect finds the settings that reach nothing. It needs a sound fleet, in which every reference was followed.
func (r *resolver) warnOfNoEffect() {
	if r.Problems.Err() != nil {
		return
	}
	for _, setting := range conditionals() {
		r.warnOfUnused(setting)
	}
	for namespace := range r.fleet.Namespaces() {
		r.warnOfReplacedLabels(namespace)
	}
	// The input has no defaults filled in.
	if r.fleet.Input.Spec.Mesh.TrustDomain != "" && !r.fleet.Mesh().Identity {
		r.WarnUnused(diag.Spec("mesh", "trustDomain"), "set mesh.mode: Sidecar, or remove it",
			"has no effect, since no mesh policy is made")
	}
	if len(r.fleet.Spec.Etcd) > 0 && !slices.ContainsFunc(r.fleet.Releases, func(r *Release) bool { return r.UsesEtcd }) {
		r.WarnUnused(diag.Spec("etcd"), "remove it", "has no effect, since no release uses etcd")
	}
}

func (r *resolver) warnOfUnused(setting conditional) {
	var written []*diag.Path
	used := map[*diag.Path]bool{}
	for namespace := range r.fleet.Namespaces() {
		layers := namespace.Layers
		if setting.outerOnly {
			layers = layers[:len(layers)-len(layers.own())]
		}
		for _, layer := range layers {
			if !setting.isSet(layer.Settings) {
				continue
			}
			if _, known := used[layer.At]; !known {
				written = append(written, layer.At)
			}
			used[layer.At] = used[layer.At] || setting.works(namespace)
		}
	}
	for _, at := range written {
		if !used[at] {
			r.WarnUnused(at.Child(setting.field...), setting.remedy, "has no effect, since %s", setting.reason)
		}
	}
}

// warnOfReplacedLabels finds a Namespace label that a fence's label is written over.
func (r *resolver) warnOfReplacedLabels(namespace *ResolvedNamespace) {
	if len(namespace.Labels) == 0 {
		return
	}
	for _, fence := range namespace.FenceLabels() {
		sets := func(s *settings) bool { _, set := s.NamespaceLabels[fence]; return set }
		if value, set := namespace.Labels[fence]; set && value != namespace.Name {
			r.Warn(namespace.Layers.find(sets).At.Child("namespaceLabels", fence), "remove it",
				"has no effect in %s, where that label holds the namespace's name to keep a cluster-wide operator out",
				namespace.Name)
		}
	}
}
