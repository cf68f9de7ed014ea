// Package cli is the command line: flags in, text and an exit code out.
package cli

import (
	"context"
	"errors"
	"io"
	"os"

	"github.com/spf13/cobra"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/schemas"
)

// The exit codes.
const (
	exitOK       = 0
	exitFindings = 1
	exitFailed   = 2
)

// errFindings ends a command that did its job and has printed findings or differences.
var errFindings = errors.New("findings or differences")

// Main runs the process's own command line and returns its exit code.
func Main() int {
	return Run(context.Background(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr)
}

// Run runs one command line and returns its exit code.
func Run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	root := NewRootCommand()
	// Cobra reads os.Args when it is given nil.
	root.SetArgs(append([]string{}, args...))
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	stopProgress := showProgress(root, args)
	err := root.ExecuteContext(ctx)
	stopProgress()
	switch {
	case err == nil:
		return exitOK
	case errors.Is(err, errFindings):
		return exitFindings
	default:
		printProblems(stderr, diag.ProblemsOf(err))
		return exitFailed
	}
}

// NewRootCommand returns the whole command tree.
func NewRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "tenantset",
		Short:         "Expand a TenantSet into isolated ML-serving tenants",
		Version:       version(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.AddCommand(
		newInitCommand(),
		newRenderCommand(),
		newArgoCDCommand(),
		newValidateCommand(),
		newDescribeCommand(),
		newDiffCommand(),
		newImportCommand(),
		printing("schema", "Print the JSON Schema of a TenantSet, for editors", schemas.JSONSchema()),
		newEtcdCommand(),
		newAuditCommand(),
		newReachCommand(),
		newStatusCommand(),
	)
	runAsFunction(root)
	return root
}

// printing returns a command that prints a fixed text.
func printing(name, short, text string) *cobra.Command {
	return &cobra.Command{
		Use:   name,
		Short: short,
		Args:  needs(),
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := io.WriteString(cmd.OutOrStdout(), text)
			return err
		},
	}
}
