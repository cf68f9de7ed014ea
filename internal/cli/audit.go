package cli

import (
	"cmp"
	"io"

	"github.com/spf13/cobra"

	"tenantset.dev/tenantset/internal/audit"
	"tenantset.dev/tenantset/internal/audit/format"
	"tenantset.dev/tenantset/internal/audit/reach"
	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/fleet"
	"tenantset.dev/tenantset/internal/render"
)

func newAuditCommand() *cobra.Command {
	var options audit.Options
	var formatName *string
	var waivers string
	var cluster *fleet.Choice
	var running *liveFlags
	cmd := &cobra.Command{
		Use:   "audit PATH...",
		Short: "Report what breaks the isolation of tenants, in anyone's manifests",
		Long: "Audit reads manifests, kubectl's dumps and TenantSets from each PATH, a file, a folder or -.\n" +
			"In a folder it builds kustomizations offline, follows Flux Kustomizations and Argo CD Applications, " +
			"and lists what it leaves out.\nEach cluster that the input tells apart is judged by itself.\n" +
			"It exits with 1 if a finding is an error, and with 2 if it cannot read the input or finds no tenant.",
		Args: needsPaths,
		RunE: func(cmd *cobra.Command, paths []string) error {
			report, err := runAudit(cmd, paths, *cluster, running, waivers, options)
			if err != nil {
				return err
			}
			printProblems(cmd.ErrOrStderr(), report.Notes)
			write := map[string]func(io.Writer, audit.Report) error{
				"text": format.Text, "json": format.JSON, "sarif": format.SARIF,
			}[*formatName]
			if err := write(cmd.OutOrStdout(), report); err != nil || len(report.Errors()) == 0 {
				return err
			}
			return errFindings
		},
	}
	cmd.Flags().StringSliceVar(&options.Tenants, "tenants", nil,
		"namespaces, or globs of them, that are a tenant each, beside those that labels mark")
	cmd.Flags().StringArrayVar(&options.Groups, "tenant", nil,
		"one tenant and its namespaces or globs of them, as `NAME=NS,NS`; may be repeated")
	cmd.Flags().StringArrayVar(&options.Trusted, "trust", nil,
		"an `identity` of the platform's: Group:NAME, User:NAME or ServiceAccount:NS/NAME; may be repeated")
	formatName = choiceFlag(cmd, "format", "sarif suits a code host", "text", "json", "sarif")
	cmd.Flags().StringVar(&waivers, "waivers", "", "a file that lists waivers, each with rule, object and reason")
	cluster = clusterFlag(cmd, "judge only the cluster with this `name`")
	addClusterFlags(cmd, &options.Namespace, &options.Mesh)
	running = addLiveFlags(cmd)
	return cmd
}

func runAudit(
	cmd *cobra.Command, paths []string, cluster fleet.Choice, running *liveFlags, waivers string, options audit.Options,
) (audit.Report, error) {
	all, err := running.readApplied(cmd, paths, cluster, readApplied)
	if err == nil && waivers != "" {
		options.Waivers, err = audit.ReadWaivers(waivers, cmd.InOrStdin())
	}
	if err != nil {
		return audit.Report{}, err
	}
	reports := map[string]audit.Report{}
	var failures diag.Problems
	for _, applied := range all {
		own := options
		own.Origins, own.HasGaps, own.OneOfSeveral = applied.Origins, applied.Unseen.LacksObjects(), applied.Cluster != ""
		own.Mesh.TrustDomain = cmp.Or(own.Mesh.TrustDomain, applied.TrustDomain)
		reports[applied.Cluster], err = audit.Run(applied.Documents, own)
		failures = append(failures, diag.ProblemsOf(err).OnCluster(applied.Cluster)...)
	}
	report, err := audit.JoinClusters(reports)
	if len(failures) > 0 {
		err = failures.JoinClusters()
	}
	if report.Unseen = audit.JoinUnseen(all[0].Unseen, report.Unseen); err != nil {
		// The tenants may be in what was left out.
		format.Unseen(cmd.ErrOrStderr(), all[0].Unseen)
	}
	return report.Grouped(), err
}

// readApplied reads the input of audit and reach, and prints its warnings.
func readApplied(cmd *cobra.Command, paths []string, cluster fleet.Choice) ([]render.Applied, error) {
	exclude, _ := cmd.Flags().GetStringSlice("exclude") // addClusterFlags defines it.
	all, warnings, err := render.ReadApplied(paths, exclude, cmd.InOrStdin(), cluster)
	printProblems(cmd.ErrOrStderr(), warnings)
	return all, err
}

// addClusterFlags adds what audit and reach need to know and manifests may not say.
func addClusterFlags(cmd *cobra.Command, namespace *string, mesh *reach.Mesh) {
	cmd.Flags().StringSlice("exclude", nil, "leave out the files and folders that match a `GLOB`; may be repeated")
	cmd.Flags().StringVarP(namespace, "namespace", "n", "", "where objects go that name no namespace, as in Helm's output")
	cmd.Flags().StringVar(&mesh.RootNamespace, "root-namespace", "",
		"Istio's root namespace, if the input lacks its ConfigMap and it is not istio-system")
	cmd.Flags().StringVar(&mesh.TrustDomain, "trust-domain", "",
		"Istio's trust domain, if the input lacks its ConfigMap and it is not cluster.local")
}
