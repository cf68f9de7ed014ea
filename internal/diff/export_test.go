package diff

import "tenantset.dev/tenantset/internal/manifest"

// CompareObjects is Compare without the guards and the audit.
func CompareObjects(before, after Side) (*Report, error) {
	r := newReport(before, after)
	return r, r.compareUnits(func(string, *manifest.Unit) {})
}
