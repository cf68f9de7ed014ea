package netplan

import (
	"fmt"
	"slices"
	"strings"

	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// openPods opens each operator's pods to the platform's callers that its profile names.
// Monitoring gets openings of its own, because it is a choice and the rest is a need.
// The result is read-only: most namespaces of a fleet get the same.
func (p *Planner) openPods(namespace *Namespace) []Opening {
	parts := append(make([]string, 0, 8), string(namespace.Owner))
	for _, release := range namespace.Releases {
		parts = append(parts, release.Name)
	}
	key := strings.Join(parts, "\x00")
	if len(namespace.Monitoring) > 0 {
		key += fmt.Sprintf(" %q", namespace.Monitoring)
	}
	openings, known := p.podOpenings[key]
	if !known {
		openings = p.newPodOpenings(namespace)
		p.podOpenings[key] = openings
	}
	return openings
}

func (p *Planner) newPodOpenings(namespace *Namespace) []Opening {
	var openings []Opening
	for _, release := range namespace.Releases {
		for _, group := range release.Pods {
			name := release.ProfileName + "." + group.Name
			if release.InstanceID != "" {
				name += "." + release.InstanceID
			}
			needed, scraped := release.opening("pods."+name, group), release.opening("monitoring."+name, group)
			scraped.Intent = MonitoringIntent
			for _, served := range group.Serves {
				if !isServed(served, p.Mesh) {
					continue
				}
				needed.grant(p.platformCallers(served.To, namespace, release), served.Ports, served.Path)
				if slices.Contains(served.To, v1alpha1.ToMonitoring) {
					scraped.grant(Callers(namespace.Monitoring...), served.Ports, served.Path)
				}
			}
			if len(group.PlaintextExcept) > 0 {
				peers := []Caller{{Anonymous: true, Local: true}}
				needed.Grants = append(needed.Grants, Grant{Callers: peers, ExceptPorts: Union(group.PlaintextExcept)})
			}
			if len(portsFor(group, v1alpha1.ToActivator, p.Mesh)) > 0 {
				needed.Intent = p.Mesh.Knative.Intent()
			}
			openings = append(openings, needed, scraped)
		}
	}
	return slices.DeleteFunc(openings, Opening.grantsNothing)
}

// opening starts an opening on a group's pods. Only a controller of ours is sure to keep sidecars out of them.
func (r Release) opening(name string, group v1alpha1.PodGroup) Opening {
	return Opening{
		Name: name, PodLabels: group.PodLabels, LabelKey: group.LabelKey,
		Family: r.ProfileName, OutsideMesh: group.OutsideMesh && r.Install == v1alpha1.Namespaced,
	}
}

func (p *Planner) platformCallers(kinds []v1alpha1.CallerKind, namespace *Namespace, release Release) []Caller {
	mesh := p.Mesh
	var callers []Caller
	for _, kind := range Union(kinds) {
		switch {
		case kind == v1alpha1.ToPeers, kind == v1alpha1.ToKubelet && !*mesh.RewritesHooks:
			callers = append(callers, Caller{Anonymous: true, Local: true})
		case kind == v1alpha1.ToOperator && release.Install == v1alpha1.External && release.ExternalController != nil:
			callers = append(callers, Callers(*release.ExternalController)...)
		case kind == v1alpha1.ToOperator && release.Install == v1alpha1.External:
			p.WarnOnce(release.At.Child("externalController"), "give the controller's namespace and podLabels",
				"is left out, so the tenants' policies block the cluster-wide %s from the pods that it must call",
				release.ProfileName)
		case mesh.Knative == nil:
		case kind == v1alpha1.ToActivator:
			callers = append(callers, Caller{Workload: mesh.Knative.Activator, Anonymous: !*mesh.Knative.Meshed})
		case kind == v1alpha1.ToAutoscaler:
			callers = append(callers, Caller{Workload: mesh.Knative.Autoscaler, Anonymous: !*mesh.Knative.Meshed})
		case kind == v1alpha1.ToGateways:
			callers = append(callers, Callers(mesh.IngressGateway, localGateway(mesh, namespace.Owner).Workload)...)
		}
	}
	return callers
}

// OpenController opens the webhooks of an operator's own workload to the API server, and its metrics to monitoring.
// Only the compiled install shows those ports, so the planner cannot. pods has the workload's name and selector.
func OpenController(pods Opening, webhookPorts, metricsPorts []v1alpha1.Port, monitoring []Caller) []Opening {
	pods.Family = "controllers"
	webhook, metrics := pods, pods
	webhook.Name, metrics.Name, metrics.Intent = "webhook."+pods.Name, "metrics."+pods.Name, MonitoringIntent
	// The API server has no identity, and no address that is the same on every cluster.
	webhook.grant([]Caller{{Anonymous: true}}, webhookPorts, "")
	metrics.grant(monitoring, metricsPorts, "")
	return slices.DeleteFunc([]Opening{webhook, metrics}, Opening.grantsNothing)
}

func openModelStores(stores []v1alpha1.ModelStore) []Opening {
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
// It leaves out the operators' pods that have no sidecar to judge a call, such as ModelMesh's, or one that admits most.
func openToKubeflow(mesh *v1alpha1.Mesh, namespace *Namespace) Opening {
	except := map[string][]string{}
	for _, release := range namespace.Releases {
		for _, group := range release.Pods {
			unguarded := release.opening("", group).OutsideMesh || len(group.PlaintextExcept) > 0
			// A selector cannot exclude a combination of labels.
			if unguarded && len(group.PodLabels) == 1 {
				for key, value := range group.PodLabels {
					except[key] = Union(append(except[key], value))
				}
			}
		}
	}
	callers := []Caller{{Workload: mesh.IngressGateway}, {Workload: v1alpha1.Workload{Namespace: mesh.KubeflowNamespace}}}
	return Opening{Name: "kubeflow", Except: except, OutsideMesh: true, Grants: []Grant{{Callers: callers}}}
}

// portsFor returns the ports that the group serves to a kind of caller.
func portsFor(group v1alpha1.PodGroup, kind v1alpha1.CallerKind, mesh *v1alpha1.Mesh) []v1alpha1.Port {
	var ports []v1alpha1.Port
	for _, served := range group.Serves {
		if isServed(served, mesh) && slices.Contains(served.To, kind) {
			ports = append(ports, served.Ports...)
		}
	}
	return ports
}

func isServed(ports v1alpha1.ServedPorts, mesh *v1alpha1.Mesh) bool {
	return !ports.Knative || mesh.Knative != nil
}
