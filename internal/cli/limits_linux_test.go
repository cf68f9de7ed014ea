package cli_test

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"tenantset.dev/tenantset/internal/testenv"
)

// caps allow 1 GB of memory and 30 seconds of processor time, which a busy machine does not use up.
const caps = `ulimit -d 976562 && ulimit -t 30 && exec tenantset "$@"`

func wantRefusalUnderCaps(t *testing.T, dir string, stdin io.Reader, commandLine, message string) {
	t.Helper()
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), "sh", append([]string{"-c", caps, "sh"}, strings.Fields(commandLine)...)...)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = dir, stdin, &stdout, &stderr
	err := cmd.Run()
	if cmd.ProcessState.ExitCode() != 2 || stdout.Len() > 0 || !strings.Contains(stderr.String(), message) {
		t.Errorf("tenantset %s: %v, %d bytes of output, want an error with %q:\n%.600s",
			commandLine, err, stdout.Len(), message, stderr.String())
	}
}

func repeated(count int, format string) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, format, i)
	}
	return text.String()
}

// tenantsWith returns tenants that each have so many namespaces.
func tenantsWith(tenants, namespaces int) string {
	var text strings.Builder
	for i := range tenants {
		fmt.Fprintf(&text, "  - {name: t%d, namespaces: [%s]}\n", i, repeated(namespaces, fmt.Sprintf("{name: n%dx%%d},", i)))
	}
	return "  tenants:\n" + text.String()
}

const smallHead = "apiVersion: tenantset.dev/v1alpha1\nkind: TenantSet\nmetadata: {name: ml}\n" +
	"spec:\n  operators: [{name: kserve}]\n"

func TestInputPastALimitIsRefusedUnderCaps(t *testing.T) {
	const validate, audit = "validate set.yaml", "audit set.yaml"
	annotated := "  defaults: {namespaceAnnotations: {note: " + strings.Repeat("x", 200_000) + "}}\n"
	patched := "  defaults: {patches: [{target: {kind: NetworkPolicy}, patch: '{metadata: {annotations: {note: " +
		strings.Repeat("x", 200_000) + "}}}'}]}\n"
	everyCommand := []string{
		validate, audit, "render set.yaml --out tree", "render set.yaml --only shared", "describe set.yaml",
		"diff set.yaml set.yaml",
	}
	for name, c := range map[string]struct {
		spec, message string
		commands      []string
	}{
		"bytes":   {"#" + strings.Repeat("x", 16<<20), "larger than 16 MiB", []string{validate}},
		"tenants": {"  tenants:\n" + repeated(50_001, "  - name: t%d\n"), "the limit is 50000", everyCommand},
		"values": {
			"  tenants: [" + strings.Repeat("a,", 7<<20) + "]", "keys and values, and the limit is 2500000", everyCommand,
		},
		"namespaces of a tenant": {tenantsWith(1, 1001), "the limit is 1000", []string{validate}},
		"namespaces of the set": {
			tenantsWith(700, 1000), "700000 namespaces in all, and the limit is 100000", []string{validate, audit},
		},
		"nesting": {"  tenants: " + strings.Repeat("[", 300) + strings.Repeat("]", 300), "200 levels", []string{validate}},
		"aliases": {
			"  a: &a [" + strings.Repeat("x,", 2000) + "]\n  b: [" + strings.Repeat("*a,", 2000) + "]", "aliases expand",
			[]string{validate},
		},
		"output": {annotated + tenantsWith(110, 100), "larger than the limit of 2048 MiB", everyCommand},
		"output of a tenant": {
			annotated + tenantsWith(1, 1000), "tenant t0 would be larger than the limit of 128 MiB", []string{validate},
		},
		"output of a tenant, through a patch": {
			patched + tenantsWith(1, 1000), "larger than the limit of 128 MiB", []string{validate},
		},
		"output, through a patch": {
			patched + tenantsWith(12_000, 1), "larger than the limit of 2048 MiB", []string{validate},
		},
		"output of a tenant, through objects": {
			"  defaults: {objects: [{apiVersion: v1, kind: ConfigMap, metadata: {name: big}, data: {a: " +
				strings.Repeat("x", 900_000) + "}}]}\n" + tenantsWith(1, 1000),
			"larger than the limit of 128 MiB", []string{validate},
		},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			testenv.Must(t, os.WriteFile(filepath.Join(dir, "set.yaml"), []byte(smallHead+c.spec), 0o600))
			for _, command := range c.commands {
				wantRefusalUnderCaps(t, dir, nil, command, c.message)
			}
		})
	}
}

func TestAnEndlessStandardInputIsRefusedUnderCaps(t *testing.T) {
	for command, limit := range map[string]int{
		"validate -": 16, "render -": 16, "describe -": 16, "diff . -": 16, "audit -": 512, "import -": 512, "": 512,
	} {
		endless, err := os.Open("/dev/zero")
		testenv.Must(t, err)
		wantRefusalUnderCaps(t, t.TempDir(), endless, command, fmt.Sprintf("is larger than %d MiB", limit))
		testenv.Must(t, endless.Close())
	}
}

func TestASourceOrADumpWithTooManyValuesIsRefusedUnderCaps(t *testing.T) {
	object := func(name string, values int) string {
		return "{apiVersion: example.com/v1, kind: Widget, metadata: {name: " + name + "}, spec: [" +
			strings.Repeat("a,", values) + "]}\n"
	}
	set := func(source string) string {
		return strings.Replace(smallHead, "{name: kserve}", "{name: w, watch: {env: NS}, source: "+source+"}", 1) +
			"  tenants: [{name: red}]\n"
	}
	dir, dump := t.TempDir(), object("a", 11_000_000)
	testenv.Must(t, os.Mkdir(filepath.Join(dir, "built"), 0o700))
	testenv.Must(t, os.Mkdir(filepath.Join(dir, "plain"), 0o700))
	for name, text := range map[string]string{
		"dump.yaml": dump, "stream.yaml": strings.Repeat("---\n"+object("a", 9_000_000), 6),
		"file.yaml": set("dump.yaml"), "large.yaml": set("stream.yaml"), "built.yaml": set("built"),
		"plain.yaml": set("plain"), "built/kustomization.yaml": "resources: [../dump.yaml]\n",
		"plain/a.yaml": object("a", 100_000), "plain/b.yaml": object("b", 1_950_000),
	} {
		testenv.Must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	const ofSource, ofDocument = "the limit is 2000000", "more than 10000000 keys and values"
	for command, message := range map[string]string{
		"validate file.yaml": ofSource, "render built.yaml": ofSource, "describe plain.yaml": ofSource,
		"validate large.yaml": "larger than 64 MiB", "audit stream.yaml": "more than 50000000 keys and values",
		"audit dump.yaml": ofDocument, "import -": ofDocument, "": ofDocument,
		"reach dump.yaml --from a --to b --port 80": ofDocument,
	} {
		wantRefusalUnderCaps(t, dir, strings.NewReader(dump), command, message)
	}
}

func TestAHostsTenantSetHasTheSameLimitOnValues(t *testing.T) {
	config := strings.ReplaceAll("\n"+smallHead+"  tenants: ["+strings.Repeat("a,", 7<<20)+"]", "\n", "\n  ")
	list := "apiVersion: config.kubernetes.io/v1\nkind: ResourceList\nitems: []\nfunctionConfig:" + config
	wantRefusalUnderCaps(t, t.TempDir(), strings.NewReader(list), "", "the limit is 2500000")
}
