package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"tenantset.dev/tenantset/internal/input"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// fieldPage gives each object one section, named by the shortest path to it.
type fieldPage struct {
	titles map[string]string
	queue  []string
}

func fieldReference(root *input.Schema) string {
	var text strings.Builder
	text.WriteString("# Fields\n\nEvery field of a TenantSet, and of a [Tenant document](tenant-files.md). " +
		"An object that several fields hold is described once.\n")
	page := fieldPage{titles: map[string]string{}}
	for _, kind := range []string{v1alpha1.TenantSetKind, v1alpha1.TenantKind} {
		for page.link(kind, kind); len(page.queue) > 0; page.queue = page.queue[1:] {
			title, object := page.titles[page.queue[0]], root.Definitions[page.queue[0]]
			fmt.Fprintf(&text, "\n## %s\n\n| Field | Type | Meaning |\n|---|---|---|\n", title)
			for _, name := range slices.Sorted(maps.Keys(object.Properties)) {
				field := object.Properties[name]
				kind := page.typeOf(field, strings.TrimPrefix(title+"."+name, v1alpha1.TenantSetKind+"."))
				if slices.Contains(object.Required, name) {
					kind += ", required"
				}
				fmt.Fprintf(&text, "| `%s` | %s | %s |\n", name, kind, cell(field.Description))
			}
		}
	}
	return text.String()
}

func (p *fieldPage) typeOf(field *input.Schema, path string) string {
	switch {
	case field.Items != nil:
		return "list of " + p.typeOf(field.Items, path)
	case strings.HasSuffix(path, ".affinity"), strings.HasSuffix(path, ".tolerations"):
		return "Kubernetes' own type"
	case field.Ref != "":
		return p.link(field.Definition(), path)
	case len(field.Enum) > 0:
		return "`" + strings.Join(field.Choices(), "`, `") + "`"
	case len(field.AnyOf) > 0 && field.Pattern != "":
		return "quantity"
	case len(field.AnyOf) > 0:
		return "number or string"
	case field.Values != nil:
		return "map of " + p.typeOf(field.Values, path)
	}
	return field.Type
}

func (p *fieldPage) link(definition, path string) string {
	if p.titles[definition] == "" {
		p.titles[definition], p.queue = path, append(p.queue, definition)
	}
	title := p.titles[definition]
	return fmt.Sprintf("[%s](#%s)",
		title[strings.LastIndex(title, ".")+1:], strings.ToLower(strings.ReplaceAll(title, ".", "")))
}

// cell keeps a description's own characters from being read as Markdown.
func cell(text string) string {
	return strings.NewReplacer("|", `\|`, "<", "&lt;", "*", `\*`, "_", `\_`, "$", `\$`).Replace(text)
}
