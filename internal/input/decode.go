package input

import (
	"cmp"
	"slices"
	"sync"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// tenantsPerDecoder is how many tenants one goroutine decodes.
const tenantsPerDecoder = 500

// decodeSet decodes a TenantSet that has passed the schema. The tenants are nearly all of a large one,
// and are decoded in parallel.
func decodeSet(checked *yaml.Node, set *v1alpha1.TenantSet) error {
	entries, rest := manifest.Items(checked, "spec", "tenants"), withoutKeys(checked)
	if spec := manifest.Get(rest, "spec"); spec != nil {
		manifest.Set(rest, withoutKeys(spec, "tenants"), "spec")
	}
	if err := manifest.Decode(rest, set); err != nil {
		return err
	}
	set.Spec.Tenants = make([]v1alpha1.Tenant, len(entries))
	parts := slices.Collect(slices.Chunk(set.Spec.Tenants, tenantsPerDecoder))
	errs := make([]error, len(parts))
	var decoders sync.WaitGroup
	for i, part := range parts {
		list := manifest.List(entries[i*tenantsPerDecoder:][:len(part)]...)
		// encoding/json fills a slice that is long enough in place.
		decoders.Go(func() { errs[i] = manifest.Decode(list, &part) })
	}
	decoders.Wait()
	return cmp.Or(errs...)
}
