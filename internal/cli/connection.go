package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"tenantset.dev/tenantset/internal/live"
)

// connectionFlags choose a running cluster.
type connectionFlags struct{ live.Options }

func addConnectionFlags(cmd *cobra.Command) *connectionFlags {
	var f connectionFlags
	cmd.Flags().StringVar(&f.Kubeconfig, "kubeconfig", "",
		"the kubeconfig `file`, in place of KUBECONFIG or ~/.kube/config")
	cmd.Flags().StringVar(&f.Context, "context", "", "the `name` of the kubeconfig's context, in place of its current one")
	cmd.Flags().DurationVar(&f.Timeout, "request-timeout", live.DefaultTimeout,
		"how long the API server may take to answer one request")
	return &f
}

func (f *connectionFlags) check(cmd *cobra.Command) error {
	// An empty value is most often a shell variable that was never set, and would choose some other cluster.
	for _, name := range []string{"kubeconfig", "context"} {
		if flag := cmd.Flags().Lookup(name); flag.Changed && flag.Value.String() == "" {
			return fmt.Errorf("--%s is empty; give a value, or leave the flag out", name)
		}
	}
	if f.Timeout <= 0 {
		return errors.New("--request-timeout must be above zero; give a duration such as 1m")
	}
	return nil
}
