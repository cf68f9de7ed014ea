package cli

import (
	_ "embed"

	"github.com/spf13/cobra"
)

//go:embed starter.yaml
var starter string

func newInitCommand() *cobra.Command {
	return printing("init", "Print a commented starter TenantSet", starter)
}
