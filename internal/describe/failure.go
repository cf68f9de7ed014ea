package describe

import (
	"fmt"
	"slices"
	"strings"

	"tenantset.dev/tenantset/schemas"
)

// maxNamesInNode keeps the picture of a large fleet as small as that of a small one.
const maxNamesInNode = 6

// failureGroup is namespaces that the same things bring down.
type failureGroup struct {
	namespaces []string
	// shared is what serves other tenants too, and own what serves this one alone.
	shared, own []string
}

func failureGroups(fleet *schemas.Fleet) []*failureGroup {
	var groups []*failureGroup
	byNeeds := map[string]*failureGroup{}
	for namespace := range fleet.Namespaces() {
		if namespace.State != schemas.Active {
			continue
		}
		needs := needsOf(fleet, namespace)
		key := fmt.Sprintf("%q %q", needs.shared, needs.own)
		if byNeeds[key] == nil {
			byNeeds[key], groups = needs, append(groups, needs)
		}
		byNeeds[key].namespaces = append(byNeeds[key].namespaces, namespace.Name)
	}
	return groups
}

func needsOf(fleet *schemas.Fleet, namespace *schemas.ResolvedNamespace) *failureGroup {
	needs := &failureGroup{}
	if etcd := namespace.Etcd; etcd != nil && etcd.Cluster.Dedicated != nil {
		needs.own = append(needs.own, "etcd "+etcd.Cluster.Name)
	} else if etcd != nil {
		needs.shared = append(needs.shared, "etcd "+entriesOf(fleet, etcd.Cluster))
	}
	for _, operator := range namespace.Operators {
		release := operator.Release
		if release.Install == schemas.External {
			needs.shared = append(needs.shared, "cluster-wide "+release.Name)
		} else {
			needs.own = append(needs.own, release.Name)
		}
		if release.ConversionService != nil {
			needs.shared = append(needs.shared, "conversion webhook of "+release.ProfileName)
		}
	}
	if fleet.Spec.Mesh.Knative != nil && usesKnative(namespace) {
		needs.shared = append(needs.shared, "Knative")
	}
	return needs
}

// entriesOf names every entry for the same servers, since they fail as one.
func entriesOf(fleet *schemas.Fleet, cluster *schemas.EtcdCluster) string {
	var names []string
	for _, entry := range fleet.Spec.Etcd {
		if entry.SameServers(cluster) {
			names = append(names, entry.Name)
		}
	}
	return strings.Join(names, ", ")
}

// Mermaid draws who fails with what. Every label is made of DNS labels, so none needs escaping.
func (d *Description) Mermaid() string {
	var picture strings.Builder
	picture.WriteString("flowchart LR\n  cluster[\"API server, nodes and network\"]\n")
	var shared []string
	for i, group := range d.groups {
		label := strings.Join(group.namespaces[:min(len(group.namespaces), maxNamesInNode)], ", ")
		if more := len(group.namespaces) - maxNamesInNode; more > 0 {
			label += fmt.Sprintf(" and %d more", more)
		}
		if len(group.own) > 0 {
			label += "<br/>each with its own " + strings.Join(group.own, ", ")
		}
		fmt.Fprintf(&picture, "  group%d(\"%s\")\n  cluster -.-> group%d\n", i, label, i)
		for _, need := range group.shared {
			if !slices.Contains(shared, need) {
				fmt.Fprintf(&picture, "  shared%d[\"%s\"]\n", len(shared), need)
				shared = append(shared, need)
			}
			fmt.Fprintf(&picture, "  shared%d --> group%d\n", slices.Index(shared, need), i)
		}
	}
	return picture.String()
}

func usesKnative(namespace *schemas.ResolvedNamespace) bool {
	for _, operator := range namespace.Operators {
		for _, pods := range operator.Release.Pods {
			if slices.ContainsFunc(pods.Serves, func(served schemas.ServedPorts) bool { return served.Knative }) {
				return true
			}
		}
	}
	return false
}
