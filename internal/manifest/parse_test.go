package manifest_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/manifest"
)

const clean = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\ndata:\n  name: a\n  text: |\n    é\n    /\n"

func utf16(t *testing.T, order unicode.Endianness, mark unicode.BOMPolicy, text string) string {
	t.Helper()
	encoded, err := unicode.UTF16(order, mark).NewEncoder().String(text)
	if err != nil {
		t.Fatal(err)
	}
	return encoded
}

func TestEveryWayOfSavingReadsAlike(t *testing.T) {
	const asJSON = `{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"a"},"data":{"name":"a","text":"é\n/\n"}}`
	crlf := strings.ReplaceAll(clean, "\n", "\r\n")
	for name, text := range map[string]string{
		"clean":           clean,
		"BOM":             "\uFEFF" + clean,
		"CRLF":            crlf,
		"CR":              strings.ReplaceAll(clean, "\n", "\r"),
		"PowerShell":      utf16(t, unicode.LittleEndian, unicode.UseBOM, crlf),
		"UTF-16 BE":       utf16(t, unicode.BigEndian, unicode.UseBOM, clean),
		"UTF-16, no mark": utf16(t, unicode.LittleEndian, unicode.IgnoreBOM, clean),
		"JSON":            asJSON,
		"JSON with tabs":  strings.NewReplacer(",", ",\n\t", "/", `\/`, "é", `\u00e9`).Replace(asJSON),
		"comments":        "# first\n" + strings.Replace(clean, "\n", " # more\n", 2),
		"empty documents": "---\n---\n# nothing\n---\n" + clean + "---\n...\n",
		"joined by cat":   "\uFEFF---\n\uFEFF---\n" + clean,
		"merge key": "apiVersion: v1\nkind: ConfigMap\nmetadata: &m {name: a}\n" +
			"data: {name: a, <<: [*m, {name: b, text: \"é\\n/\\n\"}]}",
		"List":       "apiVersion: v1\nkind: List\nitems:\n- " + asJSON,
		"JSON array": "[" + asJSON + "]",
	} {
		t.Run(name, func(t *testing.T) {
			documents, err := manifest.Parse("in.yaml", []byte(text))
			if err != nil || len(documents) != 1 {
				t.Fatalf("%d documents, %v", len(documents), err)
			}
			if got, _ := manifest.AppendJSON(nil, documents[0].Object.YNode()); string(got) != asJSON {
				t.Errorf("got %s", got)
			}
		})
	}
}

func TestTypedListGivesItsItemsTheirKind(t *testing.T) {
	documents, err := manifest.Parse("",
		[]byte(`{"apiVersion": "apps/v1", "kind": "DeploymentList", "items": [{"metadata": {"name": "a"}}]}`))
	if err != nil {
		t.Fatal(err)
	}
	want := manifest.ID{Group: "apps", Kind: "Deployment", Name: "a"}
	if got := manifest.IDOf(documents[0].Object); got != want {
		t.Errorf("got %#v", got)
	}
}

func aliasBomb() string {
	var text strings.Builder
	text.WriteString("a0: &a0 [x, x, x, x, x, x, x, x, x]\n")
	for level := 1; level < 30; level++ {
		fmt.Fprintf(&text, "a%d: &a%[1]d [%s]\n", level, strings.Repeat(fmt.Sprintf("*a%d,", level-1), 9))
	}
	return text.String()
}

func TestRefusalsNameTheCause(t *testing.T) {
	for name, c := range map[string]struct{ text, want string }{
		"tab":             {"a:\n  b: 1\n\tc: 2\n", "in.yaml:3: is indented with a tab"},
		"no-break space":  {"a:\n  b: 1\n\u00a0 - c: 2\n  d: [\n", "in.yaml:3: is indented with a no-break space"},
		"after a key":     {"a:\u00a0b\nc: d\n", "in.yaml:1: has a no-break space after a key"},
		"Markdown":        {"```yaml\na: b\n```\n", "in.yaml:1: has a Markdown code fence"},
		"Latin-1":         {"a: \xe9\n", "is not UTF-8 or UTF-16 text"},
		"template":        {"a: {{ .Values.a }}\n", "render the template first"},
		"cut short":       {`{"a": [1,`, "is not valid YAML"},
		"merge of a text": {"a: {<<: b}\n", "merges something that is not a mapping"},
		"items":           {"kind: List\nitems: {a: b}\n", "items: is not a list"},
		"alias bomb":      {aliasBomb(), "aliases expand to more than"},
		"long alias": {"a: &a " + strings.Repeat("x", 1<<20) + "\nb: [" + strings.Repeat("*a,", 100) + "]",
			"aliases expand to more than"},
		"alias loop":      {"a: &a [*a]\n", "nests deeper than"},
		"deep YAML":       {"a: " + strings.Repeat("[", 300) + strings.Repeat("]", 300), "nests deeper than"},
		"deep JSON":       {strings.Repeat(`{"a":`, 300) + "1" + strings.Repeat("}", 300), "nests deeper than"},
		"endless nesting": {strings.Repeat("[", 100_000), "nests deeper than"},
	} {
		t.Run(name, func(t *testing.T) {
			if _, err := manifest.Parse("in.yaml", []byte(c.text)); err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %v, want %q", err, c.want)
			}
		})
	}
}

func TestAnUnquotedPasswordIsNotRepeatedAsAnAlias(t *testing.T) {
	_, err := manifest.Parse("in.yaml", []byte("a: &s3cret-old 1\nb: *s3cret-old\npassword: *s3cret\n"))
	if err == nil || strings.Contains(err.Error(), "s3cret") ||
		!strings.HasPrefix(err.Error(), "in.yaml:3: has an alias") {
		t.Errorf("got %v", err)
	}
}

func TestReadReportsEveryBadFileOfAFolder(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{
		"a.yaml": clean, "b.YML": "[", "c.json": "{", ".hidden.yaml": "[", "notes.txt": "[",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	_, err := manifest.Read(dir, nil)
	problems := diag.ProblemsOf(err)
	if len(problems) != 2 || filepath.Base(problems[0].File) != "b.YML" || filepath.Base(problems[1].File) != "c.json" {
		t.Errorf("got %v", err)
	}
}

func TestStreamPastTheLimitIsRefused(t *testing.T) {
	const limit = 1 << 20
	if _, err := manifest.ReadAll("in", strings.NewReader(strings.Repeat("x", limit)), limit); err != nil {
		t.Errorf("at the limit: %v", err)
	}
	_, err := manifest.ReadAll("in", strings.NewReader(strings.Repeat("x", limit+1)), limit)
	if err == nil || !strings.Contains(err.Error(), "larger than 1 MiB") {
		t.Errorf("past the limit: %v", err)
	}
}

func TestTruncationKeepsLongNamesApart(t *testing.T) {
	long := strings.Repeat("a-", 40)
	first, second := manifest.TruncateWithHash(long+"1", 63), manifest.TruncateWithHash(long+"2", 63)
	if first == second || len(first) > 63 || strings.Contains(first, "--") {
		t.Errorf("got %s and %s", first, second)
	}
	if got := manifest.TruncateWithHash(long[:63], 63); got != long[:63] {
		t.Errorf("a name that fits became %s", got)
	}
}
