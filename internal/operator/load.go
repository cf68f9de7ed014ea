package operator

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/kinds"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/patch"
	"tenantset.dev/tenantset/internal/validate/apirules"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// load copies the install, so that two releases can share a source.
func (c *compiler) load(install []manifest.Document) {
	for _, document := range install {
		place := ""
		if document.File != "" {
			place = fmt.Sprintf("%s:%d", document.File, document.Line())
		}
		id := manifest.IDOf(document.Object)
		switch key, want := manifest.Miscased(document.Object.YNode()); {
		case key != "":
			c.Fail(c.sourceAt(), "write it as "+want, "the document at %s has the key %s in the wrong case", place, key)
		case !isObject(document.Object):
			c.Fail(c.sourceAt(), "give the install as plain manifests; render a chart with `helm template` first",
				"the document at %s lacks an apiVersion, a kind or a name", place)
		case manifest.HasGarbledKind(id):
			c.Fail(c.sourceAt(), "correct its spelling",
				"the document at %s has the kind %.80q, which no cluster serves", place, id.Kind)
		default:
			c.checkRepeatedKeys(document, place)
			object := withoutClusterFields(document.Object)
			c.track(object, place)
			c.installedReplicas[object] = replicasOf(object)
		}
	}
	if len(install) == 0 {
		c.Fail(c.sourceAt(), "give the path of the operator's install", "%s holds no objects", c.release.Source)
	}
}

func isObject(object *yaml.RNode) bool {
	id := manifest.IDOf(object)
	return id.Kind != "" && id.Name != "" && manifest.Text(object.YNode(), "apiVersion") != ""
}

// AsWritten returns a copy of any object of the user's, read as those of an install are.
func AsWritten(object *yaml.RNode) *yaml.RNode {
	object = withoutClusterFields(object)
	if kinds.GoType(object) == nil && kinds.Of(object) != "CustomResourceDefinition" {
		removeNullFields(object.YNode(), nil)
	}
	return object
}

// withoutClusterFields returns a copy without what a cluster, a host or tenantset wrote on the object.
func withoutClusterFields(object *yaml.RNode) *yaml.RNode {
	node := manifest.Clone(object.YNode())
	readBooleansAsKubectl(yaml.NewRNode(node))
	manifest.Walk(node, dropShadowedKeys)
	metadata := manifest.Get(node, "metadata")
	deleteKeys(metadata,
		"creationTimestamp", "generation", "managedFields", "ownerReferences", "resourceVersion", "selfLink", "uid")
	for _, marks := range []string{"labels", "annotations"} {
		for key := range manifest.TextMap(metadata, marks) {
			if isWrittenByTool(key) {
				manifest.Delete(metadata, marks, key)
			}
		}
		deleteIfEmpty(metadata, marks)
	}
	return manifest.Tidy(node)
}

func isWrittenByTool(key string) bool {
	domain, _, _ := strings.Cut(key, "/")
	return strings.HasSuffix(domain, "config.kubernetes.io") || strings.HasSuffix(domain, "config.k8s.io") ||
		domain == "internal.kpt.dev" || key == corev1.LastAppliedConfigAnnotation ||
		key == "deployment.kubernetes.io/revision" ||
		domain == v1alpha1.Group && key != manifest.FilledByAnnotation && key != manifest.UncheckedFieldsAnnotation
}

// dropShadowedKeys keeps the last of a repeated key, as kubectl does. Charts
// often repeat a label, and kustomize refuses to read that.
func dropShadowedKeys(node *yaml.Node) {
	if node.Kind != yaml.MappingNode {
		return
	}
	seen := map[string]bool{}
	for i := len(node.Content) - 2; i >= 0; i -= 2 {
		key := node.Content[i].Value
		if seen[key] {
			node.Content = slices.Delete(node.Content, i, i+2)
		}
		seen[key] = true
	}
}

func (c *compiler) applyPatches() {
	list, builtin := c.release.Patches, len(c.release.Builtin.Patches)
	if c.release.Source == "" {
		// A built-in profile's patches bring upstream's install up to its own.
		list, builtin = list[builtin:], 0
	}
	patches, problems := patch.New().Parse(list, func(i int) *diag.Path { return c.entryPath("patches", i, builtin) })
	if c.Add(problems...); len(problems) > 0 {
		return
	}
	changes, problems := patches.Apply(c.objects)
	c.Add(slices.Concat(problems, patches.Unmatched())...)
	for _, change := range changes {
		c.checkPatched(change)
		if change.Deleted {
			c.drop(change.Object, "a patch deletes it")
		}
	}
}

func (c *compiler) dropListed() {
	for i, entry := range c.release.Drop {
		for _, object := range c.listed(entry, c.entryPath("drop", i, len(c.release.Builtin.Drop))) {
			c.drop(object, "the profile drops it")
		}
	}
}

// listed finds the objects that a profile names.
func (c *compiler) listed(entry v1alpha1.ObjectReference, path *diag.Path) []*yaml.RNode {
	var found []*yaml.RNode
	var others []string
	for _, object := range c.objects {
		if id := manifest.IDOf(object); id.Kind == entry.Kind && id.Name == entry.Name {
			found = append(found, object)
		} else if id.Kind == entry.Kind {
			others = append(others, id.Name)
		}
	}
	if len(found) == 0 && !entry.Optional {
		c.Fail(path, diag.Suggest(entry.Name, others, "remove the entry"), "the install has no %s %s", entry.Kind, entry.Name)
	}
	return found
}

func (c *compiler) addListed() {
	for i := range c.release.Objects {
		object := yaml.NewRNode(manifest.Value(&c.release.Objects[i]))
		builtin := len(c.release.Builtin.Objects)
		switch path := c.entryPath("objects", i, builtin); {
		case !isObject(object):
			c.Fail(path, "write a whole Kubernetes object", "lacks an apiVersion, a kind or a name")
		case find(c.objects, refOf(object)) == nil:
			object = withoutClusterFields(object)
			c.add(object, "the profile adds it")
			if from := c.origins[object]; i >= builtin {
				from.listedAt = path
				c.origins[object] = from
			}
		case i >= builtin:
			c.Fail(path, "change it with a patch, or list it under drop as well", "the install already has %s", refOf(object))
		case manifest.Annotation(object, manifest.FilledByAnnotation) != "":
			// The install's own object takes the place of the profile's, and has the same writer.
			writer := manifest.Annotation(object, manifest.FilledByAnnotation)
			manifest.PutAnnotation(find(c.objects, refOf(object)), manifest.FilledByAnnotation, writer)
		}
	}
	c.scopes = newScopeTable(c.objects)
}

// checkQuantities refuses what is no quantity, since later passes compute with them.
func (c *compiler) checkQuantities() {
	for _, object := range c.objects {
		for _, wrong := range apirules.FieldErrors(object) {
			if wrong.Want == reflect.TypeFor[resource.Quantity]() {
				c.refuse(object, "has no valid quantity in "+wrong.Path, "correct it in the source, or with a patch")
			}
		}
	}
}

func replicasOf(object *yaml.RNode) string {
	if replicas := manifest.Get(object.YNode(), "spec", "replicas"); replicas != nil {
		return replicas.Value
	}
	return ""
}

// removeControllerFields removes fields that a controller also writes, which a GitOps tool would keep reverting.
func (c *compiler) removeControllerFields() {
	for _, object := range c.objects {
		switch node := object.YNode(); kinds.Of(object) {
		case "HorizontalPodAutoscaler":
			target := manifest.Get(node, "spec", "scaleTargetRef")
			scaled := find(c.objects, ref{manifest.Text(target, "kind"), manifest.Text(target, "name")})
			if scaled != nil && replicasOf(scaled) == c.installedReplicas[scaled] {
				manifest.Delete(scaled.YNode(), "spec", "replicas")
			}
		case "ServiceAccount":
			// OpenShift adds to this list, which has one owner even when it is empty.
			if len(manifest.Items(node, "imagePullSecrets")) == 0 {
				manifest.Delete(node, "imagePullSecrets")
			}
		}
	}
}
