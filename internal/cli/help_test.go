package cli_test

import (
	"testing"

	"github.com/spf13/cobra"

	"tenantset.dev/tenantset/internal/cli"
)

func TestTheHelpsExamplesUseRealFlags(t *testing.T) {
	var check func(*cobra.Command)
	check = func(command *cobra.Command) {
		if err := checkCommandLines(command.Example); err != nil {
			t.Errorf("%s: %v", command.CommandPath(), err)
		}
		for _, subcommand := range command.Commands() {
			check(subcommand)
		}
	}
	check(cli.NewRootCommand())
}
