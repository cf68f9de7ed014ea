package cli

import (
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"tenantset.dev/tenantset/fn"
	"tenantset.dev/tenantset/internal/diag"
)

const (
	// onlyVariable is --only under a host, which passes no flags.
	onlyVariable = "TENANTSET_ONLY"
	// legacyPluginVariable is set by kustomize when it runs a legacy plugin.
	legacyPluginVariable = "KUSTOMIZE_PLUGIN_CONFIG_ROOT"
)

// runAsFunction makes the root command the KRM function and kustomize's legacy plugin.
func runAsFunction(root *cobra.Command) {
	root.Long = root.Short +
		".\n\nWithout a command, tenantset runs as a KRM function for kustomize or kpt, and reads a ResourceList from\n" +
		"standard input. The environment variables " + onlyVariable + " and " + clusterVariable + " then do what\n" +
		"--only and --cluster do for render."
	if os.Getenv(legacyPluginVariable) != "" {
		// Otherwise cobra reports an argument as an unknown command, with suggestions.
		root.Args = cobra.MaximumNArgs(1)
	}
	root.RunE = func(cmd *cobra.Command, args []string) error {
		only, err := unitNames(onlyVariable, os.Getenv(onlyVariable))
		if err != nil {
			return err
		}
		options := fn.Options{
			Only: only, Cluster: os.Getenv(clusterVariable),
			Warn: func(warning error) { printProblems(cmd.ErrOrStderr(), diag.ProblemsOf(warning)) },
		}
		switch {
		case len(args) == 1:
			config, err := os.Open(args[0])
			if err != nil {
				return err
			}
			defer config.Close()
			return fn.RunLegacyPlugin(config, cmd.InOrStdin(), cmd.OutOrStdout(), options)
		case isTerminal(cmd.InOrStdin()):
			return cmd.Help()
		}
		return fn.Run(cmd.InOrStdin(), cmd.OutOrStdout(), options)
	}
}

// unitNames splits a list that a host passed as text. No text at all selects the default.
func unitNames(origin, list string) ([]string, error) {
	names := strings.Fields(strings.ReplaceAll(list, ",", " "))
	if len(names) == 0 && list != "" {
		return nil, fmt.Errorf("%s is %.80q, which names no unit; name one, or leave it unset", origin, list)
	}
	return names, nil
}
