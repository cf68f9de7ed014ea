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
	resources := []string{}
	for _, component := range unit.Components {
		// Files in folders are not listed, so that adding one changes no other file.
		if !strings.Contains(component.Name, "/") {
			resources = append(resources, fileName(component))
		}
	}
	record.Files = append([]string{KustomizationFile}, resources...)
	add(RecordFile, encodeRecord(record))
	for _, component := range unit.Components {
		add(fileName(component), component.Objects...)
	}
	for _, folder := range unit.Folders {
		add(path.Join(folder, keepFile))
	}
	add(KustomizationFile, manifest.From(kustomization{"kustomize.config.k8s.io/v1beta1", "Kustomization", resources}))
	return files
}
