package cli

import (
	"cmp"
	"runtime/debug"
)

// version is the module version that Go stamped on the binary: a tag, or a commit's pseudo-version.
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		return cmp.Or(info.Main.Version, "(devel)")
	}
	return "(devel)"
}
