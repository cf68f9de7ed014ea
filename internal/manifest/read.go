package manifest

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tenantset.dev/tenantset/internal/diag"
)

// MaxFileBytes is the largest file or standard input that any command reads.
const MaxFileBytes = 512 << 20

// Stdin is the PATH that stands for standard input, and StdinName its name in messages.
const (
	Stdin     = "-"
	StdinName = "<stdin>"
)

// Read parses a file, every YAML and JSON file under a folder, or standard input.
func Read(path string, stdin io.Reader) ([]Document, error) {
	return ReadEach(path, func(file string) ([]Document, error) {
		name, data, err := ReadObjectsFile(file, stdin)
		if err != nil {
			return nil, err
		}
		return Parse(name, data)
	})
}

// ReadEach joins what read returns for each of a PATH's Files. It reports each file that fails, not only the first.
func ReadEach(path string, read func(file string) ([]Document, error)) ([]Document, error) {
	files, err := Files(path)
	if err != nil {
		return nil, err
	}
	var documents []Document
	var found diag.Collector
	for _, file := range files {
		inFile, err := read(file)
		documents = append(documents, inFile...)
		found.AddError(err)
	}
	return documents, found.Problems.Err()
}

// HasManifestExtension reports whether a folder's file is read as manifests.
func HasManifestExtension(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(name)))
}

// ReadFile returns the name for messages and the bytes of a file or of standard
// input, and refuses more than limit bytes.
func ReadFile(path string, stdin io.Reader, limit int64) (name string, data []byte, err error) {
	return readPath(path, stdin, func(name string, reader io.Reader) ([]byte, error) {
		return ReadAll(name, reader, limit)
	})
}

// ReadObjectsFile is ReadFile with the limits of ReadObjects.
func ReadObjectsFile(path string, stdin io.Reader) (name string, data []byte, err error) {
	return readPath(path, stdin, ReadObjects)
}

// ReadObjects is ReadAll for anyone's manifests, which are parsed next. It also limits their keys and values.
func ReadObjects(name string, reader io.Reader) ([]byte, error) {
	counter := valueCounter{file: name}
	return readParts(name, reader, MaxFileBytes, counter.add)
}

func readPath(
	path string, stdin io.Reader, read func(name string, reader io.Reader) ([]byte, error),
) (name string, data []byte, err error) {
	if path == Stdin {
		data, err = read(StdinName, stdin)
		return StdinName, data, err
	}
	file, err := os.Open(path)
	if err != nil {
		return path, nil, unreadable(path, err)
	}
	defer func() { _ = file.Close() }()
	data, err = read(path, file)
	return path, data, err
}

// ReadAll reads a stream, and refuses more than limit bytes: unread, where the stream is a file.
// io.ReadAll would take twice the limit in memory before it could refuse.
func ReadAll(name string, reader io.Reader, limit int64) ([]byte, error) {
	return readParts(name, reader, limit, func([]byte) error { return nil })
}

func readParts(name string, reader io.Reader, limit int64, check func(part []byte) error) ([]byte, error) {
	const largestPart = 4 << 20
	size := int64(4 << 10)
	if file, isFile := reader.(fs.File); isFile {
		if info, err := file.Stat(); err == nil && info.Size() > limit {
			return nil, TooLarge(name, limit)
		} else if err == nil {
			size = info.Size() + bytes.MinRead
		}
	}
	// The parts are joined only once they are known to fit, so that a refusal takes no more memory than the limit.
	var parts [][]byte
	for total := int64(0); ; size = min(2*size, largestPart) {
		part := make([]byte, size)
		count, err := io.ReadFull(reader, part)
		parts, total = append(parts, part[:count]), total+int64(count)
		for piece := range slices.Chunk(part[:count], largestPart) {
			if refusal := check(piece); refusal != nil {
				return nil, refusal
			}
		}
		switch {
		case total > limit:
			return nil, TooLarge(name, limit)
		case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
			if len(parts) == 1 {
				return parts[0], nil
			}
			return bytes.Join(parts, nil), nil
		case err != nil:
			return nil, unreadable(name, err)
		}
	}
}

// TooLarge is the refusal of a file over limit bytes.
func TooLarge(name string, limit int64) diag.Problem {
	return diag.InFile(name, 0, "split it into several files", "is larger than %d MiB", limit>>20)
}

func unreadable(path string, err error) diag.Problem {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathError.Err
	}
	return diag.InFile(path, 0, "check the path and its permissions", "cannot be read: %v", err)
}
