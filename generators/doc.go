// Package generators turns a resolved TenantSet into objects, a file to a concern.
//
// It is pure: a unit depends on the Fleet and the compiled releases alone, and a
// tenant's unit on no other tenant. Go programs should call package fn.
package generators
