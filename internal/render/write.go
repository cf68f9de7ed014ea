package render

import (
	"io"
	"iter"
	"runtime"

	"tenantset.dev/tenantset/internal/manifest"
)

// Units yields the selected units, and stops after an error.
func (p *Plan) Units() iter.Seq2[*manifest.Unit, error] {
	return inOrder(p.Selected, p.Unit)
}

// Write writes the selected units as one YAML stream, in apply order.
func (p *Plan) Write(out io.Writer) error {
	encode := func(name string) ([]byte, error) {
		unit, err := p.Unit(name)
		if err != nil {
			return nil, err
		}
		const usualSize = 48 << 10
		return manifest.AppendDocuments(make([]byte, 0, usualSize), unit.Objects())
	}
	for text, err := range inOrder(p.Selected, encode) {
		if err == nil {
			_, err = out.Write(text)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// maxAhead bounds the units in memory on a machine with many cores.
const maxAhead = 8

// inOrder yields what produce gives for each name, working a few names ahead, and stops after an error.
func inOrder[T any](names []string, produce func(name string) (T, error)) iter.Seq2[T, error] {
	type result struct {
		value T
		err   error
	}
	return func(yield func(T, error) bool) {
		ahead := min(2*runtime.GOMAXPROCS(0), maxAhead)
		var pending []chan result
		defer func() {
			for _, done := range pending {
				<-done
			}
		}()
		for next := 0; next < len(names) || len(pending) > 0; {
			for ; next < len(names) && len(pending) < ahead; next++ {
				done, name := make(chan result, 1), names[next]
				pending = append(pending, done)
				go func() {
					value, err := produce(name)
					done <- result{value, err}
				}()
			}
			first := <-pending[0]
			pending = pending[1:]
			if !yield(first.value, first.err) || first.err != nil {
				return
			}
		}
	}
}
