package etcd

import (
	"context"
	"errors"
	"slices"
	"sync"

	"go.etcd.io/etcd/api/v3/authpb"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	clientv3 "go.etcd.io/etcd/client/v3"
	"golang.org/x/sync/errgroup"
)

// root names etcd's own administrator and its role.
const root = "root"

// readersAtOnce lets etcd batch the reads of users and roles, each of which goes through raft.
const readersAtOnce = 16

// state is what etcd holds for one tenant.
type state struct {
	*claims
	hasUser, hasRole bool
	roles            []string
	grants           []*authpb.Permission
}

func (s *Session) readState(ctx context.Context, t Tenant) (*state, error) {
	var found state
	// Records are written before users, so they are read after them: a user
	// that a parallel run has just made is then never taken for someone else's.
	switch user, err := s.client.UserGet(ctx, t.user()); {
	case err == nil:
		found.hasUser, found.roles = true, user.Roles
	case !errors.Is(err, rpctypes.ErrUserNotFound):
		return nil, err
	}
	switch role, err := s.client.RoleGet(ctx, t.user()); {
	case err == nil:
		found.hasRole, found.grants = true, role.Perm
	case !errors.Is(err, rpctypes.ErrRoleNotFound):
		return nil, err
	}
	var err error
	found.claims, err = s.readClaims(ctx, t)
	return &found, err
}

func (s *Session) holdsKeys(ctx context.Context, prefix string) (bool, error) {
	response, err := s.client.Get(ctx, prefix+"/", clientv3.WithPrefix(), clientv3.WithCountOnly())
	return err == nil && response.Count > 0, err
}

// accepts reports whether the tenant's password logs in. A login is no auth write.
func (s *Session) accepts(ctx context.Context, t Tenant) (bool, error) {
	_, err := s.client.Authenticate(ctx, t.user(), t.Password)
	if isFailedLogin(err) {
		return false, nil
	}
	return err == nil, err
}

func rangeOf(grant *authpb.Permission) keyRange {
	return keyRange{string(grant.Key), string(grant.RangeEnd)}
}

// roleTable is the grants of every role but root, by role.
type roleTable map[string][]*authpb.Permission

func (s *Session) readRoles(ctx context.Context) (roleTable, error) {
	list, err := fetch(ctx, s, s.client.RoleList)
	if err != nil {
		return nil, err
	}
	names := slices.DeleteFunc(list.Roles, func(name string) bool { return name == root })
	return readEach(ctx, s, names, func(ctx context.Context, name string) ([]*authpb.Permission, error) {
		role, err := s.client.RoleGet(ctx, name)
		if err != nil {
			return nil, ignore(err, rpctypes.ErrRoleNotFound)
		}
		return role.Perm, nil
	})
}

// covering returns the roles, other than its own, that reach some key of the tenant.
func (roles roleTable) covering(t Tenant) []string {
	var names []string
	keys := keysOf(t.Prefix)
	for name, grants := range roles {
		if slices.ContainsFunc(grants, func(grant *authpb.Permission) bool { return rangeOf(grant).overlaps(keys) }) &&
			name != t.user() {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// readUsers returns the roles of every user.
func (s *Session) readUsers(ctx context.Context) (map[string][]string, error) {
	list, err := fetch(ctx, s, s.client.UserList)
	if err != nil {
		return nil, err
	}
	return readEach(ctx, s, list.Users, func(ctx context.Context, name string) ([]string, error) {
		user, err := s.client.UserGet(ctx, name)
		if err != nil {
			return nil, ignore(err, rpctypes.ErrUserNotFound)
		}
		return user.Roles, nil
	})
}

func readEach[T any](
	ctx context.Context, s *Session, names []string, read func(context.Context, string) (T, error),
) (map[string]T, error) {
	var mutex sync.Mutex
	values := make(map[string]T, len(names))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(readersAtOnce)
	for _, name := range names {
		group.Go(func() error {
			value, err := fetch(ctx, s, func(ctx context.Context) (T, error) { return read(ctx, name) })
			mutex.Lock()
			defer mutex.Unlock()
			values[name] = value
			return err
		})
	}
	return values, group.Wait()
}

func ignore(err, expected error) error {
	if errors.Is(err, expected) {
		return nil
	}
	return err
}
