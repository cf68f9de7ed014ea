// Package invariants has only tests: the properties that hold for every TenantSet, checked on random ones.
//
// They use the command line and the tree that it writes, so they hold however the inside is built.
package invariants
