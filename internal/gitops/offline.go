package gitops

import (
	"bytes"
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"testing/fstest"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/audit"
	"tenantset.dev/tenantset/internal/audit/cluster"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/source"
)

// originMark follows an object through a build. kustomize's own origin annotations have no line, and make a build
// five times slower.
const originMark = manifest.MarkPrefix + "origin"

// offlineFiles is the repository as one build sees it: kustomizations lack what needs the network or a plugin, and
// objects have an originMark. Safety does not rest on it, since the build refuses whatever is left of either.
type offlineFiles struct {
	repository fs.FS
	reader     *reader
	scope      *scope
	// hasGaps says that some objects are missing from the build, and dropsMerges that a generator needs one of them.
	hasGaps, dropsMerges bool
	// marked has the object for each originMark.
	marked map[string]object
}

// build returns the objects of an overlay. Those that a generator made have no File.
func (o *offlineFiles) build(overlay types.Kustomization) (objects []object, _ error) {
	root, err := os.OpenRoot(o.scope.top)
	if err != nil {
		return nil, err
	}
	defer func() { _ = root.Close() }()
	o.repository, o.marked = root.FS(), map[string]object{}
	all, err := source.BuildOverlay(o, overlay)
	for _, built := range all {
		origin, line := object{from: &file{}}, 1
		if marked, known := o.marked[manifest.Annotation(built, originMark)]; known {
			origin, line = marked, marked.Line()
		}
		manifest.Delete(built.YNode(), "metadata", "annotations", originMark)
		dropServerFields(built)
		origin.Object = o.reader.pool.AddAt(built, line)
		objects = append(objects, origin)
	}
	return objects, err
}

// dropServerFields keeps a manifest that was copied from a cluster from being taken for a dump.
func dropServerFields(o *yaml.RNode) {
	for _, field := range cluster.ServerFields() {
		manifest.Delete(o.YNode(), "metadata", field)
	}
}

func (o *offlineFiles) Stat(name string) (fs.FileInfo, error) { return fs.Stat(o.repository, name) }

func (o *offlineFiles) Open(name string) (fs.File, error) {
	// What the repository refuses, such as a link that leads out of it, stays refused.
	if _, err := o.Stat(name); err != nil {
		return o.repository.Open(name)
	}
	path := o.reader.pathOf(filepath.Join(o.scope.top, name))
	var objects []*yaml.RNode
	switch k, f := o.reader.kustomizations[filepath.Dir(path)], o.reader.files[path]; {
	case k != nil && k.path == path && len(k.documents) == 1 && (k.offline != nil || o.hasGaps):
		node := o.reader.withOptionalPatches(k, cmp.Or(k.offline, k.documents[0].Object.YNode()))
		if o.dropsMerges {
			dropMerges(node)
		}
		objects = append(objects, yaml.NewRNode(node))
	case k != nil && k.path == path:
		return o.repository.Open(name)
	case o.reader.values[path] && (f == nil || f.usedAs == asData) && o.isBrokenYAML(name):
		// The build would refuse it for being no YAML, and no rule reads such a value.
	case f != nil && f.skipped == audit.SkippedExcluded && f.usedAs&asResource != 0:
	case f != nil && len(f.documents)+len(f.own) > 0 && f.ifApplied == nil && (f.usedAs == 0 || f.usedAs&asResource != 0):
		objects = o.mark(f)
	default:
		return o.repository.Open(name)
	}
	data, err := manifest.AppendDocuments(nil, objects)
	if err != nil {
		return nil, err
	}
	return fstest.MapFS{name: {Data: data}}.Open(name)
}

func (o *offlineFiles) mark(f *file) (objects []*yaml.RNode) {
	for _, document := range f.documents {
		marked, mark := manifest.CloneObject(document.Object), "n"+strconv.Itoa(len(o.marked))
		manifest.SetText(marked.YNode(), mark, "metadata", "annotations", originMark)
		o.marked[mark], objects = object{Document: document, from: f}, append(objects, marked)
	}
	return objects
}

// isBrokenYAML reports a file that the build takes for YAML, such as a template or a script, and that is none.
func (o *offlineFiles) isBrokenYAML(name string) bool {
	file, err := o.repository.Open(name)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	data, err := manifest.ReadObjects(name, file)
	if err != nil || !manifest.HasManifestExtension(name) && !bytes.Contains(data, []byte("apiVersion")) {
		return false
	}
	_, err = manifest.Parse(name, data)
	return err != nil
}
