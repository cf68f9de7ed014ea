// Package schemas publishes the JSON Schema and the CRDs of the TenantSet API, and keeps the Go names that it was
// released with, as aliases and forwarders. The API's types are in package v1alpha1.
//
// The YAML is the stable interface. Go programs should call package fn.
package schemas

import _ "embed"

//go:generate go run -C ../tools ./schemagen ..

//go:embed tenantset.schema.json
var jsonSchema string

// JSONSchema returns the JSON Schema of a TenantSet, for editors and other validators.
func JSONSchema() string { return jsonSchema }
