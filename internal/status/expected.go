package status

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// Expected is what a cluster should have.
type Expected struct {
	Set, Cluster string
	// Warnings are about the input.
	Warnings diag.Problems

	formerSet string
	// units is those to check, and partial says that the user chose them.
	units   []unit
	partial bool
	// provided is the objects of the output, also of the unchecked units that the checked ones build on, and the
	// Secrets that controllers make from them.
	provided sets.Set[manifest.ID]
	// defined is the kinds of the CRDs among them, and their plurals as if those were kinds.
	defined sets.Set[schema.GroupKind]
	// unitOf names the unit of each tenant's namespace.
	unitOf map[string]string
	needs  needs
	// described is the prerequisites in the words of describe. A tree has none.
	described []string
	// leftToTenants is the objects that tenants create themselves, by namespace. A tree has none.
	leftToTenants map[string][]manifest.ID
	// isDeliveredElsewhere says that Argo CD runs in another cluster.
	isDeliveredElsewhere bool
}

type unit struct {
	name       string
	namespaces []manifest.NamespaceRecord
	objects    []object
	// delivery is the tenant's objects in the delivery unit.
	delivery []object
}

// object is an object of the output. It must not be changed.
type object struct {
	manifest.ID
	*yaml.RNode
	kind schema.GroupVersionKind
}

func (o object) String() string     { return o.ID.String() }
func (o object) apiVersion() string { return o.kind.GroupVersion().String() }

// isTransient reports an object that may be deleted once it has done its work.
func (o object) isTransient() bool {
	return manifest.Annotation(o.RNode, manifest.ArgoHookAnnotation) != "" ||
		kindOf(o.ID) == jobs && manifest.Get(o.YNode(), "spec", "ttlSecondsAfterFinished") != nil
}

func (u unit) lastingObjects() int {
	return len(slices.DeleteFunc(slices.Clone(u.objects), object.isTransient))
}

// source is the units of a TenantSet or of a tree.
type source struct {
	records []manifest.Record
	unit    func(name string) (*manifest.Unit, error)
}

// expect reads the chosen units, or all.
func expect(from source, only []string) (*Expected, error) {
	e := &Expected{
		Set: from.records[0].Set, partial: len(only) > 0,
		provided: sets.New[manifest.ID](), defined: sets.New[schema.GroupKind](), unitOf: map[string]string{},
	}
	isChosen := func(name string) bool { return !e.partial || slices.Contains(only, name) }
	// A namespace that is moving in is still in the unit of its former tenant.
	movesIn := func(namespace manifest.NamespaceRecord) bool { return slices.Contains(only, namespace.MovingTo) }
	var delivery []object
	pool := manifest.NewPool()
	for _, record := range from.records {
		for _, namespace := range record.Namespaces {
			e.unitOf[namespace.Name] = record.Unit
		}
		isOfSet := record.Unit == manifest.SharedUnit || record.Unit == manifest.DeliveryUnit
		if !isChosen(record.Unit) && !isOfSet && !slices.ContainsFunc(record.Namespaces, movesIn) {
			continue
		}
		read, err := from.unit(record.Unit)
		if err != nil {
			return nil, err
		}
		objects := e.provide(read, pool)
		switch {
		case record.Unit == manifest.DeliveryUnit:
			delivery = objects
		case isChosen(record.Unit):
			e.units = append(e.units, unit{name: record.Unit, namespaces: record.Namespaces, objects: objects})
		}
		if record.Unit == manifest.SharedUnit {
			e.formerSet = record.RenamedFrom
		}
	}
	slices.SortStableFunc(e.units, func(a, b unit) int { return rank(a.name) - rank(b.name) })
	e.addDelivery(delivery, slices.Contains(only, manifest.DeliveryUnit))
	e.needs = findNeeds(e)
	return e, nil
}

// rank puts the shared unit first.
func rank(unit string) int {
	if unit == manifest.SharedUnit {
		return 0
	}
	return 1
}

func (e *Expected) provide(read *manifest.Unit, pool *manifest.Pool) []object {
	var objects []object
	for _, node := range read.Objects() {
		id, spec := manifest.IDOf(node), manifest.Get(node.YNode(), "spec")
		kind := schema.FromAPIVersionAndKind(manifest.Text(node.YNode(), "apiVersion"), id.Kind)
		objects = append(objects, object{id, pool.AddAt(node, 0), kind})
		e.provided.Insert(id)
		if name := secretMadeBy(id, spec); name != "" {
			e.provided.Insert(idOf(secrets, id.Namespace, name))
		}
		if kindOf(id) == crds {
			for _, name := range []string{"kind", "plural"} {
				e.defined.Insert(schema.GroupKind{Group: manifest.Text(spec, "group"), Kind: manifest.Text(spec, "names", name)})
			}
		}
	}
	return objects
}

// secretMadeBy returns the name of the Secret that a controller fills for an object, or "".
func secretMadeBy(id manifest.ID, spec *yaml.Node) string {
	switch kind := kindOf(id); {
	case kind == certificates:
		return manifest.Text(spec, "secretName")
	case kind == externalSecrets && manifest.Text(spec, "target", "name") != "":
		return manifest.Text(spec, "target", "name")
	case kind == externalSecrets, kind == schema.GroupKind{Group: "bitnami.com", Kind: "SealedSecret"}:
		return id.Name
	}
	return ""
}

// addDelivery gives each tenant its own objects of the delivery unit, since they say why it is not synced.
func (e *Expected) addDelivery(objects []object, isNamed bool) {
	if e.isDeliveredElsewhere = !isNamed && slices.ContainsFunc(objects, isRemoteApplication); e.isDeliveredElsewhere {
		return
	}
	position := map[string]int{}
	for i, unit := range e.units {
		position[unit.name] = i
	}
	rest := unit{name: manifest.DeliveryUnit}
	for _, object := range objects {
		if i, isChecked := position[manifest.Label(object.RNode, manifest.TenantLabel)]; isChecked {
			e.units[i].delivery = append(e.units[i].delivery, object)
		} else {
			rest.objects = append(rest.objects, object)
		}
	}
	if len(objects) > 0 && (isNamed || !e.partial) {
		e.units = append(e.units, rest)
	}
}

func isRemoteApplication(o object) bool {
	destination := manifest.Get(o.YNode(), "spec", "destination")
	return kindOf(o.ID) == applications &&
		manifest.Text(destination, "server") != v1alpha1.LocalCluster && manifest.Text(destination, "name") != "in-cluster"
}
