package cli

import (
	"io"
	"slices"

	"github.com/spf13/cobra"

	"tenantset.dev/tenantset/internal/diff"
)

func newDiffCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "diff OLD NEW",
		Short: "Show what a change does to the fleet, grouped",
		Long: "Diff compares two TenantSets, or trees that render --out wrote, or one of each. " +
			"An empty folder as OLD is no fleet.\n" +
			"Deletions, new rights, new paths between tenants and restarts come first. " +
			"It exits with 1 if there are differences.",
		Args: needs("OLD", "NEW"),
	}
	format := choiceFlag(cmd, "format", "markdown suits a comment on a pull request", "text", "markdown")
	failOn := choiceFlag(cmd, "fail-on",
		"with loss, exit 1 only if the change would lose a tenant or its data", "change", "loss")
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
	before, after, err := diff.Read(oldPath, newPath, cmd.InOrStdin())
	printProblems(cmd.ErrOrStderr(), slices.Concat(before.Warnings, after.Warnings))
	if err != nil {
		return nil, err
	}
	before.OnUnit, after.OnUnit = countUnits(cmd, len(before.Records)), countUnits(cmd, len(after.Records))
	report, err := diff.Compare(before, after)
	if report != nil {
		printProblems(cmd.ErrOrStderr(), report.Warnings)
	}
	return report, err
}
