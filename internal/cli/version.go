package cli

import (
	"runtime/debug"
)

// The Makefile, GoReleaser and the Dockerfile set these with the linker's -X, from scripts/version.sh.
// Go's own stamp is missing in an image's build, which has no .git, and wherever GOFLAGS turns it off.
var stampedVersion, stampedCommit string

// shortCommit is the length of the commit in a pseudo-version.
const shortCommit = 12

// version is what --version prints after the program's name.
func version() string {
	if stampedVersion != "" {
		return withCommit(stampedVersion, stampedCommit)
	}
	info, ok := debug.ReadBuildInfo()
	if !ok || info.Main.Version == "" || info.Main.Version == "(devel)" {
		return "(devel): Go recorded no commit; build with `make build`, or with -buildvcs=true in a clone"
	}
	for _, setting := range info.Settings {
		if setting.Key == "vcs.revision" {
			return withCommit(info.Main.Version, setting.Value)
		}
	}
	return info.Main.Version
}

func withCommit(version, commit string) string {
	if commit == "" {
		return version
	}
	return version + " (commit " + commit[:min(len(commit), shortCommit)] + ")"
}
