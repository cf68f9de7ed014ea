package cli

import (
	"cmp"
	"io"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"tenantset.dev/tenantset/internal/audit/cluster"
	"tenantset.dev/tenantset/internal/audit/reach"
	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/fleet"
	"tenantset.dev/tenantset/internal/input"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/render"
	"tenantset.dev/tenantset/internal/source"
)

// readCluster reads every PATH, and puts each TenantSet's output in its place.
// A set's trust domain goes into mesh, unless that has one.
func readCluster(cmd *cobra.Command, paths []string, mesh *reach.Mesh) ([]manifest.Document, error) {
	documents, problems := readOnce(cmd, paths)
	if problems.Err() != nil {
		return nil, problems
	}
	var sets, others, rendered []manifest.Document
	for _, document := range documents {
		if input.IsTenantSet(document) {
			sets = append(sets, document)
		} else {
			others = append(others, document)
		}
	}
	for _, set := range sets {
		plan, err := render.Prepare(render.Input{Documents: inputOf(set, others, len(sets) > 1), Sources: source.Folder(filepath.Dir(set.File))})
		if err != nil {
			problems = append(problems, diag.ProblemsOf(err)...)
			continue
		}
		printProblems(cmd.ErrOrStderr(), plan.Warnings)
		output, err := plan.Documents(plan.UnitNames())
		rendered, problems = append(rendered, output...), append(problems, diag.ProblemsOf(err)...)
		mesh.TrustDomain = cmp.Or(mesh.TrustDomain, plan.Fleet.Spec.Mesh.TrustDomain)
		others = slices.DeleteFunc(others, func(document manifest.Document) bool { return isSource(plan.Fleet, document.File) })
	}
	return append(others, withoutCopies(rendered, others)...), problems.Err()
}

// inputOf returns a set with its Tenant documents. Among several sets, those are the ones under its own folder.
func inputOf(set manifest.Document, others []manifest.Document, several bool) []manifest.Document {
	in := []manifest.Document{set}
	for _, document := range others {
		if !several || isWithin(filepath.Dir(set.File), document.File) {
			in = append(in, document)
		}
	}
	return in
}

func isWithin(folder, file string) bool {
	path, err := filepath.Rel(absolute(folder), absolute(file))
	return err == nil && filepath.IsLocal(path)
}

// readOnce reads a file once, however many of the paths lead to it.
func readOnce(cmd *cobra.Command, paths []string) (documents []manifest.Document, problems diag.Problems) {
	seen := map[string]bool{}
	for _, path := range paths {
		files, err := manifest.Files(path)
		problems = append(problems, diag.ProblemsOf(err)...)
		if err == nil && len(files) == 0 {
			problems = append(problems, diag.Problem{File: path, Message: "holds no YAML or JSON file", Remedy: "check the path"})
		}
		for _, file := range files {
			if key := absolute(file); !seen[key] {
				seen[key] = true
				parsed, err := readObjects(file, cmd.InOrStdin())
				documents, problems = append(documents, parsed...), append(problems, diag.ProblemsOf(err)...)
			}
		}
	}
	return documents, problems
}

// readObjects reads a file that may be a whole cluster's dump, or a TenantSet.
func readObjects(file string, stdin io.Reader) ([]manifest.Document, error) {
	name, data, err := manifest.ReadFile(file, stdin, manifest.MaxFileBytes)
	if err != nil {
		return nil, err
	}
	if err := input.CheckTenantCount(name, data); err != nil {
		return nil, err
	}
	return manifest.Parse(name, data)
}

func absolute(path string) string {
	if full, err := filepath.Abs(path); err == nil {
		return full
	}
	return path
}

// isSource reports a file that a set reads as an operator's install, and that is not applied as it is.
func isSource(resolved *fleet.Fleet, file string) bool {
	return slices.ContainsFunc(resolved.Releases, func(release *fleet.Release) bool {
		return release.Source != "" && isWithin(filepath.Join(filepath.Dir(resolved.File()), release.Source), file)
	})
}

// withoutCopies drops the rendered objects that a tree in the input holds too, so that they do not collide with themselves.
func withoutCopies(rendered, files []manifest.Document) []manifest.Document {
	written := map[manifest.ID]manifest.Document{}
	for _, document := range files {
		if len(rendered) > 0 && manifest.Label(document.Object, manifest.SetLabel) != "" {
			written[manifest.IDOf(document.Object)] = document
		}
	}
	return slices.DeleteFunc(rendered, func(document manifest.Document) bool {
		file, found := written[manifest.IDOf(document.Object)]
		return found && cluster.Contains(file.Object.YNode(), document.Object.YNode()) && cluster.Contains(document.Object.YNode(), file.Object.YNode())
	})
}
