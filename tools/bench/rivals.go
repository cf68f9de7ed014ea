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

// chart returns the folder of a chart that ranges over the plain fleet's tenants and prints the same objects.
func (w *workspace) chart(tenants int) string {
	return w.once("chart", func(dir string) {
		shared, tenantUnits := units(w.read(w.rendered(plain(), tenants)))
		if w.err != nil {
			return
		}
		template, values := templateOf(tenantUnits)
		asJSON, _ := json.Marshal(values) // maps of strings always encode
		w.write(dir+"/Chart.yaml", "apiVersion: v2\nname: bench\nversion: 1.0.0\n")
		w.write(dir+"/values.yaml", "tenants: "+string(asJSON))
		w.write(dir+"/templates/shared.yaml", shared)
		w.write(dir+"/templates/tenants.yaml", "{{- range .Values.tenants }}\n"+template+"{{- end }}\n")
	})
}

// templateOf returns one template for all the units, and each unit's values. It does less work
// than tenantset: a line that is computed, such as a Job's name, is given as a value.
func templateOf(tenants []string) (template string, values []map[string]string) {
	lines := make([][]string, len(tenants))
	values = make([]map[string]string, len(tenants))
	for i, unit := range tenants {
		lines[i], values[i] = strings.Split(unit, "\n"), map[string]string{"name": tenantName(i)}
	}
	var templateLines []string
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
		templateLines = append(templateLines, strings.ReplaceAll(line, tenantName(0), "{{ .name }}"))
	}
	return strings.Join(templateLines, "\n"), values
}

func (w *workspace) checkSameObjects(ours, theirs string) {
	sorted := func(name string) []string { return slices.Sorted(slices.Values(documents(w.read(name)))) }
	if w.err == nil && !slices.Equal(sorted(ours), sorted(theirs)) {
		w.err = errors.New("the chart does not print the same objects")
	}
}

// overlays returns a folder with one tenant's objects as a base, and an overlay for each tenant that
// only sets the namespace and a suffix. That is as many objects, but not isolated ones.
func (w *workspace) overlays(tenants int) string {
	const overlay = "resources: [../base]\nnamespace: %s\nnameSuffix: -%[1]s\n"
	return w.once("overlays", func(dir string) {
		_, tenantUnits := units(w.read(w.rendered(plain(), tenants)))
		if w.err != nil {
			return
		}
		w.write(dir+"/base/objects.yaml", tenantUnits[0])
		w.write(dir+"/base/kustomization.yaml", "resources: [objects.yaml]\n")
		var names []string
		for i := range tenantUnits {
			names = append(names, tenantName(i))
			w.write(dir+"/"+names[i]+"/kustomization.yaml", fmt.Sprintf(overlay, names[i]))
		}
		w.write(dir+"/kustomization.yaml", "resources: ["+strings.Join(names, ", ")+"]\n")
	})
}
