package fn

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/kio/kioutil"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/input"
	"tenantset.dev/tenantset/internal/manifest"
)

// packageAnnotation is the absolute folder of the kpt package that an item's path is relative to.
const packageAnnotation = "internal.config.kubernetes.io/package-path"

func cleanSlashPath(file string) string {
	if file == "" {
		return ""
	}
	return path.Clean(strings.ReplaceAll(file, `\`, "/"))
}

func documentOf(object *yaml.RNode) manifest.Document {
	file := cmp.Or(manifest.Annotation(object, kioutil.PathAnnotation), manifest.Annotation(object, legacyPathAnnotation))
	return manifest.Document{Object: object, File: cleanSlashPath(file)}
}

func isKptfile(item manifest.Document) bool { return manifest.IDOf(item.Object).Kind == "Kptfile" }

func packageOf(document manifest.Document) string {
	if document.Object == nil {
		return ""
	}
	return cleanSlashPath(manifest.Annotation(document.Object, packageAnnotation))
}

// placeSubpackages makes every file relative to the package whose pipeline runs, which is the outermost one.
func (r *request) placeSubpackages() {
	top := packageOf(r.config)
	for _, item := range r.items {
		if own := packageOf(item); own != "" && (top == "" || len(own) < len(top)) {
			top = own
		}
	}
	for i, item := range r.items {
		if below, nested := strings.CutPrefix(packageOf(item), top+"/"); nested && item.File != "" {
			r.items[i].File = path.Join(below, item.File)
		}
	}
}

// placeConfig finds the TenantSet's file among the items, since `kpt fn eval` does not name it.
func (r *request) placeConfig() {
	if r.config.Object == nil || r.config.File != "" {
		return
	}
	copies := slices.DeleteFunc(slices.Clone(r.items), func(item manifest.Document) bool {
		return !input.IsTenantSet(item) || manifest.IDOf(item.Object) != manifest.IDOf(r.config.Object)
	})
	if len(copies) == 1 {
		r.config.File = copies[0].File
	}
}

// folder is where the TenantSet lies in a package. Sources and output are relative to it.
func (r *request) folder() string { return path.Dir(r.config.File) }

// setFolders returns the folders in which there is a TenantSet.
func (r *request) setFolders() map[string]bool {
	folders := map[string]bool{}
	for _, item := range r.items {
		if item.File != "" && input.IsTenantSet(item) {
			folders[path.Dir(item.File)] = true
		}
	}
	return folders
}

// liesWithAnotherSet reports whether the nearest TenantSet at or above a file is not this one.
func (r *request) liesWithAnotherSet(file string, setFolders map[string]bool) bool {
	for folder := path.Dir(file); r.config.File != "" && file != "" && folder != r.folder(); folder = path.Dir(folder) {
		if setFolders[folder] || folder == path.Dir(folder) {
			return setFolders[folder]
		}
	}
	return false
}
