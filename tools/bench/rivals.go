package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// documents splits a YAML stream, without helm's comments.
func documents(stream string) []string {
	var found []string
	for document := range strings.SplitSeq("\n"+stream, "\n---\n") {
		if strings.HasPrefix(document, "# Source:") {
			_, document, _ = strings.Cut(document, "\n")
		}
		if document = strings.TrimSpace(document); document != "" {
			found = append(found, document)
		}
	}
	return found
}

// units splits tenantset's output into the shared objects and each tenant's.
func units(stream string) (shared string, tenants []string) {
	tenantLabel := regexp.MustCompile(`tenantset.dev/tenant: (\S+)`)
	for _, document := range documents(stream) {
		document = "---\n" + document + "\n"
		switch label := tenantLabel.FindStringSubmatch(document); {
		case label == nil:
			shared += document
		case label[1] == tenantName(len(tenants)):
			tenants = append(tenants, document)
		default:
			tenants[len(tenants)-1] += document
		}
	}
	return shared, tenants
}

// writeChart writes a chart that ranges over the tenants and prints the same objects. It does
// less work than tenantset: a line that is computed, such as a Job's name, is given as a value.
func (b *bench) writeChart(chart, rendered string) {
	shared, tenants := units(b.read(rendered))
	if b.err != nil {
		return
	}
	lines := make([][]string, len(tenants))
	values := make([]map[string]string, len(tenants))
	for i, unit := range tenants {
		lines[i], values[i] = strings.Split(unit, "\n"), map[string]string{"name": tenantName(i)}
	}
	var template []string
	for number, line := range lines[0] {
		for i := range tenants {
			if lines[i][number] != strings.ReplaceAll(lines[0][number], tenantName(0), tenantName(i)) {
				line = fmt.Sprintf("{{ .line%d }}", number)
			}
		}
		for i := range tenants {
			if line != lines[0][number] {
				values[i][fmt.Sprint("line", number)] = lines[i][number]
			}
		}
		template = append(template, strings.ReplaceAll(line, tenantName(0), "{{ .name }}"))
	}
	asJSON, _ := json.Marshal(values) // maps of strings always encode
	b.write(chart+"/Chart.yaml", "apiVersion: v2\nname: bench\nversion: 1.0.0\n")
	b.write(chart+"/values.yaml", "tenants: "+string(asJSON))
	b.write(chart+"/templates/shared.yaml", shared)
	b.write(chart+"/templates/tenants.yaml", "{{- range .Values.tenants }}\n"+strings.Join(template, "\n")+"{{- end }}\n")
}

func (b *bench) checkSameObjects(ours, theirs string) {
	sorted := func(name string) []string { return slices.Sorted(slices.Values(documents(b.read(name)))) }
	if b.err == nil && !slices.Equal(sorted(ours), sorted(theirs)) {
		b.err = errors.New("the chart does not print the same objects")
	}
}

// writeOverlays writes one tenant's objects as a base, and an overlay for each tenant that
// only sets the namespace and a suffix. That is as many objects, but not isolated ones.
func (b *bench) writeOverlays(dir, rendered string) {
	_, tenants := units(b.read(rendered))
	if b.err != nil {
		return
	}
	b.write(dir+"/base/objects.yaml", tenants[0])
	b.write(dir+"/base/kustomization.yaml", "resources: [objects.yaml]\n")
	var names []string
	for i := range tenants {
		names = append(names, tenantName(i))
		b.write(dir+"/"+names[i]+"/kustomization.yaml", fmt.Sprintf("resources: [../base]\nnamespace: %s\nnameSuffix: -%[1]s\n", names[i]))
	}
	b.write(dir+"/kustomization.yaml", "resources: ["+strings.Join(names, ", ")+"]\n")
}
