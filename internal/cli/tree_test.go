package cli_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"tenantset.dev/tenantset/internal/testenv"
)

// workspace is a folder in which real tenantset processes write the tree "out".
type workspace struct {
	t   *testing.T
	dir string
}

func (w workspace) command(program string, args ...string) *exec.Cmd {
	command := exec.CommandContext(w.t.Context(), program, args...)
	command.Dir = w.dir
	command.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1")
	return command
}

func (w workspace) run(program string, args ...string) {
	w.t.Helper()
	if output, err := w.command(program, args...).CombinedOutput(); err != nil {
		w.t.Fatalf("%s %v: %v\n%s", program, args, err, output)
	}
}

// describe writes set.yaml.
func (w workspace) describe(spec string, tenants ...string) {
	text := "apiVersion: tenantset.dev/v1alpha1\nkind: TenantSet\n" +
		"metadata: {name: ml}\nspec:\n  operators: [{name: modelmesh}]\n  " +
		spec + "\n  tenants: [{name: " + strings.Join(tenants, "}, {name: ") + "}]\n"
	if err := os.WriteFile(filepath.Join(w.dir, "set.yaml"), []byte(text), 0o644); err != nil {
		w.t.Fatal(err)
	}
}

func (w workspace) files(tree string) map[string]string {
	return testenv.Files(w.t, filepath.Join(w.dir, tree))
}

func TestTreesOfTwoBranchesMerge(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		testenv.Lacks(t, "needs git")
	}
	for _, delivery := range []string{
		"delivery: {flux: {sourceRef: {name: git}, path: out}}",
		"delivery: {argocd: {repoURL: example.com/fleet, path: out}}",
	} {
		w := workspace{t, t.TempDir()}
		git := func(args ...string) {
			w.run("git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.com"}, args...)...)
		}
		commit := func(tenants ...string) {
			w.describe(delivery, tenants...)
			w.run("tenantset", "render", "set.yaml", "--out=out")
			git("add", "out")
			git("commit", "--message=render")
		}
		git("init", "--initial-branch=main")
		commit("a")
		git("checkout", "-b", "other")
		commit("a", "b1", "b3", "b5", "b7", "b9")
		git("checkout", "main")
		commit("a", "b2", "b4", "b6", "b8")
		git("merge", "--no-edit", "other")
		w.describe(delivery, "a", "b1", "b2", "b3", "b4", "b5", "b6", "b7", "b8", "b9")
		w.run("tenantset", "render", "set.yaml", "--out=out", "--check")
	}
}

func TestTreeSurvivesAKillAndAFailedWrite(t *testing.T) {
	if runtime.GOOS == "windows" {
		testenv.Lacks(t, "needs a shell's ulimit")
	}
	w := workspace{t, t.TempDir()}
	var tenants []string
	for i := range 40 {
		tenants = append(tenants, fmt.Sprint("t", i))
	}
	w.describe("", tenants...)
	w.run("tenantset", "render", "set.yaml", "--out=out")
	w.describe("platform: OpenShift", tenants...)
	w.run("tenantset", "render", "set.yaml", "--out=wanted")
	old, wanted := w.files("out"), w.files("wanted")

	// A limit on a file's size fails a write half way, as a full disk does.
	output, err := w.command("sh", "-c", "ulimit -f 4; exec tenantset render set.yaml --out=out").CombinedOutput()
	if err == nil || !strings.Contains(string(output), "cannot be written") || !cmp.Equal(old, w.files("out")) {
		t.Errorf("want a failure that changes nothing, got %v: %s", err, output)
	}

	render := w.command("tenantset", "render", "set.yaml", "--out=out")
	if err := render.Start(); err != nil {
		t.Fatal(err)
	}
	ended := make(chan error, 1)
	go func() { ended <- render.Wait() }()
	for len(ended) == 0 {
		if _, err := os.Stat(filepath.Join(w.dir, "out", ".tenantset-staging")); err == nil {
			_ = render.Process.Kill() // It may have just ended.
		}
		time.Sleep(time.Millisecond)
	}
	now := w.files("out")
	for file := range old {
		if now[file] != old[file] && now[file] != wanted[file] {
			t.Errorf("%s is half written", file)
		}
	}
	w.run("tenantset", "render", "set.yaml", "--out=out")
	if !cmp.Equal(wanted, w.files("out")) {
		t.Error("the next run did not repair the tree")
	}
}
