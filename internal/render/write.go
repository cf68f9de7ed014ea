package render

import (
	"io"

	"tenantset.dev/tenantset/internal/manifest"
)

// Write writes the selected units as one YAML stream, in apply order.
func (p *Plan) Write(out io.Writer) error {
	var text []byte
	for unit, err := range p.Units() {
		if err != nil {
			return err
		}
		if text, err = manifest.AppendDocuments(text[:0], unit.Objects()); err != nil {
			return err
		}
		if _, err := out.Write(text); err != nil {
			return err
		}
	}
	return nil
}
