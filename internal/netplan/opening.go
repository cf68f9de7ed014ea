package netplan

import (
	"cmp"
	"slices"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// Opening lets callers through a namespace's fences to some of its pods. The
// network's and the mesh's policies are both made from it, so they cannot disagree.
type Opening struct {
	// Name is unique in the namespace. Its parts are joined by dots, which no part has.
	Name string
	// PodLabels is empty only in an opening that is OutsideMesh.
	PodLabels map[string]string
	// LabelKey, if set, selects the pods in place of PodLabels where there is no mesh.
	LabelKey string
	// Except is labels, any one of which takes a pod out of an opening that is OutsideMesh.
	Except map[string][]string
	// Family is who makes the pods, such as a profile. Pods of two families are never the
	// same pods. It is empty where the labels are a share's own, which may select any.
	Family string
	// OutsideMesh says that no Istio policy is needed.
	OutsideMesh bool
	Grants      []Grant
	// Intent is why the opening admits callers from outside the tenant on purpose, if it does.
	Intent string

	// source is the share that made it, if one did.
	source *diag.Path
}

// Grant is callers and the ports that they may call.
type Grant struct {
	Callers []Caller
	// Ports is sorted. If it is empty, the grant is for all but ExceptPorts. Only a grant to Local callers has those,
	// and only one in an opening that is OutsideMesh has neither.
	Ports, ExceptPorts []v1alpha1.Port
	// Path, if set, limits the mesh's rule to GET on it.
	Path string
}

// Caller is the pods of a namespace, or some of them.
type Caller struct {
	v1alpha1.Workload
	// Anonymous says that it presents no mesh identity, so that only NetworkPolicy can tell it from others.
	Anonymous bool
	// Local says that the network admits it already: it is the pod's own node or tenant. It has no Workload.
	Local bool
}

// Callers returns workloads as callers. One that names no ServiceAccount has no identity.
func Callers(workloads ...v1alpha1.Workload) []Caller {
	var callers []Caller
	for _, workload := range workloads {
		callers = append(callers, Caller{Workload: workload, Anonymous: workload.ServiceAccount == ""})
	}
	return callers
}

// MonitoringIntent is the Intent of the openings that monitoring entries make.
const MonitoringIntent = "monitoring"

func (o *Opening) grant(callers []Caller, ports []v1alpha1.Port, path string) {
	if len(callers) > 0 && len(ports) > 0 {
		o.Grants = append(o.Grants, Grant{Callers: callers, Ports: Union(ports), Path: path})
	}
}

func (o Opening) grantsNothing() bool { return len(o.Grants) == 0 }

// mergedMetricsPort is where a sidecar serves its pod's metrics with its own. Istio points Prometheus there by default.
const mergedMetricsPort = 15020

// NetworkGrants returns the grants for NetworkPolicy. They add mergedMetricsPort, which no Istio policy covers.
func (o Opening) NetworkGrants(mesh Capabilities) []Grant {
	if o.Intent != MonitoringIntent || o.OutsideMesh || !mesh.Sidecars {
		return o.Grants
	}
	ports := []v1alpha1.Port{mergedMetricsPort}
	for _, grant := range o.Grants {
		ports = append(ports, grant.Ports...)
	}
	// Monitoring's grants all have the same callers, and the network knows no paths.
	return []Grant{{Callers: o.Grants[0].Callers, Ports: Union(ports)}}
}

// MayShareAPod reports whether one pod can be behind both openings.
func (o Opening) MayShareAPod(other Opening) bool {
	return (o.Family == other.Family || o.Family == "" || other.Family == "") && mayOverlap(o.PodLabels, other.PodLabels)
}

// TakesPlaintext reports whether one of the callers has no identity.
func (g Grant) TakesPlaintext() bool {
	return slices.ContainsFunc(g.Callers, func(caller Caller) bool { return caller.Anonymous })
}

// TakesPlaintextWidely reports whether callers without an identity get all ports but a few.
func (o Opening) TakesPlaintextWidely() bool {
	return !o.OutsideMesh && slices.ContainsFunc(o.Grants, func(grant Grant) bool { return len(grant.ExceptPorts) > 0 })
}

// Covers reports whether all pods behind another opening are behind this one too.
func (o Opening) Covers(other Opening) bool { return hasAll(other.PodLabels, o.PodLabels) }

// PlaintextPorts returns the ports that the opening names for callers without an identity.
func (o Opening) PlaintextPorts() []v1alpha1.Port {
	var ports []v1alpha1.Port
	for _, grant := range o.Grants {
		if !o.OutsideMesh && grant.TakesPlaintext() {
			ports = append(ports, grant.Ports...)
		}
	}
	return Union(ports)
}

// Union returns the lists' values, sorted and each once. Unlike apimachinery's sets, it needs no map.
func Union[T cmp.Ordered](lists ...[]T) []T {
	values := slices.Concat(lists...)
	slices.Sort(values)
	return slices.Compact(values)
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

func hasAll(labels, wanted map[string]string) bool {
	for key, value := range wanted {
		if own, has := labels[key]; !has || own != value {
			return false
		}
	}
	return true
}
