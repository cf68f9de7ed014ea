package cli

import (
	"fmt"
	"io"
	"os"

	"golang.org/x/term"

	"tenantset.dev/tenantset/internal/diag"
)

// The ANSI styles.
const (
	bold   = "1"
	red    = "1;31"
	yellow = "1;33"
)

func isTerminal(stream any) bool {
	if shared, ok := stream.(progressWriter); ok {
		stream = shared.Writer
	}
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// onTerminal reports whether a stream is a terminal that understands escape codes.
func onTerminal(stream any) bool { return isTerminal(stream) && os.Getenv("TERM") != "dumb" }

// styled returns a function that puts text in a style, if out is a terminal and NO_COLOR is not set.
func styled(out io.Writer, style string) func(string) string {
	if !onTerminal(out) || os.Getenv("NO_COLOR") != "" {
		return func(text string) string { return text }
	}
	return func(text string) string { return "\x1b[" + style + "m" + text + "\x1b[0m" }
}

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
