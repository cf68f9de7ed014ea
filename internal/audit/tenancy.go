package audit

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"tenantset.dev/tenantset/internal/audit/cluster"
	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/manifest"
)

const (
	fluxLabel     = "toolkit.fluxcd.io/tenant"
	partOfLabel   = "app.kubernetes.io/part-of"
	kubeflowValue = "kubeflow-profile"
)

// tenant is a group of namespaces that trust each other. The zero value is no tenant.
type tenant struct {
	// marker says what marks it, so that equal names of different origin stay apart.
	marker, name string
	// set names the TenantSet that the tenant is in, or is empty.
	set string
}

// namespaceTenant is the tenant that consists of one namespace.
func namespaceTenant(name string) tenant { return tenant{marker: "namespace", name: name} }

func capsuleTenant(name string) tenant { return tenant{marker: "capsule", name: name} }

func (t tenant) exists() bool { return t != tenant{} }

// tenancy says which tenant each namespace belongs to, and finds tenants' namespaces by name and by label.
type tenancy struct {
	index   *cluster.Index
	of      map[string]tenant
	capsule capsule
	// unmatched has a problem for each glob of the flags that matches no namespace.
	unmatched diag.Problems
	// namespaces holds the audited ones by name, then the neighbours, and last the synthetic ones.
	namespaces   []*cluster.Namespace
	auditedCount int
	// conflicts pairs objects that give one namespace to different tenants.
	conflicts []cluster.Pair
	// byLabel has each namespace under each of its labels, and byKey under each label's key.
	byLabel map[[2]string][]*cluster.Namespace
	byKey   map[string][]*cluster.Namespace
	names   *nameIndex
	// synthetic holds the namespaces that audit adds to stand for future tenants, of which next is the first.
	synthetic map[string]bool
	next      *cluster.Namespace
	// samePattern holds, for a synthetic namespace that is named to fit a pattern, the others that fit it.
	samePattern map[string][]*cluster.Namespace
}

func findTenants(index *cluster.Index, capsule capsule, options Options) (*tenancy, error) {
	t := &tenancy{
		index: index, of: map[string]tenant{}, synthetic: map[string]bool{}, samePattern: map[string][]*cluster.Namespace{},
		byLabel: map[[2]string][]*cluster.Namespace{}, byKey: map[string][]*cluster.Namespace{}, capsule: capsule,
	}
	t.addMarked()
	t.dropFluxMarks(options.Tenants)
	problems := t.addGroups(options.Groups)
	t.addNamed(options.Tenants)
	if !options.OneOfSeveral {
		problems = append(problems, t.unmatched...)
	}
	switch {
	case len(problems) > 0:
		return nil, problems
	case len(t.of) == 0 && options.OneOfSeveral:
		return nil, errNoTenant
	case len(t.of) == 0:
		return nil, noTenantIn(len(index.Objects), likelyTenants(index))
	}
	for _, name := range slices.Sorted(maps.Keys(t.of)) {
		t.add(index.Namespace(name), t.of[name])
	}
	t.auditedCount = len(t.namespaces)
	t.addNeighbours(options.Neighbours)
	t.addNextTenant(options.Tenants)
	return t, nil
}

// addMarked finds the namespaces that tenantset, Flux, Kubeflow or Capsule marks as a tenant's.
func (t *tenancy) addMarked() {
	for _, profile := range t.index.Of(cluster.Profiles) {
		t.of[profile.Name] = namespaceTenant(profile.Name)
	}
	for namespace, name := range t.capsule.tenantOf {
		t.of[namespace] = capsuleTenant(name)
	}
	for _, namespace := range t.index.Namespaces() {
		if marked := t.marked(namespace); marked.exists() {
			t.of[namespace.Name] = marked
		}
	}
}

func (t *tenancy) addNeighbours(neighbours []Neighbour) {
	for _, neighbour := range neighbours {
		if !t.has(neighbour.Namespace) {
			labels := map[string]string{manifest.SetLabel: neighbour.Set, manifest.TenantLabel: neighbour.Tenant}
			maps.Copy(labels, neighbour.Labels)
			t.add(t.index.AddSynthetic(neighbour.Namespace, labels), tenant{"set", neighbour.Tenant, neighbour.Set})
		}
	}
}

func (t *tenancy) add(namespace *cluster.Namespace, owner tenant) {
	t.of[namespace.Name], t.namespaces = owner, append(t.namespaces, namespace)
	for key, value := range namespace.Labels {
		t.byLabel[[2]string{key, value}] = append(t.byLabel[[2]string{key, value}], namespace)
		t.byKey[key] = append(t.byKey[key], namespace)
	}
}

// labelledTenant returns the tenant that tenantset's labels on an object name, if it has them.
func labelledTenant(object *cluster.Object) tenant {
	if object == nil || object.Label(manifest.TenantLabel) == "" {
		return tenant{}
	}
	return tenant{"set", object.Label(manifest.TenantLabel), object.Set()}
}

func (t *tenancy) marked(namespace *cluster.Namespace) tenant {
	if isAdminNamespace(namespace) {
		return tenant{}
	}
	markers := tenantMarkers(namespace)
	disagrees := func(o *cluster.Object) bool { return labelledTenant(o) != labelledTenant(markers[0]) }
	if i := slices.IndexFunc(markers, disagrees); i > 0 {
		t.conflicts = append(t.conflicts, cluster.Pair{First: markers[0], Second: markers[i]})
		if markers[0] != namespace.Object {
			return namespaceTenant(namespace.Name) // so that a tenant cannot join another by labelling an object
		}
	}
	switch {
	case len(markers) > 0:
		return labelledTenant(markers[0])
	case t.capsule.tenantOf[namespace.Name] != "":
		return capsuleTenant(t.capsule.tenantOf[namespace.Name])
	case namespace.Labels[partOfLabel] == kubeflowValue:
		return namespaceTenant(namespace.Name)
	}
	// Where Flux and Capsule are used together, one name is one tenant.
	if name := fluxTenant(namespace); t.index.Get(cluster.CapsuleTenants, "", name) != nil {
		return capsuleTenant(name)
	} else if name != "" {
		return tenant{marker: "flux", name: name}
	}
	return tenant{}
}

// fluxTenant reads the label that flux create tenant puts on a Namespace, and on the ServiceAccount in it.
func fluxTenant(namespace *cluster.Namespace) string {
	if isPlatformsOwn(namespace.Name) {
		return ""
	}
	if namespace.Object != nil {
		return namespace.Labels[fluxLabel]
	}
	for _, object := range namespace.Objects {
		if object.Kind == "ServiceAccount" && object.Label(fluxLabel) != "" {
			return object.Label(fluxLabel)
		}
	}
	return ""
}

func isAdminNamespace(namespace *cluster.Namespace) bool {
	return namespace.Labels[manifest.SetLabel] != "" && namespace.Labels[manifest.TenantLabel] == ""
}

// tenantMarkers returns the objects whose labels give a namespace to a tenant. A
// tenant also has labelled objects elsewhere: its etcd Jobs, its delivery objects,
// its clusterObjects and policies on shared workloads.
func tenantMarkers(namespace *cluster.Namespace) []*cluster.Object {
	var sure, likely []*cluster.Object
	if labelledTenant(namespace.Object).exists() {
		sure = append(sure, namespace.Object)
	}
	hasJobs := false
	for _, object := range namespace.Objects {
		switch {
		case object.Label(manifest.TenantLabel) == "", object.Annotation(manifest.ClusterObjectAnnotation) != "":
		case object.Kind == cluster.Roles.Kind:
			sure = append(sure, object)
		case object.Kind == "Job" || object.Kind == "Pod":
			hasJobs = true
		case object.Kind == "Application" || object.Kind == "AppProject" || strings.HasSuffix(object.Group, ".fluxcd.io"):
		case !isPolicyOnSomePods(object):
			likely = append(likely, object)
		}
	}
	if len(sure) > 0 || hasJobs {
		return sure
	}
	return likely
}

func isPolicyOnSomePods(object *cluster.Object) bool {
	hasLabels := func(key string) bool { return len(manifest.TextMap(object.Node, "spec", key, "matchLabels")) > 0 }
	return object.Group == cluster.AuthorizationPolicies.Group && hasLabels("selector") || hasLabels("podSelector")
}

func (t *tenancy) matching(pattern string) (names []string) {
	if pattern != "" && !strings.ContainsAny(pattern, "*?[") {
		return []string{pattern}
	}
	for _, namespace := range t.index.Namespaces() {
		matches, _ := path.Match(pattern, namespace.Name) // a malformed glob matches nothing, which addNamed reports
		if matches && !isAdminNamespace(namespace) && !strings.HasPrefix(namespace.Name, "kube-") {
			names = append(names, namespace.Name)
		}
	}
	return names
}

// audited returns the tenants' namespaces without the neighbours and the synthetic ones.
func (t *tenancy) audited() []*cluster.Namespace { return t.namespaces[:t.auditedCount] }

func (t *tenancy) count() int {
	distinct := map[tenant]bool{}
	for _, namespace := range t.audited() {
		distinct[t.of[namespace.Name]] = true
	}
	return len(distinct)
}

// inInput is false for a namespace that only --tenants names, or that stands for those of a Capsule Tenant.
func (t *tenancy) inInput(namespace *cluster.Namespace) bool {
	if t.capsule.standIns[namespace.Name] {
		return false
	}
	return t.index.HasNamespace(namespace.Name) || t.index.Get(cluster.Profiles, "", namespace.Name) != nil
}

// noteAbsent warns of each namespace that only --tenants names.
func (t *tenancy) noteAbsent() (notes diag.Problems) {
	for _, namespace := range t.audited() {
		if !t.inInput(namespace) && t.capsule.tenantOf[namespace.Name] == "" {
			notes = append(notes, diag.Problem{
				Warning: true, Field: "--tenants", Remedy: "check the name, or give its manifests",
				Message: fmt.Sprintf("the input holds nothing of namespace %q, so it was tried only as a caller", namespace.Name),
			})
		}
	}
	return notes
}

// ownerOf returns the tenant that an object belongs to, by its namespace or else its label.
func (t *tenancy) ownerOf(object *cluster.Object) tenant {
	if object.Kind == cluster.Namespaces.Kind {
		return t.of[object.Name]
	}
	return cmp.Or(t.of[object.Namespace], labelledTenant(object))
}

// isGenerated reports a namespace that a TenantSet fills: each has a Role of the set's.
func isGenerated(namespace *cluster.Namespace) bool { return hasGenerated(namespace, cluster.Roles) }

func hasGenerated(namespace *cluster.Namespace, kind cluster.Kind) bool {
	return slices.ContainsFunc(namespace.Of(kind), func(object *cluster.Object) bool { return object.Set() != "" })
}

// reasonForNoIsolation returns why a namespace is not isolated, if a Role in it says so.
func reasonForNoIsolation(namespace *cluster.Namespace) string {
	for _, role := range namespace.Of(cluster.Roles) {
		reason := intent(role)
		if strings.HasPrefix(reason, "isolation: Open") || strings.HasPrefix(reason, "state: Staged") {
			return reason
		}
	}
	return ""
}

// placeOf is where a finding about a whole namespace goes.
func (t *tenancy) placeOf(namespace *cluster.Namespace) cluster.Place {
	first := namespace.Object
	if first == nil && len(namespace.Objects) > 0 {
		first = namespace.Objects[0]
	}
	return cmp.Or(first, t.index.Get(cluster.Profiles, "", namespace.Name)).At(nil)
}

// isPlatformsOwn reports a namespace that is no tenant's, whatever labels or bindings it has.
func isPlatformsOwn(namespace string) bool {
	return namespace == "flux-system" || strings.HasPrefix(namespace, "kube-")
}
