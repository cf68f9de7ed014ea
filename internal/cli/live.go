package cli

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"tenantset.dev/tenantset/internal/audit"
	"tenantset.dev/tenantset/internal/fleet"
	"tenantset.dev/tenantset/internal/importer"
	"tenantset.dev/tenantset/internal/live"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/render"
)

// liveFlags add a running cluster to the input of audit, reach and import.
type liveFlags struct {
	*connectionFlags
	isOn bool
}

// addLiveFlags lets a command do without a PATH under --live. The command must have its Args already.
func addLiveFlags(cmd *cobra.Command) *liveFlags {
	f := &liveFlags{connectionFlags: addConnectionFlags(cmd)}
	cmd.Flags().BoolVar(&f.isOn, "live", false,
		"read the running cluster, instead of or in addition to PATH")
	checkPaths := cmd.Args
	cmd.Args = func(cmd *cobra.Command, paths []string) error {
		for _, name := range []string{"kubeconfig", "context", "request-timeout"} {
			if cmd.Flags().Changed(name) && !f.isOn {
				return fmt.Errorf("--%s is for reading a running cluster; add --live, or leave it out", name)
			}
		}
		switch {
		case !f.isOn || len(paths) > 0:
			if err := checkPaths(cmd, paths); err != nil {
				return err
			}
		case cmd.Flags().Changed("exclude"):
			return errors.New("--exclude leaves out files, and there is no PATH; leave the flag out")
		case cmd.Flags().Changed("cluster"):
			return errors.New("--cluster chooses among the clusters of a TenantSet; choose a running one with --context")
		}
		return f.check(cmd)
	}
	return f
}

// readApplied is the input of audit or reach, in which fromFiles reads the PATHs.
func (f *liveFlags) readApplied(
	cmd *cobra.Command, paths []string, cluster fleet.Choice,
	fromFiles func(*cobra.Command, []string, fleet.Choice) ([]render.Applied, error),
) (all []render.Applied, err error) {
	if !f.isOn {
		return fromFiles(cmd, paths, cluster)
	}
	if all, cluster.One = []render.Applied{{}}, true; len(paths) > 0 {
		if all, err = fromFiles(cmd, paths, cluster); err != nil {
			return nil, err
		}
	}
	all[0].Documents, err = f.forAudit(cmd, all[0].Documents)
	return all, err
}

// forAudit returns the cluster's objects, and after them those of the files.
func (f *liveFlags) forAudit(cmd *cobra.Command, files []manifest.Document) ([]manifest.Document, error) {
	kinds := audit.Kinds()
	if cmd.Name() == "reach" {
		kinds = slices.DeleteFunc(kinds, func(kind schema.GroupKind) bool { return kind.Kind == "Secret" })
	}
	snapshot, documents, err := f.dump(cmd, kinds)
	if err != nil {
		return nil, err
	}
	more, err := snapshot.Dump(audit.KindsDefinedIn(documents))
	return live.Join(append(documents, more...), files), err
}

// forImport is the input of import.
func (f *liveFlags) forImport(cmd *cobra.Command, paths []string) (files []manifest.Document, err error) {
	if len(paths) > 0 {
		files, err = manifest.Read(paths[0], cmd.InOrStdin())
	}
	if err != nil || !f.isOn {
		return files, err
	}
	_, documents, err := f.dump(cmd, importer.Kinds())
	return live.Join(documents, files), err
}

func (f *liveFlags) dump(cmd *cobra.Command, kinds []schema.GroupKind) (*live.Snapshot, []manifest.Document, error) {
	showState(cmd, "reading the cluster")
	defer showState(cmd, "")
	client, err := live.Connect(cmd.Context(), f.Options)
	if err != nil {
		return nil, nil, err
	}
	snapshot := client.Snapshot(cmd.Context())
	documents, err := snapshot.Dump(kinds)
	return snapshot, documents, err
}
