package main

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// partialSuffix ends the name of a definition whose required fields a cluster's entry, or spec, may supply.
const partialSuffix = "Partial"

// defineClusters describes the two fields named clusters. Their Go types are recursive, which a CRD cannot say,
// so they are derived here from spec and from a tenant, and follow whatever fields those gain.
func (c *converter) defineClusters() {
	specName := definitionOf(c.definitions["TenantSet"].Properties["spec"])
	spec := c.definitions[specName]
	for _, definition := range c.definitions {
		if field := definition.Properties["clusters"]; field != nil && field.FreeForm {
			*field = jsonSchema{Description: field.Description, Type: "array", Items: reference("tenantCluster")}
		}
	}
	spec.Properties["clusters"].Items = reference("cluster")
	tenant := c.follow(spec.Properties["tenants"])
	c.definitions["tenantCluster"] = entryLike(tenant, "A name from spec.clusters.", "clusters", "file")

	partialSpec := copyOf(spec)
	for name, field := range spec.Properties {
		if name != "clusters" && name != "tenants" {
			partialSpec.Properties[name] = c.partialSpecField(field)
		}
	}
	c.definitions[specName+partialSuffix] = partialSpec
	c.definitions["cluster"] = entryLike(partialSpec,
		"The cluster's name. It is its clusterID, and the name of its folder under render --out.", "clusters", "tenants")
	partialSet := copyOf(c.definitions["TenantSet"])
	partialSet.Properties["spec"] = reference(specName + partialSuffix)
	c.definitions["TenantSet"+partialSuffix] = partialSet
}

// follow returns the definition of the object that a field holds, or holds a list of. It is nil for other fields.
func (c *converter) follow(field *jsonSchema) *jsonSchema {
	return c.definitions[definitionOf(cmp.Or(field.Items, field))]
}

func definitionOf(field *jsonSchema) string { return strings.TrimPrefix(field.Ref, "#/definitions/") }

func copyOf(object *jsonSchema) *jsonSchema {
	copied := *object
	copied.Properties = maps.Clone(object.Properties)
	return &copied
}

// entryLike returns an object that has a name, and the fields of another apart from some.
func entryLike(object *jsonSchema, aboutName string, without ...string) *jsonSchema {
	entry := copyOf(object)
	maps.DeleteFunc(entry.Properties, func(name string, _ *jsonSchema) bool { return slices.Contains(without, name) })
	entry.Properties["name"], entry.Required = &jsonSchema{Type: "string", Description: aboutName}, []string{"name"}
	return entry
}

// partialSpecField is partial for a field of spec, where the entries of a list merge too, if they have names.
func (c *converter) partialSpecField(field *jsonSchema) *jsonSchema {
	if entry := c.follow(field); field.Items == nil || entry == nil || !slices.Contains(entry.Required, "name") {
		return c.partial(field)
	}
	list := *field
	list.Items = c.partial(field.Items, "name")
	return &list
}

// partial returns a field in which, at any depth of mappings, nothing is required but its own keys.
func (c *converter) partial(field *jsonSchema, keys ...string) *jsonSchema {
	if field.Ref == "" {
		return field
	}
	whole := c.follow(field)
	object := copyOf(whole)
	object.Required = keys
	for name, inner := range whole.Properties {
		object.Properties[name] = c.partial(inner)
	}
	if slices.Equal(object.Required, whole.Required) && maps.Equal(object.Properties, whole.Properties) {
		return field
	}
	c.definitions[definitionOf(field)+partialSuffix] = object
	return &jsonSchema{Description: field.Description, Ref: field.Ref + partialSuffix}
}

// tenantSetSchema requires fields only of a set without clusters. With them, tenantset checks each cluster's spec.
func tenantSetSchema() *jsonSchema {
	hasClusters := &jsonSchema{
		Required: []string{"spec"}, Properties: map[string]*jsonSchema{"spec": {Required: []string{"clusters"}}},
	}
	return &jsonSchema{If: hasClusters, Then: reference("TenantSet" + partialSuffix), Else: reference("TenantSet")}
}
