package cli

import (
	"errors"
	"fmt"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"tenantset.dev/tenantset/internal/etcd/member"
	"tenantset.dev/tenantset/internal/fleet"
)

func newEtcdMemberCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "member",
		Short: "Start or recover a managed etcd, from inside one of its pods",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return errors.New("name a command: etcd member restore or etcd member salvage")
		},
	}
	command.AddCommand(
		newMemberInstallCommand(), newMemberStartCommand(), newMemberRestoreCommand(), newMemberSalvageCommand())
	return command
}

func newMemberInstallCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "install FILE",
		Short: "Copy the tenantset binary to FILE, so that etcd's container can run it",
		Args:  needs("FILE"),
		RunE:  func(_ *cobra.Command, args []string) error { return member.Install(args[0]) },
	}
}

func newMemberStartCommand() *cobra.Command {
	var m member.Member
	command := &cobra.Command{
		Use:   "start -- ETCD FLAG...",
		Short: "Prepare this member's volume, and then run etcd",
		Long: `Prepare this member's volume, and then replace this process with etcd. If the volume is empty, the member
joins the others and copies their data. If all volumes are empty, the first member creates a new cluster,
and turns authentication on before it accepts clients.`,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if m.Command, err = member.ParseCommand(args); err != nil {
				return err
			}
			m.Log = cmd.ErrOrStderr()
			// The first process of a container ignores a signal that it does not handle.
			ctx, stop := signal.NotifyContext(cmd.Context(), syscall.SIGTERM, syscall.SIGINT)
			defer stop()
			if err := m.Prepare(ctx); err != nil {
				return err
			}
			return m.Command.Exec()
		},
	}
	command.Flags().StringVar(&m.AdminDir, "admin-dir", fleet.EtcdAdminMount, "the `folder` with root's certificate")
	command.Flags().IntVar(&m.WaitingPort, "waiting-port", fleet.EtcdWaitingPort,
		"the `port` on which members tell each other that they have no data")
	return command
}

func volumeFlag(command *cobra.Command) *member.Volume {
	return (*member.Volume)(command.Flags().String("volume", fleet.EtcdDataMount,
		"the `folder` where the member's volume is mounted"))
}

func newMemberRestoreCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "restore",
		Short: "Restore the cluster from the snapshot on standard input",
		Long: `Store the snapshot from standard input on this member's volume. When the member next starts, it waits until
all other members have empty volumes, and then creates a new cluster from the snapshot.`,
		Args: needs(),
	}
	volume := volumeFlag(command)
	cancel := command.Flags().Bool("cancel", false, "delete the stored snapshot, so that the member keeps its own data")
	command.RunE = func(cmd *cobra.Command, _ []string) error {
		if *cancel {
			return volume.CancelRestore()
		}
		if err := volume.StageRestore(cmd.InOrStdin()); err != nil {
			return err
		}
		fmt.Fprintln(cmd.OutOrStdout(), "The snapshot is staged, and replaces this member's data at its next start. "+
			"Delete this pod, and then the other members' volumes and pods. To go back, use --cancel.")
		return nil
	}
	return command
}

func newMemberSalvageCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "salvage",
		Short: "Write this member's database to standard output as a snapshot, after a loss of quorum",
		Args:  needs(),
	}
	volume := volumeFlag(command)
	command.RunE = func(cmd *cobra.Command, _ []string) error {
		if isTerminal(cmd.OutOrStdout()) {
			return errBinaryOutput
		}
		return volume.Salvage(cmd.OutOrStdout())
	}
	return command
}
