package fleet

import (
	"sync"

	"tenantset.dev/tenantset/internal/diag"
)

// resolvedEntry is what became of one entry of spec.tenants.
type resolvedEntry struct {
	at       *diag.Path
	problems diag.Problems
	// tenant is nil if the list of clusters at offClusterAt leaves this cluster out.
	tenant       *ResolvedTenant
	offClusterAt *diag.Path
}

// entriesPerGoroutine is enough work to be worth a goroutine.
const entriesPerGoroutine = 256

// resolveEntries resolves the entries in parallel. No tenant depends on another, so this only reads the fleet.
func (r *resolver) resolveEntries() []resolvedEntry {
	entries, listAt := r.fleet.Spec.Tenants, diag.Spec("tenants")
	results := make([]resolvedEntry, len(entries))
	var running sync.WaitGroup
	for start := 0; start < len(entries); start += entriesPerGoroutine {
		running.Go(func() {
			own := &resolver{fleet: r.fleet, builtins: r.builtins, shared: r.shared}
			for i := start; i < min(start+entriesPerGoroutine, len(entries)); i++ {
				result := &results[i]
				result.at, own.Problems = listAt.Index(i), nil
				var layers Layers
				if layers, result.offClusterAt = own.tenantLayers(i, result.at); layers != nil {
					result.tenant = own.resolveTenant(&entries[i], layers, result.at)
				}
				result.problems = own.Problems
			}
		})
	}
	running.Wait()
	return results
}
