package generators

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/fleet"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/netplan"
	"tenantset.dev/tenantset/internal/patch"
)

// Draft is all of one tenant's objects. It shares parts with other drafts, so change it only
// through package manifest, by a path from an object's root.
type Draft struct {
	Unit *manifest.Unit
	// Copies is the unit's objects that each of the tenant's operators has.
	Copies []patch.Copy

	tenant    *fleet.ResolvedTenant
	operators []operatorCopy
	// labels is those that each of the objects gets.
	labels manifest.Marks
	// withoutTeam gives what an object was before its team changed it, or nil if the team listed it.
	withoutTeam map[*yaml.RNode]*yaml.RNode
	// unitOf names the unit that holds each of the tenant's namespaces.
	unitOf map[string]string
	// heldBy names the unit of each object that is moving in from another tenant.
	heldBy map[*yaml.RNode]string
}

// Draft returns a tenant's objects as its patches see them. The errors are those of operator.Template.Tune.
func (g *Generator) Draft(tenant *fleet.ResolvedTenant) (*Draft, diag.Problems) {
	draft := &Draft{Unit: &manifest.Unit{Name: tenant.Name}, unitOf: map[string]string{}, heldBy: map[*yaml.RNode]string{}}
	draft.tenant = tenant
	for _, namespace := range tenant.Namespaces {
		draft.unitOf[namespace.Name] = namespace.Unit()
	}
	var problems diag.Collector
	for _, namespace := range tenant.Namespaces {
		g.addNamespace(draft, namespace, g.operatorCopies(namespace, &problems))
	}
	for _, namespace := range tenant.Namespaces {
		g.revokeFormerControllers(draft, namespace, &problems)
	}
	draft.Unit.Add(manifest.GPUComponent, clusterQueues(g.fleet, tenant)...)
	draft.labels = manifest.Labels(manifest.SetLabel, g.fleet.Name, manifest.TenantLabel, tenant.Name)
	for object := range draft.Unit.All() {
		draft.labels.PutOn(object)
	}
	return draft, problems.Problems
}

// Finish adds to a draft what depends on the patched objects. It takes out and returns those that the tenant
// creates itself, which were there so that a patch that targets one is no error.
func (g *Generator) Finish(draft *Draft) (leftToTenant []*yaml.RNode) {
	leftToTenant = draft.Unit.Remove(func(object *yaml.RNode) bool { return isLeftToTenant(g.fleet, object) })
	g.addFluxApps(draft)
	for _, made := range draft.operators {
		made.prepareForRestarts()
		made.keepOthersData()
	}
	g.addGuardrailParameters(draft)
	for object := range draft.Unit.All() {
		markForGitOps(g.fleet, object)
	}
	return leftToTenant
}

// addNamespace calls each generator for one namespace.
func (g *Generator) addNamespace(draft *Draft, namespace *fleet.ResolvedNamespace, copies []operatorCopy) {
	s := namespaceScope{
		fleet: g.fleet, namespace: namespace, openings: openingsOf(namespace, copies),
		admitted: netplan.Admitted(namespace.Name, namespace.State, namespace.Tenant.UnretiredNamespaceNames()),
	}
	draft.add(namespace, "namespaces", namespaceObjects(s))
	draft.add(namespace, "access", accessObjects(s, g.rulesOf(namespace)))
	draft.add(namespace, "apps", appsAccountObjects(s))
	draft.add(namespace, "network", networkPolicies(s))
	draft.add(namespace, "egress", egressPolicies(s))
	draft.add(namespace, "mesh", meshPolicies(s))
	draft.add(namespace, manifest.GPUComponent, gpuObjects(s))
	draft.add(namespace, "etcd", etcdObjects(s))
	for _, made := range copies {
		draft.add(namespace, g.Template(made.choice.Release).Component(), made.Objects)
		draft.operators = append(draft.operators, made)
		draft.Copies = append(draft.Copies,
			patch.Copy{Choice: made.choice, Objects: made.Objects, Runs: len(made.Controllers) > 0})
	}
}

// namespaceScope is what the generators of one namespace work from.
type namespaceScope struct {
	fleet     *fleet.Fleet
	namespace *fleet.ResolvedNamespace
	// admitted is the namespaces that the fences admit, and openings is what else they let through.
	admitted []string
	openings []netplan.Opening
}

// meta names an object in the namespace.
func (s namespaceScope) meta(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Name: name, Namespace: s.namespace.Name}
}
