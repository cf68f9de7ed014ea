package e2e

import (
	"archive/tar"
	"debug/elf"
	"errors"
	"io"
	"maps"
	"runtime"
	"slices"
	"strings"
	"testing"

	"tenantset.dev/tenantset/e2e/harness"
)

const imageBinary = "usr/local/bin/tenantset"

// checkReleasedImages loads each architecture's image from a release's OCI archive.
func checkReleasedImages(t *testing.T, release release) {
	podman := suite.Podman(t)
	settings := func(image string) string {
		return podman.Output(t, "image", "inspect", "--format={{json .Config}}", image)
	}
	for architecture, machine := range map[string]elf.Machine{"amd64": elf.EM_X86_64, "arm64": elf.EM_AARCH64} {
		t.Run(architecture, func(t *testing.T) {
			archive := "oci-archive:" + release.file("image.oci.tar")
			image := strings.TrimSpace(podman.Output(t, "pull", "--quiet", "--arch="+architecture, archive))
			config := podman.Output(t, "image", "inspect", "--format={{.Os}}/{{.Architecture}} {{.Config.User}}", image)
			if want := "linux/" + architecture + " 65534:65534\n"; config != want {
				t.Errorf("platform and user: got %q, want %q", config, want)
			}

			files := imageFiles(t, podman, image)
			got, want := slices.Sorted(maps.Keys(files)), []string{"LICENSE", "etc/passwd", imageBinary}
			if !slices.Equal(got, want) {
				t.Fatalf("files: got %q, want %q", got, want)
			}
			binary, err := elf.NewFile(strings.NewReader(files[imageBinary].text))
			harness.Must(t, err)
			if binary.Machine != machine {
				t.Errorf("the binary is for %v", binary.Machine)
			}
			if slices.ContainsFunc(binary.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_INTERP }) {
				t.Error("the binary is linked dynamically")
			}
			if architecture != runtime.GOARCH {
				return
			}

			// The Dockerfile's build is of another checkout, with another path, times and umask, and in a container.
			// So this shows that a commit always gives the same binary, and that what other tests run is what is released.
			for name, file := range imageFiles(t, podman, suite.Image(t)) {
				if file != files[name] {
					t.Errorf("%s differs from the one that the Dockerfile gives", name)
				}
			}
			if got, want := settings(image), settings(suite.Image(t)); got != want {
				t.Errorf("the image's settings are\n%s\nand the Dockerfile's\n%s", got, want)
			}
			release.checkVersion(t, podman.Output(t, "run", "--rm", "--network=none", image, "--version"))
		})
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

type imageFile struct {
	mode int64
	text string
}

// imageFiles returns the regular files of an image by their path.
func imageFiles(t *testing.T, podman *harness.Podman, image string) map[string]imageFile {
	t.Helper()
	container := strings.TrimSpace(podman.Output(t, "create", image))
	defer podman.Output(t, "rm", container)
	files := map[string]imageFile{}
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
			files[header.Name] = imageFile{header.Mode, string(data)}
		}
	}
}
