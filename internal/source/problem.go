package source

import (
	"errors"
	"fmt"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/manifest"
)

// Load asks a loader for a source. A nil loader has none.
func Load(loader Loader, source string) ([]manifest.Document, error) {
	if loader == nil {
		return nil, fmt.Errorf("%s %w", source, ErrNotFound)
	}
	return loader.Load(source)
}

// Problem returns a loader's error as a problem with the field that names the source.
func Problem(at *diag.Path, err error) diag.Problem {
	problem := diag.Errorf(at, "", "%v", err)
	if errors.Is(err, ErrNotFound) {
		problem.Remedy = "give a path relative to the TenantSet; " +
			"under kpt or in a container, put its files among the function's items"
	} else if _, explained := errors.AsType[diag.Problem](err); !explained {
		problem.Remedy = "keep the whole source in the repository"
	}
	return problem
}

// WarnOfUnread is for a source on disk, named at a field. A host's items are all read, however deep they lie.
func WarnOfUnread(loader Loader, source string, at *diag.Path) diag.Problems {
	folder, onDisk := loader.(Folder)
	if !onDisk || source == "" {
		return nil
	}
	file := folder.Unread(source)
	if file == "" {
		return nil
	}
	return diag.Problems{diag.Warningf(at,
		"move the subfolders' files up or away, or add a kustomization.yaml that lists the files to read",
		"%s is not read, because it lies in a subfolder of the source", file)}
}
