package schemas

import (
	"regexp"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"
)

// PodGroup is one kind of pod that an operator creates.
type PodGroup struct {
	// The group's name. It replaces a built-in group of that name.
	// +required
	Name string `json:"name"`
	// Labels that its pods carry, and no others.
	// +required
	PodLabels map[string]string `json:"podLabels"`
	// A label that all its pods carry, each with a value of its own. With mesh.mode None they are selected by it in place of podLabels. Istio cannot select that way.
	LabelKey string `json:"labelKey,omitempty"`
	// Says that the profile keeps sidecars out of these pods, so that only NetworkPolicy guards them.
	OutsideMesh bool `json:"outsideMesh,omitempty"`
	// What the pods serve to callers other than the tenant's own meshed pods.
	Serves []ServedPorts `json:"serves,omitempty"`
}

// ServedPorts is some ports, and the kinds of caller that need them.
type ServedPorts struct {
	// The pods' ports.
	// +required
	Ports []Port `json:"ports"`
	// Who calls them.
	// +required
	To []CallerKind `json:"to"`
	// Limits the platform's callers to GET on this path, where the pods have sidecars.
	Path string `json:"path,omitempty"`
	// Says that the ports exist only under Knative.
	Knative bool `json:"knative,omitempty"`
}

// CallerKind is a role in which something calls a pod. Activator, Autoscaler and Gateways are Knative's.
// Kubelet is a preStop hook that Istio does not rewrite. Monitoring is the tenant's monitoring entries.
// Operator is the cluster-wide controller of an External release. Peers is the tenant's own pods where they
// call without an identity. Shares is whoever a share names, and ManagementShares only where it sets management.
// +kubebuilder:validation:Enum=Activator;Autoscaler;Gateways;Kubelet;Monitoring;Operator;Peers;Shares;ManagementShares
type CallerKind string

// The kinds of caller.
const (
	ToActivator        CallerKind = "Activator"
	ToAutoscaler       CallerKind = "Autoscaler"
	ToGateways         CallerKind = "Gateways"
	ToKubelet          CallerKind = "Kubelet"
	ToMonitoring       CallerKind = "Monitoring"
	ToOperator         CallerKind = "Operator"
	ToPeers            CallerKind = "Peers"
	ToShares           CallerKind = "Shares"
	ToManagementShares CallerKind = "ManagementShares"
)

// maxEntries bounds the lists that become the rules or sources of one policy. Istio takes 512 of each.
const maxEntries = 128

var literalPath = regexp.MustCompile(`^/[\w./-]*$`)

// joinPods lays a release's own pod groups over a built-in profile's, by name.
func joinPods(builtin, own []PodGroup) []PodGroup {
	kept := slices.DeleteFunc(slices.Clone(builtin), func(group PodGroup) bool {
		return slices.ContainsFunc(own, func(over PodGroup) bool { return over.Name == group.Name })
	})
	return append(kept, own...)
}

// portsFor returns the ports that the group serves to a kind of caller.
func (g PodGroup) portsFor(kind CallerKind, mesh *Mesh) []Port {
	var ports []Port
	for _, served := range g.Serves {
		if served.existsIn(mesh) && slices.Contains(served.To, kind) {
			ports = append(ports, served.Ports...)
		}
	}
	return ports
}

func (s ServedPorts) existsIn(mesh *Mesh) bool { return !s.Knative || mesh.Knative != nil }

// checkPods checks what a release says of its own pods and of its cluster-wide controller.
func (r *resolver) checkPods(profile Profile, path *field.Path) {
	if profile.ExternalController != nil {
		r.checkWorkload(*profile.ExternalController, path.Child("externalController"))
	}
	names := r.newNames("pod group")
	for i, group := range profile.Pods {
		at := path.Child("pods").Index(i)
		names.claim(at.Child("name"), group.Name)
		r.checkSelector(at.Child("podLabels"), group.PodLabels)
		if group.LabelKey != "" {
			r.checkLabels(at.Child("labelKey"), map[string]string{group.LabelKey: ""})
		}
		r.checkCount(at.Child("serves"), len(group.Serves), 0)
		for j, served := range group.Serves {
			entry := at.Child("serves").Index(j)
			r.checkCount(entry.Child("ports"), len(served.Ports), 1)
			r.checkCount(entry.Child("to"), len(served.To), 1)
			if served.Path != "" {
				r.checkPattern(entry.Child("path"), served.Path, literalPath, "one exact path", "/metrics")
			}
		}
	}
}

// checkSelector refuses no labels at all, which both layers would read as every pod.
func (r *resolver) checkSelector(path *field.Path, labels map[string]string) {
	if len(labels) == 0 {
		r.fail(path, "give at least one label", "is empty, which would select every pod")
	}
	r.checkLabels(path, labels)
}

// checkCount refuses an empty list where both layers would read it as no condition.
func (r *resolver) checkCount(path *field.Path, count, least int) {
	if count < least {
		r.fail(path, "list at least one", "is empty")
	} else if count > maxEntries {
		r.fail(path, "list fewer, so that the policy stays within Istio's limits", "has %d entries, and the limit is %d", count, maxEntries)
	}
}

// mayOverlap reports whether one pod can carry both sets of labels.
func mayOverlap(a, b map[string]string) bool {
	for key, value := range a {
		if other, both := b[key]; both && other != value {
			return false
		}
	}
	return true
}
