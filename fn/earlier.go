package fn

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/fleet"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/tree"
)

// earlierOutput is the items that an earlier run made for this set.
type earlierOutput struct {
	fleet *fleet.Fleet
	// records is by the unit's folder in the package.
	records map[string]manifest.Record
	unitOf  map[*yaml.RNode]string
}

func (r *request) earlierOutput(resolved *fleet.Fleet) (earlierOutput, diag.Problems) {
	e := earlierOutput{fleet: resolved, records: map[string]manifest.Record{}, unitOf: map[*yaml.RNode]string{}}
	var problems diag.Problems
	setFolders := r.setFolders()
	for _, item := range r.items {
		if path.Base(item.File) != tree.RecordFile {
			continue
		}
		record, err := tree.DecodeRecord(item)
		problems = append(problems, diag.ProblemsOf(err)...)
		top, inPlace := strings.CutSuffix("/"+path.Dir(item.File), "/"+manifest.Folder(record.Unit))
		// A tree of this set with no TenantSet beside it was left behind when the file moved.
		top = path.Clean("./" + top)
		if err == nil && inPlace && (top == r.folder() || e.isThisSet(record.Set) && !setFolders[top]) {
			e.records[path.Dir(item.File)], e.unitOf[item.Object] = record, record.Unit
		}
	}
	for _, item := range r.items {
		if unit := e.findUnit(r, item); unit != "" {
			e.unitOf[item.Object] = unit
		}
	}
	return e, problems
}

func (e earlierOutput) isThisSet(name string) bool {
	return name != "" && (name == e.fleet.Name || name == e.fleet.Spec.RenamedFrom)
}

// findUnit returns the unit that an item was made for, or "". In a package the
// label is not enough, since a copy of one of our objects has it too.
func (e earlierOutput) findUnit(r *request, item manifest.Document) string {
	labelled := e.isThisSet(manifest.Label(item.Object, manifest.SetLabel))
	folder, name := path.Dir(item.File), path.Base(item.File)
	record, recorded := e.records[folder]
	switch {
	case recorded && slices.Contains(record.Files, name) && (labelled || name == tree.KustomizationFile):
		return record.Unit
	case recorded || !labelled:
		return ""
	case r.inPackage && item.File != "":
		if e.records[path.Dir(path.Dir(folder))].Unit == manifest.DeliveryUnit {
			return manifest.DeliveryUnit
		}
		if inTree, inside := strings.CutPrefix(item.File, r.folder()+"/"); inside || r.folder() == "." {
			return tree.UnitOf(inTree)
		}
		return ""
	case slices.Contains([]string{"AppProject", "Application", "ApplicationSet", "Kustomization"},
		manifest.IDOf(item.Object).Kind):
		return manifest.DeliveryUnit
	}
	return cmp.Or(manifest.Label(item.Object, manifest.TenantLabel), manifest.SharedUnit)
}

func (e earlierOutput) holds(unit string) bool {
	return slices.Contains(slices.Collect(maps.Values(e.unitOf)), unit)
}

// unit returns the objects that were made for a unit, without its record and its list of files.
func (e earlierOutput) unit(name string) (*manifest.Unit, error) {
	unit := &manifest.Unit{Name: name}
	for object, owner := range e.unitOf {
		if owner == name && !isLocal(object) {
			unit.Add(name, object)
		}
	}
	return unit, nil
}

// guard reports what replacing the earlier output would lose.
func (e earlierOutput) guard(after tree.Side, only []string) diag.Problems {
	var before []manifest.Record
	for _, folder := range slices.Sorted(maps.Keys(e.records)) {
		before = append(before, e.records[folder])
	}
	known := map[string]bool{manifest.DeliveryUnit: true}
	for _, record := range slices.Concat(before, after.Records) {
		known[record.Unit] = true
	}
	for _, record := range after.Records {
		known[record.RenamedFrom] = true
	}
	// Without a record, a controller or someone's access shows that a tenant was not retired.
	vanished := map[string]bool{}
	for object, unit := range e.unitOf {
		kind, subjects := manifest.Text(object.YNode(), "kind"), manifest.Items(object.YNode(), "subjects")
		if !known[unit] && (kind == "Deployment" || kind == "RoleBinding" && len(subjects) > 0) {
			vanished[unit] = true
		}
	}
	problems := tree.Guard(before, after.Records)
	if len(problems) == 0 {
		problems = tree.GuardHandovers(tree.Side{Records: before, Unit: e.unit}, after)
	}
	if len(only) > 0 {
		problems = append(problems, tree.GuardSelection(before, after.Records, only)...)
	}
	for _, unit := range slices.Sorted(maps.Keys(vanished)) {
		problems = append(problems, diag.Errorf(diag.Spec("tenants"), tree.RetireRemedy,
			"tenant %s is gone and was not retired", unit))
	}
	return problems
}
