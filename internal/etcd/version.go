package etcd

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"tenantset.dev/tenantset/internal/fleet"
)

// unsafeServers describes each endpoint that lets a tenant past its grant. One
// that is down has no version to judge, and must not hold up the rest.
func (s *Session) unsafeServers(ctx context.Context) []string {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	unsafe := make([]string, len(s.config.Endpoints))
	var group sync.WaitGroup
	for i, endpoint := range s.config.Endpoints {
		group.Go(func() {
			if probe(ctx, s.config, endpoint) != nil {
				return
			}
			if status, err := s.client.Status(ctx, endpoint); err == nil && fleet.EtcdVersionIsUnsafe(status.Version) {
				unsafe[i] = fmt.Sprintf("%s runs etcd %s, in which a user can get past its grants; upgrade to %s",
					endpoint, status.Version, fleet.SafeEtcdVersions)
			}
		})
	}
	group.Wait()
	return slices.DeleteFunc(unsafe, func(text string) bool { return text == "" })
}
