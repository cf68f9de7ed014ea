package gitops

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/audit"
	"tenantset.dev/tenantset/internal/audit/cluster"
	"tenantset.dev/tenantset/internal/manifest"
)

// walk applies one entry point, and then each application that comes of it.
type walk struct {
	*reader
	scope *scope
	// objects are by cluster. The entry point's own is "".
	objects map[string][]object
	// reached has the files and kustomizations that applications apply.
	reached map[*file]bool
	// bootstrapped is the folder of a Flux Kustomization that applies itself.
	bootstrapped string
	// hasArgoCD says that an Application was followed.
	hasArgoCD bool
	gaps      []audit.Gap

	queue    []application
	followed map[followKey]bool
	// known has the ConfigMaps and sources so far, which applications refer to.
	known map[manifest.ID]*yaml.Node
}

type followKey struct {
	id           manifest.ID
	cluster, dir string
}

// walk returns all that some entry points lead to.
func (r *reader) walk(entries []resource, s *scope) *walk {
	w := &walk{
		reader: r, scope: s, objects: map[string][]object{}, reached: map[*file]bool{}, followed: map[followKey]bool{},
		known: map[manifest.ID]*yaml.Node{},
	}
	needsBuild := func(entry resource) bool { return entry.base != nil || entry.file.hasApplication }
	if first := entries[0].main(); first.unit != "" && !slices.ContainsFunc(entries, needsBuild) {
		// A rendered tree has thousands of units, and in most there is nothing to follow.
		var out output
		r.concatenate(&out, entries, s)
		w.objects[""] = out.objects
		w.enqueue(out.objects, "")
		return w
	}
	outputs := make([]output, len(entries))
	for i, entry := range entries {
		outputs[i] = r.expand([]resource{entry}, types.Kustomization{}, audit.Gap{File: entry.main().name}, s)
		w.remember(outputs[i].objects)
	}
	for i, entry := range entries {
		w.followIfItAppliesItself(entry, outputs[i].objects)
	}
	var own []object
	for i, entry := range entries {
		if !w.reached[entry.main()] {
			own, w.gaps = append(own, outputs[i].objects...), append(w.gaps, outputs[i].gaps...)
		}
	}
	w.enqueue(own, "")
	w.drain()
	w.objects[""] = append(w.withoutTakenOver(own), w.objects[""]...)
	return w
}

// main returns the file, or the base's kustomization file.
func (r resource) main() *file {
	if r.base != nil {
		return r.base.file
	}
	return r.file
}

// followIfItAppliesItself begins with the application that applies the entry point, since it may fill in variables.
func (w *walk) followIfItAppliesItself(entry resource, objects []object) {
	for _, o := range objects {
		if !isApplication(o.Document) {
			continue
		}
		applications, _ := w.applicationsOf(o, w.scope)
		for _, app := range applications {
			w.findSource(&app)
			if _, dir := w.locate(app, w.scope); dir != "" && isWithin(dir, entry.main().path) {
				if w.follow(app); app.isFlux && w.reached[entry.main()] {
					w.bootstrapped = dir
				}
			}
		}
	}
}

// withoutTakenOver drops what is applied by hand once, to start the tool that applies it from then on.
func (w *walk) withoutTakenOver(own []object) []object {
	applied := map[manifest.ID]object{}
	for _, objects := range w.objects {
		for _, o := range objects {
			applied[manifest.IDOf(o.Object)] = o
		}
	}
	if len(applied) == 0 {
		return own
	}
	return slices.DeleteFunc(own, func(o object) bool {
		other, found := applied[manifest.IDOf(o.Object)]
		return found && (isApplication(o.Document) || other.from == o.from || isSame(o, other))
	})
}

func (w *walk) remember(objects []object) {
	for _, o := range objects {
		if id := manifest.IDOf(o.Object); id.Group == fluxSourceAPI || id.Group == "" && id.Kind == "ConfigMap" {
			w.known[id] = o.Object.YNode()
		}
	}
}

func (w *walk) find(id manifest.ID) *yaml.Node { return w.known[id] }

func (w *walk) enqueue(objects []object, on string) {
	for _, o := range objects {
		applications, gaps := w.applicationsOf(o, w.scope)
		w.gaps = append(w.gaps, gaps...)
		for _, app := range applications {
			// A tree says which cluster it is for.
			if app.cluster == "" || o.from.unit != "" {
				app.cluster = on
			}
			w.queue = append(w.queue, app)
		}
	}
}

// drain follows an application whose variables are missing last, since another may bring them.
func (w *walk) drain() {
	var waiting []application
	for len(w.queue)+len(waiting) > 0 {
		var app application
		if len(w.queue) == 0 {
			app, waiting = waiting[0], waiting[1:]
		} else if app, w.queue = w.queue[0], w.queue[1:]; app.isFlux && variablesOf(app, w.find).isPartial {
			waiting = append(waiting, app)
			continue
		}
		w.findSource(&app)
		w.follow(app)
	}
}

func (w *walk) findSource(app *application) {
	if app.isFlux {
		id := sourceID(app.Object)
		from := cmp.Or(w.known[id], w.urlsOf(w.scope).source(id))
		app.url, app.revision = manifest.Text(from, "spec", "url"), revisionOf(from)
	}
}

func (w *walk) follow(app application) {
	_, dir := w.locate(app, w.scope)
	key := followKey{app.id, app.cluster, dir}
	if dir == "" || strings.Contains(app.cluster+app.namespace, "{{") {
		w.gaps = append(w.gaps, app.unreachable())
		return
	}
	if w.followed[key] {
		return
	}
	if w.followed[key] = true; len(w.followed) > maxGenerated {
		w.gaps = append(w.gaps, gapAt(app.object, audit.GapFailed, "is past the limit on applications"))
		return
	}
	resources := w.resourcesOf(app, dir)
	changes := app.changes
	changes.Components = nil
	// A component is no resource, but is reached as one is.
	used := slices.Clone(resources)
	for _, component := range app.changes.Components {
		path := w.realFolder(filepath.Join(dir, component))
		if k := w.kustomizationIn(w.scope, path); k != nil {
			used, w.gaps = append(used, resource{base: k}), append(w.gaps, k.gaps...)
		} else if manifest.IsTrue(app.spec, "ignoreMissingComponents") {
			continue
		}
		changes.Components = append(changes.Components, relative(w.scope.top, path))
	}
	w.markReached(used)
	if len(resources) == 0 {
		return
	}
	out := w.expand(resources, changes, gapAt(app.object, "", ""), w.scope)
	w.gaps, w.hasArgoCD = append(w.gaps, out.gaps...), w.hasArgoCD || !app.isFlux
	objects := w.finishObjects(app, out.objects)
	w.objects[app.cluster] = append(w.objects[app.cluster], objects...)
	w.remember(objects)
	w.enqueue(objects, app.cluster)
}

func (w *walk) markReached(resources []resource) {
	for _, f := range filesOf(resources) {
		w.reached[f] = true
	}
	for _, k := range closureOf(resources) {
		w.reached[k.file] = true
	}
}

func (app application) unreachable() audit.Gap {
	if strings.Contains(app.path+app.url+app.cluster+app.namespace, "{") {
		return gapAt(app.object, audit.GapTemplate, "has a variable in its path or destination that has no known value")
	}
	if app.from.name == manifest.StdinName {
		return gapAt(app.object, audit.GapRemote, "is not followed from standard input")
	}
	from := withoutCredentials(app.url)
	if app.isFlux && from == "" {
		from = "the source " + sourceID(app.Object).Name
	}
	if app.revision != "" {
		from += " at " + app.revision
	}
	return gapAt(app.object, audit.GapRemote,
		fmt.Sprintf("applies %s of %s, which is not in this checkout", cmp.Or(app.path, "./"), from))
}

// resourcesOf returns a folder's kustomization, or else the files and kustomizations that the tool finds in it.
func (w *walk) resourcesOf(app application, dir string) []resource {
	if k := w.kustomizationIn(w.scope, dir); k != nil {
		return []resource{{base: k}}
	}
	if !app.isFlux && exists(filepath.Join(dir, "Chart.yaml")) {
		w.gaps = append(w.gaps, gapAt(app.object, audit.GapHelm, "installs the Helm chart in "+app.path))
		return nil
	}
	return w.list(app, dir, dir)
}

func (w *walk) list(app application, top, dir string) (resources []resource) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		w.gaps = append(w.gaps, gapAt(app.object, audit.GapFailed, "cannot list "+w.scope.nameOf(dir)))
	}
	for _, entry := range entries {
		switch path := filepath.Join(dir, entry.Name()); {
		case strings.HasPrefix(entry.Name(), "."):
		case entry.IsDir() && app.isFlux && w.kustomizationIn(w.scope, path) != nil:
			resources = append(resources, resource{base: w.kustomizations[path]})
		case entry.IsDir() && app.recurse:
			resources = append(resources, w.list(app, top, path)...)
		case !app.selects(relative(top, path)):
		case filepath.Ext(path) == ".jsonnet" && !app.isFlux:
			w.gaps = append(w.gaps, gapAt(app.object, audit.GapTemplate, "applies Jsonnet"))
		case manifest.HasManifestExtension(path) && (!app.isFlux || filepath.Ext(path) != ".json"):
			f := w.load(w.scope, path)
			if f != nil && f.holdsObjects() {
				resources = append(resources, resource{file: f})
			}
		}
	}
	return resources
}

// holdsObjects reports a file that the tool would apply if it found it in a folder, whether or not audit can read it.
func (f *file) holdsObjects() bool {
	if f.isKustomization() {
		return len(f.documents) > 0 && isApplication(f.documents[0])
	}
	return len(f.documents) > 0 || f.skipped == audit.SkippedTemplate || f.skipped == audit.SkippedEncrypted
}

// finishObjects does what the tool does after the build.
func (w *walk) finishObjects(app application, built []object) (objects []object) {
	var vars variables
	if app.isFlux {
		vars = variablesOf(app, w.find)
	}
	declaresNamespace := false
	for _, o := range built {
		var changed *yaml.RNode
		if app.isFlux {
			changed, o.isUnfilled = vars.substitute(o.Object)
		} else {
			changed = app.placed(o.Object)
		}
		if changed != nil {
			o.Object = changed
			o.builtBy = cmp.Or(o.builtBy, app.File)
		}
		if cluster.IsLive(o.Object.YNode()) {
			o.Object = manifest.CloneObject(o.Object)
			dropServerFields(o.Object)
		}
		declaresNamespace = declaresNamespace ||
			manifest.IDOf(o.Object) == manifest.ID{Kind: "Namespace", Name: app.namespace}
		objects = append(objects, o)
	}
	if namespace := app.managedNamespace(); namespace != nil && !declaresNamespace {
		if key := (followKey{id: manifest.IDOf(namespace), cluster: app.cluster}); !w.followed[key] {
			w.followed[key] = true
			made := app.object
			made.Object = w.pool.AddAt(namespace, app.Line())
			objects = append(objects, made)
		}
	}
	return objects
}
