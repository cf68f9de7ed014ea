package gitops

import (
	"cmp"
	"encoding/json"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"

	"tenantset.dev/tenantset/internal/audit"
	"tenantset.dev/tenantset/internal/audit/cluster"
	"tenantset.dev/tenantset/internal/manifest"
)

// object is a manifest as some entry point applies it. Its File is where it was first written.
type object struct {
	manifest.Document
	// from is that file.
	from *file
	// builtBy names the kustomization or application that changed it on its way, if one did.
	builtBy string
	// isPartial says that its kustomization also has a part that was left out.
	isPartial bool
	// isUnfilled says that Flux fills in a variable whose value the input lacks.
	isUnfilled bool
}

type buildResult struct {
	objects []object
	err     error
}

// output is what some resources give.
type output struct {
	objects []object
	gaps    []audit.Gap
	// uses counts how often each base was added.
	uses map[*kustomization]int
}

// expand returns the objects of some resources, with an application's own changes applied. by says where those are.
func (r *reader) expand(resources []resource, changes types.Kustomization, by audit.Gap, s *scope) (out output) {
	needsOneBuild := !reflect.DeepEqual(changes, types.Kustomization{})
	for _, k := range closureOf(resources) {
		out.gaps = append(out.gaps, k.gaps...)
		needsOneBuild = needsOneBuild || k.renames
	}
	if needsOneBuild {
		r.build(&out, resources, changes, by, s)
	} else {
		r.concatenate(&out, resources, s)
	}
	return out
}

// concatenate builds each base by itself. kustomize's time grows with the square of the objects, a base that fails
// then takes no other with it, and a file that nothing changes keeps its lines.
func (r *reader) concatenate(out *output, resources []resource, s *scope) {
	for _, item := range resources {
		switch k := item.base; {
		case k == nil:
			item.file.err = cmp.Or(item.file.err, item.file.ifApplied)
			out.objects = append(out.objects, objectsOf(item.file)...)
			out.gaps = append(out.gaps, item.file.gapsIfApplied()...)
		case out.uses[k] == 2:
			// Twice shows the collision, and more could double with each level of bases.
		case k.isList:
			if out.uses == nil {
				out.uses = map[*kustomization]int{}
			}
			out.uses[k]++
			first := len(out.objects)
			r.concatenate(out, k.resources, s)
			for i := first; i < len(out.objects) && len(k.gaps) > 0; i++ {
				out.objects[i].isPartial = true
			}
		case len(k.documents) > 0:
			r.build(out, []resource{item}, types.Kustomization{}, audit.Gap{File: k.name}, s)
		default:
			out.gaps = append(out.gaps, k.gapsIfApplied()...)
		}
	}
}

func objectsOf(f *file) []object {
	objects := make([]object, 0, len(f.documents))
	for _, document := range f.documents {
		if manifest.Annotation(document.Object, konfig.IgnoredByKustomizeAnnotation) != "true" || f.usedAs == 0 {
			objects = append(objects, object{Document: document, from: f})
		}
	}
	return objects
}

func closureOf(resources []resource) []*kustomization {
	var all kustomization
	for _, item := range resources {
		if item.base != nil {
			all.bases = append(all.bases, item.base)
		}
	}
	return all.closure()[1:]
}

// filesOf returns the files that resources list, directly or through bases.
func filesOf(resources []resource) (files []*file) {
	resources = slices.Clone(resources)
	for _, k := range closureOf(resources) {
		resources = append(resources, k.resources...)
	}
	for _, item := range resources {
		if item.file != nil {
			files = append(files, item.file)
		}
	}
	return files
}

func (r *reader) build(out *output, resources []resource, overlay types.Kustomization, by audit.Gap, s *scope) {
	for _, item := range resources {
		switch {
		case item.base != nil:
			overlay.Resources = append(overlay.Resources, relative(s.top, item.base.dir))
		case len(item.file.documents) > 0 || item.file.ifApplied != nil:
			overlay.Resources = append(overlay.Resources, relative(s.top, item.file.path))
		default:
			out.gaps = append(out.gaps, item.file.gapsIfApplied()...)
		}
	}
	if len(overlay.Resources) == 0 {
		return
	}
	text, _ := json.Marshal(overlay) // It holds only strings.
	key := s.top + string(text)
	hasGaps := slices.ContainsFunc(closureOf(resources), func(k *kustomization) bool { return len(k.gaps) > 0 })
	result, known := r.builds[key]
	if !known {
		files := &offlineFiles{reader: r, scope: s}
		files.hasGaps = hasGaps ||
			slices.ContainsFunc(filesOf(resources), func(f *file) bool { return f.skipped == audit.SkippedExcluded })
		result.objects, result.err = files.build(overlay)
		if files.hasGaps && result.err != nil && strings.Contains(result.err.Error(), "cannot merge or replace") {
			files.dropsMerges = true
			result.objects, result.err = files.build(overlay)
		}
		r.builds[key] = result
	}
	if result.err != nil {
		r.failBroken(filesOf(resources))
		by.Reason, by.Message = audit.GapFailed, "does not build: "+causeOf(result.err)
		out.gaps = append(out.gaps, by)
	}
	for _, o := range result.objects {
		if o.builtBy = by.File; o.File == "" {
			o.File, o.builtBy = by.File, ""
		}
		o.isPartial = hasGaps
		out.objects = append(out.objects, o)
	}
}

// failBroken makes an error of each broken manifest among the files of a build that failed.
func (r *reader) failBroken(files []*file) {
	for _, f := range files {
		f.err = cmp.Or(f.err, f.ifApplied)
		for _, document := range f.documents {
			f.err = cmp.Or(f.err, cluster.Check(document))
		}
	}
}

var (
	missingFile = regexp.MustCompile(`(?:openat|statat) (\S+): no such file or directory`)
	goValue     = regexp.MustCompile(`&\{0x.* Name:("[^"]*"), Namespace:"[^"]*"\}`)
)

// causeOf returns the end of kustomize's error, which repeats itself for each base on the way.
func causeOf(err error) string {
	text := err.Error()
	for _, wrapper := range [...]string{"recursed accumulation of path ", "couldn't make target for path "} {
		if i := strings.LastIndex(text, wrapper); i >= 0 {
			text = "in " + text[i+len(wrapper):]
		}
	}
	if found := missingFile.FindStringSubmatch(text); found != nil {
		return found[1] + " does not exist"
	}
	text, _, _ = strings.Cut(goValue.ReplaceAllString(text, "$1"), ": no matches for Id")
	// What follows may quote a patch or an object, and so a Secret.
	text, _, _ = strings.Cut(text, "\n")
	for _, quotation := range [...]string{"[patch: ", "map[", "{\"", "`", "literal source"} {
		text, _, _ = strings.Cut(text, quotation)
	}
	return strings.TrimRight(text, ": ")
}
