package tree

import (
	"path"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/manifest"
)

const (
	// RecordFile is hidden, so that commands which read a folder take it for no manifest.
	RecordFile        = ".tenantset.yaml"
	kustomizationFile = "kustomization.yaml"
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

// FileName returns the name of a component's file in its unit's folder.
func FileName(component manifest.Component) string {
	if name := component.Name + ".yaml"; name != kustomizationFile {
		return name
	}
	return component.Name + "_.yaml"
}

// ListedFiles returns the files that a unit's kustomization and record name.
// Those in folders are left out, so that adding one changes no other file.
func ListedFiles(unit *manifest.Unit) []string {
	var names []string
	for _, component := range unit.Components {
		if !strings.Contains(component.Name, "/") {
			names = append(names, FileName(component))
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

// encodeUnit hands over each file of a unit. The record comes first, so that
// a folder is never without one. The content is only valid during the call.
func encodeUnit(unit *manifest.Unit, record manifest.Record, visit func(file string, content []byte) error) error {
	var buffer []byte
	emit := func(name string, objects ...*yaml.RNode) (err error) {
		file := path.Join(manifest.Folder(unit.Name), name)
		buffer = append(append(buffer[:0], banner(file)...), '\n')
		if buffer, err = manifest.AppendDocuments(buffer, objects); err != nil {
			return err
		}
		return visit(file, buffer)
	}
	resources := append([]string{}, ListedFiles(unit)...)
	record.Files = append([]string{kustomizationFile}, resources...)
	if err := emit(RecordFile, EncodeRecord(record)); err != nil {
		return err
	}
	for _, component := range unit.Components {
		if err := emit(FileName(component), component.Objects...); err != nil {
			return err
		}
	}
	for _, folder := range unit.Folders {
		if err := emit(path.Join(folder, keepFile)); err != nil {
			return err
		}
	}
	return emit(kustomizationFile, manifest.From(kustomization{"kustomize.config.k8s.io/v1beta1", "Kustomization", resources}))
}
