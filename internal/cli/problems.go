package cli

import (
	"fmt"
	"io"

	"tenantset.dev/tenantset/internal/diag"
)

func printProblems(stderr io.Writer, problems diag.Problems) {
	failure, warning := styled(stderr, red)("error"), styled(stderr, yellow)("warning")
	for _, problem := range problems {
		severity := failure
		if problem.Warning {
			severity = warning
		}
		_, _ = fmt.Fprintf(stderr, "%s: %v\n", severity, problem)
	}
}
