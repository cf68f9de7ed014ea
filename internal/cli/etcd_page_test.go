package cli_test

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tenantset.dev/tenantset/internal/cli"
	"tenantset.dev/tenantset/internal/testenv"
)

func TestTheManualsEtcdConnectionIsRendered(t *testing.T) {
	t.Chdir(testenv.Root(t))
	page, err := os.ReadFile(filepath.Join("docs", "how-to", "etcd-credentials.md"))
	testenv.Must(t, err)
	blocks := blocksOf(string(page))
	i := slices.IndexFunc(blocks, func(b block) bool { return b.coveredBy == t.Name() })
	if i < 0 {
		t.Fatal("the page has no block for this test")
	}
	var shown, stdout, stderr bytes.Buffer
	testenv.Must(t, json.Compact(&shown, []byte(blocks[i].text)))
	cli.Run(t.Context(), []string{"render", "fixtures/etcd-placement", "--only", "fraud"}, nil, &stdout, &stderr)
	if !strings.Contains(stdout.String(), "etcd_connection: "+base64.StdEncoding.EncodeToString(shown.Bytes())) {
		t.Errorf("the Secret does not hold %s\n%s", &shown, &stderr)
	}
}
