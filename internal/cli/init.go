package cli

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"

	"github.com/spf13/cobra"

	"tenantset.dev/tenantset/internal/scaffold"
)

const initNextSteps = `
Next, commit and push these files, and run "kubectl apply -f bootstrap.yaml" once.
After each change to fleet/tenantset.yaml, run "tenantset render fleet --out rendered" and commit.
`

func newInitCommand() *cobra.Command {
	options := scaffold.Options{Dir: "."}
	cmd := &cobra.Command{
		Use:   "init [DIR]",
		Short: "Print a starter TenantSet, or lay out a Git repository for one",
		Long: `Print a commented TenantSet with two tenants, quotas and guardrails. It renders without any edit.

With --delivery, write a whole repository into DIR, which is by default the current folder: the
TenantSet, its manifests, the objects that point Argo CD or Flux at them, a pre-commit hook, and checks
for GitHub and GitLab. DIR must be the repository's root. No file that exists is changed.`,
		Example: `  tenantset init > tenantset.yaml
  tenantset init --delivery argocd --from ../tenantset.yaml
  tenantset init --delivery flux --repo-url https://git.example.com/tenants.git tenants`,
	}
	delivery := &choice{choices: []string{scaffold.ArgoCD, scaffold.Flux}}
	cmd.Flags().Var(delivery, "delivery", "lay out a repository for this GitOps tool")
	cmd.Flags().StringVar(&options.URL, "repo-url", "",
		"the `URL` at which that tool reads the repository; by default that of DIR's remote origin")
	cmd.Flags().StringVar(&options.From, "from", "", "begin with a copy of the TenantSet in this `file`, not the starter")
	// The flag exists.
	_ = cmd.RegisterFlagCompletionFunc("delivery",
		cobra.FixedCompletions(delivery.choices, cobra.ShellCompDirectiveNoFileComp))
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		// An empty value is most often a shell variable that was never set.
		switch given := cmd.Flags().Changed; {
		case !given("delivery") && (len(args) > 0 || given("repo-url") || given("from")):
			return errors.New("DIR, --repo-url and --from are for a repository; " +
				"add --delivery argocd or flux, or write the starter to a file with `tenantset init > FILE`")
		case !given("delivery"):
			_, err := io.WriteString(cmd.OutOrStdout(), scaffold.Starter())
			return err
		case len(args) > 1 || len(args) == 1 && args[0] == "":
			return fmt.Errorf("init takes one folder or none, and got %q; usage: %s", args, cmd.UseLine())
		case given("repo-url") && options.URL == "":
			return errors.New("--repo-url is empty; give a URL, or leave the flag out")
		case given("from") && (options.From == "" || options.From == "-"):
			return errors.New("--from names no file; name one, or leave the flag out")
		case len(args) == 1:
			options.Dir = args[0]
		}
		options.Delivery = delivery.chosen
		return writeRepository(cmd, options)
	}
	return cmd
}

func writeRepository(cmd *cobra.Command, options scaffold.Options) error {
	result, err := scaffold.Write(cmd.Context(), options)
	if err != nil {
		return err
	}
	for _, path := range result.Created {
		fmt.Fprintln(cmd.OutOrStdout(), "created", filepath.Join(options.Dir, filepath.FromSlash(path)))
	}
	printProblems(cmd.ErrOrStderr(), result.Warnings)
	_, err = io.WriteString(cmd.OutOrStdout(), initNextSteps)
	return err
}
