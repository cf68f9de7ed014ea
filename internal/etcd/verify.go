package etcd

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	clientv3 "go.etcd.io/etcd/client/v3"

	"tenantset.dev/tenantset/internal/fleet"
)

// The kinds of finding.
const (
	// Drift is a write that Apply would make, or a reason for which it would refuse.
	Drift = "drift"
	// Overlap is someone else's way to a tenant's keys.
	Overlap = "overlap"
	// Orphan is access that this owner gave to a namespace that it no longer has.
	Orphan = "orphan"
	// Unsafe is a server that does not keep tenants apart.
	Unsafe = "unsafe"
	// Leftover is keys that nothing uses. It is the one kind that is no fault.
	Leftover = "leftover"
)

// Finding is one difference between etcd and what is wanted of it.
type Finding struct {
	Kind string
	// Namespace is empty for a finding about the whole cluster.
	Namespace string
	Message   string
}

// Verify compares etcd with the tenants, and writes nothing.
func (s *Session) Verify(ctx context.Context, owner Owner, tenants []Tenant) ([]Finding, error) {
	var findings []Finding
	if !s.authEnabled {
		findings = append(findings, Finding{Kind: Unsafe, Message: authIsOff})
	}
	for _, unsafe := range s.unsafeServers(ctx) {
		findings = append(findings, Finding{Kind: Unsafe, Message: unsafe})
	}
	roles, err := s.readRoles(ctx)
	if err != nil {
		return nil, err
	}
	users, err := s.readUsers(ctx)
	if err != nil {
		return nil, err
	}
	holders := map[string][]string{}
	for _, user := range slices.Sorted(maps.Keys(users)) {
		for _, role := range users[user] {
			holders[role] = append(holders[role], user)
		}
	}
	// The planner gets no roles, so that a covering one is an overlap and hides no drift.
	run := applier{Session: s, owner: owner}
	for _, t := range tenants {
		steps, err := fetch(ctx, s, run.planner(t))
		if isRefusal(err) {
			findings = append(findings, Finding{Drift, t.Namespace, err.Error()})
		} else if err != nil {
			return nil, err
		}
		for _, step := range steps {
			findings = append(findings, Finding{Drift, t.Namespace, "still to do: " + step.what})
		}
		if !t.Retired {
			findings = append(findings, overlaps(t, roles, holders[t.user()])...)
		}
	}
	return findings, nil
}

func overlaps(t Tenant, roles roleTable, holders []string) []Finding {
	var findings []Finding
	for _, role := range roles.covering(t) {
		findings = append(findings,
			Finding{Overlap, t.Namespace, fmt.Sprintf("role %s reaches keys under %s/", role, t.Prefix)})
	}
	for _, user := range holders {
		if user != t.user() {
			findings = append(findings, Finding{Overlap, t.Namespace, fmt.Sprintf("user %s holds role %s", user, t.user())})
		}
	}
	return findings
}

// Orphans reports what the owner has in etcd beyond the namespaces that it has placed there.
func (s *Session) Orphans(ctx context.Context, owner Owner, placed []string) ([]Finding, error) {
	users, err := fetch(ctx, s, s.client.UserList)
	if err != nil {
		return nil, err
	}
	stored, err := fetch(ctx, s, func(ctx context.Context) (*clientv3.GetResponse, error) {
		return s.client.Get(ctx, byUser, clientv3.WithPrefix())
	})
	if err != nil {
		return nil, err
	}
	var findings []Finding
	recorded := map[string]bool{}
	for _, kv := range stored.Kvs {
		user := strings.TrimPrefix(string(kv.Key), byUser)
		recorded[user] = true
		r, err := decodeRecord(kv)
		if err != nil || !owner.holds(r) {
			// Verify reports an unreadable record where it is in a tenant's way.
			continue
		}
		unused := r.FormerPrefixes
		switch {
		case slices.Contains(placed, r.Namespace):
		case r.State != stateRetired || slices.Contains(users.Users, user):
			findings = append(findings, Finding{Orphan, r.Namespace, fmt.Sprintf(
				"is no longer placed here and was never revoked; run `tenantset etcd revoke "+
					"--cluster-id %s --set %s --namespace %s --prefix %s` with this etcd's --endpoints and --admin-dir",
				r.ClusterID, r.Set, r.Namespace, r.Prefix)})
		default:
			unused = append(unused, r.Prefix)
		}
		left, err := s.leftovers(ctx, r.Namespace, unused)
		if err != nil {
			return nil, err
		}
		findings = append(findings, left...)
	}
	for _, user := range users.Users {
		namespace, ok := strings.CutPrefix(user, fleet.EtcdUser(""))
		if ok && !recorded[user] && !slices.Contains(placed, namespace) {
			message := fmt.Sprintf("user %s has a tenant's name and no owner record; delete it in etcd if nothing uses it", user)
			findings = append(findings, Finding{Orphan, namespace, message})
		}
	}
	return findings, nil
}

func (s *Session) leftovers(ctx context.Context, namespace string, prefixes []string) ([]Finding, error) {
	var findings []Finding
	for _, prefix := range prefixes {
		held, err := fetch(ctx, s, func(ctx context.Context) (bool, error) { return s.holdsKeys(ctx, prefix) })
		if err != nil {
			return nil, err
		}
		if held {
			findings = append(findings,
				Finding{Leftover, namespace, fmt.Sprintf("no longer uses %s/, which still holds keys", prefix)})
		}
	}
	return findings, nil
}
