package cli

import (
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"tenantset.dev/tenantset/internal/describe"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/render"
)

// description is what describe prints in any format but mermaid.
type description interface {
	Text(emphasize func(string) string) string
	WriteJSON(out io.Writer) error
}

// pictured is a description that has a picture too.
type pictured interface {
	description
	Mermaid() string
}

func newDescribeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "describe PATH",
		Short: "Show what a TenantSet uses, what it costs and what the cluster needs",
		Long: `Summarise the TenantSet at PATH: which tenants use each operator release and etcd cluster, the resources
that the controllers request, the images, and what you must install in the cluster first. The report also
shows which tenants an outage would affect, and what happened to each object in the operators' manifests.

With --only, show a tenant's values instead, each with the place and the line where it was set.`,
		Example: `  tenantset describe tenantset.yaml
  tenantset describe tenantset.yaml --only fraud`,
		Args: needs("PATH"),
	}
	format := choiceFlag(cmd, "format", "the output format; mermaid prints only the diagram",
		"text", "json", "mermaid")
	cluster := clusterFlag(cmd, "describe only the cluster with this `name`")
	only := cmd.Flags().StringSlice("only", nil, "show where the values of these `tenants` come from")
	// The flag exists.
	_ = cmd.RegisterFlagCompletionFunc("only", completeUnits)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := checkDescribedTenants(cmd, *only, *format); err != nil {
			return err
		}
		plans, err := prepare(cmd, args[0], render.Input{Only: *only, Cluster: *cluster})
		if err != nil {
			return err
		}
		if len(*only) > 0 {
			return printDescription(cmd.OutOrStdout(), describe.Tenants(plans), *format)
		}
		var report pictured
		if cluster.Name == "" && plans[0].Fleet.ListedCluster() != "" {
			report, err = describe.Plans(plans)
		} else {
			report, err = describe.Plan(plans[0])
		}
		switch {
		case err != nil:
		case *format == "mermaid":
			_, err = io.WriteString(cmd.OutOrStdout(), report.Mermaid())
		default:
			err = printDescription(cmd.OutOrStdout(), report, *format)
		}
		return err
	}
	return cmd
}

func checkDescribedTenants(cmd *cobra.Command, only []string, format string) error {
	for _, name := range only {
		if name == manifest.SharedUnit || name == manifest.DeliveryUnit {
			return fmt.Errorf("--only names %s, which is not a tenant; name a tenant", name)
		}
	}
	switch {
	case cmd.Flags().Changed("only") && len(only) == 0:
		return errors.New("--only is empty; name a tenant, or leave the flag out")
	case len(only) > 0 && format == "mermaid":
		return errors.New("--only has no diagram; use --format text or json")
	}
	return nil
}

func printDescription(out io.Writer, report description, format string) error {
	if format == "json" {
		return report.WriteJSON(out)
	}
	_, err := io.WriteString(out, report.Text(styled(out, bold)))
	return err
}
