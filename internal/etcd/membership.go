package etcd

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"go.etcd.io/etcd/api/v3/etcdserverpb"
	clientv3 "go.etcd.io/etcd/client/v3"
)

// EnableAuth turns authentication on, unless it is. The admin must be root.
func (s *Session) EnableAuth(ctx context.Context) error {
	return s.requireAuth(ctx, Options{EnableAuth: true})
}

// AddLearner makes room for a member that has no data, and returns the peer URLs of all members, its own included.
//
// An earlier member with that URL is removed. It has voted and acknowledged writes, and a member that came back
// under its id without them could help to elect a leader that lacks those writes. The new one is a learner, which
// does not count towards the quorum, so the cluster is no worse off if it never starts.
func (s *Session) AddLearner(ctx context.Context, peerURL string) ([]string, error) {
	added, err := fetch(ctx, s, func(ctx context.Context) (*clientv3.MemberAddResponse, error) {
		list, err := s.client.MemberList(ctx)
		if err != nil {
			return nil, err
		}
		// etcd would refuse a second learner too, but only once that request is in its log. A member that
		// restarts replays the log without the check, and then keeps calling the learner that never was.
		isOtherLearner := func(m *etcdserverpb.Member) bool { return m.IsLearner && !slices.Contains(m.PeerURLs, peerURL) }
		if slices.ContainsFunc(list.Members, isOtherLearner) {
			return nil, errors.New("another member is still joining")
		}
		for _, member := range list.Members {
			if slices.Contains(member.PeerURLs, peerURL) {
				if _, err := s.client.MemberRemove(ctx, member.ID); err != nil {
					return nil, fmt.Errorf("removing the member that lost its data: %w", err)
				}
			}
		}
		return s.client.MemberAddAsLearner(ctx, []string{peerURL})
	})
	if err != nil {
		return nil, err
	}
	var urls []string
	for _, member := range added.Members {
		urls = append(urls, member.PeerURLs...)
	}
	return urls, nil
}

// Promote gives the learner with a peer URL its vote, unless it has one. etcd refuses until it has caught up.
func (s *Session) Promote(ctx context.Context, peerURL string) error {
	return s.retry(ctx, func(ctx context.Context) error {
		list, err := s.client.MemberList(ctx)
		if err != nil {
			return err
		}
		i := slices.IndexFunc(list.Members, func(m *etcdserverpb.Member) bool { return slices.Contains(m.PeerURLs, peerURL) })
		if i < 0 {
			return fmt.Errorf("the cluster has no member at %s", peerURL)
		}
		if !list.Members[i].IsLearner {
			return nil
		}
		// A follower would forward the request without the name in the admin's certificate.
		return s.onLeader(ctx, func(leader *clientv3.Client) error {
			_, err := leader.MemberPromote(ctx, list.Members[i].ID)
			return err
		})
	})
}

// onLeader makes a request of the leader, which must be among the session's endpoints.
func (s *Session) onLeader(ctx context.Context, request func(*clientv3.Client) error) error {
	for _, endpoint := range s.config.Endpoints {
		if Probe(ctx, s.config.at(endpoint)) != nil {
			continue
		}
		if status, err := s.client.Status(ctx, endpoint); err != nil || !isLeader(status) {
			continue
		}
		leader, err := Connect(ctx, s.config.at(endpoint))
		if err != nil {
			return err
		}
		defer leader.Close()
		return request(leader.client)
	}
	return errors.New("no endpoint is the leader")
}

func isLeader(status *clientv3.StatusResponse) bool { return status.Leader == status.Header.MemberId }

// at returns the settings for one of the endpoints alone.
func (c Config) at(endpoint string) Config {
	c.Endpoints = []string{endpoint}
	return c
}
