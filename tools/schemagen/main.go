// Command schemagen writes the JSON Schema and the CRDs of the API types, in the module whose folder it is given.
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-tools/pkg/crd"
	crdmarkers "sigs.k8s.io/controller-tools/pkg/crd/markers"
	"sigs.k8s.io/controller-tools/pkg/loader"
	"sigs.k8s.io/controller-tools/pkg/markers"
	"sigs.k8s.io/yaml"
)

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: schemagen MODULE-FOLDER")
		os.Exit(2)
	}
	if err := generate(os.Args[1]); err != nil {
		fmt.Fprintln(os.Stderr, "schemagen:", err)
		os.Exit(1)
	}
}

func generate(dir string) error {
	roots, err := loader.LoadRootsWithConfig(&packages.Config{Dir: dir}, "./schemas/v1alpha1")
	if err != nil {
		return err
	}
	registry := &markers.Registry{}
	if err := crdmarkers.Register(registry); err != nil {
		return err
	}
	parser := &crd.Parser{
		Collector: &markers.Collector{Registry: registry},
		Checker:   &loader.TypeChecker{NodeFilters: []loader.NodeFilter{crd.Generator{}.CheckFilter()}},
	}
	crd.AddKnownTypes(parser)
	parser.NeedPackage(roots[0])
	kinds := crd.FindKubeKinds(parser, crd.FindMetav1(roots))
	kinds = slices.DeleteFunc(kinds, func(kind schema.GroupKind) bool {
		return kind.Group != parser.GroupVersions[roots[0]].Group
	})

	var crds []byte
	converter := newConverter()
	for _, kind := range kinds {
		parser.NeedCRDFor(kind, nil)
		definition := parser.CustomResourceDefinitions[kind]
		crd.FixTopLevelMetadata(definition)
		version := definition.Spec.Versions[0]
		// The Go type Tenant is an entry of a TenantSet, so the kind Tenant has the type TenantDocument.
		names := &definition.Spec.Names
		names.Kind = strings.TrimSuffix(names.Kind, "Document")
		names.ListKind = names.Kind + "List"
		version.Schema.OpenAPIV3Schema.Description = strings.Replace(version.Schema.OpenAPIV3Schema.Description,
			kind.Kind, names.Kind, 1)
		converter.addKind(kind.Group+"/"+version.Name, names.Kind, version.Schema.OpenAPIV3Schema)
		// Editors get descriptions from the JSON Schema. Here they would triple the size.
		crd.TruncateDescription(version.Schema.OpenAPIV3Schema, 0)
		data, err := yaml.Marshal(struct {
			APIVersion string            `json:"apiVersion"`
			Kind       string            `json:"kind"`
			Metadata   map[string]string `json:"metadata"`
			Spec       any               `json:"spec"`
		}{definition.APIVersion, definition.Kind, map[string]string{"name": definition.Name}, definition.Spec})
		if err != nil {
			return err
		}
		crds = slices.Concat(crds, []byte("---\n"), data)
	}
	if loader.PrintErrors(roots, packages.TypeError) {
		return errors.New("the API types have errors")
	}
	document, err := json.MarshalIndent(converter.document(), "", " ")
	if err != nil {
		return err
	}
	banner := "# Generated from the Go types by `go generate`. For validators: no cluster needs these CRDs.\n"
	return errors.Join(
		os.WriteFile(filepath.Join(dir, "schemas/tenantset.schema.json"), append(document, '\n'), 0o644),
		// Package input needs a copy: it cannot embed a file from another folder, and package schemas imports it.
		os.WriteFile(filepath.Join(dir, "internal/input/tenantset.schema.json"), append(document, '\n'), 0o644),
		os.WriteFile(filepath.Join(dir, "schemas/crds.yaml"), append([]byte(banner), crds...), 0o644),
	)
}
