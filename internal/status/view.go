package status

import (
	"errors"
	"maps"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/live"
	"tenantset.dev/tenantset/internal/manifest"
)

// view is a snapshot that remembers which requests failed.
type view struct {
	snapshot *live.Snapshot
	// selector matches the objects of the set.
	selector string

	mutex  sync.Mutex
	failed map[*live.Error]bool
}

// liveObject is an object of the cluster, parsed.
type liveObject struct {
	*live.Object
	node *yaml.Node
}

func (o liveObject) text(path ...string) string { return manifest.Text(o.node, path...) }

// condition returns the condition of a type, or nil.
func (o liveObject) condition(name string) *yaml.Node {
	conditions := manifest.Items(o.node, "status", "conditions")
	if i := slices.IndexFunc(conditions, func(c *yaml.Node) bool { return manifest.Text(c, "type") == name }); i >= 0 {
		return conditions[i]
	}
	return nil
}

func (o liveObject) is(condition string) bool {
	return manifest.IsTrue(o.condition(condition), "status")
}

func (o liveObject) cause(message string) Cause { return Cause{o.String(), message} }

func parsed(objects []*live.Object) []liveObject {
	all := make([]liveObject, len(objects))
	for i, object := range objects {
		all[i] = liveObject{object, object.Node()}
	}
	return all
}

func newView(snapshot *live.Snapshot, expected *Expected) *view {
	selector := manifest.SetLabel + "=" + expected.Set
	if expected.formerSet != "" {
		selector = manifest.SetLabel + " in (" + expected.Set + "," + expected.formerSet + ")"
	}
	return &view{snapshot: snapshot, selector: selector, failed: map[*live.Error]bool{}}
}

func (v *view) succeeded(err error) bool {
	if failure, failed := errors.AsType[*live.Error](err); failed {
		v.mutex.Lock()
		defer v.mutex.Unlock()
		v.failed[failure] = true
	}
	return err == nil
}

func (v *view) failures() []*live.Error { return slices.Collect(maps.Keys(v.failed)) }

func (v *view) resources(group string) (_ []live.Resource, known bool) {
	resources, err := v.snapshot.Resources(group)
	return resources, v.succeeded(err)
}

// list returns an empty list if the request fails.
func (v *view) list(query live.Query) (_ *live.List, known bool) {
	list, err := v.snapshot.List(query)
	if !v.succeeded(err) {
		return &live.List{}, false
	}
	return list, true
}

func (v *view) all(kind schema.GroupKind) (_ *live.List, known bool) {
	return v.list(live.Query{GroupKind: kind})
}

// labelled lists the set's objects of a kind, which spares reading everyone else's.
func (v *view) labelled(kind schema.GroupVersionKind) (_ *live.List, known bool) {
	return v.list(live.Query{GroupKind: kind.GroupKind(), Version: kind.Version, Labels: v.selector})
}

// counterpart returns the cluster's form of an expected object. If a request fails, it is nil and yet not absent.
func (v *view) counterpart(expected object) (_ *live.Object, absent bool) {
	list, known := v.labelled(expected.kind)
	if known && list.Get(expected.Namespace, expected.Name) == nil {
		// It may be there without our label.
		list, known = v.list(live.Query{GroupKind: expected.kind.GroupKind(), Version: expected.kind.Version})
	}
	found := list.Get(expected.Namespace, expected.Name)
	return found, known && found == nil
}

// find returns anyone's object. If a request fails, it is nil and yet not absent.
func (v *view) find(id manifest.ID) (_ *liveObject, absent bool) {
	list, known := v.all(kindOf(id))
	if found := list.Get(id.Namespace, id.Name); found != nil {
		return &liveObject{found, found.Node()}, false
	}
	return nil, known
}

// in returns anyone's objects of a kind in one namespace.
func (v *view) in(kind schema.GroupKind, namespace string) []liveObject {
	list, _ := v.all(kind)
	return parsed(list.In(namespace))
}
