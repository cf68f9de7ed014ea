package tree

import (
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/manifest"
)

// A record is stored as an object, so that a kpt package can hold it too.
const (
	recordAPIVersion = "tenantset.dev/v1"
	recordKind       = "UnitRecord"
	// LocalConfig marks an object that hosts keep and never apply.
	LocalConfig = "config.kubernetes.io/local-config"
)

const restoreRemedy = "restore it from Git, since render needs it to detect a lost tenant"

type storedRecord struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Metadata   struct {
		Name string `json:"name"`
	} `json:"metadata"`
	Spec manifest.Record `json:"spec"`
}

// DecodeRecord reads a stored record.
func DecodeRecord(document manifest.Document) (manifest.Record, error) {
	var stored storedRecord
	err := manifest.Decode(document.Object.YNode(), &stored)
	switch {
	case stored.Kind == recordKind && stored.APIVersion != recordAPIVersion:
		return manifest.Record{}, diag.InFile(document.File, 0, "use the tenantset that wrote it, or a later one",
			"has the format %.80q, and this tenantset knows only %s", stored.APIVersion, recordAPIVersion)
	case err != nil || stored.Kind != recordKind || stored.Metadata.Name == "" || stored.Spec.Set == "":
		return manifest.Record{}, damaged(document.File)
	}
	stored.Spec.Unit = stored.Metadata.Name
	return stored.Spec, nil
}

func damaged(file string) diag.Problem {
	return diag.Problem{File: file, Message: "is not a unit's record", Remedy: restoreRemedy}
}

// encodeRecord returns a record as it is stored.
func encodeRecord(record manifest.Record) *yaml.RNode {
	stored := storedRecord{APIVersion: recordAPIVersion, Kind: recordKind, Spec: record}
	stored.Metadata.Name = record.Unit
	object := manifest.From(stored)
	manifest.PutAnnotation(object, LocalConfig, "true")
	return object
}
