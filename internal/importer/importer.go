// Package importer writes a TenantSet for what a dump of a cluster already runs:
// Kubeflow Profiles, ModelMesh and Seldon Core.
//
// Its first sync should take nothing away and give no one more, so tenants move
// in without fences, and Staged where a cluster-wide controller would conflict with ours.
// From a Secret it takes only etcd's address and prefix.
package importer

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strconv"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// revisionLabel chooses one of several Istio installs, unless istio-injection overrides it.
const revisionLabel = "istio.io/rev"

// Options is what a dump cannot say. Only Name is required.
type Options struct {
	Name, ClusterID, Image string
}

// Result is a valid TenantSet, and what is left for its user to do.
type Result struct {
	Set   []byte
	Notes Notes
}

type importer struct {
	dump
	options Options
	spec    v1alpha1.TenantSetSpec
	tenants map[string]*v1alpha1.Tenant
	notes   Notes
	// releaseOf names the release of each distinct definition.
	releaseOf map[string]string
	// clusterWide is the ModelMesh controllers that must go, and conflicting the namespaced controllers that ours cannot
	// take over.
	clusterWide, conflicting []controller
	// ownSeldon is the namespaces that get a Seldon operator.
	ownSeldon map[string]bool
	// centralSeldon is the namespaces of cluster-wide Seldon operators, which stay.
	centralSeldon map[string]bool
}

// Import returns a TenantSet that renders. An error is a diag.Problem or several.
func Import(documents []manifest.Document, options Options) (Result, error) {
	if err := checkKeys(documents); err != nil {
		return Result{}, err
	}
	m := &importer{
		dump: newDump(documents), options: options, tenants: map[string]*v1alpha1.Tenant{}, releaseOf: map[string]string{},
		ownSeldon: map[string]bool{}, centralSeldon: map[string]bool{},
	}
	m.importProfiles()
	if err := errors.Join(m.importModelMesh(), m.importSeldon()); err != nil {
		return Result{}, err
	}
	m.importAccess()
	m.importPlatform()
	m.importQuotas()
	m.noteTenantsPolicies()
	m.findObjectsToDelete()
	if len(m.tenants) == 0 {
		return Result{}, diag.Problem{
			Message: "the dump holds no Kubeflow Profile, and no namespace that ModelMesh or Seldon Core serves",
			Remedy:  "dump profiles, namespaces, deployments and the rest that `tenantset import --help` lists",
		}
	}
	m.spec.Defaults.Isolation = v1alpha1.Open
	m.notes.add(afterwards,
		"The imported tenants are not isolated yet: they get no network or mesh policies. Declare their shares, "+
			"then remove `isolation: Open` from spec.defaults.")
	for _, name := range slices.Sorted(maps.Keys(m.tenants)) {
		m.spec.Tenants = append(m.spec.Tenants, *m.tenants[name])
	}
	set := v1alpha1.TenantSet{Spec: m.spec}
	set.APIVersion, set.Kind, set.Name = v1alpha1.APIVersion, v1alpha1.TenantSetKind, options.Name
	document := manifest.From(set)
	if err := m.removeInvalid(document); err != nil {
		return Result{}, err
	}
	text, err := manifest.Append(nil, document.YNode())
	return Result{Set: text, Notes: m.notes}, err
}

// tenant returns the tenant of a namespace, and makes it if need be.
func (m *importer) tenant(namespace string) *v1alpha1.Tenant {
	if m.tenants[namespace] == nil {
		tenant := &v1alpha1.Tenant{Name: namespace}
		tenant.NamespaceOwner = v1alpha1.OwnedExternally
		if namespace == manifest.SharedUnit || namespace == manifest.DeliveryUnit {
			tenant.Name, tenant.Namespaces = namespace+"-tenant", []v1alpha1.Namespace{{Name: namespace}}
		}
		m.tenants[namespace] = tenant
	}
	return m.tenants[namespace]
}

// choose has a release serve a namespace. Installs that are alike become one release.
func (m *importer) choose(namespace string, release v1alpha1.Operator) {
	definition, _ := json.Marshal(release) // Its raw parts came from an encoder.
	name := m.releaseOf[string(definition)]
	if name == "" {
		name = release.Name
		isTaken := func(other v1alpha1.Operator) bool { return other.Name == name }
		for n := 2; slices.ContainsFunc(m.spec.Operators, isTaken); n++ {
			name = release.Name + "-" + strconv.Itoa(n)
		}
		if name != release.Name {
			release.ProfileName, release.Name = cmp.Or(release.ProfileName, release.Name), name
		}
		m.releaseOf[string(definition)], m.spec.Operators = name, append(m.spec.Operators, release)
	}
	tenant := m.tenant(namespace)
	if !slices.ContainsFunc(tenant.Operators, func(chosen v1alpha1.OperatorChoice) bool { return chosen.Name == name }) {
		tenant.Operators = append(tenant.Operators, v1alpha1.OperatorChoice{Name: name})
	}
}

// importPlatform sets what holds for the whole cluster.
func (m *importer) importPlatform() {
	for name, tenant := range m.tenants {
		namespace := m.namespace(name)
		if manifest.Text(namespace.node, "metadata", "annotations", "openshift.io/sa.scc.uid-range") != "" {
			m.spec.Platform = v1alpha1.OpenShift
		}
		if tenant.NamespaceOwner == v1alpha1.OwnedByKubeflow || m.injected(name) {
			m.spec.Mesh.Mode = v1alpha1.Sidecar
		}
	}
	for _, name := range slices.Sorted(maps.Keys(m.tenants)) {
		m.importFenceLabel(name)
		m.importNamespaceMetadata(name)
	}
}

func (m *importer) injected(name string) bool {
	namespace := m.namespace(name)
	return namespace.label("istio-injection") == "enabled" || namespace.label(revisionLabel) != ""
}
