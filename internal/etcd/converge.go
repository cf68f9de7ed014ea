package etcd

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"tenantset.dev/tenantset/internal/diag"
)

const (
	// attemptTimeout ends a request that a lost leader will never answer.
	attemptTimeout = 10 * time.Second
	firstPause     = 20 * time.Millisecond
	longestPause   = 2 * time.Second
)

// Options are the settings of one Apply or Revoke.
type Options struct {
	// DryRun reports the writes and makes none.
	DryRun bool
	// EnableAuth turns authentication on where it is off.
	EnableAuth bool
	// Release also gives up a retired tenant's owner record.
	Release bool
	// DeleteKeys also deletes a retired tenant's keys, and implies Release.
	DeleteKeys bool
	// Report is called after each write. Namespace is empty for the cluster's own.
	Report func(namespace, change string)
}

// write is one request that changes etcd. Its response is of no use, since the state is read again.
type write func(context.Context) (response any, err error)

// step is a write, and the words that report it.
type step struct {
	what string
	do   write
}

// plan is the writes that are missing. One that comes with a refusal only takes rights away.
type plan []step

func (p *plan) add(do write, format string, args ...any) {
	*p = append(*p, step{fmt.Sprintf(format, args...), do})
}

// refuse reports a state that no retry changes, and that concerns one tenant alone.
func refuse(remedy, format string, args ...any) error {
	return diag.Errorf(nil, remedy, format, args...)
}

func isRefusal(err error) bool {
	_, ok := errors.AsType[diag.Problem](err)
	return ok
}

// problemOf places an error at a namespace, or at the cluster where that is empty.
func problemOf(namespace string, err error) diag.Problem {
	problem := diag.ProblemsOf(err)[0]
	problem.Field = namespace
	return problem
}

var errUnconfirmed = errors.New("something keeps undoing the changes")

// converge makes the writes that next plans, until it plans none.
func (s *Session) converge(
	ctx context.Context, namespace string, options Options, next func(context.Context) (plan, error),
) error {
	round := func(ctx context.Context) error {
		steps, refused := next(ctx)
		for _, step := range steps {
			if !options.DryRun {
				if _, err := step.do(ctx); err != nil {
					return fmt.Errorf("%s: %w", step.what, err)
				}
			}
			if options.Report != nil {
				options.Report(namespace, step.what)
			}
		}
		if refused == nil && len(steps) > 0 && !options.DryRun {
			return errUnconfirmed
		}
		return refused
	}
	return s.retry(ctx, round)
}

// retry repeats an attempt through transient failures, for as long as the session's timeout.
// apimachinery's wait drops the last failure when time runs out, and the user needs to see it.
func (s *Session) retry(ctx context.Context, attempt func(context.Context) error) error {
	bounded, cancel := context.WithTimeout(ctx, s.config.Timeout)
	defer cancel()
	for pause := time.Duration(0); ; pause = min(max(2*pause, firstPause), longestPause) {
		once, cancel := context.WithTimeout(bounded, attemptTimeout)
		err := attempt(once)
		cancel()
		if err == nil || !isTransient(err) {
			return err
		}
		select {
		case <-time.After(pause):
		case <-bounded.Done():
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if bounded.Err() != nil {
			return s.explainTimeout(ctx, err)
		}
	}
}

func fetch[T any](ctx context.Context, s *Session, read func(context.Context) (T, error)) (value T, err error) {
	err = s.retry(ctx, func(ctx context.Context) (err error) {
		value, err = read(ctx)
		return err
	})
	return value, err
}

// isTransient reports whether reading again may help: etcd was away, or another run was faster.
func isTransient(err error) bool {
	transient := []error{
		errUnconfirmed, errRaced, errUnreachable, context.DeadlineExceeded,
		rpctypes.ErrUserAlreadyExist, rpctypes.ErrUserNotFound, rpctypes.ErrRoleAlreadyExist, rpctypes.ErrRoleNotFound,
		rpctypes.ErrRoleNotGranted, rpctypes.ErrPermissionNotGranted,
		rpctypes.ErrAuthOldRevision, rpctypes.ErrInvalidAuthToken, rpctypes.ErrTooManyRequests,
	}
	if slices.ContainsFunc(transient, func(target error) bool { return errors.Is(err, target) }) {
		return true
	}
	if known, ok := errors.AsType[rpctypes.EtcdError](err); ok {
		return known.Code() == codes.Unavailable || known.Code() == codes.DeadlineExceeded
	}
	// A member that dies in mid-answer gives any of these, and etcd 3.4 has no code for a stale auth revision.
	unclear := []codes.Code{codes.Unavailable, codes.DeadlineExceeded, codes.Canceled, codes.Unknown, codes.Internal}
	answer, fromServer := status.FromError(err)
	return fromServer && slices.Contains(unclear, answer.Code()) && !isFailedLogin(err)
}

// isFailedLogin goes by the text, because the error for a user without a password has no code.
func isFailedLogin(err error) bool {
	return err != nil && strings.Contains(err.Error(), "authentication failed")
}
