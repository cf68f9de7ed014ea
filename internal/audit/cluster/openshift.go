package cluster

import (
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/manifest"
)

const openShiftRBAC = "authorization.openshift.io"

// convertOpenShift makes a role or binding of OpenShift's older API the RBAC object as which its server stores it.
func (o *Object) convertOpenShift() {
	kinds := [...]Kind{Roles, ClusterRoles, RoleBindings, ClusterRoleBindings}
	if o.Group != openShiftRBAC || !slices.Contains(kinds[:], Kind{rbacGroup, o.Kind}) {
		return
	}
	node := manifest.Clone(o.Node)
	o.Group, o.Converted = rbacGroup, true
	o.setNode(node)
	if !strings.HasSuffix(o.Kind, "Binding") {
		return
	}
	// Its roleRef means a Role if it has a namespace, whatever kind it states.
	roleKind := ClusterRoles.Kind
	if o.Text("roleRef", "namespace") != "" {
		roleKind = Roles.Kind
	}
	manifest.SetText(node, roleKind, "roleRef", "kind")
	for _, subject := range o.Items("subjects") {
		manifest.SetText(subject, strings.TrimPrefix(manifest.Text(subject, "kind"), "System"), "kind")
	}
	// Where there are names, the server ignores the subjects.
	var named []*yaml.Node
	for _, kind := range [...]string{"User", "Group"} {
		for _, name := range manifest.Texts(node, strings.ToLower(kind)+"Names") {
			named = append(named, Subject(kind, name))
		}
	}
	if len(named) > 0 {
		manifest.Set(node, manifest.List(named...), "subjects")
	}
}

// Subject writes a user or a group as a binding has it.
func Subject(kind, name string) *yaml.Node {
	subject := manifest.Map()
	manifest.SetText(subject, kind, "kind")
	manifest.SetText(subject, name, "name")
	return subject
}
