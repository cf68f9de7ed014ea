package validate

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime"

	"tenantset.dev/tenantset/internal/fleet"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/placeholder"
	"tenantset.dev/tenantset/internal/validate/apirules"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// checkAnnotationSize needs the finished Namespace, since the limit counts all layers' annotations and ours.
func (c *tenantCheck) checkAnnotationSize(namespace *fleet.ResolvedNamespace) {
	at := namespace.LargeAnnotationsAt()
	if at == nil {
		return
	}
	if object := c.namespaceObject(namespace.Name); object != nil {
		for _, problem := range apirules.Annotations(nil, manifest.TextMap(object.YNode(), "metadata", "annotations")) {
			c.Fail(at, problem.Remedy, "with this one, the annotations of Namespace %s %s", namespace.Name, problem.Message)
		}
	}
}

// checkFilledPatches checks the copies of a release whose patches or objects have placeholders. Any other release
// was checked once, as a template.
func (c *tenantCheck) checkFilledPatches(namespace *fleet.ResolvedNamespace) {
	for _, choice := range namespace.Operators {
		release, field := choice.Release, "patches"
		if !slices.ContainsFunc(release.Patches[len(release.Builtin.Patches):],
			func(patch v1alpha1.Patch) bool { return placeholder.In(patch.Patch) }) {
			field = "objects"
			if !slices.ContainsFunc(release.Objects[len(release.Builtin.Objects):],
				func(object runtime.RawExtension) bool { return placeholder.In(string(object.Raw)) }) {
				continue
			}
		}
		for _, component := range c.unit.Components {
			if component.Name != c.releases.Templates[release].Component() {
				continue
			}
			for _, object := range component.Objects {
				if _, patched := c.changes[object]; !patched && manifest.IDOf(object).Namespace == namespace.Name {
					c.Add(apirules.About(object, release.At.Child(field), apirules.Check(nil, object)...)...)
				}
			}
		}
	}
}
