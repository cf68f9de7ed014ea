package cli

import (
	"io"

	"github.com/spf13/cobra"

	"tenantset.dev/tenantset/schemas"
)

func newSchemaCommand() *cobra.Command {
	return printing("schema", "Print the JSON Schema of a TenantSet, for editors", schemas.JSONSchema())
}

// printing returns a command that prints a fixed text.
func printing(name, short, text string) *cobra.Command {
	return &cobra.Command{
		Use:   name,
		Short: short,
		Args:  needs(),
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := io.WriteString(cmd.OutOrStdout(), text)
			return err
		},
	}
}
