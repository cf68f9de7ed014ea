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
		Short: "Report every error that a render would find",
		Long: "Validate checks the TenantSet at PATH, and the objects that it would render, without a cluster.\n" +
			"What the API server would refuse is an error. What it would accept and cannot work is a warning.",
		Args: needs("PATH"),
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
	cmd.Flags().BoolVar(&strict, "strict", false, "exit 1 if there is a warning")
	return cmd
}
