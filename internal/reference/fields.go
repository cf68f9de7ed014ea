package main

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"tenantset.dev/tenantset/internal/input"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// fieldPage gives each type one section, under its name in the Go API.
type fieldPage struct {
	root *input.Schema
	// sections is in the order in which the types are first met, and grows while it is written.
	sections []*typeSection
}

type typeSection struct {
	title  string
	goType reflect.Type
	schema *input.Schema
	// path is the shortest way to a field of the type.
	path string
}

func fieldReference(root *input.Schema) string {
	var text strings.Builder
	text.WriteString("# Fields\n\nEvery field of a TenantSet, and of a [Tenant document](../how-to/tenant-files.md). " +
		"A type that several fields have is described once.\n")
	page := fieldPage{root: root, sections: []*typeSection{
		{v1alpha1.TenantSetKind, reflect.TypeFor[v1alpha1.TenantSet](), root.Definitions[v1alpha1.TenantSetKind], ""},
		{"Tenant document", reflect.TypeFor[v1alpha1.TenantDocument](), root.Definitions[v1alpha1.TenantKind], ""},
	}}
	for i := 0; i < len(page.sections); i++ { //nolint:intrange // A section adds those of its fields.
		section := page.sections[i]
		fmt.Fprintf(&text, "\n## %s\n\n", section.title)
		if section.path != "" {
			fmt.Fprintf(&text, "As in `%s`.\n\n", section.path)
		}
		text.WriteString("| Field | Type | Meaning |\n|---|---|---|\n")
		for _, name := range slices.Sorted(maps.Keys(section.schema.Properties)) {
			field := section.schema.Properties[name]
			kind := page.typeOf(field, fieldType(section.goType, name), strings.TrimPrefix(section.path+"."+name, "."))
			if slices.Contains(section.schema.Required, name) {
				kind += ", required"
			}
			fmt.Fprintf(&text, "| `%s` | %s | %s |\n", name, kind, cell(field.Description))
		}
	}
	return text.String()
}

// fieldType returns the Go type of a struct's field, or of its elements, by its name in JSON.
func fieldType(parent reflect.Type, name string) reflect.Type {
	for _, field := range reflect.VisibleFields(parent) {
		if tagged, _, _ := strings.Cut(field.Tag.Get("json"), ","); tagged == name {
			found := field.Type
			for slices.Contains([]reflect.Kind{reflect.Pointer, reflect.Slice, reflect.Map}, found.Kind()) {
				found = found.Elem()
			}
			return found
		}
	}
	panic(fmt.Sprintf("reference: %v has no field %s", parent, name))
}

func (p *fieldPage) typeOf(field *input.Schema, goType reflect.Type, path string) string {
	switch {
	case field.Items != nil:
		return "list of " + p.typeOf(field.Items, goType, path+"[]")
	case field.Ref != "" && strings.HasPrefix(goType.PkgPath(), "k8s.io/"):
		return "Kubernetes' " + goType.Name()
	case field.Ref != "":
		return p.link(&typeSection{goType.Name(), goType, p.root.Definitions[field.Definition()], path})
	case len(field.Enum) > 0:
		return "`" + strings.Join(field.Choices(), "`, `") + "`"
	case len(field.AnyOf) > 0 && field.Pattern != "":
		return "quantity"
	case len(field.AnyOf) > 0:
		return "number or string"
	case field.Values != nil:
		return "map of " + p.typeOf(field.Values, goType, path+".*")
	case len(field.Properties) > 0:
		return "object with `" + strings.Join(slices.Sorted(maps.Keys(field.Properties)), "`, `") + "`"
	}
	return field.Type
}

func (p *fieldPage) link(section *typeSection) string {
	if !slices.ContainsFunc(p.sections, func(known *typeSection) bool { return known.goType == section.goType }) {
		p.sections = append(p.sections, section)
	}
	return fmt.Sprintf("[%s](#%s)", section.title, strings.ToLower(section.title))
}

// cell keeps a description's own characters from being read as Markdown.
func cell(text string) string {
	return strings.NewReplacer("|", `\|`, "<", "&lt;", "*", `\*`, "_", `\_`, "$", `\$`).Replace(text)
}
