package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// workspace is the folder of one run. It makes each input when a row first asks for it, and
// returns its path from there. After an error it runs no command.
type workspace struct {
	dir, binary, self string
	shrink            int
	made              map[string]bool
	err               error
}

func (w *workspace) size(tenants int) int { return max(tenants/w.shrink, 1) }

// source returns the folder with a fleet's TenantSet and Tenant files.
func (w *workspace) source(f fleet, tenants int) string {
	return w.once(fmt.Sprint(f.name, "-", w.size(tenants)), func(dir string) {
		for file, text := range f.files(w.size(tenants)) {
			w.write(dir+"/"+file, text)
		}
	})
}

// resourceList returns the file that a host would hand to the generator.
func (w *workspace) resourceList(f fleet, tenants int) string {
	const head = "apiVersion: config.kubernetes.io/v1\nkind: ResourceList\nitems: []\nfunctionConfig:\n  "
	source := w.source(f, tenants)
	return w.once(source+"-list.yaml", func(file string) {
		w.write(file, head+strings.ReplaceAll(w.read(source+"/"+setFile), "\n", "\n  "))
	})
}

// rendered returns the file with what render prints.
func (w *workspace) rendered(f fleet, tenants int) string {
	source := w.source(f, tenants)
	return w.once(source+"-rendered.yaml", func(file string) { w.run(w.tenantset("render", source), file) })
}

// tree returns the folder that render --out writes.
func (w *workspace) tree(f fleet, tenants int) string {
	source := w.source(f, tenants)
	return w.once(source+"-tree", func(dir string) { w.run(w.tenantset("render", source, "--out", dir), outputFile) })
}

func (w *workspace) once(path string, create func(path string)) string {
	if !w.made[path] {
		w.made[path] = true
		create(path)
	}
	return path
}

func (w *workspace) tenantset(args ...string) command {
	return command{args: append([]string{w.binary}, args...)}
}

func (w *workspace) run(c command, output string) cost {
	var spent cost
	if w.err == nil {
		spent, w.err = c.run(w.dir, output)
	}
	return spent
}

func (w *workspace) write(name, text string) {
	path := filepath.Join(w.dir, name)
	w.err = errors.Join(w.err, os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644))
}

func (w *workspace) read(name string) string {
	text, err := os.ReadFile(filepath.Join(w.dir, name))
	w.err = errors.Join(w.err, err)
	return string(text)
}
