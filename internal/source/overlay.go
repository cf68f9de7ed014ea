package source

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log"
	"os"
	"path"
	"strings"

	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/manifest"
)

// overlayFolder is where kustomize sees an overlay: beside the repository, since a base may not enclose its overlay.
const overlayFolder = "/overlay"

// IsRemote reports whether kustomize would fetch an entry of a kustomization.
func IsRemote(entry string) bool {
	// Most entries are a file's name, which is not worth parsing.
	return strings.ContainsAny(entry, ":@/") && remoteIn(entry) != ""
}

// RepositoryOf returns the folder to which reading is confined for the files in dir, an absolute path without links.
func RepositoryOf(dir string) string { return repositoryOf(dir) }

// BuildOverlay runs a kustomization that is in no file, offline and with plugins and Helm off. Its resources and
// components are paths in the repository.
//
// Two calls may not run at once, because kustomize keeps its schema in a global variable.
func BuildOverlay(repository fs.FS, overlay types.Kustomization) ([]*yaml.RNode, error) {
	overlay.Resources, overlay.Components = mounted(overlay.Resources), mounted(overlay.Components)
	text, err := json.Marshal(overlay)
	if err != nil {
		return nil, err
	}
	parsed, err := manifest.Parse("", text)
	if remote := remoteInDocuments(parsed, true); err != nil || remote != "" {
		return nil, errors.Join(err, fmt.Errorf("it refers to %.120s, which is not fetched", remote))
	}
	files := overlaidFiles{
		&localFiles{FileSystem: filesys.MakeFsInMemory(), limitedReader: limitedReader{repository: repository}}, text,
	}
	built, err := runQuietly(files)
	if files.refusal != nil {
		err = files.refusal
	}
	if err != nil {
		return nil, errors.New(strings.NewReplacer(".."+mountPoint+"/", "", mountPoint+"/", "").Replace(err.Error()))
	}
	var objects []*yaml.RNode
	for _, resource := range built.Resources() {
		node, err := manifest.Expand("", resource.YNode())
		if err != nil {
			return nil, err
		}
		objects = append(objects, yaml.NewRNode(node))
	}
	return objects, nil
}

func mounted(names []string) (paths []string) {
	for _, name := range names {
		paths = append(paths, path.Join("..", mountPoint, name))
	}
	return paths
}

// runQuietly discards the notices of deprecated fields, which kustomize writes to os.Stderr for each base and which
// name no file. It also survives the panics that odd YAML causes there.
func runQuietly(files filesys.FileSystem) (built resmap.ResMap, err error) {
	if discard, openErr := os.OpenFile(os.DevNull, os.O_WRONLY, 0); openErr == nil {
		stderr := os.Stderr
		os.Stderr = discard
		defer func() {
			os.Stderr = stderr
			_ = discard.Close()
		}()
	}
	defer log.SetOutput(log.Writer())
	log.SetOutput(withoutUnusedVars{log.Writer()})
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("kustomize crashed: %v", cause)
		}
	}()
	return runKustomize(files, overlayFolder)
}

// withoutUnusedVars drops one more notice from the log, which must stay open for kustomize's fatal errors.
type withoutUnusedVars struct{ io.Writer }

func (w withoutUnusedVars) Write(line []byte) (int, error) {
	if bytes.Contains(line, []byte("vars that were never replaced")) {
		return len(line), nil
	}
	return w.Writer.Write(line)
}

// overlaidFiles is a repository and one kustomization beside it.
type overlaidFiles struct {
	*localFiles
	overlay []byte
}

func (f overlaidFiles) CleanedAbs(name string) (filesys.ConfirmedDir, string, error) {
	if path.Clean(name) == overlayFolder {
		return overlayFolder, "", nil
	}
	return f.localFiles.CleanedAbs(name)
}

func (f overlaidFiles) ReadFile(name string) ([]byte, error) {
	if name == overlayFolder+"/kustomization.yaml" {
		return f.overlay, nil
	}
	return f.localFiles.ReadFile(name)
}
