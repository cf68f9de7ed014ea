package operator

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/manifest"
)

const objectsRemedy = "to have it in each namespace, list it under `objects` in spec.defaults or in a tenant"

// warnOfUnusedFields reports the fields of an External release that only change an install.
func (c *compiler) warnOfUnusedFields() {
	forInstall := []string{
		"watch", "setFlags", "removeFlags", "setEnv", "drop", "objects", "perNamespace", "clusterReads", "keepClusterRoles",
		"namePrefix", "webhookCertificate", "conversionService", "acceptedWarnings", "options",
	}
	joined, builtin := reflect.ValueOf(c.release.Profile), reflect.ValueOf(c.release.Builtin.Profile)
	for i := range joined.NumField() {
		name, _, _ := strings.Cut(joined.Type().Field(i).Tag.Get("json"), ",")
		if !slices.Contains(forInstall, name) ||
			reflect.DeepEqual(joined.Field(i).Interface(), builtin.Field(i).Interface()) {
			continue
		}
		remedy := "remove it, and change the cluster-wide install instead"
		if name == "objects" {
			remedy = objectsRemedy
		}
		c.Warn(c.release.At.Child(name), remedy,
			"is not used: %s is External, so no install is rendered for it", c.release.Name)
	}
}

// discard drops an object that someone wrote for its effect, and says so. Listing it under drop is the silent way.
func (c *compiler) discard(object *yaml.RNode, reason string) {
	c.drop(object, reason)
	switch from := c.origins[object]; {
	case from.listedAt != nil:
		c.Warn(from.listedAt, objectsRemedy, "%s is not rendered: %s", c.describe(object), reason)
	case c.release.Source != "" && !c.accepts("drops "+from.report.Object):
		c.Warn(c.sourceAt(), "list it under the release's drop, and if each namespace needs it, "+
			"also under `objects` in spec.defaults or in a tenant",
			"%s is not rendered: %s", c.describe(object), reason)
	}
}

// discardAsLoss is discard for an object that the operator may need, and that counts among what it runs without.
func (c *compiler) discardAsLoss(object *yaml.RNode, name, reason string) {
	if c.origins[object].listedAt != nil {
		c.discard(object, reason)
		return
	}
	c.drop(object, reason)
	c.lostRights.Insert(name)
}

// checkRepeatedKeys reports a key that a mapping has twice with different values, of which only the last is kept.
func (c *compiler) checkRepeatedKeys(document manifest.Document, place string) {
	root := document.Object.YNode()
	manifest.Walk(root, func(node *yaml.Node) {
		last := maps.Collect(manifest.Fields(node))
		for key, value := range manifest.Fields(node) {
			if manifest.IsNull(value) || last[key] == value || sameContent(value, last[key]) {
				continue
			}
			if node == root && key == "metadata" && countKey(root, "kind") > 1 {
				c.Fail(c.sourceAt(), "put a line with `---` between them", "the document at %s holds two objects", place)
			} else if name := refOf(document.Object).String(); countKey(root, "kind") == 1 {
				c.warnUnlessAccepted("repeats "+key+" in "+name, c.sourceAt(), "join the two, or",
					"%s (%s) has the key %s twice, and the value on line %d is ignored", name, place, key, value.Line)
			}
		}
	})
}

func countKey(mapping *yaml.Node, wanted string) (count int) {
	for key := range manifest.Fields(mapping) {
		if key == wanted {
			count++
		}
	}
	return count
}
