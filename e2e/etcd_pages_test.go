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

// etcdPage runs the commands of a page in docs/, against servers of the test's own.
type etcdPage struct {
	text  string
	shell harness.Command
}

func etcdOpenPage(t *testing.T, name string, server *etcdServer, env ...string) etcdPage {
	t.Helper()
	dir := t.TempDir()
	harness.Must(t, os.Symlink(filepath.Join(testenv.Root(t), "fixtures"), filepath.Join(dir, "fixtures")))
	path := []string{filepath.Dir(suite.Binary(t)), filepath.Dir(harness.Program(t, "kubectl")), os.Getenv("PATH")}
	return etcdPage{
		text: testenv.ManualPage(t, name),
		shell: harness.Command{Dir: dir, Env: append([]string{
			"PATH=" + strings.Join(path, ":"), "ETCD=" + server.Endpoints[0], "ADMIN=" + server.adminDir,
			"KUBECONFIG=" + os.DevNull, "KUBECACHEDIR=" + t.TempDir(),
		}, env...)},
	}
}

var etcdPageBlock = regexp.MustCompile("(?s)```sh\n(.*?)```\n(?:\n```text\n(.*?)```)?")

// run runs the sh blocks under a heading, and looks for the lines of the text block below each.
func (p etcdPage) run(t *testing.T, heading string) {
	t.Helper()
	_, section, _ := strings.Cut(p.text, "\n## "+heading)
	section, _, _ = strings.Cut(section, "\n## ")
	blocks := etcdPageBlock.FindAllStringSubmatch(section, -1)
	if len(blocks) == 0 {
		t.Fatalf("there are no commands under %q", heading)
	}
	for _, block := range blocks {
		output := p.shell.Output(t, "bash", "-euo", "pipefail", "-c", block[1])
		for want := range strings.SplitSeq(block[2], "...\n") {
			if !strings.Contains(output, want) {
				t.Errorf("%s: the page shows\n%s\nand the output is\n%s", heading, want, output)
			}
		}
	}
}

func TestEtcdCommandsPage(t *testing.T) {
	t.Parallel()
	page := etcdOpenPage(t, "etcd-commands.md", etcdStartWithAuth(t, suite.EtcdPrograms(t)["3.7"], 1))
	for _, heading := range []string{"apply", "verify", "revoke", "snapshot and defragment"} {
		page.run(t, heading)
	}
}
