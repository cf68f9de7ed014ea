package cli

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/etcd"
)

func newEtcdCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "etcd",
		Short: "Manage tenants' users on a shared etcd, and maintain it",
		Long: `Manage tenants' users on a shared etcd, take snapshots of it and defragment it.

If you give apply, verify or revoke the PATH of a TenantSet, they work on all of its namespaces. Without a
PATH they work on the one namespace that the flags describe, which is how the generated Jobs run them.`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return errors.New("name a command: etcd apply, etcd verify or etcd revoke; etcd --help lists the others")
		},
	}
	command.AddCommand(newEtcdApplyCommand(), newEtcdVerifyCommand(), newEtcdRevokeCommand(),
		newEtcdSnapshotCommand(), newEtcdDefragmentCommand(), newEtcdMemberCommand())
	return command
}

func newEtcdApplyCommand() *cobra.Command {
	var flags etcdFlags
	var options etcd.Options
	command := &cobra.Command{
		Use:   "apply [PATH]",
		Short: "Create or repair each namespace's etcd user and role",
		Long: `Give each namespace an etcd user and a role that can read and write only that namespace's keys, and revoke
the users of retired namespaces. The command reads etcd first, and writes only what differs.`,
		Example: `  tenantset etcd apply tenantset.yaml --admin-dir etcd-admin --dry-run`,
	}
	flags.add(command, func(targets []etcd.Target) error { return applyToEtcd(command, targets, options) })
	flags.addWanted(command)
	command.Flags().BoolVar(&options.DryRun, "dry-run", false, "print the changes without making them")
	command.Flags().BoolVar(&options.EnableAuth, "enable-auth", false, "turn etcd's authentication on if it is off")
	return command
}

func newEtcdRevokeCommand() *cobra.Command {
	flags := etcdFlags{tenant: etcd.Tenant{Retired: true}}
	var options etcd.Options
	command := &cobra.Command{
		Use:   "revoke [PATH]",
		Short: "Delete a namespace's etcd user and role, and keep its keys",
		Long: `Delete a namespace's etcd user and role. Its keys stay, and so does its owner record, the entry in etcd that
says who the keys belong to. With PATH, the command revokes the namespaces whose state is Retired.`,
		Example: `  tenantset etcd revoke tenantset.yaml --admin-dir etcd-admin --only fraud`,
		PreRunE: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 && len(flags.only) == 0 && (options.Release || options.DeleteKeys) {
				return errors.New("--release and --delete-keys cannot be undone; name the tenants with --only")
			}
			return nil
		},
	}
	flags.add(command, func(targets []etcd.Target) error {
		if targets = etcd.RetiredOnly(targets); len(targets) == 0 && len(flags.only) > 0 {
			return errors.New(
				"no namespace of these tenants is retired; set state: Retired first, or its Job would give the access back")
		}
		return applyToEtcd(command, targets, options)
	})
	command.Flags().BoolVar(&options.DryRun, "dry-run", false, "print the changes without making them")
	command.Flags().BoolVar(&options.Release, "release", false,
		"also delete the owner record, so that another cluster or TenantSet can adopt the keys")
	command.Flags().BoolVar(&options.DeleteKeys, "delete-keys", false,
		"also delete the owner record and the keys, which unregisters all of the namespace's models")
	return command
}

func applyToEtcd(cmd *cobra.Command, targets []etcd.Target, options etcd.Options) error {
	targets = slices.DeleteFunc(targets, func(target etcd.Target) bool { return len(target.Tenants) == 0 })
	return eachEtcd(cmd, targets, func(session *etcd.Session, target etcd.Target) diag.Problems {
		options, changes, verb := options, 0, "made"
		if options.DryRun {
			verb = "to make (dry run)"
		}
		options.EnableAuth = options.EnableAuth || target.EnableAuth
		options.Report = func(namespace, change string) {
			changes++
			fmt.Fprintf(cmd.OutOrStdout(), "%s: %s\n", placeOn(target, namespace), change)
		}
		problems := session.Apply(cmd.Context(), target.Owner, target.Tenants, options)
		if problems.Err() == nil {
			summarizeEtcd(cmd.OutOrStdout(), target, changes, "change", " "+verb)
		}
		return problems
	})
}

func newEtcdVerifyCommand() *cobra.Command {
	var flags etcdFlags
	command := &cobra.Command{
		Use:   "verify [PATH]",
		Short: "Check that etcd's users and roles match the TenantSet",
		Long: `Check etcd without changing it. The exit code is 1 if there is one of these findings:

  drift     apply would change something, or would refuse to
  overlap   another role can reach a namespace's keys, or another user has its role
  orphan    a namespace that is no longer on this etcd still has access (only with PATH and without --only)
  unsafe    authentication is off, or this etcd release lets users bypass their permissions`,
		Example: `  tenantset etcd verify tenantset.yaml --admin-dir etcd-admin`,
	}
	flags.add(command, func(targets []etcd.Target) error {
		faults := 0
		err := eachEtcd(command, targets, func(session *etcd.Session, target etcd.Target) diag.Problems {
			found, err := verifyEtcd(command, session, target)
			faults += found
			return diag.ProblemsOf(err)
		})
		if err == nil && faults > 0 {
			return errFindings
		}
		return err
	})
	flags.addWanted(command)
	return command
}

func verifyEtcd(cmd *cobra.Command, session *etcd.Session, target etcd.Target) (faults int, err error) {
	findings, err := session.Verify(cmd.Context(), target.Owner, target.Tenants)
	if err == nil && target.Whole {
		var orphans []etcd.Finding
		orphans, err = session.Orphans(cmd.Context(), target.Owner, target.Placed)
		findings = append(findings, orphans...)
	}
	for _, finding := range findings {
		fmt.Fprintf(cmd.OutOrStdout(), "%s: %s: %s\n", finding.Kind, placeOn(target, finding.Namespace), finding.Message)
		if finding.Kind != etcd.Leftover {
			faults++
		}
	}
	if err == nil {
		summarizeEtcd(cmd.OutOrStdout(), target, faults, "finding", "")
	}
	return faults, err
}

// eachEtcd goes on after a cluster that fails, since the others do not depend on it.
func eachEtcd(cmd *cobra.Command, targets []etcd.Target, work func(*etcd.Session, etcd.Target) diag.Problems) error {
	if len(targets) == 0 {
		fmt.Fprintln(cmd.OutOrStdout(),
			"nothing to do: none of the selected namespaces is on an etcd whose users this TenantSet manages")
	}
	var all diag.Problems
	for _, target := range targets {
		// Otherwise a Job's log would be empty for minutes.
		target.Config.Waiting = func(cause error) {
			fmt.Fprintf(cmd.ErrOrStderr(), "%s: waiting up to %v: %v\n", target.Name, target.Config.Timeout, cause)
		}
		session, err := etcd.Connect(cmd.Context(), target.Config)
		problems := diag.ProblemsOf(err)
		if err == nil {
			problems = work(session, target)
			session.Close()
		}
		for _, problem := range problems {
			problem.Field = placeOn(target, problem.Field)
			all = append(all, problem)
		}
	}
	if err := all.Err(); err != nil {
		return err
	}
	printProblems(cmd.ErrOrStderr(), all)
	return nil
}

// placeOn names the cluster, or a namespace on it.
func placeOn(target etcd.Target, namespace string) string {
	if namespace == "" {
		return target.Name
	}
	return target.Name + "/" + namespace
}

func summarizeEtcd(out io.Writer, target etcd.Target, count int, noun, suffix string) {
	counted := func(count int, noun string) string {
		if count == 1 {
			return "1 " + noun
		}
		return fmt.Sprintf("%d %ss", count, noun)
	}
	fmt.Fprintf(out,
		"%s: %s, %s%s\n", target.Name, counted(len(target.Tenants), "namespace"), counted(count, noun), suffix)
}
