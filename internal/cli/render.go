package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"tenantset.dev/tenantset/internal/render"
)

func newRenderCommand() *cobra.Command {
	var only []string
	var out string
	var check bool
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
			case given("out") && out == "":
				return errors.New("--out is empty; name a folder, or leave the flag out")
			case check && out == "":
				return errors.New("--check needs a tree to compare with; add --out DIR")
			}
			form := render.Objects
			if out == "" {
				form = render.Text
			}
			plan, err := prepare(cmd, args[0], only, form)
			switch {
			case err != nil:
				return err
			case out == "":
				return plan.Write(cmd.OutOrStdout())
			case check:
				return checkTree(cmd, out, plan, len(only) > 0)
			}
			return writeTree(cmd, out, plan, len(only) > 0)
		},
	}
	cmd.Flags().StringSliceVar(&only, "only", nil, "render only these units: shared, delivery or tenants' names")
	cmd.Flags().StringVar(&out, "out", "", "write the tree to this folder")
	cmd.Flags().BoolVar(&check, "check", false, "with --out, write nothing, and exit 1 if the tree is not current")
	// The flags exist.
	_ = cmd.MarkFlagDirname("out")
	_ = cmd.RegisterFlagCompletionFunc("only", completeUnits)
	return cmd
}

// prepare reads and checks the TenantSet at path, and prints its warnings.
func prepare(cmd *cobra.Command, path string, only []string, form render.Form) (*render.Plan, error) {
	plan, err := render.PrepareAt(path, cmd.InOrStdin(), only, form)
	if err != nil {
		return nil, err
	}
	printProblems(cmd.ErrOrStderr(), plan.Warnings)
	plan.OnUnit = countUnits(cmd, len(plan.Selected))
	return plan, nil
}

func newValidateCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "validate PATH",
		Short: "Report every error that a render would find",
		Args:  needs("PATH"),
		RunE: func(cmd *cobra.Command, args []string) error {
			plan, err := prepare(cmd, args[0], nil, render.Objects)
			if err != nil {
				return err
			}
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "TenantSet %s is valid\n", plan.Fleet.Name)
			return err
		},
	}
}
