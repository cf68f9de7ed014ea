package operator

import (
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/diag"
)

// Disposition is what became of an object or rule of an install.
type Disposition string

// The dispositions.
const (
	// Copied is in each copy, with only its namespace and names changed.
	Copied Disposition = "copied"
	// Shared is installed once for the cluster.
	Shared Disposition = "shared"
	// Narrowed is in each copy, and reaches less than it did.
	Narrowed Disposition = "narrowed"
	// Dropped is in no output.
	Dropped Disposition = "dropped"
	// Added is in each copy and was not in the install.
	Added Disposition = "added"
)

// ObjectReport says what became of one object of an install, and why.
type ObjectReport struct {
	// Object is the kind and name that it has in the install.
	Object      string      `json:"object"`
	Disposition Disposition `json:"disposition"`
	Reason      string      `json:"reason"`
	// Parts covers its rules, subjects or webhooks.
	Parts []PartReport `json:"parts,omitempty"`
}

// PartReport says what became of one rule, subject or webhook.
type PartReport struct {
	What        string      `json:"what"`
	Disposition Disposition `json:"disposition"`
	Reason      string      `json:"reason"`
}

// record sets an object's disposition.
func (c *compiler) record(object *yaml.RNode, disposition Disposition, reason string) {
	report := c.origins[object].report
	report.Disposition, report.Reason = disposition, reason
}

func (c *compiler) recordPart(object *yaml.RNode, what string, disposition Disposition, reason string) {
	report, part := c.origins[object].report, PartReport{What: what, Disposition: disposition, Reason: reason}
	if !slices.Contains(report.Parts, part) {
		report.Parts = append(report.Parts, part)
	}
}

// drop takes an object out of the install.
func (c *compiler) drop(object *yaml.RNode, reason string) {
	c.record(object, Dropped, reason)
	c.remove(object)
}

// share moves an object to those that the cluster has once.
func (c *compiler) share(object *yaml.RNode, reason string) {
	c.record(object, Shared, reason)
	c.remove(object)
	c.shared = append(c.shared, object)
}

// remove leaves the old slice as it is, so that a loop over it may go on.
func (c *compiler) remove(object *yaml.RNode) {
	if i := slices.Index(c.objects, object); i >= 0 {
		c.objects = slices.Concat(c.objects[:i], c.objects[i+1:])
	}
}

// add puts an object that the install lacks into each copy.
func (c *compiler) add(object *yaml.RNode, reason string) {
	c.track(object, "")
	c.record(object, Added, reason)
}

func (c *compiler) track(object *yaml.RNode, place string) {
	report := &ObjectReport{Object: refOf(object).String(), Disposition: Copied, Reason: "each copy has its own"}
	c.reports = append(c.reports, report)
	c.origins[object] = origin{report: report, place: place, name: nameOf(object)}
	c.objects = append(c.objects, object)
}

// origin is where an object came from.
type origin struct {
	report *ObjectReport
	// place is "file:line" for messages, or empty.
	place string
	// name is the one in the install.
	name string
	// listedAt is its entry in the release's objects, if the user wrote it there.
	listedAt *diag.Path
}

// describe names an object as its install does.
func (c *compiler) describe(object *yaml.RNode) string {
	from := c.origins[object]
	if from.place == "" {
		return from.report.Object
	}
	return from.report.Object + " (" + from.place + ")"
}
