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
		Short: "Summarise what a change to a TenantSet does",
		Long: `Compare OLD with NEW. Each is either a TenantSet or a folder that render --out wrote. To see what a first
render would create, give an empty folder as OLD.

Deletions, new permissions, new network access between tenants and restarts are listed first. A change
that many tenants have is listed once. The exit code is 1 if there are differences.`,
		Example: `  tenantset diff old.yaml tenantset.yaml
  tenantset diff old.yaml tenantset.yaml --format markdown --fail-on loss`,
		Args: needs("OLD", "NEW"),
	}
	format := choiceFlag(cmd, "format",
		"the output format; use markdown for a comment on a pull request", "text", "markdown")
	failOn := choiceFlag(cmd, "fail-on",
		"when to exit with 1: on any change, or only on the loss of a tenant or its data", "change", "loss")
	all := cmd.Flags().Bool("all", false, "list every tenant and value, without shortening anything")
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
