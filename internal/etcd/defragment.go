package etcd

import (
	"context"
	"fmt"

	"go.etcd.io/etcd/api/v3/etcdserverpb"
	clientv3 "go.etcd.io/etcd/client/v3"
)

// Defragment rewrites each endpoint's database without its free pages, and then lifts the alarm of a full one.
//
// A member answers nothing meanwhile, so they take turns, and each turn begins only while all of them answer. The
// leader comes last, and first hands over to another member.
func (s *Session) Defragment(ctx context.Context, report func(endpoint string, before, after int64)) error {
	statuses, err := s.requireHealth(ctx)
	if err != nil {
		return err
	}
	var followers, leaders []string
	for _, endpoint := range s.config.Endpoints {
		if isLeader(statuses[endpoint]) {
			leaders = append(leaders, endpoint)
		} else {
			followers = append(followers, endpoint)
		}
	}
	for _, endpoint := range append(followers, leaders...) {
		before := statuses[endpoint].DbSize
		if err := s.defragmentMember(ctx, endpoint, statuses); err != nil {
			return fmt.Errorf("defragmenting %s: %w", endpoint, err)
		}
		if statuses, err = s.requireHealth(ctx); err != nil {
			return err
		}
		report(endpoint, before, statuses[endpoint].DbSize)
	}
	return s.retry(ctx, s.disarmSpaceAlarms)
}

func (s *Session) defragmentMember(
	ctx context.Context, endpoint string, statuses map[string]*clientv3.StatusResponse,
) error {
	ctx, cancel := context.WithTimeout(ctx, s.config.Timeout)
	defer cancel()
	for _, other := range s.config.Endpoints {
		if !isLeader(statuses[endpoint]) || other == endpoint {
			continue
		}
		err := s.onLeader(ctx, func(leader *clientv3.Client) error {
			_, err := leader.MoveLeader(ctx, statuses[other].Header.MemberId)
			return err
		})
		if err != nil {
			return fmt.Errorf("handing the leadership to %s: %w", other, err)
		}
		break
	}
	_, err := s.client.Defragment(ctx, endpoint)
	return err
}

// requireHealth returns each endpoint's status, once each has answered a request that needs a quorum.
func (s *Session) requireHealth(ctx context.Context) (map[string]*clientv3.StatusResponse, error) {
	statuses := map[string]*clientv3.StatusResponse{}
	for _, endpoint := range s.config.Endpoints {
		member, err := Connect(ctx, s.config.at(endpoint))
		if err == nil {
			statuses[endpoint], err = fetch(ctx, member, func(ctx context.Context) (*clientv3.StatusResponse, error) {
				return member.client.Status(ctx, endpoint)
			})
			member.Close()
		}
		if err != nil {
			return nil, fmt.Errorf("stopped, since pausing another member could cost the quorum: %s is not healthy: %w",
				endpoint, err)
		}
	}
	return statuses, nil
}

// disarmSpaceAlarms lets etcd take writes again. It raises the alarm anew if the database is still full.
func (s *Session) disarmSpaceAlarms(ctx context.Context) error {
	list, err := s.client.AlarmList(ctx)
	if err != nil {
		return err
	}
	for _, alarm := range list.Alarms {
		if alarm.Alarm != etcdserverpb.AlarmType_NOSPACE {
			continue
		}
		if _, err := s.client.AlarmDisarm(ctx, (*clientv3.AlarmMember)(alarm)); err != nil {
			return err
		}
	}
	return nil
}
