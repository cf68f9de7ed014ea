package diag

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

// maxListed is how many choices a remedy spells out.
const maxListed = 20

// Suggest is the remedy for a name that is none of known: the likely one, or
// else all of them and the alternative, if there is one.
func Suggest(given string, known []string, alternative string) string {
	meant := Closest(given, known)
	switch {
	case meant != "" && strings.EqualFold(given, meant):
		return fmt.Sprintf("did you mean %q? Case matters", meant)
	case meant != "":
		return fmt.Sprintf("did you mean %q?", meant)
	case len(known) == 0 || len(known) > maxListed:
		return alternative
	case alternative == "":
		return "use one of " + strings.Join(known, ", ")
	}
	return "use one of " + strings.Join(known, ", ") + ", or " + alternative
}

// Closest returns the name that given is a slip or the beginning of, or "".
func Closest(given string, known []string) string {
	given = strings.ToLower(given)
	best, bestDistance := "", min(len(given)/3+1, 3)+1
	for _, name := range known {
		lower := strings.ToLower(name)
		if len(given) > 2*len(name)+bestDistance {
			continue
		}
		distance := levenshtein.ComputeDistance(given, lower)
		if len(given) >= 4 && strings.HasPrefix(lower, given) {
			distance = min(distance, 2)
		}
		if distance < bestDistance && distance < len(given) {
			best, bestDistance = name, distance
		}
	}
	return best
}
