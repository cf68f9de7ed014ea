package status

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/version"

	"tenantset.dev/tenantset/internal/kinds"
	"tenantset.dev/tenantset/internal/live"
	"tenantset.dev/tenantset/internal/manifest"
)

const (
	oldestKubernetes = "1.30"
	oldestKueue      = "0.17"
	oldestArgoCD     = "3.2"
)

func (c *checker) checkPrerequisites(kubernetes string) []Prerequisite {
	var all []Prerequisite
	if c.expected.needs.usesGroup(admissionGroup) {
		all = append(all, checkVersion("Kubernetes", kubernetes, oldestKubernetes,
			"upgrade the cluster, since admission policies and webhooks' match conditions need it"))
	}
	return orEmpty(slices.Concat(all,
		c.checkKinds(), c.checkAddOns(), c.checkStorage(), c.checkNamed(), c.checkRivals(), c.expected.notChecked()))
}

func checkVersion(program, found, oldest, remedy string) Prerequisite {
	p := Prerequisite{Name: program + " " + oldest + " or later", State: Met, Message: "the cluster has " + found}
	if parsed, err := version.ParseGeneric(found); err != nil {
		p.State, p.Message = NotChecked, "no image's tag states its version"
	} else if parsed.LessThan(version.MustParseGeneric(oldest)) {
		p.State, p.Remedy = Unmet, remedy
	}
	return p
}

// checkKinds finds, for each API group that is not Kubernetes' own, whether the cluster serves all that is needed.
func (c *checker) checkKinds() (all []Prerequisite) {
	needed, groups := c.expected.needs, sets.New[string]()
	for _, kind := range needed.kinds {
		groups.Insert(kind.Group)
	}
	for resource := range needed.resources {
		groups.Insert(resource.Group)
	}
	for _, group := range sets.List(groups) {
		served, known := c.resources(group)
		p := Prerequisite{Name: "the CRDs of " + group, State: Met}
		project := cmp.Or(projectOf(group), "the operator")
		missing, otherVersions := c.unserved(group, served)
		switch {
		case !known:
			p.State = Unknown
		case len(missing)+len(otherVersions) == 0 && isBuiltIn(group):
			continue
		case isBuiltIn(group):
			p.Name, p.State = "the API group "+cmp.Or(group, "core"), Unmet
			p.Remedy = "upgrade Kubernetes, or use a kind and version that it serves"
		case len(missing) > 0:
			p.State, p.Remedy = Unmet, "install the CRDs of "+project
		case len(otherVersions) > 0:
			p.State, p.Remedy = Unmet, "install a release of "+project+" that serves that version"
		}
		if known && len(missing) > 0 {
			otherVersions = append([]string{"the cluster lacks " + strings.Join(missing, ", ")}, otherVersions...)
		}
		p.Message = strings.Join(otherVersions, "; ")
		all = append(all, p)
	}
	return all
}

// unserved leaves out what the set's own CRDs define.
func (c *checker) unserved(group string, served []live.Resource) (missing, otherVersions []string) {
	lacking := sets.New[string]()
	for _, kind := range c.expected.needs.kinds {
		switch i := slices.IndexFunc(served, func(r live.Resource) bool { return r.Kind == kind.Kind }); {
		case kind.Group != group || c.expected.defined.Has(kind.GroupKind()):
		case i < 0:
			lacking.Insert(kinds.Plural(kind.Kind))
		case !slices.Contains(served[i].Versions, kind.Version):
			otherVersions = append(otherVersions, fmt.Sprintf("%s is served as %s, and not as %s",
				kind.Kind, strings.Join(served[i].Versions, " and "), kind.Version))
		}
	}
	for resource := range c.expected.needs.resources {
		if resource.Group == group && !c.expected.defined.Has(schema.GroupKind{Group: group, Kind: resource.Resource}) &&
			!slices.ContainsFunc(served, func(r live.Resource) bool { return r.Name == resource.Resource }) {
			lacking.Insert(resource.Resource)
		}
	}
	return sets.List(lacking), otherVersions
}

func isBuiltIn(group string) bool {
	return !strings.Contains(group, ".") || slices.Contains([]string{
		admissionGroup, crds.Group, rbacGroup, priorityClasses.Group, storageClasses.Group, endpointSlices.Group,
		"apiregistration.k8s.io", "coordination.k8s.io", "flowcontrol.apiserver.k8s.io", "networking.k8s.io",
		"node.k8s.io", "resource.k8s.io",
	}, group)
}

func projectOf(group string) string {
	return map[string]string{
		argoGroup: "Argo CD", certManagerGroup: "cert-manager", fluxGroup: "Flux", fluxSourceGroup: "Flux",
		istioGroup: "Istio", "networking.istio.io": "Istio", kueueGroup: "Kueue",
		secretsGroup: "External Secrets Operator", "cilium.io": "Cilium", "k8s.ovn.org": "OVN-Kubernetes",
		"machinelearning.seldon.io": "Seldon Core", "monitoring.coreos.com": "Prometheus Operator",
		"serving.kserve.io": "ModelMesh or KServe", "gateway.networking.k8s.io": "the Gateway API",
	}[group]
}

func (c *checker) checkStorage() []Prerequisite {
	if !c.expected.needs.defaultStorageClass {
		return nil
	}
	p := Prerequisite{Name: "a default StorageClass", State: Met}
	if classes, known := c.all(storageClasses); !known {
		p.State = Unknown
	} else if !hasDefault(classes) {
		p.State, p.Message = Unmet, "the cluster has none"
		p.Remedy = `annotate one with storageclass.kubernetes.io/is-default-class: "true", or name a class in the TenantSet`
	}
	return []Prerequisite{p}
}

// checkNamed checks the objects that the output names. One that many namespaces need under one name is said once.
func (c *checker) checkNamed() (all []Prerequisite) {
	alike := map[manifest.ID][]manifest.ID{}
	for id := range c.expected.needs.named {
		key := manifest.ID{Group: id.Group, Kind: id.Kind, Name: id.Name}
		if kindOf(id) == namespaces {
			key.Name = ""
		}
		alike[key] = append(alike[key], id)
	}
	byName := func(a, b manifest.ID) int { return strings.Compare(a.String(), b.String()) }
	for _, key := range slices.SortedFunc(maps.Keys(alike), byName) {
		ids := slices.SortedFunc(slices.Values(alike[key]), byName)
		p := Prerequisite{Name: "the " + key.String(), State: Met}
		if len(ids) == 1 {
			p.Name = "the " + ids[0].String()
		} else if key.Name == "" {
			p.Name = "each Namespace that someone else creates"
		}
		for _, id := range ids {
			switch state, message := c.checkOneNamed(id); {
			case state == Unmet && p.State != Unmet:
				p.State, p.Message, p.Remedy = Unmet, message, remedyFor(id, c.expected.needs.named[id], message)
				fallthrough
			case state == Unmet:
				if len(ids) > 1 {
					p.Namespaces = append(p.Namespaces, cmp.Or(id.Namespace, id.Name))
				}
			case state == Unknown && p.State == Met:
				p.State = Unknown
			}
		}
		all = append(all, p)
	}
	return all
}

func (c *checker) checkOneNamed(id manifest.ID) (_ State, message string) {
	object, absent := c.find(id)
	switch {
	case absent:
		return Unmet, doesNotExist
	case object == nil:
		return Unknown, ""
	}
	if message = c.whyNotReady(*object); message == "" {
		return Met, ""
	}
	return Unmet, "is not ready: " + message + lastCause(c.causesOf(*object))
}

func lastCause(causes []Cause) string {
	if len(causes) == 0 {
		return ""
	}
	last := causes[len(causes)-1]
	return " (" + last.Object + ": " + last.Message + ")"
}

func remedyFor(id, by manifest.ID, message string) string {
	switch {
	case message != doesNotExist:
		return "repair it, since " + by.String() + " needs it"
	case kindOf(id) == namespaces:
		return "have its owner create it, since the set does not, and puts " + by.String() + " there"
	}
	return "create it, since " + by.String() + " needs it"
}

// notChecked returns what the API server does not show. It has every prerequisite that describe knows and that no
// check here covers, so that a new one is never passed over in silence.
func (e *Expected) notChecked() (all []Prerequisite) {
	add := func(needed bool, name string) {
		if needed {
			all = append(all, Prerequisite{Name: name, State: NotChecked})
		}
	}
	has := func(kind schema.GroupKind) bool {
		return slices.ContainsFunc(e.needs.kinds, func(k schema.GroupVersionKind) bool { return k.GroupKind() == kind })
	}
	add(has(schema.GroupKind{Group: "networking.k8s.io", Kind: "NetworkPolicy"}), enforcingPlugin)
	for _, line := range e.described {
		// The versions have checks of their own.
		line = strings.TrimPrefix(line, "Argo CD "+oldestArgoCD+" or later, with ")
		add(!isCovered(line), strings.Replace(line, "Kueue "+oldestKueue+" or later,", "Kueue", 1))
	}
	add(has(secrets), "the right values in the set's Secrets, which are never read")
	add(e.isDeliveredElsewhere, "the delivery unit in Argo CD's own cluster; check it there with --only delivery")
	add(e.described == nil, "whatever else `tenantset describe` lists for the TenantSet, which a tree does not record")
	return all
}

const enforcingPlugin = "a network plugin that enforces NetworkPolicy"

// coveredLines returns how those of describe's prerequisites begin that are reported in other words.
func coveredLines() []string {
	return []string{
		enforcingPlugin, "Kubernetes " + oldestKubernetes, "cert-manager, with", "External Secrets Operator",
		"upstream's CRDs for ", "the CRDs of the listed objects", "Stakater Reloader", "Flux, with the ",
		"no cluster-wide ", "the Secret ", "the pull Secret ", "the PersistentVolumeClaim ", "a default StorageClass",
		"the StorageClass ", "the PriorityClass ", "namespaces that someone else creates",
	}
}

func isCovered(line string) bool {
	return slices.ContainsFunc(coveredLines(), func(start string) bool { return strings.HasPrefix(line, start) })
}
