// Package gitops reads folders of manifests as Flux, Argo CD or kustomize would, and says which objects each cluster
// gets. It never uses the network and runs no plugin, and it lists whatever it leaves out.
//
// It works in four steps. Each file is read and classified (files.go). The files and kustomizations that nothing else
// uses are the entry points (entries.go). Each is built, and the Flux Kustomizations and Argo CD Applications in its
// output are followed (follow.go). The results are then sorted into clusters (clusters.go).
package gitops

import (
	"io"
	"maps"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/audit"
	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/manifest"
)

// Input is what some PATHs hold.
type Input struct {
	// Origins has an entry for each object that was built, or that is only guessed to be on its cluster.
	Origins  map[*yaml.RNode]audit.Origin
	Unseen   audit.Unseen
	Warnings diag.Problems

	parts []*part
	// common is on every cluster, also on one that only a TenantSet names.
	common   []*part
	clusters map[string][]*part
}

// Read reads files, folders and standard input, without the files that a glob of exclude matches.
// The objects are stored in pool. An error is diag.Problems.
func Read(paths []string, stdin io.Reader, exclude []string, pool *manifest.Pool) (*Input, error) {
	excluded, err := newExclusions(exclude)
	if err != nil {
		return nil, err
	}
	r := newReader(pool, excluded)
	for _, path := range paths {
		r.named[r.pathOf(path)] = true
	}
	for _, path := range paths {
		r.scan(path, stdin)
	}
	parts := r.parts()
	unseen := r.finish()
	if err := r.problems.Problems.Err(); err != nil {
		return nil, err
	}
	in := &Input{parts: parts, Unseen: unseen, Warnings: excluded.unmatched(), Origins: originsOf(parts)}
	in.common, in.clusters = assignClusters(parts)
	return in, nil
}

// Clusters returns the names of the clusters that the files tell apart, if any.
func (in *Input) Clusters() []string { return slices.Sorted(maps.Keys(in.clusters)) }

// All returns the objects of all clusters.
func (in *Input) All() []manifest.Document { return join(in.parts) }

// On returns the objects of one cluster, with its TenantSets and Tenants. A name that is none of Clusters gets what all
// clusters have in common.
func (in *Input) On(cluster string) []manifest.Document {
	parts, named := in.clusters[cluster]
	if !named {
		parts = in.common
	}
	return join(parts)
}

func originsOf(parts []*part) map[*yaml.RNode]audit.Origin {
	origins := map[*yaml.RNode]audit.Origin{}
	for _, p := range parts {
		for _, o := range p.objects {
			origin := audit.Origin{BuiltBy: o.builtBy, IsPartial: o.isPartial}
			if p.guessed {
				origin.GuessedEntry = p.name
			}
			if origin != (audit.Origin{}) {
				origins[o.Object] = origin
			}
		}
	}
	return origins
}
