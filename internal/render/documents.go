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
		at := diag.Spec()
		if tenant := p.Fleet.Tenant(name); tenant != nil {
			at = tenant.At
		}
		file, line := p.Fleet.Position(at)
		for _, object := range unit.Objects() {
			manifest.Walk(object.YNode(), func(node *yaml.Node) { node.Line = line })
			documents = append(documents, manifest.Document{Object: object, File: file})
		}
	}
	return documents, nil
}
