package tree

import (
	"bytes"
	"context"
	"iter"
	"maps"
	"os"
	"path"
	"slices"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/manifest"
)

// Render is what a tree should hold.
type Render struct {
	// Records has one for every unit of the TenantSet, selected or not.
	Records []manifest.Record
	// Units yields the units to write.
	Units iter.Seq2[*manifest.Unit, error]
	// Unit makes any unit, selected or not.
	Unit func(name string) (*manifest.Unit, error)
	// Partial says that Units is a selection, so that all other folders stay as they are.
	Partial bool

	// dropped is the name of the tree's cluster, if that is gone from the TenantSet.
	dropped string
}

// Action is what happens to a file.
type Action string

// The actions.
const (
	Created Action = "created"
	Changed Action = "changed"
	Deleted Action = "deleted"
	// Stray is someone else's file or folder that a GitOps tool would apply. It is left as it is.
	Stray Action = "stray"
)

// Change is one file in which a tree differs from a render.
type Change struct {
	Action Action
	File   string
}

// Check returns what Write would change, and refuses what Write would refuse.
func Check(ctx context.Context, dir string, render Render) ([]Change, error) {
	if _, err := os.Stat(dir); err == nil {
		unlock, err := lock(ctx, dir)
		if err != nil {
			return nil, err
		}
		defer unlock()
	}
	current, err := Read(dir)
	if err != nil {
		return nil, err
	}
	return current.compare(render, func(string, []byte) error { return nil })
}

// comparison finds the changes that turn a tree into a render.
type comparison struct {
	*Tree
	// stage is given the content of each file to create or change.
	stage   func(file string, content []byte) error
	changes []Change
	strays  []Change
	diag.Collector
}

// compare returns the changes in the order in which they are safe to make.
func (t *Tree) compare(render Render, stage func(string, []byte) error) ([]Change, error) {
	if err := GuardCluster(render.dropped, t.Records).Err(); err != nil && render.dropped != "" {
		return nil, err
	}
	if err := Guard(t.Records, render.Records).Err(); err != nil {
		return nil, err
	}
	if err := GuardHandovers(Side{t.Records, t.Unit}, Side{render.Records, render.Unit}).Err(); err != nil {
		return nil, err
	}
	c := &comparison{Tree: t, stage: stage}
	records := ByUnit(render.Records)
	var selected []string
	for unit, err := range render.Units {
		if err != nil {
			return nil, err
		}
		// The unit's own name is a part of its text, and would keep all of that in memory.
		selected = append(selected, records[unit.Name].Unit)
		if err := c.compareUnit(unit, records[unit.Name]); err != nil {
			return nil, err
		}
	}
	if render.Partial {
		c.Add(GuardSelection(t.Records, render.Records, selected)...)
	}
	for _, unit := range slices.Sorted(maps.Keys(t.files)) {
		if _, stays := records[unit]; !stays && !render.Partial {
			c.deleteUnit(unit)
			c.findStrayFolder(unit)
		}
	}
	return append(c.changes, c.strays...), slices.Compact(c.Problems).Err()
}

func (c *comparison) compareUnit(unit *manifest.Unit, record manifest.Record) (err error) {
	var content []byte
	wanted := map[string]bool{}
	for _, file := range Files(unit, record) {
		wanted[file.Path] = true
		content = append(content[:0], banner(file.Path)+"\n"...)
		if content, err = manifest.AppendDocuments(content, file.Objects); err != nil {
			return err
		}
		if err := c.compareFile(file.Path, content); err != nil {
			return err
		}
	}
	c.deleteUnwanted(unit.Name, wanted)
	c.findStrayFiles(unit)
	return nil
}

func (c *comparison) compareFile(file string, content []byte) error {
	action := Created
	if c.isRegular(file) {
		present, err := os.ReadFile(c.path(file))
		if err != nil {
			return c.failure(file, "cannot be read", err)
		}
		if bytes.Equal(present, content) {
			return nil
		}
		stored := splitFile(file, present)
		if stored.says(splitFile(file, content)) {
			return nil
		}
		content = append(stored.header, content...)
		action = Changed
	}
	if obstacle := c.obstacle(file); obstacle != "" {
		c.refuse(obstacle, "is in the way, and tenantset did not write it",
			"move it away, or choose another folder for --out")
		return nil
	}
	c.changes = append(c.changes, Change{action, file})
	return c.stage(file, content)
}

// obstacle returns what keeps a file from being written. A link is one, since it could lead out of the tree.
func (c *comparison) obstacle(file string) string {
	if _, exists := c.entries[file]; exists && (c.links[file] || !c.isOurs(file)) {
		return file
	}
	for folder := path.Dir(file); folder != "."; folder = path.Dir(folder) {
		if mode, exists := c.entries[folder]; exists && (c.links[folder] || !mode.IsDir()) {
			return folder
		}
	}
	return ""
}

// deleteUnwanted deletes the record last, so that a killed run leaves the guard what it needs.
func (c *comparison) deleteUnwanted(unit string, wanted map[string]bool) {
	record := path.Join(manifest.Folder(unit), RecordFile)
	others := slices.DeleteFunc(slices.Clone(c.files[unit]), func(file string) bool { return file == record })
	for _, file := range append(others, record) {
		if wanted[file] || !c.isOurs(file) {
			continue
		}
		if link := c.obstacle(file); link != "" {
			c.refuse(link, "is a symbolic link, through which tenantset deletes nothing", "replace the link with its target")
		}
		c.changes = append(c.changes, Change{Deleted, file})
	}
}

func (c *comparison) deleteUnit(unit string) {
	record, recorded := c.records[unit]
	if !recorded {
		if slices.ContainsFunc(c.files[unit], c.isOurs) {
			c.refuse(path.Join(manifest.Folder(unit), RecordFile),
				"is missing, and its unit is gone from the TenantSet", restoreRemedy)
		}
		return
	}
	// A missing folder stops a GitOps tool. One that is still there and holds no objects has it prune them all.
	stillInUse := unit == manifest.DeliveryUnit ||
		slices.ContainsFunc(record.Namespaces, func(n manifest.NamespaceRecord) bool { return n.State != retired })
	for _, file := range c.files[unit] {
		if stillInUse && !c.isOurs(file) {
			c.refuse(file, "would keep the folder of "+unit+" alive, and Flux would then prune all that it applied",
				"move the file away")
		}
	}
	c.deleteUnwanted(unit, nil)
}

func (c *comparison) refuse(file, message, remedy string) {
	c.Add(diag.Problem{File: c.path(file), Message: message, Remedy: remedy})
}
