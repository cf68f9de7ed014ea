package source

import (
	"fmt"
	"path"
	"strings"
	"testing/fstest"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/manifest"
)

// Annotation says which source an item belongs to, under a host that does not say which file it came from.
const Annotation = manifest.MarkPrefix + "source"

// Documents loads sources from the items of a ResourceList.
type Documents struct {
	items []manifest.Document
	dir   string
}

// FromDocuments returns a loader for items. dir is the folder of the TenantSet
// in the items' file names, which have forward slashes.
func FromDocuments(items []manifest.Document, dir string) Documents {
	return Documents{items: items, dir: dir}
}

// Holds reports whether an item is part of a source, and so is not to be applied.
func (d Documents) Holds(item manifest.Document, source string) bool {
	if marked := manifest.Annotation(item.Object, Annotation); marked != "" {
		return path.Clean(marked) == path.Clean(source)
	}
	name := path.Join(d.dir, source)
	return item.File != "" && (item.File == name || strings.HasPrefix(item.File, name+"/"))
}

// Load returns the items of a source, or builds them if one is a kustomization.
func (d Documents) Load(source string) ([]manifest.Document, error) {
	var found []manifest.Document
	name := path.Join(d.dir, source)
	for _, item := range d.items {
		if !d.Holds(item, source) {
			continue
		}
		if isKustomizationFile(item.File) && path.Dir(item.File) == name {
			files, err := d.files()
			if err != nil {
				return nil, err
			}
			return build(files, name, source)
		}
		found = append(found, item)
	}
	if len(found) == 0 {
		return nil, fmt.Errorf("%s %w", source, ErrNotFound)
	}
	return found, nil
}

// files writes the items back into the files that they came from.
func (d Documents) files() (fstest.MapFS, error) {
	files := fstest.MapFS{}
	for _, item := range d.items {
		if item.File == "" {
			continue
		}
		if files[item.File] == nil {
			files[item.File] = &fstest.MapFile{}
		}
		object := manifest.CloneObject(item.Object)
		for key := range manifest.TextMap(object.YNode(), "metadata", "annotations") {
			// kustomize would leave out what is marked local, and a package marks its sources so.
			if strings.Contains(key, "config.kubernetes.io/") || strings.HasPrefix(key, "config.k8s.io/") {
				manifest.Delete(object.YNode(), "metadata", "annotations", key)
			}
		}
		var err error
		if files[item.File].Data, err = manifest.AppendDocuments(files[item.File].Data, []*yaml.RNode{object}); err != nil {
			return nil, err
		}
	}
	return files, nil
}
