package schemas

import "tenantset.dev/tenantset/internal/diag"

// Suggest is the remedy for a name that is none of known: the likely one, or
// else all of them and the alternative, if there is one.
func Suggest(given string, known []string, alternative string) string {
	return diag.Suggest(given, known, alternative)
}
