package cli

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/render"
	"tenantset.dev/tenantset/internal/tree"
)

// maxListedChanges keeps a CI log short when a change reaches every tenant.
const maxListedChanges = 100

func writeTrees(cmd *cobra.Command, plans render.Plans, out render.Out) error {
	byFolder, err := plans.WriteTrees(cmd.Context(), out)
	if err != nil {
		return err
	}
	for _, folder := range slices.Sorted(maps.Keys(byFolder)) {
		dir := out.Dir
		if folder != "" {
			dir = filepath.Join(dir, folder)
		}
		if out.Check {
			err = cmp.Or(reportCheck(cmd, dir, byFolder[folder]), err)
		} else {
			reportWrite(cmd, dir, byFolder[folder])
		}
	}
	return err
}

func reportWrite(cmd *cobra.Command, dir string, changes []tree.Change) {
	changes = warnOfStrays(cmd, dir, changes)
	fmt.Fprintf(cmd.ErrOrStderr(), "%s: %s\n", dir, summarize(changes))
}

func reportCheck(cmd *cobra.Command, dir string, changes []tree.Change) error {
	if len(changes) == 0 {
		fmt.Fprintf(cmd.ErrOrStderr(), "%s is current\n", dir)
		return nil
	}
	states := map[tree.Action]string{
		tree.Created: "missing", tree.Changed: "differs", tree.Deleted: "stale", tree.Stray: "stray",
	}
	for _, change := range changes[:min(len(changes), maxListedChanges)] {
		fmt.Fprintf(cmd.OutOrStdout(),
			"%-8s %s\n", states[change.Action], filepath.Join(dir, filepath.FromSlash(change.File)))
	}
	if more := len(changes) - maxListedChanges; more > 0 {
		fmt.Fprintf(cmd.OutOrStdout(), "and %d more\n", more)
	}
	if len(warnOfStrays(cmd, dir, changes)) > 0 {
		fmt.Fprintf(cmd.ErrOrStderr(),
			"%s is not current; run the same command without --check, and commit the result\n", dir)
	}
	return errFindings
}

// warnOfStrays returns the other changes.
func warnOfStrays(cmd *cobra.Command, dir string, changes []tree.Change) (others []tree.Change) {
	var warnings diag.Problems
	for _, change := range changes {
		if change.Action != tree.Stray {
			others = append(others, change)
			continue
		}
		warnings = append(warnings, diag.Problem{
			Warning: true, File: filepath.Join(dir, filepath.FromSlash(change.File)),
			Message: "is not part of the TenantSet's output, but is in a place where a GitOps tool would apply it",
			Remedy:  "delete it, or move it out of the tree",
		})
	}
	printProblems(cmd.ErrOrStderr(), warnings)
	return others
}

func summarize(changes []tree.Change) string {
	if len(changes) == 0 {
		return "no file changed"
	}
	counts := map[tree.Action]int{}
	for _, change := range changes {
		counts[change.Action]++
	}
	return fmt.Sprintf("%d created, %d changed, %d deleted",
		counts[tree.Created], counts[tree.Changed], counts[tree.Deleted])
}
