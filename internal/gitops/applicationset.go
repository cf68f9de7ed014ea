package gitops

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/audit"
	"tenantset.dev/tenantset/internal/manifest"
)

// maxGenerated bounds the product of a matrix.
const maxGenerated = 10_000

// parameters are what a generator gives for one Application, by their dotted names.
type parameters map[string]string

// applicationsOfSet follows the generators that need only the repository: list, git, and a matrix of those.
func (r *reader) applicationsOfSet(o object, s *scope) (applications []application, gaps []audit.Gap) {
	spec := manifest.Get(o.Object.YNode(), "spec")
	template := manifest.Get(spec, "template")
	if template == nil {
		return nil, nil
	}
	if manifest.Get(spec, "templatePatch") != nil {
		gaps = append(gaps, gapAt(o, audit.GapTemplate, "has a templatePatch, which is not applied"))
	}
	for _, generator := range manifest.Items(spec, "generators") {
		all, err := r.generate(generator, o, s)
		if err != nil {
			gaps = append(gaps, gapAt(o, audit.GapTemplate, err.Error()))
		}
		for _, values := range all {
			filled, id := values.fill(template), manifest.IDOf(o.Object)
			id.Kind, id.Name = "Application", manifest.Text(filled, "metadata", "name")
			made, unbuilt := argoApplications(o, id, manifest.Get(filled, "spec"))
			applications, gaps = append(applications, made...), append(gaps, unbuilt...)
		}
	}
	return applications, gaps
}

func (r *reader) generate(generator *yaml.Node, o object, s *scope) (all []parameters, _ error) {
	if generator.Kind != yaml.MappingNode || len(generator.Content) != 2 {
		return nil, errors.New("has a generator with a selector, which is not followed")
	}
	kind, spec := generator.Content[0].Value, generator.Content[1]
	switch halves := manifest.Items(spec, "generators"); {
	case manifest.Get(spec, "template", "spec") != nil || manifest.Get(spec, "elementsYaml") != nil:
	case kind == "list":
		for _, element := range manifest.Items(spec, "elements") {
			all = append(all, parameters{}.with("", element))
		}
		return all, nil
	case kind == "git":
		return r.generateFromGit(spec, o, s)
	case kind == "matrix" && len(halves) == 2:
		return r.generateMatrix(halves, o, s)
	}
	return nil, fmt.Errorf("has a %s generator that is not followed", kind)
}

func (r *reader) generateMatrix(halves []*yaml.Node, o object, s *scope) (all []parameters, _ error) {
	firsts, err := r.generate(halves[0], o, s)
	if err != nil {
		return nil, err
	}
	for _, first := range firsts {
		seconds, err := r.generate(first.fill(halves[1]), o, s)
		if err != nil {
			return nil, err
		}
		for _, second := range seconds {
			maps.Copy(second, first)
		}
		if all = append(all, seconds...); len(all) > maxGenerated {
			return nil, fmt.Errorf("makes more than %d Applications", maxGenerated)
		}
	}
	return all, nil
}

func (r *reader) generateFromGit(spec *yaml.Node, o object, s *scope) (all []parameters, _ error) {
	wantsFiles := manifest.Get(spec, "files") != nil
	entries := slices.Concat(manifest.Items(spec, "directories"), manifest.Items(spec, "files"))
	if len(entries) == 0 {
		return nil, nil
	}
	from := application{object: o, url: manifest.Text(spec, "repoURL"), path: fixedPart(manifest.Text(entries[0], "path"))}
	top, _ := r.locate(from, s)
	if top == "" {
		return nil, fmt.Errorf("lists folders of %s that are not here", withoutCredentials(from.url))
	}
	err := fs.WalkDir(os.DirFS(top), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name != "." && entry.IsDir() && strings.HasPrefix(entry.Name(), ".") {
			return fs.SkipDir
		}
		if name == "." || entry.IsDir() == wantsFiles || !isListed(entries, name) {
			return nil
		}
		contents, dir := []manifest.Document{{Object: yaml.NewRNode(manifest.Map())}}, name
		if wantsFiles {
			f := r.load(s, filepath.Join(top, name))
			if f == nil {
				return nil
			}
			if contents, err = manifest.Read(f.path, nil); err != nil {
				return fmt.Errorf("cannot read %s", f.name)
			}
			dir = path.Dir(name)
		}
		for _, content := range contents {
			values := pathParameters(dir, name).with("", content.Object.YNode())
			all = append(all, values.with("values.", values.fill(manifest.Get(spec, "values"))))
		}
		return nil
	})
	return all, err
}

// fixedPart returns the folders of a glob before its first wildcard.
func fixedPart(glob string) string {
	if i := strings.IndexAny(glob, "*?["); i >= 0 {
		glob = glob[:i]
	}
	return path.Dir(glob)
}

func isListed(entries []*yaml.Node, name string) (listed bool) {
	for _, entry := range entries {
		if matchSegments(splitPath(manifest.Text(entry, "path")), splitPath(name), false) {
			if listed = true; manifest.IsTrue(entry, "exclude") {
				return false
			}
		}
	}
	return listed
}

func pathParameters(dir, name string) parameters {
	values := parameters{
		"path": dir, "path.path": dir, "path.basename": path.Base(dir), "path.filename": path.Base(name),
		"path.basenameNormalized": normalize(path.Base(dir)), "path.filenameNormalized": normalize(path.Base(name)),
	}
	for i, segment := range splitPath(dir) {
		values["path["+strconv.Itoa(i)+"]"] = segment
	}
	return values
}

var notInName = regexp.MustCompile(`[^a-z0-9.-]`)

func normalize(text string) string {
	return strings.Trim(notInName.ReplaceAllString(strings.ToLower(text), "-"), "-.")
}

// with adds the scalars under a mapping.
func (p parameters) with(prefix string, node *yaml.Node) parameters {
	for key, value := range manifest.Fields(node) {
		if p.with(prefix+key+".", value); value.Kind == yaml.ScalarNode {
			p[prefix+key] = value.Value
		}
	}
	return p
}

// placeholder matches a parameter in either of Argo CD's syntaxes. Any other action stays, and is reported if it
// matters.
var placeholder = regexp.MustCompile(
	`\{\{-?\s*(?:index \.path\.segments (\d+)|\.?([\w.\[\]-]+))\s*(\|\s*normalize\s*)?-?\}\}`)

func (p parameters) fill(template *yaml.Node) *yaml.Node {
	if template == nil {
		return nil
	}
	filled := manifest.Clone(template)
	manifest.Walk(filled, func(node *yaml.Node) {
		node.Value = placeholder.ReplaceAllStringFunc(node.Value, func(action string) string {
			match := placeholder.FindStringSubmatch(action)
			if match[1] != "" {
				match[2] = "path[" + match[1] + "]"
			}
			switch value, known := p[match[2]]; {
			case !known:
				return action
			case match[3] != "":
				return normalize(value)
			default:
				return value
			}
		})
	})
	return filled
}
