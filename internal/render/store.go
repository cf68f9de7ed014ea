package render

import (
	"bytes"
	"iter"
	"runtime"
	"slices"

	"github.com/klauspost/compress/s2"

	"tenantset.dev/tenantset/internal/manifest"
)

const (
	// blockUnits is how many units are compressed together, and are one goroutine's work.
	blockUnits = 16
	// blockBytes is room for a usual block, packed or as YAML.
	blockBytes = blockUnits * 32 << 10
	// maxBlocksAhead bounds the memory on a machine with many cores.
	maxBlocksAhead = 8
)

// store holds the units that were checked until all have passed. It is in memory, since the function may have
// no disk to write to. Tenants are much alike, so a block of them takes a small part of the size of their YAML.
type store map[string]storedUnit

type storedUnit struct {
	block      *[]byte
	start, end int
}

// packBlock returns a store of some units, which it compresses together.
func packBlock(names []string, build func(name string) *manifest.Unit) store {
	units, packed, compressed := store{}, make([]byte, 0, blockBytes), new([]byte)
	for _, name := range names {
		start := len(packed)
		packed = manifest.AppendPacked(packed, build(name))
		units[name] = storedUnit{compressed, start, len(packed)}
	}
	*compressed = bytes.Clone(s2.Encode(nil, packed))
	return units
}

// blockReader decompresses a block once for all the units that are read from it in a row.
type blockReader struct {
	block  *[]byte
	packed []byte
}

// read returns a packed unit, which is valid until the next call.
func (r *blockReader) read(unit storedUnit) []byte {
	if r.block != unit.block {
		r.block = unit.block
		r.packed, _ = s2.Decode(r.packed[:cap(r.packed)], *unit.block) // packBlock wrote it.
	}
	return r.packed[unit.start:unit.end]
}

// inParallel yields what work gives for each block of names, in their order, and works a few blocks ahead.
func inParallel[T any](names []string, work func(names []string) T) iter.Seq[T] {
	return func(yield func(T) bool) {
		ahead := min(2*runtime.GOMAXPROCS(0), maxBlocksAhead)
		blocks := slices.Collect(slices.Chunk(names, blockUnits))
		var pending []chan T
		for len(blocks)+len(pending) > 0 {
			for ; len(blocks) > 0 && len(pending) < ahead; blocks = blocks[1:] {
				result, names := make(chan T, 1), blocks[0]
				pending = append(pending, result)
				go func() { result <- work(names) }()
			}
			if !yield(<-pending[0]) {
				return
			}
			pending = pending[1:]
		}
	}
}
