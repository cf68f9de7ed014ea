package cli

import (
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/validation"

	"tenantset.dev/tenantset/internal/etcd"
)

// addServer gives a command the flags that name one etcd, and has it run as that etcd's admin.
func (f *etcdFlags) addServer(command *cobra.Command, run func(*etcd.Session) error) {
	command.Args = needs()
	command.RunE = func(cmd *cobra.Command, _ []string) error {
		if len(f.config.Endpoints) == 0 {
			f.Fail(flagPath("endpoints"), "give etcd's client URLs", "is required")
		}
		f.checkConnection()
		f.config.Admin = f.readAdmin(f.adminDir)
		if err := f.Problems.Err(); err != nil {
			return err
		}
		session, err := etcd.Connect(cmd.Context(), f.config)
		if err != nil {
			return err
		}
		defer session.Close()
		return run(session)
	}
	command.Flags().StringVar(&f.adminDir, "admin-dir", "", "a `folder` with a file for each key of etcd's admin Secret")
	command.Flags().StringSliceVar(&f.config.Endpoints, "endpoints", nil, "etcd's client `URLs`")
	f.addConnection(command)
}

func newEtcdDefragmentCommand() *cobra.Command {
	var flags etcdFlags
	command := &cobra.Command{
		Use:   "defragment",
		Short: "Reclaim the free space in etcd's database",
		Long: `Defragment etcd's members one at a time, and then clear the alarm that makes a full etcd reject writes.
List every member in --endpoints. The command stops if any of them is not healthy.
A managed etcd has a CronJob that runs this command.`,
	}
	flags.addServer(command, func(session *etcd.Session) error {
		return session.Defragment(command.Context(), func(endpoint string, before, after int64) {
			fmt.Fprintf(command.OutOrStdout(), "%s: from %d to %d bytes\n", endpoint, before, after)
		})
	})
	return command
}

func newEtcdSnapshotCommand() *cobra.Command {
	var flags etcdFlags
	var folder etcd.SnapshotFolder
	command := &cobra.Command{
		Use:   "snapshot",
		Short: "Save a snapshot of etcd",
		Long: `Save a snapshot of everything in etcd: keys, users, roles, and the records of who owns each prefix.
It is written to standard output, or with --dir to a file named NAME-TIME.db.`,
		Example: `  tenantset etcd snapshot --endpoints https://localhost:2379 --admin-dir etcd-admin > snapshot.db`,
		PreRunE: func(cmd *cobra.Command, _ []string) error { return checkSnapshotFlags(cmd, &flags, folder) },
	}
	flags.addServer(command, func(session *etcd.Session) error {
		write := func(out io.Writer) error { return session.Snapshot(command.Context(), out) }
		if folder.Dir == "" {
			return write(command.OutOrStdout())
		}
		// After a total loss, snapshots of the new etcd would push out those that can restore it.
		if folder.Keep > 0 {
			if isEmpty, err := session.IsEmpty(command.Context()); err != nil {
				return err
			} else if isEmpty {
				fmt.Fprintln(command.OutOrStdout(), "etcd has no keys, so nothing was saved and the earlier snapshots stay")
				return nil
			}
		}
		path, err := folder.Save(time.Now(), write)
		if path != "" {
			fmt.Fprintln(command.OutOrStdout(), "saved", path)
		}
		return err
	})
	command.Flags().StringVar(&folder.Dir, "dir", "", "save the snapshot in this `folder`")
	command.Flags().StringVar(&folder.Name, "name", "etcd", "with --dir: the `NAME` with which the file name begins")
	command.Flags().IntVar(&folder.Keep, "keep", 0, "with --dir: delete all but the newest `N` snapshots of that name")
	return command
}

var errBinaryOutput = errors.New("a snapshot is not text; redirect it to a file, and with kubectl exec leave out -t")

func checkSnapshotFlags(cmd *cobra.Command, flags *etcdFlags, folder etcd.SnapshotFolder) error {
	for _, name := range []string{"name", "keep"} {
		if cmd.Flags().Changed(name) && folder.Dir == "" {
			flags.Fail(flagPath(name), "name the folder with --dir", "has no meaning on standard output")
		}
	}
	if len(validation.IsDNS1123Subdomain(folder.Name)) > 0 {
		flags.Fail(flagPath("name"), "use lower-case letters, digits, '-' and '.'", "%.80q is not a valid name", folder.Name)
	}
	if cmd.Flags().Changed("keep") && folder.Keep < 1 {
		flags.Fail(flagPath("keep"), "leave it out to keep all", "must be at least 1")
	}
	if folder.Dir == "" && isTerminal(cmd.OutOrStdout()) {
		return errBinaryOutput
	}
	return nil
}
