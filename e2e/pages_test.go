package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"tenantset.dev/tenantset/e2e/harness"
	"tenantset.dev/tenantset/internal/testenv"
)

// blocksRunBy returns the sh blocks of a page in docs/ that say that a test runs them.
func blocksRunBy(t *testing.T, test, page string, want int) []string {
	t.Helper()
	var blocks []string
	marked := regexp.MustCompile("(?s)<!-- run by " + test + " -->\n```sh\n(.*?)```")
	text := testenv.ManualPage(t, page)
	for _, match := range marked.FindAllStringSubmatch(text, -1) {
		blocks = append(blocks, match[1])
	}
	if len(blocks) != want {
		t.Fatalf("%s has %d blocks for %s, want %d", page, len(blocks), test, want)
	}
	return blocks
}

// runBlock runs a page's commands with the binary and the pinned programs on PATH, and with no cluster unless Env
// gives one.
func runBlock(t *testing.T, shell harness.Command, block string) harness.Result {
	t.Helper()
	shell.Env = append([]string{
		"KUBECONFIG=" + os.DevNull, "KUBECACHEDIR=" + t.TempDir(),
		"PROGRAMS=" + filepath.Dir(suite.Binary(t)) + ":" + filepath.Dir(harness.Program(t, "kubectl")),
	}, shell.Env...)
	return shell.Run(t, "bash", "-euo", "pipefail", "-c", "PATH=$PROGRAMS:$PATH\n"+block)
}

func TestHostPages(t *testing.T) {
	w := workdir{t: t, Command: harness.Command{Dir: t.TempDir(), Env: suite.Podman(t).Env}}
	folder := filepath.Join(w.Dir, "kustomize-plugin")
	harness.Must(t, os.CopyFS(folder, os.DirFS(filepath.Join(testenv.Root(t), "kustomize-plugin"))))
	for _, file := range []string{"container/tenantset.yaml", "kpt-container/Kptfile"} {
		w.replace("kustomize-plugin/"+file, "registry.example.com/tenantset:v0.1.0", suite.Image(t))
	}
	exampleNamed := regexp.MustCompile(`\skustomize-plugin/([\w-]+)`)
	for _, page := range []string{"kustomize.md", "kpt.md"} {
		for line := range strings.Lines(blocksRunBy(t, t.Name(), page, 1)[0]) {
			used := workdir{t: t, Command: harness.Command{Dir: filepath.Join(folder, exampleNamed.FindStringSubmatch(line)[1])}}
			want := used.rendered()
			result := runBlock(t, w.Command, line)
			if result.Code != 0 {
				t.Fatalf("%sexit %d\n%s", line, result.Code, result.Stderr)
			}
			if page == "kpt.md" {
				checkSameObjects(t, want, used.packageObjects())
			} else {
				checkSameObjects(t, want, harness.Parse(t, result.Stdout))
			}
		}
	}
}

func TestOffboardingPage(t *testing.T) {
	t.Parallel()
	server := etcdStartWithAuth(t, suite.EtcdPrograms(t)["3.7"], 1)
	shell := harness.Command{Dir: t.TempDir()}
	harness.Must(t, os.Symlink(server.adminDir, filepath.Join(shell.Dir, "etcd-admin")))
	declare := func(state string) {
		set := etcdSet(server.Endpoints, etcdByCertManager, "name: search", "{name: fraud, state: "+state+"}")
		harness.WriteFile(t, shell.Dir, "tenantset.yaml", set)
	}
	exits := func(want int, block string) {
		t.Helper()
		if result := runBlock(t, shell, block); result.Code != want {
			t.Fatalf("%s\nexit %d, want %d\n%s%s", block, result.Code, want, result.Stdout, result.Stderr)
		}
	}
	hasModel := func(tenant string) bool {
		found, err := server.root.Get(t.Context(), "tenants/"+tenant+"/model")
		harness.Must(t, err)
		return found.Count == 1
	}
	const asTheJobsDo = "tenantset etcd apply tenantset.yaml --admin-dir etcd-admin"
	blocks := blocksRunBy(t, t.Name(), "offboarding.md", 2)
	verify, deleteKeys := blocks[0], blocks[1]

	declare("Active")
	exits(0, asTheJobsDo)
	for _, tenant := range []string{"fraud", "search"} {
		_, err := server.Client(t, "_"+tenant).Put(t.Context(), "tenants/"+tenant+"/model", "registered")
		harness.Must(t, err)
	}
	declare("Retired")
	exits(1, verify)
	exits(0, asTheJobsDo)
	exits(0, verify)
	if !hasModel("fraud") {
		t.Error("retiring deleted the tenant's keys")
	}
	exits(0, deleteKeys)
	if hasModel("fraud") || !hasModel("search") {
		t.Errorf("after --delete-keys, fraud has its key: %v, and search: %v", hasModel("fraud"), hasModel("search"))
	}
}
