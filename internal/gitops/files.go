package gitops

import (
	"io"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"

	"tenantset.dev/tenantset/internal/audit"
	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/input"
	"tenantset.dev/tenantset/internal/manifest"
)

// file is one YAML or JSON file, or standard input.
type file struct {
	folder
	scope      *scope
	path, name string
	// documents are its manifests, and own its TenantSets and Tenants. A kustomization is its only document.
	documents, own []manifest.Document
	// skipped says why it has none, if it is not just empty.
	skipped audit.SkipReason
	// err fails the audit. ifApplied would, if the file were applied.
	err, ifApplied error
	// named marks a file that is a PATH itself.
	named bool
	// isDump marks several objects, all from a cluster. One alone may be a manifest that was copied from there.
	isDump bool
	// hasApplication does not count those that apply a TenantSet's own units.
	hasApplication bool
	// usedAs has the ways in which kustomizations and TenantSets use it.
	usedAs use
	// isOnlyInExamples says that no other kustomization lists it.
	isOnlyInExamples bool
	// isAudited says that an entry point which is not skipped leads to it.
	isAudited bool
}

// use is a set of ways to use a file.
type use int

const (
	asResource use = 1 << iota
	// asSetting is a patch, or the configuration of a transformer.
	asSetting
	// asData is a value of a generated ConfigMap or Secret, or a chart's values. It may hold anything.
	asData
	asSource
)

func (f *file) isKustomization() bool {
	return slices.Contains(konfig.RecognizedKustomizationFileNames(), filepath.Base(f.path))
}

// reader is the state of one call of Read.
type reader struct {
	pool     *manifest.Pool
	excluded exclusions
	problems diag.Collector

	// scanned are the files under the PATHs. files also has those that were reached from there.
	scanned, loaded []*file
	files           map[string]*file
	folders         map[string]folder
	realFolders     map[string]string
	kustomizations  map[string]*kustomization
	builds          map[string]buildResult
	// values are the files that generators take whole, and patchFolders the folders that have a patch.
	values, patchFolders map[string]bool
	gaps                 []audit.Gap
	// named has the PATHs, so that a file is read as one even if an earlier PATH is its folder.
	named map[string]bool
}

func newReader(pool *manifest.Pool, excluded exclusions) *reader {
	return &reader{
		pool: pool, excluded: excluded, files: map[string]*file{}, folders: map[string]folder{},
		realFolders: map[string]string{}, kustomizations: map[string]*kustomization{}, builds: map[string]buildResult{},
		values: map[string]bool{}, patchFolders: map[string]bool{}, named: map[string]bool{},
	}
}

// scan reads the files of one PATH.
func (r *reader) scan(path string, stdin io.Reader) {
	isNamed, dirName := !isFolder(path) || path == manifest.Stdin, path
	if isNamed {
		dirName = filepath.Dir(path)
	}
	s := newScope(dirName, r.realFolder(dirName))
	names, err := manifest.FilesDespite(path, func(name string) bool { return r.isExcluded(s, r.pathOf(name), name) })
	if err == nil && len(names) == 0 {
		err = diag.InFile(path, 0, "check the path", "holds no YAML or JSON file")
	}
	r.problems.AddError(err)
	for _, name := range names {
		key := r.pathOf(name)
		if r.files[key] != nil {
			continue
		}
		f := &file{scope: s, path: key, name: name, named: isNamed || r.named[key]}
		r.read(f, stdin)
		r.scanned = append(r.scanned, f)
	}
}

func (r *reader) isExcluded(s *scope, path, name string) bool {
	if len(r.excluded) == 0 {
		return false
	}
	return r.excluded.match(s.below(path), name, relative(s.top, path), path)
}

// load returns a file that another refers to, or nil if the repository has none there.
func (r *reader) load(s *scope, path string) *file {
	path = r.pathOf(path)
	if known := r.files[path]; known != nil {
		return known
	}
	target, err := filepath.EvalSymlinks(path)
	if err != nil || !isWithin(s.top, target) || isFolder(target) {
		return nil
	}
	if known := r.files[target]; known != nil {
		return known
	}
	f := &file{scope: s, path: path, name: s.nameOf(path)}
	r.read(f, nil)
	return f
}

func (r *reader) read(f *file, stdin io.Reader) {
	r.files[f.path], r.loaded = f, append(r.loaded, f)
	from := f.path
	if f.name == manifest.Stdin {
		from, f.name = f.name, manifest.StdinName
	} else {
		f.folder = r.folderAt(f.scope, filepath.Dir(f.path))
		if r.isExcluded(f.scope, f.path, f.name) {
			f.skipped = audit.SkippedExcluded
		} else if f.isPartOfChart() && (!f.named || filepath.Base(f.path) == "Chart.yaml") {
			f.skipped = audit.SkippedChart
		}
	}
	// An excluded overlay still says that its base is one.
	if f.skipped != "" && !f.isKustomization() {
		return
	}
	_, data, err := manifest.ReadObjectsFile(from, stdin)
	if err == nil {
		err = input.CheckLimits(f.name, data)
	}
	for _, problem := range diag.ProblemsOf(err) {
		problem.File = f.name
		f.err = problem
	}
	if f.err == nil {
		// Nothing uses data after this, so that a large file is not in memory twice.
		var marks markup
		if !f.named {
			marks = markupIn(data)
		}
		if documents, err := input.ParseManifests(f.name, data, r.pool); err != nil {
			f.classifyUnparsed(err)
		} else {
			f.classify(documents, marks)
		}
	}
}

// isPartOfChart leaves out what only lies beside a chart, such as the Application that installs it.
func (f *file) isPartOfChart() bool {
	if f.chart == "" {
		return false
	}
	first, _, _ := strings.Cut(relative(f.chart, f.path), "/")
	return slices.Contains([]string{"Chart.yaml", "templates", "charts", "crds", "ci"}, first) ||
		strings.HasPrefix(first, "values")
}

// finish reports the broken files, and returns all that was left out.
func (r *reader) finish() audit.Unseen {
	unseen := audit.Unseen{NotBuilt: r.gaps}
	for _, f := range r.loaded {
		switch isUsedUp := f.usedAs != 0 && f.usedAs&asResource == 0; {
		case f.usedAs&asSource != 0:
		case f.skipped == audit.SkippedExcluded:
			unseen.Skip(f.skipped, f.name)
		case f.err != nil && f.usedAs != asData:
			r.problems.AddError(f.err)
		case f.skipped != "" && !isUsedUp:
			unseen.Skip(f.skipped, f.name)
		}
		if f.skipped == audit.SkippedChart && f.path == filepath.Join(f.chart, "Chart.yaml") {
			unseen.NotBuilt = append(unseen.NotBuilt,
				audit.Gap{Reason: audit.GapHelm, File: filepath.Dir(f.name), Message: "is a Helm chart"})
		}
	}
	return audit.JoinUnseen(unseen, r.unreached())
}
