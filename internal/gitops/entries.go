package gitops

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/audit"
	"tenantset.dev/tenantset/internal/audit/cluster"
	"tenantset.dev/tenantset/internal/input"
	"tenantset.dev/tenantset/internal/manifest"
)

// parts finds the entry points, and returns what each gives each cluster.
func (r *reader) parts() (parts []*part) {
	sources := r.sourcesOfSets()
	for _, f := range r.scanned {
		if slices.ContainsFunc(sources, func(dir string) bool { return isWithin(dir, f.path) }) && len(f.own) == 0 {
			f.usedAs |= asSource
		}
		if !f.named || f.isKustomization() {
			r.kustomizationIn(f.scope, filepath.Dir(f.path))
		}
	}
	r.releaseFromExamples()
	entries := r.withoutReached(r.candidates())
	isRepository := slices.ContainsFunc(entries, func(entry resource) bool {
		return entry.main().unit == "" && (entry.base != nil || hasApplication(entry))
	})
	entries = slices.DeleteFunc(entries, func(entry resource) bool { return isRepository && r.skipIfUnapplied(entry) })
	groups := groupByFolder(entries)
	walks, isAllKnown := r.walkClusterFolders(groups)
	for i, group := range groups {
		first := group[0].main()
		switch {
		case walks[i] != nil:
		case isAllKnown[first.scope] && !first.named && first.unit == "" && !first.isDump && clusterFolderOf(first) == "":
			for _, entry := range group {
				entry.main().skipped = audit.SkippedUnapplied
			}
			continue
		default:
			walks[i] = r.walk(group, first.scope)
		}
		parts = append(parts, r.partsOf(group, walks[i], isRepository)...)
	}
	return append(parts, r.partsOfSets()...)
}

// walkClusterFolders follows the groups that start a cluster. isAllKnown has the PATHs in which Flux syncs its own
// folder, and neither Argo CD nor a failed build may apply more. What was not reached there is applied nowhere.
func (r *reader) walkClusterFolders(groups [][]resource) (walks []*walk, isAllKnown map[*scope]bool) {
	walks, isAllKnown = make([]*walk, len(groups)), map[*scope]bool{}
	isInDoubt := false
	hides := func(gap audit.Gap) bool { return gap.Reason == audit.GapFailed || gap.Reason == audit.GapTemplate }
	for i, group := range groups {
		first := group[0].main()
		if !slices.ContainsFunc(group, hasApplication) {
			continue
		}
		switch w := r.walk(group, first.scope); {
		case w.bootstrapped != "":
			walks[i], isAllKnown[first.scope] = w, true
			isInDoubt = isInDoubt || slices.ContainsFunc(w.gaps, hides)
		case w.hasArgoCD || clusterFolderOf(first) != "":
			walks[i], isInDoubt = w, isInDoubt || w.hasArgoCD
		}
	}
	if isInDoubt {
		clear(isAllKnown)
	}
	return walks, isAllKnown
}

// sourcesOfSets returns the files and folders that TenantSets read, and that are not applied as they are.
func (r *reader) sourcesOfSets() (paths []string) {
	var dirs, names []string
	for _, f := range r.scanned {
		for _, document := range f.own {
			if input.IsTenantSet(document) {
				dirs = append(dirs, filepath.Dir(f.path))
			}
			manifest.Walk(document.Object.YNode(), func(node *yaml.Node) {
				if name := manifest.Text(node, "source"); name != "" && !slices.Contains(names, name) {
					names = append(names, name)
				}
			})
		}
	}
	for _, dir := range dirs {
		for _, name := range names {
			if path := r.realFolder(filepath.Join(dir, name)); !isWithin(path, dir) {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

// candidates returns the kustomizations and the files of manifests that no kustomization uses.
func (r *reader) candidates() (entries []resource) {
	seen := map[*kustomization]bool{}
	for _, f := range r.scanned {
		k := r.kustomizations[filepath.Dir(f.path)]
		if k != nil && !seen[k] && (!f.named || k.file == f) && f.usedAs&asSource == 0 {
			// A tree's unit is read file by file, so that a file which was put there by hand is judged too.
			if seen[k] = true; !k.isBase && k.skipped == "" && (k.unit == "" || !k.isList) {
				entries = append(entries, resource{base: k})
			}
		}
		isOfUnit := f.unit != "" && k != nil && k.isList && !k.isBase && f.usedAs == asResource
		if (k == nil || k.file != f) && len(f.documents) > 0 && (f.usedAs == 0 || isOfUnit || f.isOnlyInExamples) {
			entries = append(entries, resource{file: f})
		}
	}
	return entries
}

func hasApplication(entry resource) bool {
	if entry.file != nil {
		return entry.file.hasApplication
	}
	return slices.ContainsFunc(filesOf([]resource{entry}), func(f *file) bool { return f.hasApplication })
}

// withoutReached drops the candidates that another one's applications apply.
func (r *reader) withoutReached(candidates []resource) []resource {
	starts := slices.DeleteFunc(slices.Clone(candidates), func(entry resource) bool {
		return !hasApplication(entry) || entry.main().isExample()
	})
	// Those that most likely lead to the others come first, which saves builds.
	rank := func(entry resource) int {
		if clusterFolderOf(entry.main()) != "" {
			return 0
		}
		return strings.Count(entry.main().path, string(filepath.Separator))
	}
	slices.SortStableFunc(starts, func(a, b resource) int { return cmp.Compare(rank(a), rank(b)) })
	reached := map[*file]bool{}
	for _, start := range starts {
		if own := start.main(); !reached[own] {
			maps.Copy(reached, r.walk([]resource{start}, own.scope).reached)
			delete(reached, own)
		}
	}
	return slices.DeleteFunc(candidates, func(entry resource) bool { return reached[entry.main()] })
}

// skipIfUnapplied recognises what a repository keeps beside its manifests, although nothing applies it.
func (r *reader) skipIfUnapplied(entry resource) bool {
	f := entry.main()
	switch {
	case entry.base != nil && entry.base.isComponent:
		f.skipped = audit.SkippedUnusedBase
	case f.named || f.unit != "" || f.isDump:
		return false
	case f.isExample():
		f.skipped = audit.SkippedExample
	case r.isUnusedBase(entry):
		f.skipped = audit.SkippedUnusedBase
	case entry.file != nil && r.isUnlisted(f) && !isComplete(f):
		f.skipped = audit.SkippedUnlisted
	}
	return f.skipped != ""
}

// isComplete reports a file with an application that names its source, which is often applied by hand. A patch to one
// names none.
func isComplete(f *file) bool {
	return slices.ContainsFunc(f.documents, func(document manifest.Document) bool {
		spec := manifest.Get(document.Object.YNode(), "spec")
		return isApplication(document) && cmp.Or(manifest.Get(spec, "sourceRef"), manifest.Get(spec, "source", "repoURL"),
			manifest.Get(spec, "sources"), manifest.Get(spec, "generators")) != nil
	})
}

// isUnlisted reports a file in or below a kustomization's folder, or beside a patch.
func (r *reader) isUnlisted(f *file) bool {
	if dir := filepath.Dir(f.path); r.patchFolders[dir] && dir != f.scope.dir {
		return true
	}
	for dir := filepath.Dir(f.path); isWithin(f.scope.dir, dir); dir = filepath.Dir(dir) {
		if k := r.kustomizations[dir]; k != nil || dir == f.scope.dir {
			return k != nil
		}
	}
	return false
}

// isUnusedBase reports an entry point in a folder named base that has overlays beside it.
func (r *reader) isUnusedBase(entry resource) bool {
	f := entry.main()
	for dir := filepath.Dir(f.path); isWithin(f.scope.dir, dir) && dir != f.scope.dir; dir = filepath.Dir(dir) {
		if name := filepath.Base(dir); name != "base" && name != "bases" {
			continue
		}
		for other, k := range r.kustomizations {
			if k != nil && k.isBase && isWithin(dir, other) {
				return true
			}
		}
	}
	return false
}

// groupByFolder puts the files of one folder, or of one unit, together. Each kustomization stays by itself.
func groupByFolder(entries []resource) (groups [][]resource) {
	indexOf := map[string]int{}
	for _, entry := range entries {
		key := entry.main().path
		if entry.file != nil && !entry.file.named {
			key = cmp.Or(entry.file.unit, filepath.Dir(key))
		}
		if _, known := indexOf[key]; !known {
			indexOf[key], groups = len(groups), append(groups, nil)
		}
		groups[indexOf[key]] = append(groups[indexOf[key]], entry)
	}
	return groups
}

func (r *reader) partsOf(entries []resource, w *walk, isRepository bool) (parts []*part) {
	first := entries[0].main()
	r.gaps = append(r.gaps, w.gaps...)
	r.markAudited(entries, w)
	for _, on := range slices.Sorted(maps.Keys(w.objects)) {
		p := newPart(first, r.withoutVariables(w.objects[on], entries[0].file != nil && len(w.reached) == 0))
		p.isPlain, p.isOnArgoCDsCluster = entries[0].base == nil && len(w.reached) == 0, on == "" && w.hasArgoCD
		switch {
		case on != "":
			p.cluster = on
		case w.bootstrapped != "":
			p.cluster = bootstrappedName(first.scope, w.bootstrapped)
		case first.unit != "" && len(w.reached) > 0:
			p.cluster = treeName(first.unit)
		}
		// What an application applies, or lies in a cluster's folder, is on that cluster. Of the rest nobody says so.
		p.guessed = isRepository && p.cluster == "" && len(w.reached) == 0 && first.unit == "" &&
			(!first.named || entries[0].base != nil)
		if len(p.objects) > 0 {
			parts = append(parts, p)
		}
	}
	return parts
}

// withoutVariables drops the objects of which a variable hides where they go, and names those of which it hides less.
// It also gives each object a root of its own, by which its origin is looked up.
func (r *reader) withoutVariables(objects []object, isPlain bool) []object {
	kept := objects[:0]
	for _, o := range objects {
		if !isPlain {
			o.Object = yaml.NewRNode(o.Object.YNode())
		}
		id := manifest.IDOf(o.Object)
		if strings.Contains(id.Namespace, "${") || strings.Contains(id.Name, "${") && id.Kind == "Namespace" {
			r.gaps = append(r.gaps, gapAt(o, audit.GapTemplate, "has a variable for its namespace that has no known value"))
			continue
		}
		if o.isUnfilled && cluster.IsReadKind(id.Kind) || bindsVariable(id, o.Object.YNode()) {
			gap := gapAt(o, audit.GapTemplate, "has a variable with no known value")
			gap.IsOnlyValue = true
			r.gaps = append(r.gaps, gap)
		}
		kept = append(kept, o)
	}
	return kept
}

// bindsVariable reports a binding that is written for substitution, even if the input does not say by what.
func bindsVariable(id manifest.ID, binding *yaml.Node) bool {
	return strings.HasSuffix(id.Kind, "RoleBinding") && slices.ContainsFunc(
		[]*yaml.Node{manifest.Get(binding, "subjects"), manifest.Get(binding, "roleRef")},
		func(node *yaml.Node) bool { return node != nil && cluster.HasVariable(node) })
}

// partsOfSets returns the TenantSets and Tenants, which are read wherever they lie, unless they are patches.
func (r *reader) partsOfSets() (parts []*part) {
	for _, f := range r.scanned {
		for _, document := range f.own {
			if f.usedAs&asSetting != 0 {
				continue
			}
			p := newPart(f, []object{{Document: document, from: f}})
			if p.isPlain, p.isOurs = true, true; !input.IsTenantSet(document) {
				p.cluster = ""
			}
			parts = append(parts, p)
		}
	}
	return parts
}
