package operator

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/fleet"
	"tenantset.dev/tenantset/internal/kinds"
	"tenantset.dev/tenantset/internal/manifest"
)

// shareCRD removes a CRD's references to the operator's namespace, since no tenant's copy may serve them.
func (c *compiler) shareCRD(crd *yaml.RNode) {
	node := crd.YNode()
	deleteAnnotations(crd, injectFromCertificate, injectFromSecret)
	conversion := manifest.Get(node, "spec", "conversion")
	switch owner := c.release.ConversionService; {
	case c.release.OwnsCRDs != nil && !*c.release.OwnsCRDs:
		c.share(crd, "ownsCRDs is false, so it comes from another release or from elsewhere")
		return
	case manifest.Text(conversion, "strategy") != "Webhook":
	case owner != nil:
		deleteKeys(manifest.Get(conversion, "webhook", "clientConfig"), "caBundle", "url")
		manifest.SetText(conversion, owner.Namespace, "webhook", "clientConfig", "service", "namespace")
		manifest.SetText(conversion, owner.Name, "webhook", "clientConfig", "service", "name")
		manifest.PutAnnotation(crd, injectFromCertificate, owner.Namespace+"/"+owner.Certificate)
	case len(manifest.Items(node, "spec", "versions")) == 1:
		// With one version there is nothing to convert.
		manifest.Delete(node, "spec", "conversion")
	default:
		c.refuse(crd,
			"has a conversion webhook, and a CRD has only one for the whole cluster, "+
				"so one tenant's copy would see and block every tenant's objects",
			"run that webhook once and name it in conversionService, or install the CRDs elsewhere and set ownsCRDs: false")
	}
	c.share(crd, "a CRD exists once for the whole cluster")
}

// SharedObject is an object that the cluster has once, and the release whose it is.
type SharedObject struct {
	Object *yaml.RNode
	Owner  *Template
}

// Releases is the compiled releases of a fleet.
type Releases struct {
	Templates map[*fleet.Release]*Template
	// Shared is each object that the templates need once. It is read-only.
	Shared []SharedObject
}

// Combine joins templates, and reports where they conflict and where a release's own tuning does not fit its install.
func Combine(templates []*Template) (*Releases, diag.Problems) {
	shared, problems := sharedObjects(templates)
	releases := &Releases{Templates: map[*fleet.Release]*Template{}, Shared: shared}
	for _, template := range templates {
		release := template.Release
		releases.Templates[release] = template
		_, found := template.Tune(Variation{Tuning: release.Tuning}, release.At)
		problems = append(problems, found...)
	}
	return releases, problems
}

// sharedObjects returns each object that the templates need once. Where two differ,
// the release that owns the CRDs decides, and it must serve the others' versions.
func sharedObjects(templates []*Template) ([]SharedObject, diag.Problems) {
	var order []manifest.ID
	claims := map[manifest.ID][]SharedObject{}
	for _, template := range templates {
		for _, object := range template.Shared {
			id := manifest.IDOf(object)
			if id.Kind == "CustomResourceDefinition" && template.ownerRank() < 0 {
				continue
			}
			if claims[id] == nil {
				order = append(order, id)
			}
			claims[id] = append(claims[id], SharedObject{Object: object, Owner: template})
		}
	}
	var shared []SharedObject
	var found diag.Collector
	for _, id := range order {
		chosen, conflicting := chooseOwner(claims[id])
		if conflicting != nil {
			found.FailOnce(conflicting.Release.At.Child("ownsCRDs"),
				"set ownsCRDs: true on exactly one of them, usually the newer",
				"%s and %s bring different forms of %s, and a cluster can have only one",
				chosen.Owner.Release.Name, conflicting.Release.Name, id)
		}
		shared = append(shared, chosen)
	}
	if len(found.Problems) > 0 {
		return shared, found.Problems
	}
	return shared, append(checkServedVersions(templates, shared), checkForeignCRDs(templates, shared)...)
}

// ownerRank orders releases by ownsCRDs: false, left out, true.
func (t *Template) ownerRank() int {
	switch owns := t.Release.OwnsCRDs; {
	case owns == nil:
		return 0
	case *owns:
		return 1
	}
	return -1
}

// chooseOwner returns the form of an object that ownsCRDs ranks highest, and a release of equal rank with another form.
func chooseOwner(claims []SharedObject) (chosen SharedObject, conflicting *Template) {
	chosen = slices.MaxFunc(claims, func(a, b SharedObject) int { return a.Owner.ownerRank() - b.Owner.ownerRank() })
	for _, claim := range claims {
		if claim != chosen && claim.Owner.ownerRank() == chosen.Owner.ownerRank() &&
			!sameContent(claim.Object.YNode(), chosen.Object.YNode()) {
			return chosen, claim.Owner
		}
	}
	return chosen, nil
}

func checkServedVersions(templates []*Template, shared []SharedObject) diag.Problems {
	var found diag.Collector
	for _, entry := range shared {
		if kinds.Of(entry.Object) != "CustomResourceDefinition" {
			continue
		}
		served := versionsWhere(entry.Object, "served")
		for _, template := range templates {
			for _, version := range template.neededVersions(entry.Object) {
				if template != entry.Owner && !slices.Contains(served, version) {
					found.Fail(template.Release.At, "move ownsCRDs to a release whose CRDs serve it, or upgrade this release",
						"%s needs version %s of %s, and the CRD of %s serves only %s",
						template.Release.Name, version, nameOf(entry.Object), entry.Owner.Release.Name, strings.Join(served, ", "))
				}
			}
		}
	}
	return found.Problems
}

func versionsWhere(crd *yaml.RNode, flag string) []string {
	var names []string
	for _, version := range manifest.Items(crd.YNode(), "spec", "versions") {
		if manifest.IsTrue(version, flag) {
			names = append(names, manifest.Text(version, "name"))
		}
	}
	return names
}

// neededVersions returns the versions of a CRD that the release uses: the one
// that its own CRD stores, and those of its objects and of webhooks with one version.
func (t *Template) neededVersions(crd *yaml.RNode) []string {
	needed := sets.New[string]()
	if own := find(t.Shared, refOf(crd)); own != nil {
		needed.Insert(versionsWhere(own, "storage")...)
	}
	spec := manifest.Get(crd.YNode(), "spec")
	group := manifest.Text(spec, "group")
	for _, entry := range t.objects {
		node := entry.object.YNode()
		version, ok := strings.CutPrefix(manifest.Text(node, "apiVersion"), group+"/")
		if ok && manifest.Text(node, "kind") == manifest.Text(spec, "names", "kind") {
			needed.Insert(version)
		}
		for _, webhook := range manifest.Items(node, "webhooks") {
			for _, rule := range manifest.Items(webhook, "rules") {
				versions := manifest.Texts(rule, "apiVersions")
				if len(versions) == 1 && versions[0] != "*" && slices.Contains(manifest.Texts(rule, "apiGroups"), group) &&
					slices.Contains(manifest.Texts(rule, "resources"), manifest.Text(spec, "names", "plural")) {
					needed.Insert(versions[0])
				}
			}
		}
	}
	return sets.List(needed)
}
