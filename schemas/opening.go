package schemas

import (
	"cmp"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"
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
	// Intent is why the opening crosses a tenant's border on purpose, if it does.
	Intent string

	// source is the share that made it, if one did.
	source *field.Path
}

// Grant is callers and the ports that they may call.
type Grant struct {
	Callers []Caller
	// Ports is sorted. It is empty only in an opening that is OutsideMesh, where it means all.
	Ports []Port
	// Path, if set, limits the mesh's rule to GET on it.
	Path string
}

// Caller is the pods of a namespace, or some of them.
type Caller struct {
	Workload
	// Anonymous says that it presents no mesh identity, so that only NetworkPolicy can tell it from others.
	Anonymous bool
	// Local says that the network admits it already: it is the pod's own node or tenant. It has no Workload.
	Local bool
}

// Fenced reports whether the namespace has network and mesh fences.
func (n *ResolvedNamespace) Fenced() bool {
	return n.State != Staged && n.Tenant.Isolation == Enforced
}

// Scrapers returns the namespace's monitoring as callers.
func (n *ResolvedNamespace) Scrapers() []Caller {
	var callers []Caller
	for _, server := range n.Network.Monitoring {
		callers = append(callers, server.caller())
	}
	return callers
}

func (w Workload) caller() Caller { return Caller{Workload: w, Anonymous: w.ServiceAccount == ""} }

// openPods opens each operator's pods to the platform's callers that its profile names.
// Monitoring gets openings of its own, because it is a choice and the rest is a need.
// The result is read-only: most namespaces of a fleet get the same.
func (r *resolver) openPods(namespace *ResolvedNamespace) []Opening {
	var releases []string
	for _, operator := range namespace.Operators {
		releases = append(releases, operator.Release.Name)
	}
	key := fmt.Sprintf("%s %q %q", namespace.Owner, releases, namespace.Network.Monitoring)
	openings, known := r.podOpenings[key]
	if !known {
		openings = r.newPodOpenings(namespace)
		r.podOpenings[key] = openings
	}
	return openings
}

func (r *resolver) newPodOpenings(namespace *ResolvedNamespace) []Opening {
	var openings []Opening
	for _, operator := range namespace.Operators {
		release := operator.Release
		for _, group := range release.Pods {
			name := release.ProfileName + "." + group.Name
			if release.InstanceID != "" {
				name += "." + release.InstanceID
			}
			needed, scraped := release.opening("pods."+name, group), release.opening("monitoring."+name, group)
			scraped.Intent = MonitoringIntent
			for _, served := range group.Serves {
				if !served.existsIn(&r.fleet.Spec.Mesh) {
					continue
				}
				needed.grant(r.platformCallers(served.To, namespace, release), served.Ports, served.Path)
				if slices.Contains(served.To, ToMonitoring) {
					scraped.grant(namespace.Scrapers(), served.Ports, served.Path)
				}
			}
			if len(group.portsFor(ToActivator, &r.fleet.Spec.Mesh)) > 0 {
				needed.Intent = r.fleet.Spec.Mesh.Knative.Intent()
			}
			openings = append(openings, needed, scraped)
		}
	}
	return slices.DeleteFunc(openings, func(opening Opening) bool { return len(opening.Grants) == 0 })
}

// MonitoringIntent is the Intent of the openings that monitoring entries make.
const MonitoringIntent = "monitoring"

// opening starts an opening on a group's pods. Only a controller of ours is sure to keep sidecars out of them.
func (r *Release) opening(name string, group PodGroup) Opening {
	return Opening{Name: name, PodLabels: group.PodLabels, LabelKey: group.LabelKey, Family: r.ProfileName, OutsideMesh: group.OutsideMesh && r.Install == Namespaced}
}

func (o *Opening) grant(callers []Caller, ports []Port, path string) {
	if len(callers) > 0 && len(ports) > 0 {
		o.Grants = append(o.Grants, Grant{Callers: callers, Ports: sortedSet(ports), Path: path})
	}
}

func (r *resolver) platformCallers(kinds []CallerKind, namespace *ResolvedNamespace, release *Release) []Caller {
	mesh := &r.fleet.Spec.Mesh
	var callers []Caller
	for _, kind := range sortedSet(kinds) {
		switch {
		case kind == ToPeers, kind == ToKubelet && !*mesh.RewritesHooks:
			callers = append(callers, Caller{Anonymous: true, Local: true})
		case kind == ToOperator && release.Install == External && release.ExternalController != nil:
			callers = append(callers, release.ExternalController.caller())
		case kind == ToOperator && release.Install == External:
			r.warnOnce(release.Path.Child("externalController"), "give the controller's namespace and podLabels",
				"is left out, so the fences keep the cluster-wide %s from the pods that it must call", release.ProfileName)
		case mesh.Knative == nil:
		case kind == ToActivator:
			callers = append(callers, Caller{Workload: mesh.Knative.Activator, Anonymous: !*mesh.Knative.Meshed})
		case kind == ToAutoscaler:
			callers = append(callers, Caller{Workload: mesh.Knative.Autoscaler, Anonymous: !*mesh.Knative.Meshed})
		case kind == ToGateways:
			callers = append(callers, mesh.IngressGateway.caller(), mesh.localGateway(namespace.Owner).caller())
		}
	}
	return callers
}

func openModelStores(stores []ModelStore) []Opening {
	var openings []Opening
	for _, store := range stores {
		opening := Opening{Name: "model-store." + store.Name, PodLabels: store.PodLabels, Family: "model stores"}
		opening.grant([]Caller{{Anonymous: true, Local: true}}, store.Ports, "")
		openings = append(openings, opening)
	}
	return openings
}

// openToKubeflow lets through the network what the Profile's own AuthorizationPolicy
// then judges. Notebooks, pipelines and Katib choose their ports, so it names none.
// It leaves out the operators' pods that have no sidecar to judge a call, such as ModelMesh's.
func openToKubeflow(mesh *Mesh, namespace *ResolvedNamespace) Opening {
	except := map[string][]string{}
	for _, operator := range namespace.Operators {
		for _, group := range operator.Release.Pods {
			// A selector cannot exclude a combination of labels.
			if operator.Release.opening("", group).OutsideMesh && len(group.PodLabels) == 1 {
				for key, value := range group.PodLabels {
					except[key] = sortedSet(append(except[key], value))
				}
			}
		}
	}
	callers := []Caller{{Workload: mesh.IngressGateway}, {Workload: Workload{Namespace: mesh.KubeflowNamespace}}}
	return Opening{Name: "kubeflow", Except: except, OutsideMesh: true, Grants: []Grant{{Callers: callers}}}
}

// MayShareAPod reports whether one pod can be behind both openings.
func (o Opening) MayShareAPod(other Opening) bool {
	return (o.Family == other.Family || o.Family == "" || other.Family == "") && mayOverlap(o.PodLabels, other.PodLabels)
}

// TakesPlaintext reports whether one of the callers has no identity.
func (g Grant) TakesPlaintext() bool {
	return slices.ContainsFunc(g.Callers, func(caller Caller) bool { return caller.Anonymous })
}

// PlaintextPorts returns the ports that the opening gives to callers without an identity.
func (o Opening) PlaintextPorts() []Port {
	var ports []Port
	for _, grant := range o.Grants {
		if !o.OutsideMesh && grant.TakesPlaintext() {
			ports = append(ports, grant.Ports...)
		}
	}
	return sortedSet(ports)
}

func sortedSet[T cmp.Ordered](values []T) []T {
	return slices.Compact(slices.Sorted(slices.Values(values)))
}
