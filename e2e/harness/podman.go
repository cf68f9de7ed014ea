package harness

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"tenantset.dev/tenantset/internal/testenv"
)

// goImage is empty but for its variables: a build mounts this machine's Go and
// its caches into it, so that nothing is pulled and little is compiled.
const goImage = "localhost/go:mounted"

// podman's default limits can exceed the host's, and crun rejects hybrid cgroups.
const containersConf = `[containers]
default_ulimits = ["nofile=1024:1024", "nproc=1024:1024"]
[engine]
cgroup_manager = "cgroupfs"
events_logger = "none"
pull_policy = "never"
runtime = "runc"
`

// kustomize knows no engine but docker.
const dockerShim = `#!/bin/sh
if [ "$1" = run ]; then shift; exec podman run --pull=never "$@"; fi
exec podman "$@"
`

// Podman is a container engine with storage of its own, which never pulls.
type Podman struct {
	// Env makes podman, kpt and kustomize use this engine. It sets PATH.
	Env []string
}

// Podman returns the engine that tests share.
func (s *Suite) Podman(t testing.TB) *Podman {
	t.Helper()
	return s.podman.get(t, "podman", func() *Podman {
		dir := s.folder(t, "podman")
		storage := fmt.Sprintf(`[storage]
driver = "overlay"
graphroot = %q
runroot = %q
[storage.options.overlay]
skip_mount_home = "true"
`, filepath.Join(dir, "graph"), filepath.Join(dir, "run"))
		p := &Podman{Env: []string{
			"CONTAINERS_CONF=" + WriteFile(t, dir, "containers.conf", containersConf),
			"CONTAINERS_STORAGE_CONF=" + WriteFile(t, dir, "storage.conf", storage),
			"PATH=" + filepath.Dir(WriteFile(t, dir, "bin/docker", dockerShim)) + ":" + os.Getenv("PATH"),
			// kpt renamed its variable in v1.0.0-beta.59.
			"KPT_FN_RUNTIME=podman", "KRM_FN_RUNTIME=podman",
		}}
		s.onClose(p.removeImages)

		WriteFile(t, dir, "go/tmp/.keep", "")
		archive := Command{}.Output(t, "tar", "--create", "--directory", filepath.Join(dir, "go"), "tmp")
		Command{Env: p.Env, Stdin: archive}.Output(t, "podman", "import",
			"--change", "ENV PATH=/goroot/bin", "--change", "ENV GOMODCACHE=/gomodcache", "--change", "ENV GOCACHE=/gocache",
			"--change", "ENV GOPROXY=off", "-", goImage)
		return p
	})
}

// Image returns the name of the image that the repository's Dockerfile gives, in the storage of Podman.
func (s *Suite) Image(t testing.TB) string {
	t.Helper()
	return s.image.get(t, "the image", func() string {
		const name = "localhost/tenantset:e2e"
		s.Podman(t).build(t, testenv.Root(t), name)
		return name
	})
}

// build builds the Dockerfile in dir as `make image` does, but with no network.
func (p *Podman) build(t testing.TB, dir, name string) {
	t.Helper()
	// The build cannot download, so every module that it needs must be in the cache.
	Command{Dir: dir}.Output(t, "go", "list", "-deps", "./cmd/tenantset")
	folders := strings.Split(Command{}.Output(t, "go", "env", "GOROOT", "GOMODCACHE", "GOCACHE"), "\n")
	stamp := strings.Fields(Command{}.Output(t, filepath.Join(dir, "scripts", "version.sh")))
	p.Output(t, "build", "--pull-never", "--network=none", "--layers=false", "--timestamp=0", "--identity-label=false",
		"--platform=linux/"+runtime.GOARCH, "--build-arg=GO_IMAGE="+goImage,
		"--build-arg=VERSION="+stamp[0], "--build-arg=COMMIT="+stamp[1],
		// podman 4.3 takes the target's platform for the builder's.
		"--build-arg=BUILDPLATFORM=linux/"+runtime.GOARCH,
		"--volume="+folders[0]+":/goroot:ro", "--volume="+folders[1]+":/gomodcache:ro", "--volume="+folders[2]+":/gocache",
		"--tag="+name, dir)
}

// Output runs a podman command that must succeed and returns its standard output.
func (p *Podman) Output(t testing.TB, args ...string) string {
	t.Helper()
	return Command{Env: p.Env}.Output(t, "podman", args...)
}

// removeImages empties the storage, whose files a user other than root could not delete directly.
func (p *Podman) removeImages() error {
	cmd := exec.Command("podman", "rmi", "--all", "--force") //nolint:noctx // No test is running any more.
	cmd.Env = append(os.Environ(), p.Env...)
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("podman rmi: %w: %s", err, output)
	}
	return nil
}
