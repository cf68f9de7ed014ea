package cli

import (
	"errors"
	"io"
	"time"

	"github.com/spf13/cobra"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/fleet"
	"tenantset.dev/tenantset/internal/live"
	"tenantset.dev/tenantset/internal/status"
)

type statusFlags struct {
	connection *connectionFlags
	cluster    *fleet.Choice
	format     *string
	only       []string
	wait       time.Duration
	all        bool
}

func newStatusCommand() *cobra.Command {
	var f statusFlags
	cmd := &cobra.Command{
		Use:   "status PATH",
		Short: "Say whether a cluster is ready for a set, and why a tenant is not working",
		Long: "Status compares a running cluster with the TenantSet or the tree at PATH. It checks the prerequisites, and\n" +
			"finds the objects that are missing, changed, left over or not ready, with the cause. It only reads.\n" +
			"It exits with 0 if all is in place and ready, with 1 if not, and with 2 if it cannot tell.",
		Example: `  tenantset status tenantset.yaml --wait 5m
  tenantset status out --context prod-eu --cluster prod-eu --only fraud`,
		Args: needs("PATH"),
		RunE: f.run,
	}
	f.connection = addConnectionFlags(cmd)
	f.cluster = clusterFlag(cmd, "the `name` of the cluster in the TenantSet, where it lists several")
	f.cluster.One = true
	f.format = choiceFlag(cmd, "format", "json suits a script", "text", "json")
	cmd.Flags().StringSliceVar(&f.only, "only", nil, "check only these units: shared, delivery or tenants' names")
	cmd.Flags().DurationVar(&f.wait, "wait", 0, "check again until all is ready, for at most this long, such as 5m")
	cmd.Flags().BoolVar(&f.all, "all", false, "list every prerequisite, note and tenant, and cut no value short")
	// The flag exists.
	_ = cmd.RegisterFlagCompletionFunc("only", completeUnits)
	return cmd
}

func (f *statusFlags) run(cmd *cobra.Command, args []string) error {
	switch {
	case cmd.Flags().Changed("only") && len(f.only) == 0:
		return errors.New("--only is empty; name a unit, or leave the flag out")
	case f.wait < 0:
		return errors.New("--wait is negative; give a duration such as 5m")
	}
	if err := f.connection.check(cmd); err != nil {
		return err
	}
	expected, err := status.Read(args[0], cmd.InOrStdin(), *f.cluster, f.only)
	if err != nil {
		return err
	}
	printProblems(cmd.ErrOrStderr(), expected.Warnings)
	showState(cmd, "reading the cluster")
	client, err := live.Connect(cmd.Context(), f.connection.Options)
	if err != nil {
		return err
	}
	report := status.Wait(cmd.Context(), client, expected, f.wait, func(report *status.Report) {
		showState(cmd, report.Progress())
	})
	if *f.format == "json" {
		err = report.WriteJSON(cmd.OutOrStdout())
	} else {
		_, err = io.WriteString(cmd.OutOrStdout(), report.Text(f.all, styled(cmd.OutOrStdout(), bold)))
	}
	if err != nil || report.Result == status.Ready {
		return err
	}
	var failures diag.Problems
	for _, failure := range report.Failures {
		failures = append(failures, diag.Problem{Message: failure.Message, Remedy: failure.Remedy})
	}
	if len(failures) > 0 {
		return failures
	}
	return errFindings
}
