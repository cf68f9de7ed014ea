package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"tenantset.dev/tenantset/internal/importer"
)

func newImportCommand() *cobra.Command {
	var options importer.Options
	var cluster *liveFlags
	cmd := &cobra.Command{
		Use:   "import PATH",
		Short: "Write a TenantSet for a dump of an existing cluster",
		Long: "Import reads what `kubectl get -A -o yaml` printed, " +
			"and prints a TenantSet for its Kubeflow Profiles, ModelMesh and Seldon Core.\n" +
			"It keeps etcd prefixes and copies no secret. Its opening comment, " +
			"which standard error repeats, lists what must be deleted\n" +
			"first and what was not carried over. Dump those of these that the cluster has:\n\n" +
			"  namespaces, deployments, configmaps, rolebindings, clusterrolebindings, validatingwebhookconfigurations,\n" +
			"  networkpolicies, resourcequotas, profiles, clusterservingruntimes, seldondeployments, subscriptions,\n" +
			"  and the Secrets named model-serving-etcd",
		Args: needs("PATH"),
		RunE: func(cmd *cobra.Command, args []string) error {
			documents, err := cluster.forImport(cmd, args)
			if err != nil {
				return err
			}
			result, err := importer.Import(documents, options)
			if err != nil {
				return err
			}
			if !onTerminal(cmd.OutOrStdout()) {
				fmt.Fprint(cmd.ErrOrStderr(), result.Notes.Text(""))
			}
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "%s%s", result.Notes.Text("# "), result.Set)
			return err
		},
	}
	cmd.Flags().StringVar(&options.Name, "name", "imported", "the TenantSet's name")
	cmd.Flags().StringVar(&options.ClusterID, "cluster-id", "", "spec.clusterID, which ModelMesh's etcd needs")
	cmd.Flags().StringVar(&options.Image, "image", "", "spec.images.tenantset, which the etcd Jobs run")
	cluster = addLiveFlags(cmd)
	return cmd
}
