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
		Short: "Expand a TenantSet into manifests",
		Long: "Render prints the manifests of the TenantSet at PATH, a file, a folder or -, in apply order.\n" +
			"With --out it writes them as a tree, a folder to a unit, and refuses a change that would lose a tenant.\n" +
			"On any error it prints no manifest and changes no file.",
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
	cmd.Flags().StringSliceVar(&only, "only", nil, "render only these units: shared, delivery or tenants' names")
	cmd.Flags().StringVar(&out.Dir, "out", "",
		"write the tree to this folder, or a tree for each cluster to its subfolders")
	cmd.Flags().BoolVar(&out.Check, "check", false, "with --out, write nothing, and exit 1 if the tree is not current")
	cluster = clusterFlag(cmd, "render only the cluster with this `name`; --out is then the folder of its tree")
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
