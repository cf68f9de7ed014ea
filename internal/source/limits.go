package source

import (
	"io/fs"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/manifest"
)

// Limits on all the files of one source together, since all of them are in memory at once.
const (
	maxSourceMiB    = 64
	maxSourceValues = 2_000_000
)

// limitedReader reads the files of one source, and refuses the one that passes a limit before it is parsed.
type limitedReader struct {
	repository    fs.FS
	bytes, values int
}

// read calls the file shownAs in a refusal.
func (r *limitedReader) read(name, shownAs string) ([]byte, error) {
	file, err := r.repository.Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	data, err := manifest.ReadAll(shownAs, file, maxSourceMiB<<20)
	if err != nil {
		return nil, err
	}
	r.bytes, r.values = r.bytes+len(data), r.values+manifest.CountValues(data)
	const remedy = "keep only the operator's install in the source"
	switch {
	case r.bytes > maxSourceMiB<<20:
		return nil, diag.InFile(shownAs, 0, remedy, "makes the source larger than %d MiB", maxSourceMiB)
	case r.values > maxSourceValues:
		return nil, diag.InFile(shownAs, 0, remedy,
			"brings the source to about %d keys and values, and the limit is %d", r.values, maxSourceValues)
	}
	return data, nil
}
