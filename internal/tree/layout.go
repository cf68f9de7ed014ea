package tree

import (
	"path"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/manifest"
)

const (
	// RecordFile is hidden, so that commands which read a folder take it for no manifest.
	RecordFile = ".tenantset.yaml"
	// KustomizationFile lists the files that a unit applies.
	KustomizationFile = "kustomization.yaml"
	// keepFile makes Git keep a folder.
	keepFile = ".keep"
)

// UnitOf returns the unit whose folder a file lies in, or "". The path is
// relative to the tree and written with slashes, as all paths here are.
func UnitOf(file string) string {
	unit, _, inFolder := strings.Cut(strings.TrimPrefix(file, manifest.TenantsFolder+"/"), "/")
	if !inFolder || !strings.HasPrefix(file, manifest.Folder(unit)+"/") {
		return ""
	}
	return unit
}

// fileName returns the name of a component's file in its unit's folder.
func fileName(component manifest.Component) string {
	if name := component.Name + ".yaml"; name != KustomizationFile {
		return name
	}
	return component.Name + "_.yaml"
}

// listedFiles returns the files that a unit's kustomization and record name.
// Those in folders are left out, so that adding one changes no other file.
func listedFiles(unit *manifest.Unit) []string {
	names := []string{}
	for _, component := range unit.Components {
		if !strings.Contains(component.Name, "/") {
			names = append(names, fileName(component))
		}
	}
	return names
}

// banner names the file itself, so that a copy under another name is not ours.
func banner(file string) string {
	return "# Written by tenantset as " + file + ". Do not edit."
}

type kustomization struct {
	APIVersion string   `json:"apiVersion"`
	Kind       string   `json:"kind"`
	Resources  []string `json:"resources"`
}

// File is one file of a unit. One without objects only keeps its folder in Git.
type File struct {
	Path    string
	Objects []*yaml.RNode
}

// Files returns a unit's files. The record comes first, so that a folder is never without one.
func Files(unit *manifest.Unit, record manifest.Record) []File {
	var files []File
	add := func(name string, objects ...*yaml.RNode) {
		files = append(files, File{path.Join(manifest.Folder(unit.Name), name), objects})
	}
	resources := listedFiles(unit)
	record.Files = append([]string{KustomizationFile}, resources...)
	add(RecordFile, EncodeRecord(record))
	for _, component := range unit.Components {
		add(fileName(component), component.Objects...)
	}
	for _, folder := range unit.Folders {
		add(path.Join(folder, keepFile))
	}
	add(KustomizationFile, manifest.From(kustomization{"kustomize.config.k8s.io/v1beta1", "Kustomization", resources}))
	return files
}

// encodeUnit hands over each file of a unit. The content is only valid during the call.
func encodeUnit(
	unit *manifest.Unit, record manifest.Record, visit func(file string, content []byte) error,
) (err error) {
	var buffer []byte
	for _, file := range Files(unit, record) {
		buffer = append(append(buffer[:0], banner(file.Path)...), '\n')
		if buffer, err = manifest.AppendDocuments(buffer, file.Objects); err != nil {
			return err
		}
		if err := visit(file.Path, buffer); err != nil {
			return err
		}
	}
	return nil
}
