// Package manifest is how tenantset holds, reads and writes Kubernetes objects.
//
// There is one representation, kyaml's node tree, which keeps unknown fields
// and line numbers. Typed structs are builders: From turns one into nodes and
// Decode reads nodes into one. Every string enters a tree through String and
// leaves through Append, which between them keep "no" and "123" strings under
// both YAML 1.1 and YAML 1.2.
package manifest
