package etcd

import (
	"context"

	clientv3 "go.etcd.io/etcd/client/v3"
)

// planRevoke takes a retired tenant's access away. The record goes last, if at
// all, because only the record shows that the user is ours to delete.
func (a applier) planRevoke(ctx context.Context, t Tenant, found *state) (plan, error) {
	if err := a.checkUser(t, found); err != nil {
		return nil, err
	}
	was := found.record(t)
	if was == nil {
		return nil, a.checkUnowned(ctx, t, found)
	}
	release := a.options.Release || a.options.DeleteKeys
	if release && was.Prefix != t.Prefix {
		return nil, refuse("name the prefix that it has", "the namespace has prefix %s/, not %s/", was.Prefix, t.Prefix)
	}

	var steps plan
	if found.hasUser {
		steps.add(a.deleteUser(t.user()), "delete user %s", t.user())
	}
	if found.hasRole {
		steps.add(func(ctx context.Context) (any, error) {
			return a.client.RoleDelete(ctx, t.user())
		}, "delete role %s", t.user())
	}
	forget := []clientv3.Op{clientv3.OpDelete(byUser + t.user()), clientv3.OpDelete(prefixKey(t.Prefix))}
	switch {
	case a.options.DeleteKeys:
		steps.add(a.commit(t, found.claims, append(forget, clientv3.OpDelete(t.Prefix+"/", clientv3.WithPrefix()))...),
			"delete the keys under %s/ and their owner record", t.Prefix)
	case release:
		steps.add(a.commit(t, found.claims, forget...), "delete the owner record of %s/, and keep the keys", t.Prefix)
	case was.State != stateRetired || was.Set != a.owner.Set:
		retired := *was
		retired.State, retired.Set = stateRetired, a.owner.Set
		steps.add(a.commit(t, found.claims, putRecord(t, &retired)...),
			"record %s/ as retired, and keep the keys", was.Prefix)
	}
	return steps, nil
}

// checkUnowned keeps a run from reporting success over what it may not touch.
func (a applier) checkUnowned(ctx context.Context, t Tenant, found *state) error {
	if err := a.checkPrefix(t, found); err != nil || !a.options.DeleteKeys {
		return err
	}
	if held, err := a.holdsKeys(ctx, t.Prefix); !held {
		return err
	}
	return refuse("tenantset deletes only keys that it has a record for",
		"prefix %s/ holds keys and has no owner", t.Prefix)
}
