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
		Short: "Generate a TenantSet from a dump of an existing cluster",
		Long: `Read the output of "kubectl get KINDS -A -o yaml", and print a TenantSet for the Kubeflow Profiles, ModelMesh
and Seldon Core that it contains. Namespaces keep their etcd prefixes, and secrets are not copied.

The TenantSet begins with a checklist of what you must delete first and what was not imported. The checklist
is also printed on standard error. Include each of these kinds that the cluster has:

  namespaces, deployments, configmaps, rolebindings, clusterrolebindings, validatingwebhookconfigurations,
  networkpolicies, resourcequotas, profiles, clusterservingruntimes, seldondeployments, subscriptions,
  and the Secrets named model-serving-etcd`,
		Example: `  tenantset import dump.yaml --name ml --cluster-id prod-eu > tenantset.yaml`,
		Args:    needs("PATH"),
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
	cmd.Flags().StringVar(&options.ClusterID, "cluster-id", "",
		"the value for spec.clusterID, a unique name for this cluster; needed for ModelMesh")
	cmd.Flags().StringVar(&options.Image, "image", "",
		"the value for spec.images.tenantset, the image that the etcd Jobs run")
	cluster = addLiveFlags(cmd)
	return cmd
}
