package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"tenantset.dev/tenantset/internal/fleet"
	"tenantset.dev/tenantset/internal/render"
)

func newRenderCommand() *cobra.Command {
	var only []string
	var out render.Out
	var cluster *fleet.Choice
	cmd := &cobra.Command{
		Use:   "render PATH",
		Short: "Generate the manifests for a TenantSet",
		Long: `Generate the manifests for the TenantSet at PATH, which is a file, a folder, or - for standard input.
They are printed in the order in which they must be applied.

With --out they are written to a folder that you can commit. It has a subfolder for each unit, which is
what one Argo CD Application or Flux Kustomization applies: a tenant, "shared" or "delivery". The command
compares the new output with that folder, and refuses a change that would lose a tenant or its data.

If there is any error, it prints no manifests and changes no files.`,
		Example: `  tenantset render tenantset.yaml --only fraud
  tenantset render tenantset.yaml --out clusters/prod
  tenantset render tenantset.yaml --out clusters/prod --check`,
		Args: needs("PATH"),
		RunE: func(cmd *cobra.Command, args []string) error {
			// An empty value is most often a shell variable that was never set.
			switch given := cmd.Flags().Changed; {
			case given("only") && len(only) == 0:
				return errors.New("--only is empty; name a unit, or leave the flag out")
			case given("out") && out.Dir == "":
				return errors.New("--out is empty; name a folder, or leave the flag out")
			case out.Check && out.Dir == "":
				return errors.New("--check needs a tree to compare with; add --out DIR")
			}
			in := render.Input{Only: only, Cluster: *cluster}
			if out.Dir == "" {
				in.Form, in.Cluster.One = render.Text, true
			}
			plans, err := prepare(cmd, args[0], in)
			switch {
			case err != nil:
				return err
			case out.Dir == "":
				return plans[0].Write(cmd.OutOrStdout())
			}
			out.InDir, out.Partial = cluster.Name != "", len(only) > 0
			return writeTrees(cmd, plans, out)
		},
	}
	cmd.Flags().StringSliceVar(&only, "only", nil, "render only these `units`: tenants' names, shared or delivery")
	cmd.Flags().StringVar(&out.Dir, "out", "",
		"write the manifests to this `folder`, with a subfolder for each cluster if the TenantSet lists clusters")
	cmd.Flags().BoolVar(&out.Check, "check", false,
		"with --out: write nothing, and exit with 1 if the folder is out of date")
	cluster = clusterFlag(cmd, "render only the cluster with this `name`; --out then gets no subfolder for the cluster")
	// The flags exist.
	_ = cmd.MarkFlagDirname("out")
	_ = cmd.RegisterFlagCompletionFunc("only", completeUnits)
	return cmd
}

// prepare reads and checks the TenantSet at path, and prints its warnings.
func prepare(cmd *cobra.Command, path string, in render.Input) (render.Plans, error) {
	plans, err := render.PrepareAt(path, cmd.InOrStdin(), in)
	if err != nil {
		return nil, err
	}
	printProblems(cmd.ErrOrStderr(), plans.Warnings())
	for _, plan := range plans {
		plan.OnUnit = countUnits(cmd, len(plan.Selected))
	}
	return plans, nil
}
