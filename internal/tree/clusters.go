package tree

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/manifest"
)

// Renders is what each tree in a folder should hold, by the name of its subfolder, which is its cluster's.
// The name "" is the folder itself, and comes alone.
type Renders map[string]Render

// SetOf returns the name of the set whose tree a folder is, or "" if it has no shared unit.
func SetOf(dir string) (string, error) {
	file := filepath.Join(dir, manifest.SharedUnit, RecordFile)
	if info, _ := os.Stat(file); info == nil || !info.Mode().IsRegular() {
		return "", nil
	}
	documents, err := manifest.NewPool().ReadFile(file)
	if err != nil || len(documents) != 1 {
		return "", damaged(file)
	}
	record, err := DecodeRecord(documents[0])
	return record.Set, err
}

// Subtrees returns the subfolders that are trees, each with the name of its set.
func Subtrees(dir string) (map[string]string, error) {
	entries, _ := os.ReadDir(dir) // What is no folder has none.
	sets := map[string]string{}
	for _, entry := range entries {
		// A tenant may be named as a tree's folder is.
		if entry.Name() == manifest.TenantsFolder || strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		set, err := SetOf(filepath.Join(dir, entry.Name()))
		if err != nil {
			return nil, err
		}
		if set != "" {
			sets[entry.Name()] = set
		}
	}
	return sets, nil
}

// GuardCluster reports the loss of a cluster that is gone from the TenantSet, unless all of its tenants were retired.
func GuardCluster(name string, before []manifest.Record) diag.Problems {
	var live []string
	for _, record := range before {
		if slices.ContainsFunc(record.Namespaces, func(n manifest.NamespaceRecord) bool { return n.State != retired }) {
			live = append(live, record.Unit)
		}
	}
	if len(live) == 0 {
		return nil
	}
	return diag.Problems{diag.Errorf(diag.Spec("clusters"),
		"put it back with `state: Retired` in each tenant's entry for it, and remove it once that has synced; "+
			"if the cluster no longer exists, delete its folder by hand",
		"cluster %s is gone, and these tenants were not retired there: %s", name, nameSome(live))}
}

// withDropped checks that a folder is laid out as the renders need. It adds an empty render for each tree of this set
// whose cluster is gone.
func (renders Renders) withDropped(dir string) (Renders, error) {
	first := renders[slices.Min(slices.Collect(maps.Keys(renders)))]
	shared := ByUnit(first.Records)[manifest.SharedUnit]
	own, err := SetOf(dir)
	if _, isOne := renders[""]; err != nil || isOne && own != "" {
		return renders, err
	}
	if own != "" {
		return nil, diag.InFile(dir, 0,
			"give --out the folder above it, with the tree named as its cluster, or keep this tree with --cluster NAME",
			"is one cluster's tree, and the TenantSet now lists clusters, which each get a subfolder")
	}
	subtrees, err := Subtrees(dir)
	if err != nil {
		return nil, err
	}
	all := maps.Clone(renders)
	for _, name := range slices.Sorted(maps.Keys(subtrees)) {
		_, stays := renders[name]
		switch _, isOne := renders[""]; {
		case stays || subtrees[name] != shared.Set && subtrees[name] != shared.RenamedFrom:
		case isOne:
			return nil, diag.InFile(dir, 0, "give --out one cluster's own folder, such as "+filepath.Join(dir, name),
				"holds this TenantSet's tree for each cluster, and this render would write one tree over them")
		default:
			all[name] = Render{Units: func(func(*manifest.Unit, error) bool) {}, Partial: first.Partial, dropped: name}
		}
	}
	return all, nil
}

// CheckAll returns what WriteAll would change, and refuses what it would refuse.
func CheckAll(ctx context.Context, dir string, renders Renders) (map[string][]Change, error) {
	renders, err := renders.withDropped(dir)
	if err != nil {
		return nil, err
	}
	changes := map[string][]Change{}
	var problems diag.Problems
	for _, name := range slices.Sorted(maps.Keys(renders)) {
		if err = checkSubfolder(dir, name); err == nil {
			changes[name], err = Check(ctx, filepath.Join(dir, name), renders[name])
		}
		problems = append(problems, renders.mark(name, err)...)
	}
	return changes, problems.Err()
}

// WriteAll brings a folder's trees up to date. It changes no file in any until every new one is whole on the disk,
// and waits while another run has one of them. Each problem has the name of its cluster.
func WriteAll(ctx context.Context, dir string, renders Renders) (map[string][]Change, error) {
	renders, err := renders.withDropped(dir)
	if err != nil {
		return nil, err
	}
	names := slices.Sorted(maps.Keys(renders))
	updates := make([]update, len(names))
	var problems diag.Problems
	// Every run locks the trees in the order of their names, so that none waits for one that waits for it.
	for i, name := range names {
		defer updates[i].close()
		if err = checkSubfolder(dir, name); err == nil {
			err = updates[i].open(ctx, filepath.Join(dir, name), renders[name])
		}
		problems = append(problems, renders.mark(name, err)...)
	}
	// No tree takes a step until all have taken the one before.
	for _, step := range []func(*update) error{(*update).stage, (*update).makeFolders, (*update).commit} {
		if problems.Err() != nil {
			return nil, problems
		}
		for i, err := range inParallel(updates, step) {
			problems = append(problems, renders.mark(names[i], err)...)
		}
	}
	changes := map[string][]Change{}
	for i, name := range names {
		changes[name] = updates[i].changes
	}
	return changes, problems.Err()
}

// maxTreesAtOnce bounds the memory on a machine with many cores.
const maxTreesAtOnce = 4

// inParallel takes one step in each update, and returns each one's error.
func inParallel(updates []update, step func(*update) error) []error {
	errs, busy := make([]error, len(updates)), make(chan struct{}, min(runtime.GOMAXPROCS(0), maxTreesAtOnce))
	var running sync.WaitGroup
	for i := range updates {
		busy <- struct{}{}
		running.Go(func() {
			errs[i] = step(&updates[i])
			<-busy
		})
	}
	running.Wait()
	return errs
}

func (renders Renders) mark(name string, err error) diag.Problems {
	if renders[name].dropped != "" {
		return diag.ProblemsOf(err)
	}
	return diag.ProblemsOf(err).OnCluster(name)
}

// checkSubfolder refuses a link, which could lead out of the folder, or make two clusters' trees one.
func checkSubfolder(dir, name string) error {
	if info, _ := os.Lstat(filepath.Join(dir, name)); name != "" && info != nil && !info.IsDir() {
		return diag.InFile(filepath.Join(dir, name), 0,
			"move it away, or write this cluster's tree alone with --cluster "+name,
			"is in the way of the cluster's tree, since it is a file or a link")
	}
	return nil
}
