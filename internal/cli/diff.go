package cli

import (
	"io"

	"github.com/spf13/cobra"

	"tenantset.dev/tenantset/internal/diag"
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
	cluster := clusterFlag(cmd, "compare only the cluster with this `name`")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		report, err := compare(cmd, args[0], args[1], cluster.Name)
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

func compare(cmd *cobra.Command, oldPath, newPath, cluster string) (*diff.Report, error) {
	pairs, err := diff.Read(oldPath, newPath, cmd.InOrStdin(), cluster)
	if err != nil {
		return nil, err
	}
	var warnings diag.Problems
	for i := range pairs {
		for _, side := range []*diff.Side{&pairs[i].Before, &pairs[i].After} {
			warnings, side.OnUnit = append(warnings, side.Warnings...), countUnits(cmd, len(side.Records))
		}
	}
	printProblems(cmd.ErrOrStderr(), warnings.JoinClusters())
	report, err := diff.CompareClusters(pairs)
	if report != nil {
		printProblems(cmd.ErrOrStderr(), report.Warnings)
	}
	return report, err
}
