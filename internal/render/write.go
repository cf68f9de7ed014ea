package render

import (
	"fmt"
	"io"
	"iter"

	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/tree"
)

// Unit returns one unit, which is the caller's to change. It is safe for concurrent use.
func (p *Plan) Unit(name string) (*manifest.Unit, error) {
	return p.unit(name, new(buffers), new(manifest.Unpacker))
}

// Units yields the selected units, and stops after an error.
func (p *Plan) Units() iter.Seq2[*manifest.Unit, error] {
	return func(yield func(*manifest.Unit, error) bool) {
		var b buffers
		for _, name := range p.Selected {
			if unit, err := p.unit(name, &b, new(manifest.Unpacker)); !yield(unit, err) || err != nil {
				return
			}
		}
	}
}

// Write writes the selected units as one YAML stream, in apply order.
func (p *Plan) Write(out io.Writer) error {
	for block := range inParallel(p.Selected, p.encode) {
		if block.err != nil {
			return block.err
		}
		if _, err := out.Write(block.text); err != nil {
			return err
		}
	}
	return nil
}

type encoded struct {
	text []byte
	err  error
}

func (p *Plan) encode(names []string, b *buffers) encoded {
	b.text = b.text[:0]
	for _, name := range names {
		unit, err := p.unit(name, b, &b.unpacker)
		if err == nil {
			b.text, err = manifest.AppendDocuments(b.text, unit.Objects())
		}
		if err != nil {
			return encoded{err: err}
		}
	}
	return encoded{text: b.text}
}

// unit reads a unit from the store. One that Prepare was not asked for is made and checked now.
func (p *Plan) unit(name string, b *buffers, unpacker *manifest.Unpacker) (*manifest.Unit, error) {
	if p.OnUnit != nil {
		defer p.OnUnit()
	}
	if stored, found := p.store[name]; found {
		return unpacker.Unpack(b.read(stored)), nil
	}
	if !p.hasUnit(name) {
		return nil, fmt.Errorf("there is no unit %q", name)
	}
	var found findings
	// Packing gives it nodes of its own, in place of those that it shares with the templates.
	unit := unpacker.Unpack(manifest.AppendPacked(nil, p.buildUnit(name, &found)))
	return unit, p.Fleet.Locate(found.Problems).Err()
}

// Tree returns what a tree should hold. One that is not partial has the delivery unit too, so this selects it.
func (p *Plan) Tree(partial bool) tree.Render {
	if !partial {
		p.Selected = p.UnitNames()
	}
	return tree.Render{Records: p.Fleet.Records(), Units: p.Units(), Unit: p.Unit, Partial: partial}
}
