package fn

import (
	"errors"
	"slices"

	"tenantset.dev/tenantset/internal/fleet"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/source"
)

// sources finds operators' installs and listed objects among the items, and outside a package also
// in the working folder, which under kustomize is the kustomization's.
type sources struct {
	*request
	among source.Documents
}

func (r *request) sources() sources {
	return sources{r, source.FromDocuments(r.items, r.folder())}
}

func (s sources) Load(name string) ([]manifest.Document, error) {
	// A kustomization may need any item but our own output, which is most of a package.
	items, err := expanded(slices.DeleteFunc(slices.Clone(s.items), func(item manifest.Document) bool {
		return isKptfile(item) || manifest.Label(item.Object, manifest.SetLabel) != "" && !s.among.Holds(item, name)
	}))
	if err != nil {
		return nil, err
	}
	install, err := source.FromDocuments(items, s.folder()).Load(name)
	if errors.Is(err, source.ErrNotFound) && !s.inPackage {
		return source.Folder(".").Load(name)
	}
	return install, err
}

// hold reports whether an item is part of a source, which must not be applied as it is.
func (s sources) hold(item manifest.Document, resolved *fleet.Fleet) bool {
	if isKptfile(item) {
		return false
	}
	return manifest.Annotation(item.Object, source.Annotation) != "" ||
		slices.ContainsFunc(resolved.Input.Sources(), func(name string) bool { return s.among.Holds(item, name) })
}
