package render

import (
	"cmp"
	"io"
	"path/filepath"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/audit"
	"tenantset.dev/tenantset/internal/audit/cluster"
	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/fleet"
	"tenantset.dev/tenantset/internal/gitops"
	"tenantset.dev/tenantset/internal/input"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/source"
)

// Applied is the objects that a cluster would get from some paths: their manifests, and their TenantSets' output.
type Applied struct {
	// Cluster is "" where the input tells no clusters apart.
	Cluster   string
	Documents []manifest.Document
	// TrustDomain is that of the first TenantSet that has one.
	TrustDomain string
	// Origins and Unseen are those of the whole input.
	Origins map[*yaml.RNode]audit.Origin
	Unseen  audit.Unseen
}

// ReadApplied reads the input of audit and reach, for each chosen cluster.
// The warnings are those of the valid TenantSets, even if another one is an error.
func ReadApplied(
	paths, exclude []string, stdin io.Reader, choice fleet.Choice,
) (all []Applied, warnings diag.Problems, _ error) {
	pool := manifest.NewPool()
	files, err := gitops.Read(paths, stdin, exclude, pool)
	if err != nil {
		return nil, nil, err
	}
	trees, folders := newTreeFinder(), files.Clusters()
	allSets, others := splitSets(files.All())
	clusters := trees.clustersIn(allSets, others, choice.Name)
	// One folder tells nothing apart. A lone name is kept only to be chosen.
	isOneFolder := len(folders) == 1 && clusters.Len() == 0 && choice.Name == ""
	if !isOneFolder {
		clusters.Insert(folders...)
	}
	names, err := chooseAmong(clusters, choice)
	found, warnings := diag.Collector{Problems: diag.ProblemsOf(err)}, files.Warnings
	for _, name := range names {
		folder := name
		if isOneFolder {
			folder = folders[0]
		}
		sets, others := splitSets(files.On(folder))
		applied := Applied{
			Cluster: name, Documents: trees.onCluster(others, name, clusters), Origins: files.Origins, Unseen: files.Unseen,
		}
		warnings = append(warnings, applied.addOutput(sets, len(allSets) > 1, pool, &found)...)
		all = append(all, applied)
	}
	return all, warnings.JoinClusters(), found.Problems.JoinClusters().Err()
}

// splitSets reuses the slice that it is given.
func splitSets(documents []manifest.Document) (sets, others []manifest.Document) {
	others = slices.DeleteFunc(documents, func(document manifest.Document) bool {
		isSet := input.IsTenantSet(document)
		if isSet {
			sets = append(sets, document)
		}
		return isSet
	})
	return sets, others
}

// addOutput adds what the sets render for the cluster to the files' documents, and returns the sets' warnings.
func (a *Applied) addOutput(
	sets []manifest.Document, several bool, pool *manifest.Pool, found *diag.Collector,
) diag.Problems {
	var rendered []manifest.Document
	var warnings diag.Problems
	for _, set := range sets {
		in := inputOf(set, a.Documents, several)
		if listed := input.ClusterNames(set); slices.Contains(listed, a.Cluster) {
			in.Cluster.Name = a.Cluster
		} else if len(listed) > 0 {
			continue
		}
		plan, err := Prepare(in)
		if err != nil {
			found.AddError(err)
			continue
		}
		output, err := plan.documents(pool)
		rendered, warnings = append(rendered, output...), append(warnings, plan.Warnings...)
		found.AddError(err)
		a.TrustDomain = cmp.Or(a.TrustDomain, plan.Fleet.Spec.Mesh.TrustDomain)
		a.Documents = slices.DeleteFunc(a.Documents, func(other manifest.Document) bool {
			return isSource(plan.Fleet, other.File)
		})
	}
	a.Documents = slices.Concat(a.Documents, withoutCopies(rendered, a.Documents))
	return warnings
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
