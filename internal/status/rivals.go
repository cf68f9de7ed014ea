package status

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/audit"
	"tenantset.dev/tenantset/internal/live"
	"tenantset.dev/tenantset/internal/manifest"
)

// othersDeployment is a Deployment or StatefulSet that no TenantSet made.
type othersDeployment struct {
	*live.Object
	// programs is the names of its images, and the name in its labels.
	programs []string
}

func (c *checker) findOthersDeployments() (others []othersDeployment, known bool) {
	known = true
	for _, kind := range []schema.GroupKind{deployments, statefulSets} {
		list, isListed := c.list(live.Query{GroupKind: kind, Labels: "!" + manifest.SetLabel})
		known = known && isListed
		for _, workload := range list.Objects {
			programs := append(programsOf(workload.Node()), workload.Labels["app.kubernetes.io/name"])
			others = append(others, othersDeployment{workload, programs})
		}
	}
	return others, known
}

func programsOf(workload *yaml.Node) (programs []string) {
	for _, container := range manifest.Items(workload, "spec", "template", "spec", "containers") {
		programs = append(programs, programOf(manifest.Text(container, "image")))
	}
	return programs
}

// checkRivals finds the operators that would reconcile a namespace beside its own copy.
func (c *checker) checkRivals() (all []Prerequisite) {
	if len(c.expected.needs.operators) == 0 {
		return nil
	}
	p := Prerequisite{Name: "no other operator in the tenants' namespaces", State: Met}
	documents, known := c.possibleRivals()
	if !known {
		p.State = Unknown
	}
	if !known || len(documents) == 0 {
		return []Prerequisite{p}
	}
	rivals, err := audit.FindRivals(documents)
	if err != nil {
		p.State, p.Message = NotChecked, err.Error()
	}
	byController := map[string]*Prerequisite{}
	for _, rival := range rivals {
		name := rival.Controller.String()
		if byController[name] == nil {
			byController[name] = &Prerequisite{
				Name: p.Name, State: Unmet, Message: name + " would fight the set's own operator",
				Remedy: "delete it or keep it out of those namespaces, and until then give their tenants state: Staged",
			}
		}
		if rival.FenceLabel != "" {
			byController[name].Remedy = "give each of those Namespaces the label " + rival.FenceLabel + "=NAME"
		}
		byController[name].Namespaces = append(byController[name].Namespaces, rival.Namespace)
	}
	for _, name := range slices.Sorted(maps.Keys(byController)) {
		all = append(all, *byController[name])
	}
	if len(all) == 0 {
		return []Prerequisite{p}
	}
	return all
}

// possibleRivals returns the Deployments that have the name or an image of one of our operators, and what audit needs
// to tell which namespaces they watch. It returns nothing if there is no such Deployment.
func (c *checker) possibleRivals() (documents []manifest.Document, known bool) {
	ours, homes := sets.New[string](), sets.New[string]()
	add := func(object *live.Object) {
		documents = append(documents, manifest.Document{Object: yaml.NewRNode(object.Node()), File: live.FileName})
	}
	for _, operator := range c.expected.needs.operators {
		ours.Insert(operator.Name).Insert(programsOf(operator.YNode())...)
	}
	others, known := c.othersDeployments()
	for _, other := range others {
		// One with the name of ours in its namespace is about to be taken over.
		if (ours.Has(other.Name) || ours.HasAny(other.programs...)) && !c.expected.provided.Has(other.ID) {
			add(other.Object)
			homes.Insert(other.Namespace)
		}
	}
	if len(documents) == 0 {
		return nil, known
	}
	around := []schema.GroupKind{namespaces, clusterRoles, clusterRoleBindings, roles, roleBindings, configMaps}
	for _, kind := range around {
		list, isListed := c.all(kind)
		known = known && isListed
		for _, object := range list.Objects {
			if object.Namespace == "" || homes.Has(object.Namespace) {
				add(object)
			}
		}
	}
	for _, unit := range c.expected.units {
		for _, object := range unit.objects {
			if object.Group == "apps" || slices.Contains(around, kindOf(object.ID)) {
				documents = append(documents, manifest.Document{Object: object.RNode})
			}
		}
	}
	return documents, known
}
