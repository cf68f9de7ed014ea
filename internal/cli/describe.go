package cli

import (
	"io"

	"github.com/spf13/cobra"

	"tenantset.dev/tenantset/internal/describe"
)

func newDescribeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "describe PATH",
		Short: "Show who uses what, what it costs and what the cluster must have",
		Long: "Describe lists the tenants by release and etcd cluster, what the controllers request, the images and the\n" +
			"prerequisites. It draws who fails with what, and accounts for every object and rule of each operator's install.",
		Args: needs("PATH"),
	}
	format := choiceFlag(cmd, "format", "mermaid prints the picture alone", "text", "mermaid")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		plan, err := prepare(cmd, args[0], nil)
		if err != nil {
			return err
		}
		description, err := describe.Plan(plan)
		if err != nil {
			return err
		}
		text := description.Mermaid()
		if *format == "text" {
			text = description.Text(styled(cmd.OutOrStdout(), bold))
		}
		_, err = io.WriteString(cmd.OutOrStdout(), text)
		return err
	}
	return cmd
}
