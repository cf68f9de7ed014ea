package e2e

import (
	"archive/tar"
	"debug/elf"
	"errors"
	"io"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"tenantset.dev/tenantset/e2e/harness"
	"tenantset.dev/tenantset/internal/testenv"
)

const imageBinary = "usr/local/bin/tenantset"

func TestImageIsOneStaticBinaryForEachArchitecture(t *testing.T) {
	podman := suite.Podman(t)
	for architecture, machine := range map[string]elf.Machine{"amd64": elf.EM_X86_64, "arm64": elf.EM_AARCH64} {
		t.Run(architecture, func(t *testing.T) {
			image := suite.Image(t)
			if architecture != runtime.GOARCH {
				image += "-" + architecture
				podman.Build(t, testenv.Root(t), image, architecture)
			}
			config := podman.Output(t, "image", "inspect", "--format={{.Os}}/{{.Architecture}} {{.Config.User}}", image)
			if want := "linux/" + architecture + " 65534:65534\n"; config != want {
				t.Errorf("platform and user: got %q, want %q", config, want)
			}

			files := imageFiles(t, podman, image)
			got, want := slices.Sorted(maps.Keys(files)), []string{"LICENSE", "etc/passwd", imageBinary}
			if !slices.Equal(got, want) {
				t.Fatalf("files: got %q, want %q", got, want)
			}
			binary, err := elf.NewFile(strings.NewReader(files[imageBinary]))
			harness.Must(t, err)
			if binary.Machine != machine {
				t.Errorf("the binary is for %v", binary.Machine)
			}
			if slices.ContainsFunc(binary.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_INTERP }) {
				t.Error("the binary is linked dynamically")
			}
		})
	}
}

func TestImageIsReproducible(t *testing.T) {
	// Another checkout: other path, times and umask, and none of the files that the build has no use for.
	checkout := t.TempDir()
	root := testenv.Root(t)
	names := harness.Command{Dir: root}.Output(t, "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard")
	for name := range strings.SplitSeq(strings.TrimSuffix(names, "\x00"), "\x00") {
		source := filepath.Join(root, name)
		if info, err := os.Lstat(source); err == nil && info.Mode().IsRegular() && !strings.HasPrefix(name, "docs/") {
			harness.Must(t, os.Chmod(harness.WriteFile(t, checkout, name, harness.ReadFile(t, source)), 0o600))
		}
	}

	podman := suite.Podman(t)
	const again = "localhost/tenantset:again"
	podman.Build(t, checkout, again, runtime.GOARCH)
	id := func(image string) string { return podman.Output(t, "image", "inspect", "--format={{.Id}}", image) }
	if first, second := id(suite.Image(t)), id(again); first != second {
		t.Errorf("two builds gave the images %s and %s", first, second)
	}
}

func TestImageRunsAsEachHostRunsIt(t *testing.T) {
	want := harness.Command{Stdin: smallestTenantSet}.Output(t, suite.Binary(t), "render", "-")
	for host, flags := range map[string][]string{
		"the etcd Job":                    nil,
		"kustomize and kpt":               {"--user=nobody"},
		"Argo CD's sidecar, through PATH": {"--user=999", "--entrypoint=tenantset"},
		"OpenShift":                       {"--user=1000680000:0"},
	} {
		t.Run(host, func(t *testing.T) {
			args := slices.Concat([]string{
				"run", "--rm", "--interactive", "--network=none", "--passwd=false",
				"--read-only", "--read-only-tmpfs=false", "--cap-drop=all", "--security-opt=no-new-privileges",
			}, flags, []string{suite.Image(t), "render", "-"})
			command := harness.Command{Env: suite.Podman(t).Env, Stdin: smallestTenantSet}
			if got := command.Output(t, "podman", args...); got != want {
				t.Errorf("the image rendered %d bytes that differ from the binary's %d", len(got), len(want))
			}
		})
	}
}

const smallestTenantSet = `apiVersion: tenantset.dev/v1alpha1
kind: TenantSet
metadata: {name: image}
spec:
  operators: [{name: seldon, profile: seldon-core}]
  tenants: [{name: fraud}]
`

// imageFiles returns the regular files of an image by their path.
func imageFiles(t *testing.T, podman *harness.Podman, image string) map[string]string {
	t.Helper()
	container := strings.TrimSpace(podman.Output(t, "create", image))
	defer podman.Output(t, "rm", container)
	files := map[string]string{}
	archive := tar.NewReader(strings.NewReader(podman.Output(t, "export", container)))
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return files
		}
		harness.Must(t, err)
		if header.Typeflag == tar.TypeReg {
			data, err := io.ReadAll(archive)
			harness.Must(t, err)
			files[header.Name] = string(data)
		}
	}
}
