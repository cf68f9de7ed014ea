package etcd

import (
	"context"
	"strings"
)

const otherOwnerRemedy = "if that is this TenantSet's earlier name, put it in spec.renamedFrom; " +
	"otherwise its owner must first run `tenantset etcd revoke --release`"

// checkUser refuses a user or role that this owner did not make.
func (a applier) checkUser(t Tenant, found *state) error {
	const remedy = "tenantset changes only what it created: delete it in etcd, or place the namespace on another etcd"
	switch was := found.record(t); {
	case was != nil && !a.owner.holds(was):
		return refuse(otherOwnerRemedy, "user %s has another owner: %v", t.user(), was)
	case was == nil && found.hasUser:
		return refuse(remedy, "user %s exists and has no owner record", t.user())
	case was == nil && found.hasRole:
		return refuse(remedy, "role %s exists and has no owner record", t.user())
	}
	return nil
}

// checkPrefix refuses a prefix that shares a key with another namespace's, retired or not.
func (a applier) checkPrefix(t Tenant, found *state) error {
	for _, r := range append([]*record{found.ofPrefix}, found.nested...) {
		if r != nil && (!a.owner.holds(r) || r.Namespace != t.Namespace) {
			return refuse("choose another prefix, or have its owner run `tenantset etcd revoke --release`",
				"prefix %s/ has another owner: %v has %s/", t.Prefix, r, r.Prefix)
		}
	}
	return nil
}

// checkKeys refuses to hand a tenant keys that someone else wrote.
func (a applier) checkKeys(ctx context.Context, t Tenant, found *state) error {
	if t.Adopt || found.record(t).knows(t.Prefix) {
		return nil
	}
	held, err := a.holdsKeys(ctx, t.Prefix)
	if !held {
		return err
	}
	// A parallel run may have claimed the prefix, and its tenant begun to write.
	if now, err := a.readClaims(ctx, t); err != nil {
		return err
	} else if now.record(t).knows(t.Prefix) {
		return errRaced
	}
	return refuse("if they are this namespace's, set etcd.adopt: true; otherwise choose another prefix",
		"prefix %s/ holds keys and has no owner", t.Prefix)
}

// checkRoles refuses a prefix that another role can reach, unless this run will narrow that role.
func (a applier) checkRoles(ctx context.Context, t Tenant) error {
	if t.Adopt {
		return nil
	}
	var others []string
	for _, role := range a.roles.covering(t) {
		if neighbour, ok := a.batch[role]; ok {
			found, err := a.readClaims(ctx, neighbour)
			if err != nil {
				return err
			}
			if r := found.record(neighbour); r != nil && a.owner.holds(r) {
				continue
			}
		}
		others = append(others, role)
	}
	if len(others) == 0 {
		return nil
	}
	return refuse("revoke that grant, choose another prefix, or accept it with etcd.adopt: true",
		"prefix %s/ is covered by role %s", t.Prefix, strings.Join(others, ", "))
}
