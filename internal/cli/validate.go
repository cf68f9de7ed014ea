package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"tenantset.dev/tenantset/internal/render"
)

func newValidateCommand() *cobra.Command {
	var strict bool
	cmd := &cobra.Command{
		Use:   "validate PATH",
		Short: "Check a TenantSet for errors, without a cluster",
		Long: `Check the TenantSet at PATH and the objects that it would generate. No cluster is needed.

Anything that the API server would reject is an error. Anything that it would accept, but that cannot
work as written, is a warning.`,
		Example: `  tenantset validate tenantset.yaml --strict`,
		Args:    needs("PATH"),
	}
	cluster := clusterFlag(cmd, "check only the cluster with this `name`")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		plans, err := prepare(cmd, args[0], render.Input{Cluster: *cluster})
		if err != nil {
			return err
		}
		if strict && len(plans.Warnings()) > 0 {
			fmt.Fprintf(cmd.OutOrStdout(), "TenantSet %s has warnings, which --strict does not allow\n", plans[0].Fleet.Name)
			return errFindings
		}
		_, err = fmt.Fprintf(cmd.OutOrStdout(), "TenantSet %s is valid%s\n", plans[0].Fleet.Name, onClusters(plans))
		return err
	}
	cmd.Flags().BoolVar(&strict, "strict", false, "exit with 1 if there is a warning")
	return cmd
}
