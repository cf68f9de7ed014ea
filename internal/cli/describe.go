package cli

import (
	"io"

	"github.com/spf13/cobra"

	"tenantset.dev/tenantset/internal/describe"
	"tenantset.dev/tenantset/internal/render"
)

func newDescribeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "describe PATH",
		Short: "Show who uses what, what it costs and what the cluster must have",
		Long: "Describe lists the tenants by release and etcd cluster, what the controllers request, the images and the\n" +
			"prerequisites. It draws who fails with what, and accounts for every object and rule of each operator's install.",
		Args: needs("PATH"),
	}
	format := choiceFlag(cmd, "format", "json has all that text has, and mermaid the picture alone",
		"text", "json", "mermaid")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		plan, err := prepare(cmd, args[0], nil, render.Objects)
		if err != nil {
			return err
		}
		report, err := describe.Plan(plan)
		if err != nil {
			return err
		}
		switch out := cmd.OutOrStdout(); *format {
		case "json":
			err = report.WriteJSON(out)
		case "mermaid":
			_, err = io.WriteString(out, report.Mermaid())
		default:
			_, err = io.WriteString(out, report.Text(styled(out, bold)))
		}
		return err
	}
	return cmd
}
