package cli

import (
	"github.com/spf13/cobra"

	"tenantset.dev/tenantset/internal/render"
)

func newRenderCommand() *cobra.Command {
	var only []string
	cmd := &cobra.Command{
		Use:   "render PATH",
		Short: "Expand a TenantSet into manifests",
		Long:  "Render prints the manifests of the TenantSet at PATH, a file, a folder or -, in apply order.\nOn any error it prints none.",
		Args:  needs("PATH"),
		RunE: func(cmd *cobra.Command, args []string) error {
			plan, err := prepare(cmd, args[0], only)
			if err != nil {
				return err
			}
			return plan.Write(cmd.OutOrStdout())
		},
	}
	cmd.Flags().StringSliceVar(&only, "only", nil, "render only these units: shared, delivery or tenants' names")
	return cmd
}

// prepare reads and checks the TenantSet at path, and prints its warnings.
func prepare(cmd *cobra.Command, path string, only []string) (*render.Plan, error) {
	input, err := render.Read(path, cmd.InOrStdin())
	if err != nil {
		return nil, err
	}
	input.Only = only
	plan, err := render.Prepare(input)
	if err != nil {
		return nil, err
	}
	printProblems(cmd.ErrOrStderr(), plan.Warnings)
	return plan, nil
}
