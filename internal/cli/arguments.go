package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
)

// needs requires exactly the named arguments, and shows the usage line if they are not there.
func needs(names ...string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) == len(names) {
			return nil
		}
		wanted := "no arguments"
		if len(names) > 0 {
			wanted = strings.Join(names, " and ")
		}
		return fmt.Errorf("%s takes %s, and got %d; usage: %s", cmd.Name(), wanted, len(args), cmd.UseLine())
	}
}
