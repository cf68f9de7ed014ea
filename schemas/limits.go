package schemas

import (
	"bytes"
	"fmt"

	"tenantset.dev/tenantset/internal/manifest"
)

// Limits on a TenantSet, far above any cluster's.
const (
	MaxTenants      = 50_000
	MaxTenantSetMiB = 16
)

func tooManyTenants(count int) manifest.Problem {
	return manifest.Problem{
		Field:   "spec.tenants",
		Message: fmt.Sprintf("has %d tenants, and the limit is %d", count, MaxTenants),
		Remedy:  "split them into several TenantSets",
	}
}

// CheckTenantCount refuses a file whose list of tenants is too long, by its
// lines alone: parsing a million entries to count them would take seconds.
// Load counts them too, however they are written.
func CheckTenantCount(file string, data []byte) error {
	const shortestEntry = len("- name: a\n")
	if len(data) < MaxTenants*shortestEntry {
		return nil
	}
	text, _ := manifest.Normalize(data) // the parser reports text that is neither UTF-8 nor UTF-16
	_, list, _ := bytes.Cut(text, []byte(" tenants:\n"))
	count, depth := 0, -1
	for line := range bytes.Lines(list) {
		content := bytes.TrimLeft(line, " ")
		indent := len(line) - len(content)
		if len(content) == 0 || content[0] == '\n' || content[0] == '#' || count > 0 && indent > depth {
			continue
		}
		if !bytes.HasPrefix(content, []byte("- ")) || indent < depth {
			break
		}
		count, depth = count+1, indent
	}
	if count <= MaxTenants || !bytes.Contains(text, []byte(TenantSetKind)) {
		return nil
	}
	problem := tooManyTenants(count)
	problem.File = file
	return problem
}
