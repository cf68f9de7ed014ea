// Package generators turns a resolved TenantSet into objects, with a file for each concern.
//
// It is pure: a unit depends on the Fleet and the compiled releases alone, and a tenant's unit on no other tenant.
// It checks nothing. A tenant's objects are made by Draft, patched by the caller, and completed by Finish.
// Go programs should call package fn.
package generators
