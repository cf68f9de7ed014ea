package cli

import (
	"errors"
	"io"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/diff"
	"tenantset.dev/tenantset/internal/input"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/render"
	"tenantset.dev/tenantset/internal/tree"
)

func newDiffCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "diff OLD NEW",
		Short: "Show what a change does to the fleet, grouped",
		Long: "Diff compares two TenantSets, or trees that render --out wrote, or one of each. An empty folder as OLD is no fleet.\n" +
			"Deletions, new rights, new paths between tenants and restarts come first. It exits with 1 if there are differences.",
		Args: needs("OLD", "NEW"),
	}
	format := choiceFlag(cmd, "format", "markdown suits a comment on a pull request", "text", "markdown")
	failOn := choiceFlag(cmd, "fail-on", "with loss, exit 1 only if the change would lose a tenant or its data", "change", "loss")
	all := cmd.Flags().Bool("all", false, "name every tenant and value, however long that gets")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		report, err := compare(cmd, args[0], args[1])
		if err != nil {
			return err
		}
		var text string
		if *format == "markdown" {
			text = report.Markdown(*all)
		} else {
			text = report.Text(*all, styled(cmd.OutOrStdout(), bold))
		}
		if _, err := io.WriteString(cmd.OutOrStdout(), text); err != nil {
			return err
		}
		printProblems(cmd.ErrOrStderr(), report.Losses)
		if len(report.Losses) > 0 || *failOn == "change" && !report.Empty() {
			return errFindings
		}
		return nil
	}
	return cmd
}

func compare(cmd *cobra.Command, oldPath, newPath string) (*diff.Report, error) {
	if oldPath == manifest.Stdin && newPath == manifest.Stdin {
		return nil, errors.New("OLD and NEW are both standard input; give a path for one of them")
	}
	var before diff.Side
	var oldErr error
	if entries, err := os.ReadDir(oldPath); err != nil || len(entries) > 0 {
		before, _, oldErr = readSide(cmd, oldPath)
	}
	after, plan, newErr := readSide(cmd, newPath)
	if err := slices.Concat(diag.ProblemsOf(oldErr), diag.ProblemsOf(newErr)).Err(); err != nil {
		return nil, err
	}
	report, err := diff.Compare(before, after)
	if err != nil {
		return nil, err
	}
	if report.Losses = tree.Guard(before.Records, after.Records); len(report.Losses) == 0 {
		report.Losses = tree.GuardHandovers(tree.Side{Records: before.Records, Unit: before.Unit}, tree.Side{Records: after.Records, Unit: after.Unit})
	}
	if plan != nil {
		printProblems(cmd.ErrOrStderr(), plan.Warnings)
		report.Losses = plan.Fleet.Locate(report.Losses)
	}
	return report, addNewFindings(report, before, after)
}

// readSide reads a tree, or else a TenantSet, whose plan it returns too.
func readSide(cmd *cobra.Command, path string) (diff.Side, *render.Plan, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		written, err := tree.Read(path)
		if err != nil {
			return diff.Side{}, nil, err
		}
		if isTree(path, written.Records) {
			done := countUnits(cmd, len(written.Records))
			return diff.Side{Records: written.Records, Unit: func(name string) (*manifest.Unit, error) {
				defer done()
				return written.Unit(name)
			}}, nil, nil
		}
	}
	in, err := render.Read(path, cmd.InOrStdin())
	if err != nil {
		return diff.Side{}, nil, err
	}
	plan, err := render.Prepare(in)
	if err != nil {
		return diff.Side{}, nil, naming(path, err)
	}
	printProblems(cmd.ErrOrStderr(), plan.Fleet.Input.UnreadTenantFile(path))
	plan.OnUnit = countUnits(cmd, len(plan.Selected))
	return diff.Side{Records: plan.Fleet.Records(), Unit: plan.Unit}, plan, nil
}

// isTree lets no tenant's record hide a TenantSet, since a team that owns tenants/NAME/ could write one.
func isTree(dir string, records []manifest.Record) bool {
	if len(records) == 0 {
		return false
	}
	if slices.ContainsFunc(records, func(record manifest.Record) bool { return record.Unit == manifest.SharedUnit }) {
		return true
	}
	in, err := render.Read(dir, nil)
	return err == nil && !slices.ContainsFunc(in.Documents, input.IsTenantSet)
}

// naming says which of two inputs a problem is about.
func naming(path string, err error) diag.Problems {
	problems := diag.ProblemsOf(err)
	for i := range problems {
		if problems[i].File == "" {
			problems[i].File = path
		}
	}
	return problems
}
