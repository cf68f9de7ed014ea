package patch

import (
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/manifest"
)

// checkSize refuses patches that would add more than a unit may hold, before the time and memory for that are spent.
func (l *List) checkSize(objects []*yaml.RNode) diag.Problems {
	const limit = manifest.MaxUnitMiB << 20
	if l.textSize*int64(len(objects)) <= limit {
		return nil
	}
	var added int64
	for _, patch := range l.patches {
		for _, object := range objects {
			if content := patch.contentFor(object); content != nil {
				added += manifest.Size(content)
			}
		}
		if added > limit {
			// They were not tried, so none is to be reported as matching nothing.
			l.patches = nil
			return diag.Problems{diag.Errorf(patch.at, "shorten the patch or narrow its target",
				"would make a tenant's output larger than the limit of %d MiB", manifest.MaxUnitMiB)}
		}
	}
	return nil
}
