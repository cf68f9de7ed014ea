package etcd

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"

	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

const authIsOff = "authentication is off, so every client that etcd lets in can read and write every key"

func (s *Session) readAuthEnabled(ctx context.Context) (bool, error) {
	response, err := s.client.AuthStatus(ctx)
	if status.Code(err) != codes.Unimplemented {
		return err == nil && response.Enabled, err
	}
	// etcd 3.4 has no AuthStatus, but it says why it turns down a login.
	_, err = s.client.Authenticate(ctx, "", "")
	if errors.Is(err, rpctypes.ErrAuthNotEnabled) {
		return false, nil
	}
	return true, ignore(err, rpctypes.ErrAuthFailed)
}

func (s *Session) requireAuth(ctx context.Context, options Options) error {
	switch {
	case s.authEnabled:
		return nil
	case !options.EnableAuth:
		return refuse("turn it on in etcd, or have tenantset do so: enableAuth: true on the etcd's entry, or --enable-auth",
			authIsOff)
	case s.config.Admin.String() != root:
		return refuse("use root's password, or a certificate whose common name is root",
			"turning authentication on would lock out these admin credentials, which are for %q", s.config.Admin.String())
	}
	// A root who logs in by certificate gets a password too, which no one keeps.
	// It is the way back if the server turns out to ignore common names.
	password := cmp.Or(s.config.Admin.password, rand.Text())
	enable := func() error {
		return s.converge(ctx, "", options, func(ctx context.Context) (plan, error) { return s.planAuth(ctx, password) })
	}
	err := enable()
	switch nameless := errors.Is(err, rpctypes.ErrUserEmpty); {
	case nameless && s.config.Admin.password == "":
		return s.undoAuth(ctx, password)
	case nameless || errors.Is(err, rpctypes.ErrPermissionDenied):
		// Another Job may have turned it on in mid-plan, before this one had logged in.
		err = enable()
	}
	return s.explainLogin(err)
}

func (s *Session) planAuth(ctx context.Context, password string) (plan, error) {
	if err := s.login(ctx); err != nil || s.authEnabled {
		return nil, err
	}
	users, err := s.client.UserList(ctx)
	if err != nil {
		return nil, err
	}
	roles, err := s.client.RoleList(ctx)
	if err != nil {
		return nil, err
	}
	var steps plan
	if !slices.Contains(users.Users, root) {
		steps.add(s.addUser(root, password), "add user root")
	}
	if !slices.Contains(roles.Roles, root) {
		steps.add(s.addRole(root), "add role root")
	}
	steps.add(s.grantRole(root), "give user root its role")
	steps.add(func(ctx context.Context) (any, error) {
		return s.client.AuthEnable(ctx)
	}, "turn authentication on")
	return steps, nil
}

func (s *Session) undoAuth(ctx context.Context, password string) error {
	config := s.config
	config.Admin.username, config.Admin.password = root, password
	byPassword, err := Connect(ctx, config)
	if err == nil {
		defer byPassword.Close()
		_, err = fetch(ctx, byPassword, byPassword.client.AuthDisable)
	}
	if err == nil {
		_, err = fetch(ctx, s, s.deleteUser(root))
	}
	if err != nil {
		return fmt.Errorf(
			"authentication is on now, and etcd ignores the admin certificate's name; "+
				"restart etcd with --client-cert-auth (turning it off again failed: %w)", err)
	}
	return refuse("start etcd with --client-cert-auth, or use root's password",
		"etcd ignores the admin certificate's name, so authentication was turned off again")
}
