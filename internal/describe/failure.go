package describe

import (
	"fmt"
	"slices"
	"strings"

	"tenantset.dev/tenantset/internal/fleet"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// maxNamesInNode keeps the diagram of a large fleet as small as that of a small one.
const maxNamesInNode = 6

func failureGroups(resolved *fleet.Fleet) []*FailureGroup {
	var groups []*FailureGroup
	byNeeds := map[string]*FailureGroup{}
	for namespace := range resolved.Namespaces() {
		if namespace.State != v1alpha1.Active {
			continue
		}
		needs := needsOf(resolved, namespace)
		key := fmt.Sprintf("%q %q", needs.Shared, needs.Own)
		if byNeeds[key] == nil {
			byNeeds[key], groups = needs, append(groups, needs)
		}
		byNeeds[key].Namespaces = append(byNeeds[key].Namespaces, namespace.Name)
	}
	return groups
}

func needsOf(resolved *fleet.Fleet, namespace *fleet.ResolvedNamespace) *FailureGroup {
	needs := &FailureGroup{Shared: []string{}, Own: []string{}}
	if etcd := namespace.Etcd; etcd != nil && etcd.Cluster.Dedicated != nil {
		needs.Own = append(needs.Own, "etcd "+etcd.Cluster.Name)
	} else if etcd != nil {
		needs.Shared = append(needs.Shared, "etcd "+entriesOf(resolved, etcd.Cluster))
	}
	for _, operator := range namespace.Operators {
		release := operator.Release
		if release.Install == v1alpha1.External {
			needs.Shared = append(needs.Shared, "cluster-wide "+release.Name)
		} else {
			needs.Own = append(needs.Own, release.Name)
		}
		if release.ConversionService != nil {
			needs.Shared = append(needs.Shared, "conversion webhook of "+release.ProfileName)
		}
	}
	if resolved.Spec.Mesh.Knative != nil && usesKnative(namespace) {
		needs.Shared = append(needs.Shared, "Knative")
	}
	return needs
}

// entriesOf names every entry for the same servers, since they fail as one.
func entriesOf(resolved *fleet.Fleet, cluster *v1alpha1.EtcdCluster) string {
	var names []string
	for _, entry := range resolved.Spec.Etcd {
		if entry.SameServers(cluster) {
			names = append(names, entry.Name)
		}
	}
	return strings.Join(names, ", ")
}

// Mermaid draws who fails with what. Every label is made of DNS labels, so none needs escaping.
func (r *Report) Mermaid() string { return flowchart + r.nodes("") }

const flowchart = "flowchart LR\n"

// nodes returns the picture's nodes and arrows. A prefix keeps their ids apart from another cluster's.
func (r *Report) nodes(prefix string) string {
	var diagram strings.Builder
	fmt.Fprintf(&diagram, "  %scluster[\"API server, nodes and network\"]\n", prefix)
	var shared []string
	for i, group := range r.FailureGroups {
		label := strings.Join(group.Namespaces[:min(len(group.Namespaces), maxNamesInNode)], ", ")
		if more := len(group.Namespaces) - maxNamesInNode; more > 0 {
			label += fmt.Sprintf(" and %d more", more)
		}
		if len(group.Own) > 0 {
			label += "<br/>each with its own " + strings.Join(group.Own, ", ")
		}
		fmt.Fprintf(&diagram, "  %[1]sgroup%[2]d(\"%[3]s\")\n  %[1]scluster -.-> %[1]sgroup%[2]d\n", prefix, i, label)
		for _, need := range group.Shared {
			if !slices.Contains(shared, need) {
				fmt.Fprintf(&diagram, "  %sshared%d[\"%s\"]\n", prefix, len(shared), need)
				shared = append(shared, need)
			}
			fmt.Fprintf(&diagram, "  %sshared%d --> %sgroup%d\n", prefix, slices.Index(shared, need), prefix, i)
		}
	}
	return diagram.String()
}

func usesKnative(namespace *fleet.ResolvedNamespace) bool {
	for _, operator := range namespace.Operators {
		for _, pods := range operator.Release.Pods {
			if slices.ContainsFunc(pods.Serves, func(served v1alpha1.ServedPorts) bool { return served.Knative }) {
				return true
			}
		}
	}
	return false
}
