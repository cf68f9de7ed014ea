package cli_test

import (
	"bytes"
	"testing"

	"pgregory.net/rapid"

	"tenantset.dev/tenantset/internal/cli"
	"tenantset.dev/tenantset/internal/testenv/randomset"
)

func TestDiffOfRandomSetsAgreesWithRender(t *testing.T) {
	randomset.Check(t, 5, func(rt *rapid.T) {
		run := func(args ...string) (int, string) {
			var stdout, stderr bytes.Buffer
			code := cli.Run(t.Context(), args, nil, &stdout, &stderr)
			if code == 2 {
				rt.Fatalf("%v: %s", args, &stderr)
			}
			return code, stdout.String()
		}
		var paths, outputs [2]string
		for i, name := range []string{"old", "new"} {
			paths[i] = randomset.Write(rt, t.TempDir(), randomset.Set().Draw(rt, name))
			_, outputs[i] = run("render", paths[i])
		}
		run("describe", paths[0])
		if code, report := run("diff", paths[0], paths[0]); code != 0 {
			rt.Fatalf("a set differs from itself:\n%s", report)
		}
		if code, _ := run("diff", paths[0], paths[1]); code == 0 && outputs[0] != outputs[1] {
			rt.Fatal("the renders differ, and diff found nothing")
		}
	})
}
