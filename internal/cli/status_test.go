package cli_test

import (
	"bufio"
	"context"
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/creack/pty"

	"tenantset.dev/tenantset/internal/cli"
	"tenantset.dev/tenantset/internal/testenv"
	"tenantset.dev/tenantset/internal/testenv/mockapi"
)

// onCluster runs a command line, and checks its exit code and that what it prints has some parts.
func onCluster(t *testing.T, kubeconfig, line, stdin string, code int, parts ...string) (stdout string) {
	t.Helper()
	var out, errOut strings.Builder
	words := strings.Fields(strings.ReplaceAll(line, "FIXTURES", filepath.Join(testenv.Root(t), "fixtures")))
	// The line's own flags come later, and so win.
	args := append([]string{words[0], "--kubeconfig", kubeconfig}, words[1:]...)
	got := cli.Run(t.Context(), args, strings.NewReader(stdin), &out, &errOut)
	for _, part := range parts {
		if got != code || !strings.Contains(out.String()+errOut.String(), part) {
			t.Errorf("%s: want exit %d and %q, got %d\n%s%s", line, code, part, got, &out, &errOut)
		}
	}
	return out.String()
}

func TestStatusExitCodes(t *testing.T) {
	server := mockapi.Start(t)
	onCluster(t, server.Kubeconfig, "status FIXTURES/smallest", "", 1, "install the CRDs of cert-manager", "not applied")
	shared := onCluster(t, server.Kubeconfig, "status FIXTURES/smallest --only shared --format json", "", 1, `"Missing"`)
	if !json.Valid([]byte(shared)) {
		t.Errorf("got no JSON: %s", shared)
	}
	var output strings.Builder
	render := []string{"render", testenv.Root(t) + "/fixtures/smallest", "--only=shared"}
	cli.Run(t.Context(), render, nil, &output, &output)
	server.Put(output.String())
	onCluster(t, server.Kubeconfig, "status FIXTURES/smallest --only shared", "", 0, "is ready")
	server.Fail("/namespaces", http.StatusForbidden)
	onCluster(t, server.Kubeconfig, "status FIXTURES/smallest --only shared --format json --wait 1h", "", 2,
		`"result": "CannotTell"`, "error: cannot list namespaces")
}

func TestBadFlagsReachNoCluster(t *testing.T) {
	server := mockapi.Start(t)
	// If an empty --kubeconfig were let through, this would be the next in line.
	t.Setenv("KUBECONFIG", server.Kubeconfig)
	for line, want := range map[string]string{
		"status":                                       "status takes PATH",
		"status FIXTURES/smallest --kubeconfig=":       "--kubeconfig is empty",
		"status FIXTURES/smallest --context=":          "--context is empty",
		"status FIXTURES/smallest --context=other":     `there is no context "other"`,
		"status FIXTURES/smallest --only=":             "--only is empty",
		"status FIXTURES/smallest --only=frad":         `there is no unit "frad"`,
		"status FIXTURES/smallest --wait=5":            "missing unit in duration",
		"status FIXTURES/smallest --wait=-1s":          "--wait is negative",
		"status FIXTURES/smallest --request-timeout=0": "must be above zero",
		"status FIXTURES/company":                      "--cluster",
		"status FIXTURES/invalid-fields":               "tenantset.yaml:",
		"audit FIXTURES/smallest":                      "add --live",
		"audit --live --exclude=a":                     "there is no PATH",
		"audit --live --cluster=prod":                  "choose a running one with --context",
		"audit --live FIXTURES/company":                "choose one with --cluster",
		"reach --live --from=a":                        "--port",
		"import --live a.yaml b.yaml":                  "import takes PATH",
		"import --live absent.yaml":                    "absent.yaml",
	} {
		onCluster(t, server.Kubeconfig, line, "", 2, want)
		if requests := server.Requests(); len(requests) > 0 {
			t.Errorf("%s sent %d requests", line, len(requests))
		}
	}
}

func TestWaitShowsProgressOnATerminal(t *testing.T) {
	screen, terminal, err := pty.Open()
	if err != nil {
		testenv.Lacks(t, "no pseudo-terminal: %v", err)
	}
	defer screen.Close()
	t.Setenv("TERM", "xterm")
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	args := []string{
		"status", testenv.Root(t) + "/fixtures/smallest", "--wait=1m", "--kubeconfig", mockapi.Start(t).Kubeconfig,
	}
	go func() {
		defer terminal.Close()
		cli.Run(ctx, args, nil, new(strings.Builder), terminal)
	}()
	shown := false
	for lines := bufio.NewReader(screen); err == nil; {
		var line string
		if line, err = lines.ReadString('\r'); strings.Contains(line, "0 of 1 tenant ready") {
			shown = true
			interrupt()
		}
	}
	if !shown {
		t.Error("the terminal never showed how many tenants are ready")
	}
}

func TestLiveImportsWhatTheDumpDoes(t *testing.T) {
	path := filepath.Join(testenv.Root(t), "fixtures", "import", "dump.yaml")
	dump, err := os.ReadFile(path)
	testenv.Must(t, err)
	server := mockapi.Start(t)
	server.Put(string(dump))
	var want strings.Builder
	cli.Run(t.Context(), []string{"import", path}, nil, &want, new(strings.Builder))
	for line, stdin := range map[string]string{"import --live": "", "import --live -": server.Print("Secret")} {
		if got := onCluster(t, server.Kubeconfig, line, stdin, 0, "kind: TenantSet"); got != want.String() {
			t.Errorf("%s gives\n%s\nwant\n%s", line, got, &want)
		}
	}
	server.Fail("/rolebindings", http.StatusForbidden)
	for _, line := range []string{"import --live", "audit --live", "reach --live --from a --to b --port 80"} {
		if got := onCluster(t, server.Kubeconfig, line, "", 2, "cannot list rolebindings"); got != "" {
			t.Errorf("%s printed %s", line, got)
		}
	}
}

func TestLiveAuditTellsTheRulesOfOnePolicyApart(t *testing.T) {
	server := mockapi.Start(t)
	server.Put(`
- {apiVersion: v1, kind: Namespace, metadata: {name: a}}
- {apiVersion: v1, kind: Namespace, metadata: {name: b}}
- apiVersion: networking.k8s.io/v1
  kind: NetworkPolicy
  metadata: {name: open, namespace: a}
  spec: {podSelector: {}, ingress: [{ports: [{port: 8033}]}, {ports: [{port: 9000}]}]}`)
	onCluster(t, server.Kubeconfig, "audit --live --tenants a,b --format json", "", 1,
		"rule 1 of NetworkPolicy a/open", "rule 2 of NetworkPolicy a/open")
}
