package harness

import (
	"archive/tar"
	"bytes"
	"crypto/sha256"
	"debug/elf"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path"
	"runtime"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/distribution/reference"

	"tenantset.dev/tenantset/e2e/sandbox"
)

// Contents is what an image holds. Each map's keys are absolute paths in the image.
type Contents struct {
	// Programs are the paths of statically linked programs on this machine.
	Programs map[string]string
	// Folders are the paths of folders on this machine.
	Folders map[string]string
	// Links are the targets of symbolic links.
	Links  map[string]string
	Config ImageConfig
}

// ImageConfig is how an image runs where a pod does not say, with the field names of the OCI image specification.
type ImageConfig struct {
	Entrypoint []string `json:",omitempty"`
	Env        []string `json:",omitempty"`
	User       string   `json:",omitempty"`
}

// Import gives the node an image under a name as a pod spells it. It replaces an image of that name.
func (n *Node) Import(t testing.TB, contents Contents, name string) {
	t.Helper()
	name = fullImageName(t, name)
	// The same contents go by many names, and are unpacked once.
	stored := fmt.Sprintf("localhost/contents:%x", sha256.Sum256(mustJSON(t, contents)))

	n.importing.Lock()
	defer n.importing.Unlock()
	if n.imported[stored] == "" {
		cmd := n.sandbox.Command(t.Context(), sandbox.Node, "ctr", "images", "import", "-")
		cmd.Stdin = bytes.NewReader(contents.archive(t, stored))
		Must(t, resultOf(t, cmd).Err())
		n.imported[stored] = stored
	}
	if n.imported[name] != stored {
		Must(t, n.Run(t, sandbox.Node, "ctr", "images", "tag", "--force", stored, name).Err())
		n.imported[name] = stored
	}
}

func (n *Node) hasImage(t testing.TB, name string) bool {
	t.Helper()
	n.importing.Lock()
	defer n.importing.Unlock()
	return n.imported[fullImageName(t, name)] != ""
}

// fullImageName adds the default registry and tag, as containerd does when it looks an image up.
func fullImageName(t testing.TB, name string) string {
	t.Helper()
	parsed, err := reference.ParseDockerRef(name)
	Must(t, err)
	return parsed.String()
}

// archive returns an image of one layer, in the format of `docker save`.
func (c Contents) archive(t testing.TB, name string) []byte {
	t.Helper()
	type rootFS struct {
		Type    string   `json:"type"`
		DiffIDs []string `json:"diff_ids"`
	}
	type image struct {
		Architecture string      `json:"architecture"`
		OS           string      `json:"os"`
		Config       ImageConfig `json:"config"`
		RootFS       rootFS      `json:"rootfs"`
	}
	type manifest struct {
		Config           string
		RepoTags, Layers []string
	}
	layer := tarOf(t, c.files(t))
	config := image{
		Architecture: runtime.GOARCH, OS: "linux", Config: c.Config,
		RootFS: rootFS{Type: "layers", DiffIDs: []string{fmt.Sprintf("sha256:%x", sha256.Sum256(layer))}},
	}
	index := []manifest{{Config: "config.json", RepoTags: []string{name}, Layers: []string{"layer.tar"}}}
	return tarOf(t, fstest.MapFS{
		"layer.tar": {Data: layer}, "config.json": {Data: mustJSON(t, config)}, "manifest.json": {Data: mustJSON(t, index)},
	})
}

func (c Contents) files(t testing.TB) fstest.MapFS {
	t.Helper()
	files := fstest.MapFS{"tmp": {Mode: fs.ModeDir | fs.ModeSticky | 0o777}}
	add := func(name string, mode fs.FileMode, data []byte) {
		files[strings.TrimPrefix(name, "/")] = &fstest.MapFile{Mode: mode, Data: data}
	}
	for name, program := range c.Programs {
		add(name, 0o755, readStaticProgram(t, program))
	}
	for name, target := range c.Links {
		add(name, fs.ModeSymlink|0o777, []byte(target))
	}
	for name, folder := range c.Folders {
		Must(t, fs.WalkDir(os.DirFS(folder), ".", func(file string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Type().IsRegular() {
				add(path.Join(name, file), 0o644, []byte(ReadFile(t, path.Join(folder, file))))
			}
			return err
		}))
	}
	return files
}

func readStaticProgram(t testing.TB, program string) []byte {
	t.Helper()
	data, err := os.ReadFile(program)
	Must(t, err)
	parsed, err := elf.NewFile(bytes.NewReader(data))
	Must(t, err)
	if parsed.Section(".interp") != nil {
		t.Fatalf("%s is not statically linked, and an image has no libraries", program)
	}
	return data
}

func tarOf(t testing.TB, files fs.FS) []byte {
	t.Helper()
	var archive bytes.Buffer
	writer := tar.NewWriter(&archive)
	Must(t, writer.AddFS(files))
	Must(t, writer.Close())
	return archive.Bytes()
}

func mustJSON(t testing.TB, value any) []byte {
	t.Helper()
	data, err := json.Marshal(value)
	Must(t, err)
	return data
}
