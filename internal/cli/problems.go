package cli

import (
	"fmt"
	"io"

	"tenantset.dev/tenantset/internal/manifest"
)

func printProblems(stderr io.Writer, problems manifest.Problems) {
	for _, problem := range problems {
		severity := "error"
		if problem.Warning {
			severity = "warning"
		}
		_, _ = fmt.Fprintf(stderr, "%s: %v\n", severity, problem)
	}
}
