package operator

import (
	"bytes"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/fleet"
	"tenantset.dev/tenantset/internal/kinds"
	"tenantset.dev/tenantset/internal/manifest"
)

// shareCRD cuts a CRD's ties to the operator's namespace, which no tenant may inherit.
func (c *compiler) shareCRD(crd *yaml.RNode) {
	node := crd.YNode()
	manifest.Delete(node, "metadata", "annotations", injectFromCertificate)
	manifest.Delete(node, "metadata", "annotations", injectFromSecret)
	deleteIfEmpty(node, "metadata", "annotations")
	conversion := manifest.Get(node, "spec", "conversion")
	switch owner := c.release.ConversionService; {
	case c.release.OwnsCRDs != nil && !*c.release.OwnsCRDs:
		c.share(crd, "ownsCRDs is false, so it comes from another release or from elsewhere")
		return
	case manifest.Text(conversion, "strategy") != "Webhook":
	case owner != nil:
		client := manifest.Get(conversion, "webhook", "clientConfig")
		manifest.Delete(client, "caBundle")
		manifest.Delete(client, "url")
		manifest.SetText(conversion, owner.Namespace, "webhook", "clientConfig", "service", "namespace")
		manifest.SetText(conversion, owner.Name, "webhook", "clientConfig", "service", "name")
		manifest.PutAnnotation(crd, injectFromCertificate, owner.Namespace+"/"+owner.Certificate)
	case len(manifest.Items(node, "spec", "versions")) == 1:
		// With one version there is nothing to convert.
		manifest.Delete(node, "spec", "conversion")
	default:
		c.refuse(crd, "has a conversion webhook, of which a cluster has one, so one tenant's copy would see and block every tenant's objects",
			"run that webhook once and name it in conversionService, or install the CRDs elsewhere and set ownsCRDs: false")
	}
	c.share(crd, "CRDs are one for the cluster")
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
			if id.Kind == "CustomResourceDefinition" && template.ownership() == disowns {
				continue
			}
			if claims[id] == nil {
				order = append(order, id)
			}
			claims[id] = append(claims[id], SharedObject{Object: object, Owner: template})
		}
	}
	var shared []SharedObject
	var problems diag.Problems
	for _, id := range order {
		winner, rival := strongestClaim(claims[id])
		if rival != nil && !slices.ContainsFunc(problems, func(p diag.Problem) bool { return p.Field == rival.Release.At.Child("ownsCRDs").String() }) {
			problems = append(problems, diag.Errorf(rival.Release.At.Child("ownsCRDs"), "set ownsCRDs: true on exactly one of them, usually the newer",
				"%s and %s bring different forms of %s, and a cluster has one", winner.Owner.Release.Name, rival.Release.Name, id))
		}
		shared = append(shared, winner)
	}
	if len(problems) == 0 {
		problems = checkServedVersions(templates, shared)
	}
	return shared, problems
}

type ownership int

const (
	disowns ownership = iota
	mayOwn
	owns
)

func (t *Template) ownership() ownership {
	switch {
	case t.Release.OwnsCRDs == nil:
		return mayOwn
	case *t.Release.OwnsCRDs:
		return owns
	}
	return disowns
}

// strongestClaim returns the strongest claim, and a release with an equal claim to a different object.
func strongestClaim(claims []SharedObject) (winner SharedObject, rival *Template) {
	winner = slices.MaxFunc(claims, func(a, b SharedObject) int { return int(a.Owner.ownership() - b.Owner.ownership()) })
	for _, claim := range claims {
		if claim != winner && claim.Owner.ownership() == winner.Owner.ownership() && !sameContent(claim.Object, winner.Object) {
			return winner, claim.Owner
		}
	}
	return winner, nil
}

func sameContent(a, b *yaml.RNode) bool {
	first, errFirst := manifest.AppendJSON(nil, a.YNode())
	second, errSecond := manifest.AppendJSON(nil, b.YNode())
	return errFirst == nil && errSecond == nil && bytes.Equal(first, second)
}

func checkServedVersions(templates []*Template, shared []SharedObject) diag.Problems {
	var problems diag.Problems
	for _, entry := range shared {
		if kinds.Of(entry.Object) != "CustomResourceDefinition" {
			continue
		}
		served := versionsWhere(entry.Object, "served")
		for _, template := range templates {
			for _, version := range template.neededVersions(entry.Object) {
				if template != entry.Owner && !slices.Contains(served, version) {
					problems = append(problems, diag.Errorf(template.Release.At, "move ownsCRDs to a release whose CRDs serve it, or upgrade this release",
						"%s needs version %s of %s, and the CRD of %s serves only %s",
						template.Release.Name, version, nameOf(entry.Object), entry.Owner.Release.Name, strings.Join(served, ", ")))
				}
			}
		}
	}
	return problems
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
	var needed []string
	if own := find(t.Shared, refOf(crd)); own != nil {
		needed = versionsWhere(own, "storage")
	}
	spec := manifest.Get(crd.YNode(), "spec")
	group := manifest.Text(spec, "group")
	for _, entry := range t.objects {
		node := entry.object.YNode()
		if version, ok := strings.CutPrefix(manifest.Text(node, "apiVersion"), group+"/"); ok && manifest.Text(node, "kind") == manifest.Text(spec, "names", "kind") {
			needed = append(needed, version)
		}
		for _, webhook := range manifest.Items(node, "webhooks") {
			for _, rule := range manifest.Items(webhook, "rules") {
				versions := manifest.Texts(rule, "apiVersions")
				if len(versions) == 1 && versions[0] != "*" && slices.Contains(manifest.Texts(rule, "apiGroups"), group) &&
					slices.Contains(manifest.Texts(rule, "resources"), manifest.Text(spec, "names", "plural")) {
					needed = append(needed, versions[0])
				}
			}
		}
	}
	slices.Sort(needed)
	return slices.Compact(needed)
}
