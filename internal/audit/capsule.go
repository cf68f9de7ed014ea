package audit

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/audit/cluster"
	"tenantset.dev/tenantset/internal/audit/rbac"
	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/manifest"
)

const (
	capsuleLabel = "capsule.clastix.io/tenant"
	// capsuleRoles begins the names of the roles by which owners make and delete namespaces, within Capsule's limits.
	capsuleRoles = "capsule-namespace-"
)

// capsule holds the namespaces of Capsule's tenants.
type capsule struct {
	index    *cluster.Index
	tenantOf map[string]string
	// standIns are the namespaces that stand for those of a Tenant which has none in the input. Its owners make them.
	standIns map[string]bool
}

// readCapsule finds the namespaces of each Tenant, and adds to the index what Capsule's controller puts in them.
func readCapsule(index *cluster.Index) (capsule, error) {
	c := capsule{index: index, tenantOf: map[string]string{}, standIns: map[string]bool{}}
	tenants := index.Of(cluster.CapsuleTenants)
	for _, owner := range tenants {
		for _, name := range manifest.Texts(owner.Node, "status", "namespaces") {
			c.tenantOf[name] = owner.Name
		}
	}
	for _, namespace := range index.Of(cluster.Namespaces) {
		if name := cmp.Or(capsuleOwner(namespace), namespace.Label(capsuleLabel)); name != "" {
			c.tenantOf[namespace.Name] = name
		}
	}
	namespaces := map[string][]string{}
	for _, name := range slices.Sorted(maps.Keys(c.tenantOf)) {
		namespaces[c.tenantOf[name]] = append(namespaces[c.tenantOf[name]], name)
	}
	var problems diag.Problems
	for _, owner := range tenants {
		if namespaces[owner.Name] == nil {
			name := owner.Name + "-new"
			for index.HasNamespace(name) {
				name += "x"
			}
			index.AddSynthetic(name, nil)
			c.tenantOf[name], c.standIns[name], namespaces[owner.Name] = owner.Name, true, []string{name}
		}
		for _, name := range namespaces[owner.Name] {
			problems = append(problems, diag.ProblemsOf(c.fill(owner, index.Namespace(name)))...)
		}
	}
	return c, problems.Err()
}

func capsuleOwner(namespace *cluster.Object) string {
	for _, reference := range namespace.Items("metadata", "ownerReferences") {
		if manifest.Text(reference, "kind") == cluster.CapsuleTenants.Kind &&
			strings.HasPrefix(manifest.Text(reference, "apiVersion"), cluster.CapsuleTenants.Group+"/") {
			return manifest.Text(reference, "name")
		}
	}
	return ""
}

// fill leaves out the kinds of which a dump shows what Capsule really made.
func (c capsule) fill(owner *cluster.Object, namespace *cluster.Namespace) error {
	lacks := func(kind cluster.Kind) bool {
		return !owner.Live || !slices.ContainsFunc(namespace.Of(kind), func(o *cluster.Object) bool {
			return o.Live && capsuleOwner(o)+o.Label(capsuleLabel) != ""
		})
	}
	if namespace.Object != nil {
		namespace.Labels[capsuleLabel] = owner.Name
		maps.Copy(namespace.Labels, manifest.TextMap(owner.Node, "spec", "namespaceOptions", "additionalMetadata", "labels"))
		namespace.Labels[cluster.NameLabel] = namespace.Name
	}
	var bindingErr, policyErr error
	if lacks(cluster.RoleBindings) {
		bindingErr = c.addBindings(owner, namespace.Name)
	}
	if lacks(cluster.NetworkPolicies) {
		policyErr = c.addPolicies(owner, namespace.Name)
	}
	return cmp.Or(bindingErr, policyErr)
}

func (c capsule) addBindings(owner *cluster.Object, namespace string) error {
	bind := func(by *cluster.Object, at *yaml.Node, role string, subjects *yaml.Node) {
		node := manifest.Map()
		manifest.SetText(node, owner.Name, "metadata", "labels", capsuleLabel)
		manifest.SetText(node, cluster.ClusterRoles.Kind, "roleRef", "kind")
		manifest.SetText(node, role, "roleRef", "name")
		list := manifest.List(manifest.Items(subjects)...)
		list.Line = at.Line
		manifest.Set(node, list, "subjects")
		c.index.AddMade(by, cluster.RoleBindings, namespace, node)
	}
	bindOwner := func(by *cluster.Object, entry *yaml.Node) {
		kind, name := manifest.Text(entry, "kind"), manifest.Text(entry, "name")
		if kind == "ServiceAccount" {
			kind, name = "User", rbac.AccountPrefix+strings.TrimPrefix(name, rbac.AccountPrefix)
		}
		roles := manifest.Texts(entry, "clusterRoles")
		if manifest.Get(entry, "clusterRoles") == nil {
			roles = []string{"admin"}
		}
		for _, role := range roles {
			if !strings.HasPrefix(role, capsuleRoles) {
				bind(by, entry, role, manifest.List(cluster.Subject(kind, name)))
			}
		}
	}
	for _, entry := range owner.Items("spec", "owners") {
		bindOwner(owner, entry)
	}
	for _, entry := range owner.Items("spec", "additionalRoleBindings") {
		bind(owner, entry, manifest.Text(entry, "clusterRoleName"), manifest.Get(entry, "subjects"))
	}
	for _, node := range owner.Items("spec", "permissions", "matchOwners") {
		for _, other := range c.index.Of(cluster.CapsuleOwners) {
			if matches, err := selects(owner, node, other); err != nil {
				return err
			} else if matches && other.Get("spec") != nil {
				bindOwner(other, other.Get("spec"))
			}
		}
	}
	return nil
}

func (c capsule) addPolicies(owner *cluster.Object, namespace string) error {
	add := func(by *cluster.Object, spec *yaml.Node) {
		if spec != nil {
			node := manifest.Map()
			manifest.Set(node, spec, "spec")
			c.index.AddMade(by, cluster.NetworkPolicies, namespace, node)
		}
	}
	for _, spec := range owner.Items("spec", "networkPolicies", "items") {
		add(owner, spec)
	}
	for _, replicator := range c.index.Of(cluster.CapsuleResources) {
		matches, err := selects(replicator, replicator.Get("spec", "tenantSelector"), owner)
		if err != nil {
			return err
		}
		for _, resource := range replicator.Items("spec", "resources") {
			inNamespace, err := selectsLabels(replicator, manifest.Get(resource, "namespaceSelector"),
				c.index.Namespace(namespace).Labels)
			if err != nil {
				return err
			}
			for _, item := range manifest.Items(resource, "rawItems") {
				if matches && inNamespace && manifest.Text(item, "kind") == cluster.NetworkPolicies.Kind {
					add(replicator, withCapsuleNames(manifest.Get(item, "spec"), owner.Name, namespace))
				}
			}
		}
	}
	return nil
}

func withCapsuleNames(spec *yaml.Node, tenant, namespace string) *yaml.Node {
	if spec == nil {
		return nil
	}
	spec = manifest.Clone(spec)
	manifest.Walk(spec, func(node *yaml.Node) {
		switch strings.ReplaceAll(node.Value, " ", "") {
		case "{{tenant.name}}":
			node.Value = tenant
		case "{{namespace}}":
			node.Value = namespace
		}
	})
	return spec
}

// selects reports whether a selector in one object matches another object.
func selects(holder *cluster.Object, selector *yaml.Node, other *cluster.Object) (bool, error) {
	labels := manifest.TextMap(other.Node, "metadata", "labels")
	labels[cluster.NameLabel] = other.Name
	return selectsLabels(holder, selector, labels)
}

func selectsLabels(holder *cluster.Object, node *yaml.Node, labels map[string]string) (bool, error) {
	var written *metav1.LabelSelector
	if err := holder.Decode(node, &written); err != nil {
		return false, err
	}
	selector, err := cluster.NewSelector(written)
	if err != nil {
		return false, holder.Problem(node, err.Error(), cluster.SelectorRemedy)
	}
	return selector.Matches(labels), nil
}
