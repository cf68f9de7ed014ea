package gitops

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/audit"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/source"
)

// kustomization is a kustomization file, and what it refers to.
type kustomization struct {
	*file
	dir string
	// resources are its files and bases in their order, and bases also has its components.
	resources []resource
	bases     []*kustomization
	// settings are its patches and the configurations of its transformers.
	settings []*file
	// isBase says that another kustomization uses it.
	isBase, isComponent bool
	// isList says that it only lists files and bases that exist, so that it needs no build.
	isList bool
	// renames says that it changes what the objects beside it refer to.
	renames bool
	// offline is its text without what needs the network or a plugin, if it has any. gaps names those entries.
	offline *yaml.Node
	gaps    []audit.Gap
}

// resource is a file or a base.
type resource struct {
	file *file
	base *kustomization
}

// kustomizationIn returns the kustomization of a folder, or nil. It marks the files and bases that this uses.
func (r *reader) kustomizationIn(s *scope, dir string) *kustomization {
	if k, known := r.kustomizations[dir]; known {
		return k
	}
	r.kustomizations[dir] = nil
	for _, name := range konfig.RecognizedKustomizationFileNames() {
		f := r.load(s, filepath.Join(dir, name))
		// Some keep a Flux Kustomization in a file of that name.
		if f != nil && !slices.ContainsFunc(f.documents, isFluxKustomization) {
			k := &kustomization{file: f, dir: dir}
			r.kustomizations[dir] = k
			r.readReferences(k)
			break
		}
	}
	return r.kustomizations[dir]
}

func (r *reader) readReferences(k *kustomization) {
	if len(k.documents) == 0 {
		return
	}
	node := k.documents[0].Object.YNode()
	k.isList, k.isComponent = len(k.documents) == 1, manifest.Text(node, "kind") == "Component"
	// Releases of kustomize before 5 took an empty kustomization, and a patch that is only a path.
	isPath := func(patch *yaml.Node) bool { return patch.Kind == yaml.ScalarNode }
	if k.isEmpty() || slices.ContainsFunc(manifest.Items(node, "patches"), isPath) {
		k.offlineText()
	}
	for key, value := range manifest.Fields(node) {
		// kustomize reads the names of its fields in any case.
		switch field := strings.ToLower(key); field {
		case "apiversion", "kind", "metadata":
			continue
		case "resources", "bases":
			k.isList = k.isList && (value.Kind == yaml.SequenceNode || manifest.IsNull(value))
			k.keepOnly(key, func(entry *yaml.Node) bool { return r.addResource(k, entry, true) })
			continue
		case "components":
			k.keepOnly(key, func(entry *yaml.Node) bool { return r.addResource(k, entry, false) })
		case "generators", "transformers", "validators":
			k.keepOnly(key, func(entry *yaml.Node) bool { return r.addPlugin(k, entry) })
		case "helmcharts", "helmchartinflationgenerator":
			r.markFiles(k, value, asData)
			k.keepOnly(key, func(chart *yaml.Node) bool {
				name := manifest.Text(chart, "name") + manifest.Text(chart, "chartName")
				return k.leaveOut(audit.GapHelm, chart, "installs the Helm chart "+name)
			})
		case "configmapgenerator", "secretgenerator":
			r.markFiles(k, value, asData)
			k.keepOnly(key, func(generator *yaml.Node) bool { return r.addGenerator(k, generator) })
		case "openapi":
			r.markFiles(k, value, asData)
			// It only says how patches merge the lists of custom resources.
			if name := manifest.Text(value, "path"); source.IsRemote(name) || !exists(filepath.Join(k.dir, name)) {
				k.leaveOut(audit.GapFailed, value, "is built without its schema "+withoutCredentials(name)+", which is not here")
				manifest.Delete(k.offlineText(), key)
			}
		case "crds":
			r.markFiles(k, value, asData)
		case "vars", "nameprefix", "namesuffix":
			k.renames = true
		default:
			r.markFiles(k, value, asSetting)
		}
		k.isList = false
	}
}

func (k *kustomization) isEmpty() bool {
	for key, value := range manifest.Fields(k.documents[0].Object.YNode()) {
		if key != "apiVersion" && key != "kind" && (len(value.Content) > 0 || manifest.Text(value) != "") {
			return false
		}
	}
	return true
}

// keepOnly takes the entries that keep refuses out of one of the offline text's lists.
func (k *kustomization) keepOnly(key string, keep func(entry *yaml.Node) bool) {
	entries := manifest.Items(k.documents[0].Object.YNode(), key)
	kept := slices.DeleteFunc(slices.Clone(entries), func(entry *yaml.Node) bool { return !keep(entry) })
	if len(kept) == len(entries) {
		return
	}
	manifest.Set(k.offlineText(), manifest.List(kept...), key)
}

func (k *kustomization) offlineText() *yaml.Node {
	if k.offline == nil {
		k.offline = manifest.Clone(k.documents[0].Object.YNode())
		keepFromBeingEmpty(k.offline)
	}
	return k.offline
}

// leaveOut notes a gap, and returns false for keepOnly.
func (k *kustomization) leaveOut(reason audit.GapReason, entry *yaml.Node, message string) bool {
	line := manifest.LineOf(k.documents[0].Object.YNode(), entry)
	k.gaps = append(k.gaps, audit.Gap{Reason: reason, File: k.name, Line: line, Message: message})
	return false
}

func (r *reader) addResource(k *kustomization, entry *yaml.Node, isResource bool) (keep bool) {
	if source.IsRemote(entry.Value) {
		return k.leaveOut(audit.GapRemote, entry, "refers to "+withoutCredentials(entry.Value))
	}
	path := filepath.Join(k.dir, entry.Value)
	if r.files[path] != nil || !isFolder(path) {
		f := r.load(k.scope, path)
		if f == nil || filepath.IsAbs(entry.Value) {
			k.isList = false // The build says what is wrong.
			return true
		}
		f.usedAs |= asResource
		k.resources = append(k.resources, resource{file: f})
		return true
	}
	base := r.baseAt(k, r.realFolder(path))
	if base == nil {
		k.isList = false
		return true
	}
	if isResource {
		k.resources = append(k.resources, resource{base: base})
	}
	return true
}

func (r *reader) baseAt(k *kustomization, dir string) *kustomization {
	// With no Git to say where the repository ends, a base may be anywhere, as for kustomize itself.
	if !k.scope.isGit && exists(filepath.Join(dir, konfig.DefaultKustomizationFileName())) {
		k.scope.include(dir)
	}
	base := r.kustomizationIn(k.scope, dir)
	if base == nil {
		return nil
	}
	k.bases = append(k.bases, base)
	// Of kustomizations that use each other, one must be built for the cycle to be reported.
	if slices.Contains(base.closure(), k) {
		k.isList = false
		return base
	}
	base.isBase = true
	return base
}

// addPlugin keeps the configurations of kustomize's own generators and transformers.
func (r *reader) addPlugin(k *kustomization, entry *yaml.Node) (keep bool) {
	if source.IsRemote(entry.Value) {
		return k.leaveOut(audit.GapRemote, entry, "has a plugin that refers to a remote file")
	}
	var configurations []manifest.Document
	switch path := filepath.Join(k.dir, entry.Value); {
	case strings.Contains(entry.Value, "\n"):
		configurations, _ = manifest.Parse("", []byte(entry.Value)) // The build reports an error.
	case isFolder(path):
		r.baseAt(k, r.realFolder(path))
	default:
		f := r.load(k.scope, path)
		if f == nil {
			return true
		}
		if len(f.own) > 0 {
			// A TenantSet is rendered wherever it lies.
			if node := k.documents[0].Object.YNode(); manifest.Get(node, "patches") != nil {
				k.leaveOut(audit.GapPlugin, entry, "runs a TenantSet, whose output is audited without the patches here")
			}
			return false
		}
		f.usedAs |= asSetting
		k.settings = append(k.settings, f)
		configurations, _ = manifest.Read(f.path, nil) // as above
	}
	for _, configuration := range configurations {
		node := configuration.Object.YNode()
		if slices.ContainsFunc(manifest.Items(node, "replacements"), checksTheFunctionRan) {
			return false
		}
		r.markFiles(k, node, asData)
		if kind := manifest.Text(node, "kind"); kind == "HelmChartInflationGenerator" {
			return k.leaveOut(audit.GapHelm, entry, "installs the Helm chart "+manifest.Text(node, "name"))
		} else if manifest.Text(node, "apiVersion") != "builtin" {
			return k.leaveOut(audit.GapPlugin, entry, fmt.Sprintf("runs the plugin %s", kind))
		}
	}
	return true
}

// checksTheFunctionRan reports the replacement with which a kustomization fails on purpose where plugins are off.
func checksTheFunctionRan(replacement *yaml.Node) bool {
	return strings.HasPrefix(manifest.Text(replacement, "source", "kind"), "TenantSet")
}

// markFiles marks each file that a value under node names, such as a patch or KEY=FILE.
func (r *reader) markFiles(k *kustomization, node *yaml.Node, how use) {
	manifest.Walk(node, func(value *yaml.Node) {
		name := value.Value[strings.Index(value.Value, "=")+1:]
		if !manifest.HasManifestExtension(name) || strings.Contains(name, "\n") {
			return
		}
		if f := r.load(k.scope, filepath.Join(k.dir, name)); f != nil {
			f.usedAs |= how
			if how == asSetting {
				r.patchFolders[filepath.Dir(f.path)], k.settings = true, append(k.settings, f)
			}
			if how == asSetting && len(f.own) > 0 {
				k.leaveOut(audit.GapPlugin, value, "patches a TenantSet, which is audited without the patch")
			}
		}
	})
}

// addGenerator notes the files that a generator takes whole, whatever their extension.
func (r *reader) addGenerator(k *kustomization, generator *yaml.Node) (keep bool) {
	for _, entry := range slices.Concat(manifest.Texts(generator, "files"), manifest.Texts(generator, "envs")) {
		if source.IsRemote(entry) {
			return k.leaveOut(audit.GapRemote, generator, "refers to "+withoutCredentials(entry))
		}
		r.values[r.pathOf(filepath.Join(k.dir, entry[strings.Index(entry, "=")+1:]))] = true
	}
	return true
}

// closure returns the kustomization and all that it uses, each once.
func (k *kustomization) closure() []*kustomization {
	all, seen := []*kustomization{k}, map[*kustomization]bool{k: true}
	for i := 0; i < len(all); i++ {
		for _, base := range all[i].bases {
			if !seen[base] {
				seen[base], all = true, append(all, base)
			}
		}
	}
	return all
}
