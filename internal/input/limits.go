package input

import (
	"bytes"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// Limits on a TenantSet, far above any cluster's.
const (
	MaxTenants      = 50_000
	MaxTenantSetMiB = 16

	maxNamespaces         = 100_000
	maxNamespacesOfTenant = 1_000
)

func tooManyTenants(count int) diag.Problem {
	return diag.Errorf(diag.Spec("tenants"), "split them into several TenantSets",
		"has %d tenants, and the limit is %d", count, MaxTenants)
}

func tooManyNamespaces(count int) diag.Problem {
	return diag.Errorf(diag.Spec("tenants"), "split the tenants among several TenantSets",
		"have %d namespaces in all, and the limit is %d", count, maxNamespaces)
}

// checkCounts comes before anything is resolved, since each of a tenant's fences names all of its namespaces.
func checkCounts(set *yaml.Node) diag.Problems {
	tenants := manifest.Items(set, "spec", "tenants")
	if len(tenants) > MaxTenants {
		return diag.Problems{tooManyTenants(len(tenants))}
	}
	var found diag.Collector
	total := 0
	for i, tenant := range tenants {
		count := len(manifest.Items(tenant, "namespaces"))
		if total += max(count, 1); count > maxNamespacesOfTenant {
			found.Fail(diag.Spec("tenants").Index(i).Child("namespaces"),
				"split them among several tenants", "has %d namespaces, and the limit is %d", count, maxNamespacesOfTenant)
		}
	}
	if total > maxNamespaces {
		found.Add(tooManyNamespaces(total))
	}
	return found.Problems
}

// CheckLimits refuses a file whose TenantSet has too many tenants, namespaces or values, by its
// text alone: parsing a million entries to count them would take seconds.
// Decode counts the tenants and namespaces too, however they are written.
func CheckLimits(file string, data []byte) error {
	const shortestEntry = len("{name: a},")
	if len(data) < MaxTenants*shortestEntry {
		return nil
	}
	text, _ := manifest.Normalize(data) // the parser reports text that is neither UTF-8 nor UTF-16
	if !bytes.Contains(text, []byte(v1alpha1.TenantSetKind)) {
		return nil
	}
	_, block, _ := bytes.Cut(text, []byte(" tenants:\n"))
	count := countBlockEntries(block)
	for _, key := range []string{`tenants: [`, `"tenants":[`, `"tenants": [`} {
		_, flow, _ := bytes.Cut(text, []byte(key))
		count = max(count, countFlowEntries(flow))
	}
	var problem diag.Problem
	switch set := tenantSetText(text); {
	case count > MaxTenants:
		problem = tooManyTenants(count)
	case manifest.CountValues(set) > maxValues:
		return checkValueCount(file, manifest.CountValues(set))
	case countNamespaces(set) > maxNamespaces:
		problem = tooManyNamespaces(countNamespaces(set))
	default:
		return nil
	}
	problem.File = file
	return problem
}

// countNamespaces counts the entries of every list of that name.
func countNamespaces(set []byte) (count int) {
	for after := range bytes.SplitSeq(set, []byte("namespaces")) {
		value, isKey := bytes.CutPrefix(bytes.TrimPrefix(after, []byte(`"`)), []byte(":"))
		if flow, isFlow := bytes.CutPrefix(bytes.TrimSpace(value), []byte("[")); isKey && isFlow {
			count += countFlowEntries(flow)
		} else if isKey {
			count += countBlockEntries(value)
		}
	}
	return count
}

// countBlockEntries counts the entries of the list with which the text begins.
func countBlockEntries(list []byte) int {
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
	return count
}

// countFlowEntries counts the mappings of a list in JSON or flow style, from after its opening bracket.
func countFlowEntries(list []byte) int {
	count, depth, quoted := 0, 0, false
	for i := 0; i < len(list) && depth >= 0; i++ {
		switch character := list[i]; {
		case quoted && character == '\\':
			i++
		case character == '"':
			quoted = !quoted
		case quoted:
		case character == '{' && depth == 0:
			count, depth = count+1, 1
		case character == '{', character == '[':
			depth++
		case character == '}', character == ']':
			depth--
		}
	}
	return count
}
