package e2e

import (
	"debug/buildinfo"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"tenantset.dev/tenantset/e2e/harness"
	"tenantset.dev/tenantset/internal/testenv"
)

// release is what `make dist` built in a clone.
type release struct {
	clone, version string
}

// TestRelease builds only the Linux targets, since each further one takes minutes to compile.
func TestRelease(t *testing.T) {
	t.Parallel()
	r := buildRelease(t)
	t.Run("files", r.checkFiles)
	t.Run("archive", r.checkArchive)
	t.Run("Debian package", r.checkDebianPackage)
	t.Run("image", func(t *testing.T) { checkReleasedImages(t, r) })
	t.Run("pipelines", func(t *testing.T) { checkPipelines(t, r) })
	t.Run("other builds", r.checkOtherBuilds)
}

func buildRelease(t *testing.T) release {
	root := harness.Command{Dir: testenv.Root(t)}
	stamp := strings.Fields(root.Output(t, filepath.Join(root.Dir, "scripts", "version.sh")))
	r := release{clone: cloneWorkTree(t), version: stamp[0]}
	// The build gets no network, so its modules must be in the cache.
	root.Output(t, "go", "list", "-deps", "./cmd/tenantset")
	root.Output(t, "go", "-C", "tools", "list", "-deps", "./image")
	harness.Command{Dir: r.clone}.Output(t, "unshare", "--net", "make", "dist", "TARGETS=linux_amd64 linux_arm64")
	return r
}

// cloneWorkTree returns a clone with this checkout's uncommitted changes, in files that only their owner can read.
func cloneWorkTree(t *testing.T) string {
	clone, root := t.TempDir(), testenv.Root(t)
	git(t, root, "clone", "--no-checkout", "--shared", ".", clone)
	git(t, clone, "reset")
	names := git(t, root, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
	for name := range strings.SplitSeq(names, "\x00") {
		source, target := filepath.Join(root, name), filepath.Join(clone, name)
		info, err := os.Lstat(source)
		if name == "" || errors.Is(err, fs.ErrNotExist) {
			continue
		}
		harness.Must(t, errors.Join(err, os.MkdirAll(filepath.Dir(target), 0o700)))
		if link, err := os.Readlink(source); err == nil {
			harness.Must(t, os.Symlink(link, target))
		} else {
			harness.Must(t, os.WriteFile(target, []byte(harness.ReadFile(t, source)), info.Mode()&0o700))
		}
	}
	return clone
}

// gitEnvironment gives Git an author, and none of the developer's settings.
func gitEnvironment() []string {
	return []string{
		"GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com",
		"GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com",
	}
}

func git(t *testing.T, dir string, args ...string) string {
	t.Helper()
	return strings.TrimSpace(harness.Command{Dir: dir, Env: gitEnvironment()}.Output(t, "git", args...))
}

// file returns the path of the release's file whose name has this ending.
func (r release) file(ending string) string {
	return filepath.Join(r.clone, "dist", "tenantset_"+strings.TrimPrefix(r.version, "v")+"_"+ending)
}

func (r release) native(extension string) string {
	return r.file("linux_" + runtime.GOARCH + extension)
}

func (r release) checkVersion(t *testing.T, got string) {
	t.Helper()
	commit := git(t, r.clone, "rev-parse", "HEAD")[:12]
	if want := "tenantset version " + r.version + " (commit " + commit + ")\n"; got != want {
		t.Errorf("--version: got %q, want %q", got, want)
	}
}

func (r release) checkFiles(t *testing.T) {
	dist := filepath.Join(r.clone, "dist")
	want := []string{filepath.Join(dist, "checksums.txt"), r.file("image.oci.tar")}
	for _, target := range []string{"linux_amd64", "linux_arm64"} {
		want = append(want, r.file(target+".cdx.json"), r.file(target+".deb"), r.file(target+".tar.gz"))
	}
	if got, err := filepath.Glob(filepath.Join(dist, "*")); !slices.Equal(got, want) {
		t.Fatalf("dist/ has %q (%v), want %q", got, err, want)
	}
	checked := harness.Command{Dir: dist}.Output(t, "sha256sum", "--check", "checksums.txt")
	if strings.Count(checked, ": OK") != len(want)-1 {
		t.Errorf("the checksums cover only:\n%s", checked)
	}

	// Whatever the builder's clock, name or umask left in a listing would differ in the next build.
	utc := harness.Command{Dir: r.clone, Env: []string{"TZ=UTC"}}
	date := strings.TrimSpace(utc.Output(t, "git", "show", "-s", "--format=%cd", "--date=format-local:%F %T"))
	listing := utc.Output(t, "bash", "-ec",
		`tar --full-time -tvf "$0"; dpkg-deb --fsys-tarfile "$1" | tar --full-time -tv`,
		r.native(".tar.gz"), r.native(".deb"))
	for line := range strings.Lines(listing) {
		modes := []string{"-rw-r--r--", "-rwxr-xr-x", "drwxr-xr-x"}
		if !strings.Contains(line, date) || !strings.Contains(line, " root/root ") || !slices.Contains(modes, line[:10]) {
			t.Errorf("want root's, readable by all and dated %s: %s", date, line)
		}
	}
}

func (r release) checkArchive(t *testing.T) {
	home := t.TempDir()
	install := strings.ReplaceAll(blocksRunBy(t, "TestRelease", "install.md", 1)[0], "amd64", runtime.GOARCH)
	shell := harness.Command{Dir: filepath.Join(r.clone, "dist"), Env: []string{"HOME=" + home}}
	shell.Output(t, "bash", "-euc", install)
	binary := filepath.Join(home, ".local", "bin", "tenantset")
	r.checkMainJob(t, binary)

	listing := shell.Output(t, "tar", "-tf", r.native(".tar.gz"))
	for _, script := range []string{"tenantset.bash", "_tenantset", "tenantset.fish", "tenantset.ps1"} {
		if !strings.Contains(listing, "completions/"+script+"\n") {
			t.Errorf("the archive lacks %s:\n%s", script, listing)
		}
	}

	type component struct{ Name, Version string }
	var sbom struct{ Components []component }
	harness.Must(t, json.Unmarshal([]byte(harness.ReadFile(t, r.native(".cdx.json"))), &sbom))
	info, err := buildinfo.ReadFile(binary)
	harness.Must(t, err)
	if len(info.Deps) == 0 {
		t.Error("the binary names no module")
	}
	for _, module := range info.Deps {
		if !slices.Contains(sbom.Components, component{module.Path, module.Version}) {
			t.Errorf("the SBOM lacks %s %s", module.Path, module.Version)
		}
	}
}

// checkDebianPackage installs into a root of its own, with its own database, and not onto the machine.
func (r release) checkDebianPackage(t *testing.T) {
	root := t.TempDir()
	harness.WriteFile(t, root, "var/lib/dpkg/status", "")
	dpkg := func(args ...string) {
		own := []string{"--root=" + root, "--log=" + filepath.Join(root, "dpkg.log")}
		harness.Command{}.Output(t, "dpkg", append(own, args...)...)
	}
	dpkg("--install", r.native(".deb"))
	binary := filepath.Join(root, "usr", "bin", "tenantset")
	r.checkMainJob(t, binary)
	harness.Command{Dir: root}.Output(t, "bash", "-ec",
		"source usr/share/bash-completion/completions/tenantset; complete -p tenantset")
	dpkg("--remove", "tenantset")
	if _, err := os.Stat(binary); err == nil {
		t.Error("removing the package left the binary")
	}
}

// checkMainJob runs an installed binary in an empty folder and with no variable.
func (r release) checkMainJob(t *testing.T, binary string) {
	t.Helper()
	shell := harness.Command{Dir: t.TempDir()}
	run := func(args ...string) string {
		return shell.Output(t, "env", append([]string{"--ignore-environment", binary}, args...)...)
	}
	r.checkVersion(t, run("--version"))
	harness.WriteFile(t, shell.Dir, "tenantset.yaml", run("init"))
	run("validate", "--strict", "tenantset.yaml")
	run("render", "tenantset.yaml", "--out", "prod")
	run("audit", "prod")
	if got := run("render", "tenantset.yaml"); !strings.Contains(got, "kind: NetworkPolicy") {
		t.Errorf("it rendered:\n%s", got)
	}
	shell.Output(t, suite.Binary(t), "render", "tenantset.yaml", "--out", "prod", "--check")
}

func (r release) checkOtherBuilds(t *testing.T) {
	installed := t.TempDir()
	// With -trimpath, Go has the release's packages in its cache and only links.
	shell := harness.Command{Dir: r.clone, Env: []string{"CGO_ENABLED=0", "GOFLAGS=-trimpath", "GOBIN=" + installed}}
	shell.Output(t, "make", "build")
	r.checkVersion(t, shell.Output(t, filepath.Join(r.clone, "bin", "tenantset"), "--version"))
	shell.Output(t, "go", "install", "-ldflags=-s -w", "./cmd/tenantset")
	r.checkVersion(t, shell.Output(t, filepath.Join(installed, "tenantset"), "--version"))
}

func TestVersionScriptAgreesWithGo(t *testing.T) {
	t.Parallel()
	dir, binary := t.TempDir(), filepath.Join(t.TempDir(), "empty")
	script := harness.WriteFile(t, dir, "scripts/version.sh",
		harness.ReadFile(t, filepath.Join(testenv.Root(t), "scripts", "version.sh")))
	harness.WriteFile(t, dir, "go.mod", "module example.com/empty\n")
	harness.WriteFile(t, dir, "main.go", "package main\n\nfunc main() {}\n")
	shell := harness.Command{Dir: dir, Env: append(gitEnvironment(), "CGO_ENABLED=0")}
	for _, step := range []string{
		"git init; git add .; git commit -m first",
		"git tag v0.9.9-rc.1; git tag v2.0.0; git tag latest; git commit --allow-empty -m fix",
		"git tag v0.9.9-rc.2; git tag --annotate v0.9.9 -m release",
		"git commit --allow-empty -m more; touch new",
	} {
		shell.Output(t, "bash", "-ec", step)
		shell.Output(t, "go", "build", "-buildvcs=true", "-o", binary)
		info, err := buildinfo.ReadFile(binary)
		harness.Must(t, err)
		if got := strings.Fields(shell.Output(t, script))[0]; got != info.Main.Version {
			t.Errorf("after %q the script says %s, and Go %s", step, got, info.Main.Version)
		}
	}
}
