package fn

import (
	"fmt"
	"path"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/kustomize/kyaml/kio/kioutil"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/input"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/render"
	"tenantset.dev/tenantset/internal/tree"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// ranKind is the marker that kustomize-plugin/*/must-have-run.yaml looks for.
// kustomize shows this name when the marker is missing.
const ranKind = "TenantSetRanWithEnableExec"

// response is the items to return, of which the units are yet to be made.
type response struct {
	*request
	plan    *render.Plan
	records []manifest.Record
	kept    []*yaml.RNode
}

// chooseItems decides which items are returned.
func (r *response) chooseItems(earlier earlierOutput, sources sources, partial bool) diag.Problems {
	selected := sets.New(r.plan.Selected...)
	var problems diag.Problems
	warned := false
	for _, item := range r.items {
		unit, id := earlier.unitOf[item.Object], manifest.IDOf(item.Object)
		isInput := input.IsTenantSet(item) || input.IsTenant(item)
		report := func(warning bool, message, remedy string) {
			problems = append(problems,
				diag.Problem{Warning: warning, File: item.File, Message: fmt.Sprint(id, " ", message), Remedy: remedy})
		}
		switch {
		case unit != "" && (selected.Has(unit) || !partial):
			// kustomize keeps no earlier output, so there it is more likely the user's own copy.
			if !warned && !r.inPackage && r.functionSpec() != "" {
				warned = true
				report(true, "is left out, as is every resource with this set's label "+manifest.SetLabel,
					"remove the label from objects of your own")
			}
			continue
		case unit != "":
		case isInput && !r.inPackage:
			markLocal(item.Object)
		case isInput && !isLocal(item.Object):
			report(true, "would be applied with the package", "annotate it with "+tree.LocalConfig+`: "true"`)
		case !isLocal(item.Object) && r.plan.Fleet.TenantOwning(item) != "":
			report(false, "would be applied, but is in a file that a tenant's team can edit",
				"keep only the Tenant document there")
		case sources.hold(item, r.plan.Fleet):
			if !r.inPackage {
				// kustomize would refuse a CRD that is there twice, even with one marked local.
				continue
			}
			// To leave it out would delete the file.
			markLocal(item.Object)
		}
		r.kept = append(r.kept, item.Object)
	}
	return problems
}

func isLocal(object *yaml.RNode) bool { return manifest.Annotation(object, tree.LocalConfig) == "true" }

func markLocal(object *yaml.RNode) {
	if !isLocal(object) {
		manifest.Set(object.YNode(), manifest.Styled(manifest.String("true")), "metadata", "annotations", tree.LocalConfig)
	}
}

// localObject returns an object that only a host ever sees.
func localObject(kind, name string) *yaml.RNode {
	object := manifest.From(metav1.PartialObjectMetadata{
		TypeMeta: metav1.TypeMeta{APIVersion: v1alpha1.Group + "/v1", Kind: kind}, ObjectMeta: metav1.ObjectMeta{Name: name},
	})
	markLocal(object)
	return object
}

// write hands over every item, and says of each whether it is one that came in.
func (r *response) write(emit func(item *yaml.RNode, foreign bool) error) error {
	for _, item := range r.kept {
		if err := emit(item, true); err != nil {
			return err
		}
	}
	records := tree.ByUnit(r.records)
	for unit, err := range r.plan.UnitsInTurn() {
		if err != nil {
			return err
		}
		objects := unit.Objects()
		if r.inPackage {
			objects = r.inFiles(tree.Files(unit, records[unit.Name]))
		}
		for _, object := range objects {
			if err := emit(object, false); err != nil {
				return err
			}
		}
	}
	if r.inPackage || r.functionSpec() == "" {
		return nil
	}
	return emit(localObject(ranKind, r.plan.Fleet.Name), false)
}

// inFiles gives objects their places in a package, where a file must hold an object, and an object have a name.
func (r *response) inFiles(files []tree.File) []*yaml.RNode {
	var objects []*yaml.RNode
	for _, file := range files {
		folderName := strings.ReplaceAll(path.Dir(file.Path), "/", ".")
		if len(file.Objects) == 0 {
			file = tree.File{Path: file.Path + ".yaml", Objects: []*yaml.RNode{localObject("Folder", folderName)}}
		} else if path.Base(file.Path) == tree.KustomizationFile {
			manifest.SetText(file.Objects[0].YNode(), folderName, "metadata", "name")
			markLocal(manifest.Tidy(file.Objects[0].YNode()))
		}
		place := path.Join(r.folder(), file.Path)
		for i, object := range file.Objects {
			manifest.PutLabel(object, manifest.SetLabel, r.plan.Fleet.Name)
			manifest.PutAnnotation(object, kioutil.PathAnnotation, place)
			manifest.PutAnnotation(object, legacyPathAnnotation, place)
			manifest.PutAnnotation(object, kioutil.IndexAnnotation, strconv.Itoa(i))
			manifest.PutAnnotation(object, legacyIndexAnnotation, strconv.Itoa(i))
		}
		objects = append(objects, file.Objects...)
	}
	return objects
}
