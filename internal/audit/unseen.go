package audit

import (
	"cmp"
	"slices"
	"strings"

	"tenantset.dev/tenantset/internal/audit/cluster"
	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/manifest"
)

// Origin says how an object came to be in the input, where it is not simply in a file.
type Origin struct {
	// BuiltBy is the file of the kustomization or application that changed it.
	BuiltBy string
	// GuessedEntry is the folder that it comes from, if nothing in the repository says which cluster gets that.
	GuessedEntry string
	// IsPartial says that a remote base or a chart beside it was left out.
	IsPartial bool
}

// mayBeApart reports two objects of which nothing says that one cluster gets both.
func (a *auditor) mayBeApart(first, second *cluster.Object) bool {
	return a.origins[first.Source].GuessedEntry != a.origins[second.Source].GuessedEntry
}

// mayBeElsewhere reports an object that is in default only because the application that places it is not in the input.
func (a *auditor) mayBeElsewhere(object *cluster.Object) bool {
	return object.Unplaced && object.Namespace == "default" && a.origins[object.Source].GuessedEntry != ""
}

// mayLack reports whether what an object needs may be in a part of the repository that audit did not put beside it.
func (a *auditor) mayLack(object *cluster.Object) bool {
	return object.Set() == "" && !object.Live && (a.hasGaps || a.origins[object.Source].GuessedEntry != "")
}

// Unseen is the part of the input that no finding speaks of.
type Unseen struct {
	NotBuilt []Gap     `json:"notBuilt,omitempty"`
	Skipped  []Skipped `json:"skipped,omitempty"`
	// WithoutTenants names the clusters that were not judged, since they have no tenant.
	WithoutTenants []string `json:"clustersWithoutTenants,omitempty"`
}

// Gap is something that puts objects on a cluster, and whose objects are not known.
type Gap struct {
	Reason  GapReason `json:"reason"`
	File    string    `json:"file"`
	Line    int       `json:"line,omitempty"`
	Message string    `json:"message"`
	// IsOnlyValue says that the object is audited, and only a value in it is not known.
	IsOnlyValue bool `json:"-"`
}

// LacksObjects reports whether a cluster may have objects that the input does not show.
func (u *Unseen) LacksObjects() bool {
	return slices.ContainsFunc(u.NotBuilt, func(gap Gap) bool { return !gap.IsOnlyValue })
}

// GapReason is why a Gap was not built.
type GapReason string

// The reasons for a gap.
const (
	GapEncrypted GapReason = "encrypted"
	GapFailed    GapReason = "failed"
	GapHelm      GapReason = "helm"
	GapPlugin    GapReason = "plugin"
	GapRemote    GapReason = "remote"
	GapTemplate  GapReason = "template"
)

// Skipped is the files that were not audited for one reason.
type Skipped struct {
	Reason SkipReason `json:"reason"`
	Files  []string   `json:"files"`
}

// SkipReason is why a file was not audited.
type SkipReason string

// The reasons to skip a file.
const (
	SkippedChart      SkipReason = "chart"
	SkippedEncrypted  SkipReason = "encrypted"
	SkippedExample    SkipReason = "example"
	SkippedExcluded   SkipReason = "excluded"
	SkippedNoManifest SkipReason = "no-manifest"
	SkippedOpenShift  SkipReason = "openshift-fields"
	SkippedTemplate   SkipReason = "template"
	SkippedUnapplied  SkipReason = "unapplied"
	SkippedUnlisted   SkipReason = "unlisted"
	SkippedUnreached  SkipReason = "unreached"
	SkippedUnusedBase SkipReason = "unused-base"
)

// Text puts the reason into words that follow a number of files.
func (r SkipReason) Text() string {
	return map[SkipReason]string{
		SkippedChart:      "of Helm charts",
		SkippedEncrypted:  "encrypted whole",
		SkippedExample:    "of examples and tests that nothing applies",
		SkippedExcluded:   "that --exclude matches",
		SkippedNoManifest: "with no Kubernetes object",
		SkippedOpenShift:  "in part, since OpenShift's own roles and bindings are read as Kubernetes' RBAC",
		SkippedTemplate:   "with template markup",
		SkippedUnapplied:  "that Flux applies to no cluster",
		SkippedUnlisted:   "that no kustomization lists",
		SkippedUnreached:  "whose objects reach no cluster",
		SkippedUnusedBase: "of bases and components that no overlay uses",
	}[r]
}

// Skip adds files under a reason.
func (u *Unseen) Skip(reason SkipReason, files ...string) {
	i := slices.IndexFunc(u.Skipped, func(s Skipped) bool { return s.Reason == reason })
	if i < 0 {
		i, u.Skipped = len(u.Skipped), append(u.Skipped, Skipped{Reason: reason})
	}
	u.Skipped[i].Files = append(u.Skipped[i].Files, files...)
}

// JoinUnseen returns all that some values hold, in order and each once.
func JoinUnseen(all ...Unseen) (joined Unseen) {
	for _, u := range all {
		joined.NotBuilt = append(joined.NotBuilt, u.NotBuilt...)
		joined.WithoutTenants = append(joined.WithoutTenants, u.WithoutTenants...)
		for _, skipped := range u.Skipped {
			joined.Skip(skipped.Reason, skipped.Files...)
		}
	}
	slices.SortFunc(joined.NotBuilt, func(a, b Gap) int {
		return cmp.Or(cmp.Compare(a.Reason, b.Reason), cmp.Compare(a.File, b.File), a.Line-b.Line,
			cmp.Compare(a.Message, b.Message))
	})
	joined.NotBuilt = slices.Compact(joined.NotBuilt)
	slices.SortFunc(joined.Skipped, func(a, b Skipped) int { return cmp.Compare(a.Reason, b.Reason) })
	for i, skipped := range joined.Skipped {
		joined.Skipped[i].Files = slices.Compact(slices.Sorted(slices.Values(skipped.Files)))
	}
	return joined
}

// withoutUnfilled takes out the objects that cannot be read because a variable of Flux's is still in them.
// It returns no gap if a problem has another cause.
func withoutUnfilled(documents []manifest.Document, problems diag.Problems) (rest []manifest.Document, gaps []Gap) {
	rest = slices.Clone(documents)
	for _, problem := range problems {
		isCause := func(document manifest.Document) bool {
			id := manifest.IDOf(document.Object)
			return document.File == problem.File && strings.HasPrefix(problem.Field, id.Kind+" ") &&
				strings.HasSuffix(problem.Field, id.Name) && cluster.HasVariable(document.Object.YNode())
		}
		if !slices.ContainsFunc(documents, isCause) {
			return nil, nil
		}
		rest = slices.DeleteFunc(rest, isCause)
		gaps = append(gaps, Gap{
			Reason: GapTemplate, File: problem.File, Line: problem.Line,
			Message: problem.Field + " has a variable with no known value",
		})
	}
	return rest, gaps
}

// noteOpenShift lists the files whose objects were converted.
func (a *auditor) noteOpenShift(unseen *Unseen) {
	for _, object := range a.index.Objects {
		if object.Converted {
			unseen.Skip(SkippedOpenShift, object.File)
		}
	}
}
