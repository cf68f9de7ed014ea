package render

import (
	"cmp"
	"io"
	"path/filepath"
	"slices"

	"tenantset.dev/tenantset/internal/audit/cluster"
	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/fleet"
	"tenantset.dev/tenantset/internal/input"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/source"
)

// Applied is the objects that a cluster would get from some paths: their manifests, and their TenantSets' output.
type Applied struct {
	Documents []manifest.Document
	// TrustDomain is that of the first TenantSet that has one.
	TrustDomain string
	// Warnings are those of the valid TenantSets, even if another one is an error.
	Warnings diag.Problems
}

// ReadApplied reads the input of audit and reach.
func ReadApplied(paths []string, stdin io.Reader) (applied Applied, err error) {
	pool := manifest.NewPool()
	documents, err := input.ReadManifests(paths, stdin, pool)
	if err != nil {
		return applied, err
	}
	var sets, others, rendered []manifest.Document
	for _, document := range documents {
		if input.IsTenantSet(document) {
			sets = append(sets, document)
		} else {
			others = append(others, document)
		}
	}
	var found diag.Collector
	for _, set := range sets {
		plan, err := Prepare(inputOf(set, others, len(sets) > 1))
		if err != nil {
			found.AddError(err)
			continue
		}
		output, err := plan.documents(pool)
		rendered = append(rendered, output...)
		found.AddError(err)
		applied.Warnings = append(applied.Warnings, plan.Warnings...)
		applied.TrustDomain = cmp.Or(applied.TrustDomain, plan.Fleet.Spec.Mesh.TrustDomain)
		others = slices.DeleteFunc(others, func(other manifest.Document) bool { return isSource(plan.Fleet, other.File) })
	}
	applied.Documents = slices.Concat(others, withoutCopies(rendered, others))
	return applied, found.Problems.Err()
}

// inputOf returns a set with its Tenant documents. Among several sets, those are the ones under its own folder.
func inputOf(set manifest.Document, others []manifest.Document, several bool) Input {
	folder := filepath.Dir(set.File)
	in := Input{Documents: []manifest.Document{set}, Sources: source.Folder(folder)}
	for _, document := range others {
		if !several || input.IsWithin(folder, document.File) {
			in.Documents = append(in.Documents, document)
		}
	}
	return in
}

// documents returns the objects of all units. They are in no file, so each has the position of its tenant.
func (p *Plan) documents(pool *manifest.Pool) ([]manifest.Document, error) {
	var documents []manifest.Document
	for _, name := range p.UnitNames() {
		unit, err := p.Unit(name)
		if err != nil {
			return nil, err
		}
		at := diag.Spec()
		if tenant := p.Fleet.Tenant(name); tenant != nil {
			at = tenant.At
		}
		file, line := p.Fleet.Position(at)
		for _, object := range unit.Objects() {
			documents = append(documents, manifest.Document{Object: pool.AddAt(object, line), File: file})
		}
	}
	return documents, nil
}

// isSource reports a file that a set reads as a source, and that is not applied as it is.
func isSource(resolved *fleet.Fleet, file string) bool {
	return slices.ContainsFunc(resolved.Input.Sources(), func(name string) bool {
		return input.IsWithin(filepath.Join(filepath.Dir(resolved.File()), name), file)
	})
}

// withoutCopies drops the rendered objects that a tree in the input holds too, which would collide with themselves.
func withoutCopies(rendered, files []manifest.Document) []manifest.Document {
	written := map[manifest.ID]manifest.Document{}
	for _, document := range files {
		if len(rendered) > 0 && manifest.Label(document.Object, manifest.SetLabel) != "" {
			written[manifest.IDOf(document.Object)] = document
		}
	}
	return slices.DeleteFunc(rendered, func(document manifest.Document) bool {
		file, found := written[manifest.IDOf(document.Object)]
		return found && cluster.Contains(file.Object.YNode(), document.Object.YNode()) &&
			cluster.Contains(document.Object.YNode(), file.Object.YNode())
	})
}
