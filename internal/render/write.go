package render

import (
	"bufio"
	"fmt"
	"io"
	"iter"

	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/tree"
)

// Unit returns one unit, which is the caller's to change. It is safe for concurrent use.
func (p *Plan) Unit(name string) (*manifest.Unit, error) {
	return p.unit(name, new(buffers), manifest.Unpack)
}

// Units yields the selected units, and stops after an error.
func (p *Plan) Units() iter.Seq2[*manifest.Unit, error] { return p.units(manifest.Unpack) }

// UnitsInTurn is Units for a caller that keeps nothing of a unit: the next one takes its memory.
func (p *Plan) UnitsInTurn() iter.Seq2[*manifest.Unit, error] {
	return p.units(new(manifest.UnitMemory).Unpack)
}

func (p *Plan) units(unpack func([]byte) *manifest.Unit) iter.Seq2[*manifest.Unit, error] {
	return func(yield func(*manifest.Unit, error) bool) {
		var b buffers
		for _, name := range p.Selected {
			if unit, err := p.unit(name, &b, unpack); !yield(unit, err) || err != nil {
				return
			}
		}
	}
}

// Write writes the selected units as one YAML stream, in apply order.
func (p *Plan) Write(out io.Writer) error {
	// A file takes a few large writes in two thirds of the time of one for each unit.
	buffered := bufio.NewWriterSize(out, 256<<10)
	var b buffers
	for _, name := range p.Selected {
		text, err := p.text(name, &b)
		if err != nil {
			return err
		}
		if _, err := buffered.Write(text); err != nil {
			return err
		}
	}
	return buffered.Flush()
}

// text returns a unit's YAML, which is valid until the buffers' next use.
func (p *Plan) text(name string, b *buffers) ([]byte, error) {
	if stored, found := p.store[name]; found && p.form == Text {
		p.countUnit()
		return b.read(stored), nil
	}
	unit, err := p.unit(name, b, manifest.Unpack)
	if err != nil {
		return nil, err
	}
	return manifest.AppendDocuments(nil, unit.Objects())
}

func (p *Plan) countUnit() {
	if p.OnUnit != nil {
		p.OnUnit()
	}
}

// unit reads a unit from the store. One that is not there as objects is made and checked now.
func (p *Plan) unit(name string, b *buffers, unpack func([]byte) *manifest.Unit) (*manifest.Unit, error) {
	defer p.countUnit()
	if stored, found := p.store[name]; found && p.form == Objects {
		return unpack(b.read(stored)), nil
	}
	if !p.hasUnit(name) {
		return nil, fmt.Errorf("there is no unit %q", name)
	}
	var found findings
	// Packing gives it nodes of its own, in place of those that it shares with the templates.
	unit := unpack(manifest.AppendPacked(nil, p.buildUnit(name, &found)))
	return unit, p.Fleet.Locate(found.Problems).Err()
}

// Tree returns what a tree should hold. One that is not partial has the delivery unit too, so this selects it.
func (p *Plan) Tree(partial bool) tree.Render {
	if !partial {
		p.Selected = p.UnitNames()
	}
	return tree.Render{Records: p.Fleet.Records(), Units: p.Units(), Unit: p.Unit, Partial: partial}
}
