package render

import (
	"bytes"
	"iter"
	"runtime"
	"slices"

	"github.com/klauspost/compress/s2"
)

const (
	// blockUnits is how many units are compressed together, and are one goroutine's work.
	blockUnits = 8
	// maxBlockBytes ends a block early, so that large units are not all in memory at once.
	maxBlockBytes = 16 << 20
	// maxBlocksAhead bounds the memory on a machine with many cores.
	maxBlocksAhead = 8
)

// Form is how a plan keeps its units until all have passed.
type Form int

const (
	// Objects serves every method of a plan.
	Objects Form = iota
	// Text is the YAML that Write prints, so that units are not packed and unpacked on their way to it.
	// A unit that is then asked for as objects has to be made again.
	Text
)

// store holds the units that were checked until all have passed. It is in memory, since the function may have
// no disk to write to. Tenants are much alike, so a block of them takes a small part of the size of their YAML.
type store map[string]storedUnit

type storedUnit struct {
	block      *[]byte
	start, end int
}

// buffers is the memory for the work on one block. It is reused, or it would be a third of all that a render allocates.
type buffers struct {
	// block is the one that plain holds, decompressed.
	block             *[]byte
	plain, compressed []byte
}

// compress returns a store of what appendUnit gives for some units, which it compresses together.
func (b *buffers) compress(names []string, appendUnit func(out []byte, name string) []byte) store {
	units := store{}
	for len(names) > 0 {
		b.block, b.plain = new([]byte), b.plain[:0]
		for ; len(names) > 0 && len(b.plain) < maxBlockBytes; names = names[1:] {
			start := len(b.plain)
			b.plain = appendUnit(b.plain, names[0])
			units[names[0]] = storedUnit{b.block, start, len(b.plain)}
		}
		b.compressed = s2.Encode(b.compressed[:cap(b.compressed)], b.plain)
		*b.block = bytes.Clone(b.compressed)
	}
	return units
}

// read returns a unit's bytes, which are valid until the next call. Units of one block in a row decompress it once.
func (b *buffers) read(unit storedUnit) []byte {
	if b.block != unit.block {
		b.block = unit.block
		b.plain, _ = s2.Decode(b.plain[:cap(b.plain)], *unit.block) // compress wrote it.
	}
	return b.plain[unit.start:unit.end]
}

// inParallel yields what work gives for each block of names, in their order, and works a few blocks ahead.
// A block's buffers go to a later block once its result has been yielded.
func inParallel[T any](names []string, work func(names []string, b *buffers) T) iter.Seq[T] {
	return func(yield func(T) bool) {
		blocks := slices.Collect(slices.Chunk(names, blockUnits))
		ahead := min(2*runtime.GOMAXPROCS(0), maxBlocksAhead)
		memory, results := make([]buffers, ahead), make([]chan T, len(blocks))
		started := 0
		for next := range blocks {
			for ; started < min(next+ahead, len(blocks)); started++ {
				i := started
				results[i] = make(chan T, 1)
				go func() { results[i] <- work(blocks[i], &memory[i%ahead]) }()
			}
			if !yield(<-results[next]) {
				return
			}
		}
	}
}
