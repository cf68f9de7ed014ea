package cli

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/fleet"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/render"
)

// clusterVariable is --cluster under a host, which passes no flags.
const clusterVariable = "TENANTSET_CLUSTER"

// clusterFlag adds --cluster. The choice is filled in once the flags are parsed.
func clusterFlag(cmd *cobra.Command, usage string) *fleet.Choice {
	choice := &fleet.Choice{Way: "--cluster"}
	cmd.Flags().Func("cluster", usage, func(name string) error {
		switch {
		// An empty value is most often a shell variable that was never set.
		case name == "":
			return errors.New("name a cluster, or leave the flag out")
		case choice.Name != "" && choice.Name != name, strings.Contains(name, ","):
			return errors.New("name one cluster, or leave the flag out for all of them")
		}
		choice.Name = name
		return nil
	})
	// The flag exists.
	_ = cmd.RegisterFlagCompletionFunc("cluster", completeClusters)
	return choice
}

// onClusters ends a sentence about plans. It is empty for a set that lists no clusters.
func onClusters(plans render.Plans) string {
	var names []string
	for _, plan := range plans {
		names = append(names, plan.Fleet.ListedCluster())
	}
	if names[0] == "" {
		return ""
	}
	return " on " + diag.NameClusters(names...)
}

// completeClusters completes from the TenantSet that is the first argument.
func completeClusters(_ *cobra.Command, args []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
	var names []cobra.Completion
	for _, resolved := range fleetsToComplete(args) {
		if name := resolved.ListedCluster(); name != "" {
			names = append(names, name)
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

func fleetsToComplete(args []string) []*fleet.Fleet {
	if len(args) == 0 || args[0] == manifest.Stdin {
		return nil
	}
	return render.LoadAt(args[0], nil, fleet.Choice{}).Fleets
}
