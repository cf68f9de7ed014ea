package source

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/kustomize/kyaml/openapi"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/manifest"
)

// build runs a kustomization, with plugins and Helm off.
func build(repository fs.FS, dir, shownAs string) ([]manifest.Document, error) {
	files := &localFiles{FileSystem: filesys.MakeFsInMemory(), limitedReader: limitedReader{repository: repository}}
	built, err := runKustomize(files, path.Join(mountPoint, dir))
	if files.refusal != nil {
		// kustomize takes a file that it cannot read for one that is missing.
		err = files.refusal
	}
	if err != nil {
		return nil, fmt.Errorf("%s does not build: %s", shownAs, strings.ReplaceAll(err.Error(), mountPoint+"/", ""))
	}
	text, err := built.AsYaml()
	if err != nil {
		return nil, err
	}
	// The lines of the build's output would mean nothing to a reader.
	return manifest.Parse("", text)
}

func runKustomize(files filesys.FileSystem, dir string) (resmap.ResMap, error) {
	defer func() {
		// A kustomization's own schema would stay in force for later builds and patches, in place of Kubernetes'.
		if strings.Contains(openapi.GetSchemaVersion(), "custom") {
			openapi.ResetOpenAPI()
		}
	}()
	options := krusty.MakeDefaultOptions()
	options.LoadRestrictions = types.LoadRestrictionsNone // localFiles confines it to the repository instead.
	return krusty.MakeKustomizer(options).Run(files, dir)
}

// mountPoint is where kustomize sees the repository. It is not "/", where a
// path with too many ".." would silently stay inside.
const mountPoint = "/repository"

// localFiles is a read-only view of a repository. kustomize decides to fetch or
// clone by a path's spelling and has no switch against it, so each file that can
// hold paths is checked as kustomize reads it.
type localFiles struct {
	// FileSystem is empty, and takes the calls that a build does not make.
	filesys.FileSystem
	limitedReader
	refusal error
	// inPackage says that a kustomization is marked local, as the function marks all of a source in a kpt package.
	inPackage bool
}

func inRepository(name string) string {
	if name = path.Clean(name); name == mountPoint {
		return "."
	}
	if inner, inside := strings.CutPrefix(name, mountPoint+"/"); inside {
		return inner
	}
	return ".."
}

func (f *localFiles) Exists(name string) bool {
	_, err := fs.Stat(f.repository, inRepository(name))
	return err == nil
}

func (f *localFiles) IsDir(name string) bool {
	info, err := fs.Stat(f.repository, inRepository(name))
	return err == nil && info.IsDir()
}

func (f *localFiles) CleanedAbs(name string) (filesys.ConfirmedDir, string, error) {
	name = path.Clean(name)
	switch {
	case inRepository(name) == "..":
		f.refusal = errors.New("it refers to a path outside the repository")
		return "", "", f.refusal
	case !f.Exists(name):
		return "", "", fmt.Errorf("%s: %w", name, fs.ErrNotExist)
	case f.IsDir(name):
		return filesys.ConfirmedDir(name), "", nil
	}
	return filesys.ConfirmedDir(path.Dir(name)), path.Base(name), nil
}

// isKustomizationFile goes by the name, since a kustomization need not state its kind.
func isKustomizationFile(name string) bool {
	return slices.Contains(konfig.RecognizedKustomizationFileNames(), path.Base(name))
}

func (f *localFiles) ReadFile(name string) ([]byte, error) {
	// kustomize tries each resource as a file first.
	if f.IsDir(name) {
		return nil, fmt.Errorf("%s is a folder", inRepository(name))
	}
	data, err := f.read(inRepository(name), inRepository(name))
	if _, isPastLimit := errors.AsType[diag.Problem](err); isPastLimit {
		f.refusal = err
	}
	if err != nil {
		return nil, err
	}
	isKustomization := isKustomizationFile(name)
	if !isKustomization && !manifest.HasManifestExtension(name) && !bytes.Contains(data, []byte("apiVersion")) {
		return data, nil
	}
	if text, err := manifest.Normalize(data); err == nil {
		data = text
	}
	documents, err := manifest.Parse(inRepository(name), data)
	if remote := remoteInDocuments(documents, isKustomization); remote != "" {
		err = fmt.Errorf("%s refers to %.120s, and a source never uses the network", inRepository(name), remote)
	}
	if err != nil {
		f.refusal = err
		return nil, err
	}
	return f.unmarked(data, documents, isKustomization)
}

const localConfig = konfig.IgnoredByKustomizeAnnotation

// unmarked takes a package's marks off a file, or kustomize would leave the whole install out.
func (f *localFiles) unmarked(data []byte, documents []manifest.Document, isKustomization bool) ([]byte, error) {
	if !isKustomization && !f.inPackage || !bytes.Contains(data, []byte(localConfig)) {
		return data, nil
	}
	var objects []*yaml.RNode
	for _, document := range documents {
		if isKustomization {
			f.inPackage = f.inPackage || manifest.Annotation(document.Object, localConfig) == "true"
			return data, nil
		}
		manifest.Delete(document.Object.YNode(), "metadata", "annotations", localConfig)
		objects = append(objects, document.Object)
	}
	return manifest.AppendDocuments(nil, objects)
}

// remoteInDocuments looks through a kustomization, or else the documents that configure a built-in plugin.
func remoteInDocuments(documents []manifest.Document, isKustomization bool) (remote string) {
	for _, document := range documents {
		if node := document.Object.YNode(); isKustomization || manifest.Text(node, "apiVersion") == "builtin" {
			remote = cmp.Or(remote, firstRemote(node))
		}
	}
	return remote
}

// firstRemote looks through the fields that kustomize loads, whose names it reads in any case.
func firstRemote(node *yaml.Node) (remote string) {
	manifest.Walk(node, func(mapping *yaml.Node) {
		for key, value := range manifest.Fields(mapping) {
			switch strings.ToLower(key) {
			case "resources", "bases", "components", "crds", "configurations", "generators", "transformers", "validators",
				"patches", "patchesstrategicmerge", "path", "paths", "files", "envs", "env", "targetfilepath":
				for _, entry := range append(slices.Clone(manifest.Items(value)), value) {
					remote = cmp.Or(remote, remoteIn(entry.Value))
				}
			}
		}
	})
	return remote
}

func remoteIn(entry string) string {
	// An entry may be a whole plugin configuration or patch instead of a path.
	inline, err := manifest.Parse("", []byte(entry))
	if err == nil && len(inline) > 0 && inline[0].Object.YNode().Kind == yaml.MappingNode {
		return remoteInDocuments(inline, false)
	}
	if remoteSpelling.MatchString(entry) {
		return entry
	}
	return ""
}

// remoteSpelling matches URLs and the short forms that kustomize hands to git.
var remoteSpelling = regexp.MustCompile(`(?i)://|^git::|^github\.com[/:]|^[^/]+@|^(.*=)?https?:`)
