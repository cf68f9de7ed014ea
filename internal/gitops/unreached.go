package gitops

import (
	"path/filepath"
	"slices"

	"tenantset.dev/tenantset/internal/audit"
)

// isExample reports a file that is audited only if something else applies it.
func (f *file) isExample() bool {
	isForExamples := func(folder string) bool {
		return slices.Contains([]string{"doc", "docs", "examples", "samples", "tests", "testdata", "e2e", "hack"}, folder)
	}
	return !f.named && f.unit == "" && !f.isDump &&
		slices.ContainsFunc(splitPath(filepath.Dir(f.scope.below(f.path))), isForExamples)
}

// releaseFromExamples makes entry points of the bases and files that only examples list. Examples are skipped, and
// would take those with them.
func (r *reader) releaseFromExamples() {
	var examples, others []resource
	for _, k := range r.kustomizations {
		if k != nil && k.isExample() {
			examples = append(examples, resource{base: k})
		} else if k != nil {
			others = append(others, resource{base: k})
		}
	}
	if len(examples) == 0 {
		return
	}
	isUsed := map[*file]bool{}
	for _, k := range closureOf(others) {
		for _, base := range k.bases {
			isUsed[base.file] = true
		}
		for _, item := range k.resources {
			isUsed[item.main()] = true
		}
	}
	for _, example := range examples {
		for _, item := range example.base.resources {
			switch f := item.main(); {
			case isUsed[f] || f.isExample():
			case item.base != nil:
				item.base.isBase = false
			default:
				f.isOnlyInExamples = f.usedAs == asResource
			}
		}
	}
}

// markAudited notes the files behind some entry points, and those that their applications apply.
func (r *reader) markAudited(entries []resource, w *walk) {
	mark := func(f *file) {
		f.isAudited = true
		if k := r.kustomizations[filepath.Dir(f.path)]; k != nil && k.file == f {
			for _, setting := range k.settings {
				setting.isAudited = true
			}
		}
	}
	for _, f := range filesOf(entries) {
		mark(f)
	}
	for _, k := range closureOf(entries) {
		mark(k.file)
	}
	for f := range w.reached {
		mark(f)
	}
}

// unreached returns the manifests under the PATHs that are neither audited nor skipped for a reason of their own.
func (r *reader) unreached() (unseen audit.Unseen) {
	for _, f := range r.scanned {
		switch {
		case f.isAudited || f.skipped != "" || len(f.documents) == 0 || f.usedAs&asSource != 0:
		case f.isKustomization() && !f.hasApplication:
		case f.isExample():
			unseen.Skip(audit.SkippedExample, f.name)
		default:
			unseen.Skip(audit.SkippedUnreached, f.name)
		}
	}
	return unseen
}

// gapsIfApplied names a skipped file that would put objects on a cluster.
func (f *file) gapsIfApplied() []audit.Gap {
	gap := audit.Gap{File: f.name}
	switch f.skipped {
	case audit.SkippedTemplate:
		gap.Reason, gap.Message = audit.GapTemplate, "is applied, and has template markup"
	case audit.SkippedEncrypted:
		gap.Reason, gap.Message = audit.GapEncrypted, "is applied, and is encrypted whole"
	case audit.SkippedChart:
		gap.Reason, gap.Message = audit.GapHelm, "is applied, and is a file of a Helm chart"
	default:
		return nil
	}
	return []audit.Gap{gap}
}
