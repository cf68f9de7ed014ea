package cli_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tenantset.dev/tenantset/internal/cli"
	"tenantset.dev/tenantset/internal/etcd/etcdtest"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/testenv"
)

// TestDocsTroubleshootingQuotesRealMessages makes the mistakes that the page is about. Each text block of the page must
// be part of one message that results, with "..." for what it leaves out.
func TestDocsTroubleshootingQuotesRealMessages(t *testing.T) {
	t.Parallel()
	messages := slices.Concat(inputMessages(t), treeMessages(t), etcdMessages(t), guardrailMessages(t))
	quotes := 0
	for _, block := range blocksOf(testenv.ManualPage(t, "troubleshooting.md")) {
		if block.language != "text" || block.coveredBy != "" {
			continue
		}
		quotes++
		if !slices.ContainsFunc(messages, func(message string) bool { return isQuoteOf(block.text, message) }) {
			t.Errorf("troubleshooting.md:%d: no mistake gives the message %s", block.line, block.text)
		}
	}
	if quotes == 0 {
		t.Error("the page quotes no message")
	}
	if t.Failed() {
		t.Logf("the messages are:\n%s", strings.Join(messages, "\n"))
	}
}

func isQuoteOf(quote, message string) bool {
	for part := range strings.SplitSeq(strings.Join(strings.Fields(quote), " "), "...") {
		var found bool
		if _, message, found = strings.Cut(message, part); !found {
			return false
		}
	}
	return true
}

// linesOfRun runs tenantset, checks its exit code, and returns the lines that it prints.
func linesOfRun(t *testing.T, wantCode int, stdin string, args ...string) []string {
	t.Helper()
	var output strings.Builder
	if code := cli.Run(t.Context(), args, strings.NewReader(stdin), &output, &output); code != wantCode {
		t.Fatalf("%v: exit %d, want %d:\n%s", args, code, wantCode, &output)
	}
	return strings.Split(strings.TrimSpace(output.String()), "\n")
}

func inputMessages(t *testing.T) []string {
	fixtures := filepath.Join(testenv.Root(t), "fixtures")
	return slices.Concat(
		linesOfRun(t, 2, "", "validate", filepath.Join(fixtures, "invalid-fields")),
		linesOfRun(t, 2, "", "validate", filepath.Join(fixtures, "invalid-references")),
	)
}

func treeMessages(t *testing.T) []string {
	const set = `apiVersion: tenantset.dev/v1alpha1
kind: TenantSet
metadata: {name: ml}
spec:
  images: {tenantset: "registry.example.com/tenantset:v1"}
  operators: [{name: modelmesh}]
  tenants:
    - name: fraud
`
	const search, ads = "    - name: search\n", "    - name: ads\n"
	const managed = "  etcd: [{name: main, managed: {}, restart: Reloader}]\n"
	tree := t.TempDir()
	linesOfRun(t, 0, set+search, "render", "-", "--out", tree)
	messages := slices.Concat(
		linesOfRun(t, 2, set, "render", "-", "--out", tree),
		linesOfRun(t, 2, set+search+managed, "render", "-", "--out", tree),
		linesOfRun(t, 1, set+search+ads, "render", "-", "--out", tree, "--check"),
	)
	folder := filepath.Join(tree, "tenants", "ads")
	testenv.Must(t, os.Mkdir(folder, 0o700))
	testenv.Must(t, os.WriteFile(filepath.Join(folder, "kustomization.yaml"), []byte("resources: []\n"), 0o600))
	return append(messages, linesOfRun(t, 2, set+search+ads, "render", "-", "--out", tree)...)
}

// guardrailMessages returns the texts of the rendered policies. The end-to-end tests see the API server send them.
func guardrailMessages(t *testing.T) []string {
	output := linesOfRun(t, 0, "", "render", filepath.Join(testenv.Root(t), "fixtures", "llm-gpus"), "--only", "shared")
	documents, err := manifest.Parse("output", []byte(strings.Join(output, "\n")))
	testenv.Must(t, err)
	var messages []string
	for _, document := range documents {
		for _, validation := range manifest.Items(document.Object.YNode(), "spec", "validations") {
			message := manifest.Text(validation, "message") + manifest.Text(validation, "messageExpression")
			messages = append(messages, strings.Join(strings.Fields(message), " "))
		}
	}
	return messages
}

func etcdMessages(t *testing.T) []string {
	server, open := etcdtest.Start(t, etcdtest.Options{}), etcdtest.Start(t, etcdtest.Options{AuthOff: true})
	asAJob := func(wantCode int, endpoints, admin *etcdtest.Cluster, flags ...string) []string {
		return linesOfRun(t, wantCode, "", append([]string{
			"etcd", "apply", "--endpoints", endpoints.Endpoints[0], "--admin-dir", admin.SecretDir(t, "root"),
			"--set", "ml", "--namespace", "fraud", "--prefix", "tenants/fraud",
		}, flags...)...)
	}
	_, err := server.Root.Put(t.Context(), "tenants/fraud/model", "from an earlier install")
	testenv.Must(t, err)
	return slices.Concat(
		asAJob(2, server, open, "--cluster-id", "prod"),
		asAJob(2, open, open, "--cluster-id", "prod"),
		asAJob(2, server, server, "--cluster-id", "prod"),
		asAJob(0, server, server, "--cluster-id", "prod", "--adopt"),
		asAJob(2, server, server, "--cluster-id", "dev"),
	)
}
