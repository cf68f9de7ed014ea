package render

import (
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/manifest"
)

// Documents returns the objects of the named units as input for an audit. They
// are in no file, so each has the place of its tenant in the TenantSet.
func (p *Plan) Documents(units []string) ([]manifest.Document, error) {
	var documents []manifest.Document
	for _, name := range units {
		unit, err := p.Unit(name)
		if err != nil {
			return nil, err
		}
		place := diag.Problem{Field: "spec"}
		if tenant := p.Fleet.Tenant(name); tenant != nil {
			place.Field = tenant.Path.String()
		}
		place = p.Fleet.Locate(diag.Problems{place})[0]
		for _, object := range unit.Objects() {
			manifest.Walk(object.YNode(), func(node *yaml.Node) { node.Line = place.Line })
			documents = append(documents, manifest.Document{Object: object, File: place.File})
		}
	}
	return documents, nil
}
