package importer

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

func (m *importer) importProfiles() {
	names := map[string]bool{}
	for _, namespace := range m.all("", "Namespace") {
		if namespace.label("app.kubernetes.io/part-of") == "kubeflow-profile" {
			names[namespace.Name] = true
		}
	}
	for _, profile := range m.all("kubeflow.org", "Profile") {
		names[profile.Name] = true
		m.importProfile(profile)
	}
	for _, name := range slices.Sorted(maps.Keys(names)) {
		m.tenant(name).NamespaceOwner = v1alpha1.OwnedByKubeflow
		m.choose(name, v1alpha1.Operator{Name: "kserve"})
	}
	if len(names) == 0 {
		return
	}
	m.notes.add(toProvide,
		"spec.mesh assumes Kubeflow's usual install: Istio sidecars, "+
			"KServe, and Knative in the mesh. Choose knative.localCalls, "+
			"or remove knative if the cluster has none.")
	m.importLocalCalls(slices.Sorted(maps.Keys(names)))
	m.notes.add(afterwards, "That tenant also closes those pods' other ports. To keep scraping them, "+
		"list Prometheus in spec.defaults.monitoring. Before Kubeflow 26.03, set knative.otherPorts: Open instead.")
	m.notes.add(afterwards, "Keep the Profiles. They still own their namespaces, and deleting one deletes its namespace.")
	if len(m.all(rbacv1.GroupName, "RoleBinding")) == 0 {
		m.notes.add(notCarried, "Contributors: they are in RoleBindings, and the dump has none.")
	}
}

func (m *importer) importProfile(profile object) {
	tenant, spec := m.tenant(profile.Name), manifest.Get(profile.node, "spec")
	if owner := manifest.Get(spec, "owner"); owner != nil {
		tenant.Admins = append(tenant.Admins, subjectOf(owner))
	}
	if hard := manifest.TextMap(spec, "resourceQuotaSpec", "hard"); len(hard) > 0 {
		var limits []string
		for _, resource := range slices.Sorted(maps.Keys(hard)) {
			limits = append(limits, resource+": "+hard[resource])
		}
		m.notes.addFor(profile.Name, notCarried,
			"the quota {%s}, which stays in force in the Profile's resourceQuotaSpec.", strings.Join(limits, ", "))
	}
	for _, plugin := range manifest.Items(spec, "plugins") {
		m.notes.addFor(profile.Name, notCarried,
			"the plugin %s, which stays with the Profile.", manifest.Text(plugin, "kind"))
	}
}

func subjectOf(node *yaml.Node) v1alpha1.Subject {
	subject := v1alpha1.Subject{Kind: cmp.Or(manifest.Text(node, "kind"), "User"), Name: manifest.Text(node, "name")}
	if subject.Kind == "ServiceAccount" {
		subject.Namespace = manifest.Text(node, "namespace")
	}
	return subject
}

// importAccess takes those who hold Kubernetes' or Kubeflow's admin, edit and view roles.
func (m *importer) importAccess() {
	for _, binding := range m.all(rbacv1.GroupName, "RoleBinding") {
		tenant, role := m.tenants[binding.Namespace], manifest.Text(binding.node, "roleRef", "name")
		if tenant == nil {
			continue
		}
		level := ""
		if manifest.Text(binding.node, "roleRef", "kind") != "Role" {
			level = strings.TrimPrefix(role, "kubeflow-")
		}
		for _, node := range manifest.Items(binding.node, "subjects") {
			switch subject := subjectOf(node); {
			case subject.Kind == "ServiceAccount" || strings.HasPrefix(subject.Name, "system:"):
			case level == "admin":
				tenant.Admins = append(tenant.Admins, subject)
			case level == "view":
				tenant.Viewers = append(tenant.Viewers, subject)
			case level == "edit":
				tenant.Viewers = append(tenant.Viewers, subject)
				m.notes.addFor(binding.Namespace+" ("+subject.Name+")", notCarried,
					"the edit role. Editors are listed under viewers, "+
						"because admins may also grant rights. The RoleBindings that give edit stay.")
			default:
				m.notes.addFor(binding.Namespace, notCarried,
					"the role %s of %s %s. Its RoleBinding stays.", role, subject.Kind, subject.Name)
			}
		}
	}
	for _, tenant := range m.tenants {
		tenant.Admins = distinct(tenant.Admins)
		tenant.Viewers = slices.DeleteFunc(distinct(tenant.Viewers), func(viewer v1alpha1.Subject) bool {
			return slices.Contains(tenant.Admins, viewer)
		})
	}
}

func distinct(subjects []v1alpha1.Subject) []v1alpha1.Subject {
	slices.SortFunc(subjects, func(a, b v1alpha1.Subject) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name))
	})
	return slices.Compact(subjects)
}
