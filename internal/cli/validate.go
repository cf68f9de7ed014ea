package cli

import (
	"fmt"

	"github.com/spf13/cobra"
)

func newValidateCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "validate PATH",
		Short: "Report every error that a render would find",
		Args:  needs("PATH"),
		RunE: func(cmd *cobra.Command, args []string) error {
			plan, err := prepare(cmd, args[0], nil)
			if err != nil {
				return err
			}
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "TenantSet %s is valid\n", plan.Fleet.Name)
			return err
		},
	}
}
