package etcd

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"go.etcd.io/etcd/api/v3/authpb"
	clientv3 "go.etcd.io/etcd/client/v3"

	"tenantset.dev/tenantset/internal/diag"
)

// Apply brings each tenant to its wanted state, which for a retired one is no
// access. A tenant that is refused does not stop the others; an etcd that stops
// answering does. The result holds every error and warning.
func (s *Session) Apply(ctx context.Context, owner Owner, tenants []Tenant, options Options) diag.Problems {
	var problems diag.Problems
	if err := s.requireAuth(ctx, options); err != nil {
		return append(problems, problemOf("", err))
	}
	for _, unsafe := range s.unsafeServers(ctx) {
		problems = append(problems, diag.Problem{Warning: true, Message: unsafe})
	}
	run := applier{Session: s, owner: owner, options: options, batch: map[string]Tenant{}}
	for _, t := range tenants {
		run.batch[t.user()] = t
	}
	if slices.ContainsFunc(tenants, func(t Tenant) bool { return !t.Retired }) {
		var err error
		if run.roles, err = s.readRoles(ctx); err != nil {
			return append(problems, problemOf("", err))
		}
	}
	for i, t := range tenants {
		err := s.converge(ctx, t.Namespace, options, run.planner(t))
		if err == nil {
			problems = append(problems, run.warnings(t)...)
			continue
		}
		problems = append(problems, problemOf(t.Namespace, err))
		if left := len(tenants) - i - 1; !isRefusal(err) && left > 0 {
			return append(problems,
				diag.Problem{Message: fmt.Sprintf("stopped with %d more namespaces to go", left), Remedy: "run it again"})
		}
	}
	return problems
}

// applier is one run over a batch of tenants.
type applier struct {
	*Session
	owner   Owner
	options Options
	roles   roleTable
	// batch is the run's tenants by user.
	batch map[string]Tenant
}

func (a applier) planner(t Tenant) func(context.Context) (plan, error) {
	passwordSet := false
	return func(ctx context.Context) (plan, error) {
		found, err := a.readState(ctx, t)
		if err != nil {
			return nil, err
		}
		if t.Retired {
			return a.planRevoke(ctx, t, found)
		}
		if err := a.checkUser(t, found); err != nil {
			return nil, err
		}
		if err := a.checkPrefix(t, found); err != nil {
			return nil, err
		}
		if err := a.checkKeys(ctx, t, found); err != nil {
			return nil, err
		}
		return a.planGrant(ctx, t, found, &passwordSet)
	}
}

func (a applier) planGrant(ctx context.Context, t Tenant, found *state, passwordSet *bool) (plan, error) {
	was := found.record(t)
	if err := a.checkRoles(ctx, t); err != nil {
		// Two roles that were widened over each other would otherwise wait for each other for ever.
		if was != nil && was.Prefix == t.Prefix && isRefusal(err) {
			return a.revokeExtraRights(t, found), err
		}
		return nil, err
	}
	wrongPassword := false
	if found.hasUser && t.Password != "" && was.Login == ByPassword && a.authEnabled {
		accepted, err := a.accepts(ctx, t)
		if err != nil {
			return nil, err
		}
		wrongPassword = !accepted
	}
	// etcd can neither take a password from a user nor give one to a user made without.
	replaceUser := found.hasUser && (was.Login != t.Login || wrongPassword && *passwordSet)
	addUser := replaceUser || !found.hasUser
	if addUser && t.Login == ByPassword && t.Password == "" {
		return nil, refuse("give it in a file, with --password-file or --passwords-dir",
			"user %s must be created, but its password was not given", t.user())
	}

	steps := a.revokeExtraRights(t, found)
	if replaceUser {
		steps.add(a.deleteUser(t.user()), "delete user %s, to change how it logs in", t.user())
	}
	a.claim(&steps, t, found)
	a.grantKeys(&steps, t, found)
	switch {
	case addUser:
		steps.add(a.addUser(t.user(), t.Password), "add user %s", t.user())
	case wrongPassword:
		steps.add(func(ctx context.Context) (any, error) {
			response, err := a.client.UserChangePassword(ctx, t.user(), t.Password)
			*passwordSet = err == nil
			return response, err
		}, "set the password of user %s", t.user())
	}
	if addUser || !slices.Contains(found.roles, t.user()) {
		steps.add(a.grantRole(t.user()), "give user %s its role", t.user())
	}
	return steps, nil
}

// revokeExtraRights takes from the tenant's user and role whatever they should not have.
func (a applier) revokeExtraRights(t Tenant, found *state) plan {
	var steps plan
	for _, role := range found.roles {
		if role != t.user() {
			steps.add(func(ctx context.Context) (any, error) {
				return a.client.UserRevokeRole(ctx, t.user(), role)
			}, "take role %q from user %s", role, t.user())
		}
	}
	for _, grant := range found.grants {
		if keys := rangeOf(grant); keys != keysOf(t.Prefix) {
			steps.add(func(ctx context.Context) (any, error) {
				return a.client.RoleRevokePermission(ctx, t.user(), keys.start, keys.end)
			}, "revoke [%q, %q) from role %s", keys.start, keys.end, t.user())
		}
	}
	return steps
}

func (a applier) claim(steps *plan, t Tenant, found *state) {
	want := &record{
		Version: recordVersion, ClusterID: a.owner.ClusterID, Set: a.owner.Set,
		Namespace: t.Namespace, Prefix: t.Prefix, State: stateActive, Login: t.Login,
	}
	what := "record the owner of " + t.Prefix + "/"
	var writes []clientv3.Op
	if was := found.record(t); was != nil {
		former := append(slices.Clone(was.FormerPrefixes), was.Prefix)
		want.FormerPrefixes = slices.DeleteFunc(former, func(prefix string) bool { return prefix == t.Prefix })
		if was.Prefix != t.Prefix {
			writes = append(writes, clientv3.OpDelete(prefixKey(was.Prefix)))
			what += ", and leave " + was.Prefix + "/ with its keys"
		}
	}
	if found.ofUser.encode() != want.encode() || found.ofPrefix.encode() != want.encode() {
		steps.add(a.commit(t, found.claims, append(writes, putRecord(t, want)...)...), "%s", what)
	}
}

func (a applier) grantKeys(steps *plan, t Tenant, found *state) {
	if !found.hasRole {
		steps.add(a.addRole(t.user()), "add role %s", t.user())
	}
	keys := keysOf(t.Prefix)
	if !slices.ContainsFunc(found.grants, func(grant *authpb.Permission) bool {
		return rangeOf(grant) == keys && grant.PermType == clientv3.PermReadWrite
	}) {
		steps.add(func(ctx context.Context) (any, error) {
			return a.client.RoleGrantPermission(ctx, t.user(), keys.start,
				keys.end, clientv3.PermissionType(clientv3.PermReadWrite))
		}, "let role %s read and write %s", t.user(), keys.start)
	}
}

func (a applier) warnings(t Tenant) diag.Problems {
	if !t.Adopt || t.Retired {
		return nil
	}
	roles := slices.DeleteFunc(a.roles.covering(t), func(role string) bool { _, ours := a.batch[role]; return ours })
	if len(roles) == 0 {
		return nil
	}
	return diag.Problems{{
		Warning: true, Field: t.Namespace,
		Message: fmt.Sprintf("the adopted prefix %s/ is also covered by role %s", t.Prefix, strings.Join(roles, ", ")),
		Remedy:  "revoke that grant once the move is done",
	}}
}

// addUser makes a user without a password where password is empty.
func (s *Session) addUser(name, password string) write {
	return func(ctx context.Context) (any, error) {
		return s.client.UserAddWithOptions(ctx, name, password, &clientv3.UserAddOptions{NoPassword: password == ""})
	}
}

func (s *Session) deleteUser(name string) write {
	return func(ctx context.Context) (any, error) { return s.client.UserDelete(ctx, name) }
}

func (s *Session) addRole(name string) write {
	return func(ctx context.Context) (any, error) { return s.client.RoleAdd(ctx, name) }
}

// grantRole gives a user the role of the same name.
func (s *Session) grantRole(name string) write {
	return func(ctx context.Context) (any, error) { return s.client.UserGrantRole(ctx, name, name) }
}
