package etcd

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.etcd.io/etcd/api/v3/mvccpb"
	clientv3 "go.etcd.io/etcd/client/v3"
)

// Each record is stored twice in one transaction, by prefix and by user, so that
// a claim can guard both without contending with anyone else's. No prefix may
// contain "@", which keeps the records outside every tenant's range.
const (
	byPrefix = "@tenantset/prefixes/"
	byUser   = "@tenantset/users/"
)

const recordVersion = 1

// The states of a record.
const (
	stateActive  = "Active"
	stateRetired = "Retired"
)

// record says whose a prefix is, and that the user and role of its namespace are ours to change.
type record struct {
	Version   int    `json:"version"`
	ClusterID string `json:"clusterID"`
	Set       string `json:"set"`
	Namespace string `json:"namespace"`
	Prefix    string `json:"prefix"`
	State     string `json:"state"`
	// Login is recorded because etcd does not tell whether a user has a password.
	Login Login `json:"login"`
	// FormerPrefixes may still hold the namespace's keys, and it may return to them.
	FormerPrefixes []string `json:"formerPrefixes,omitempty"`
}

func (r *record) String() string {
	return fmt.Sprintf("namespace %s of TenantSet %s on cluster %s", r.Namespace, r.Set, r.ClusterID)
}

// encode gives "null" for a nil record.
func (r *record) encode() string {
	data, _ := json.Marshal(r) // Strings and a number cannot fail.
	return string(data)
}

// knows reports whether the namespace has, or once had, the prefix. r may be nil.
func (r *record) knows(prefix string) bool {
	return r != nil && (r.Prefix == prefix || slices.Contains(r.FormerPrefixes, prefix))
}

func decodeRecord(kv *mvccpb.KeyValue) (*record, error) {
	var r record
	if err := json.Unmarshal(kv.Value, &r); err != nil || r.Version == 0 {
		return nil, refuse("restore it from a snapshot, or delete it", "the owner record %s is damaged", kv.Key)
	}
	if r.Version != recordVersion {
		return nil, refuse("use the tenantset that wrote it",
			"the owner record %s has version %d, and this tenantset knows version %d", kv.Key, r.Version, recordVersion)
	}
	return &r, nil
}

func prefixKey(prefix string) string { return byPrefix + prefix + "/" }

// claims is the records that bear on one tenant, at one revision.
type claims struct {
	// ofUser and ofPrefix are the two copies; either may be nil.
	ofUser, ofPrefix *record
	// nested is the records of prefixes above and below the tenant's.
	nested   []*record
	revision int64
}

// record returns the namespace's record, or nil. One copy is enough to repair the other.
func (c *claims) record(t Tenant) *record {
	if c.ofUser == nil && c.ofPrefix != nil && c.ofPrefix.Namespace == t.Namespace {
		return c.ofPrefix
	}
	return c.ofUser
}

// claimRanges lists where a record that competes with the tenant's could be.
func claimRanges(t Tenant) []keyRange {
	ranges := []keyRange{{start: byUser + t.user()}, keysOf(byPrefix + t.Prefix)}
	for i := range len(t.Prefix) {
		if t.Prefix[i] == '/' {
			ranges = append(ranges, keyRange{start: prefixKey(t.Prefix[:i])})
		}
	}
	return ranges
}

func (s *Session) readClaims(ctx context.Context, t Tenant) (*claims, error) {
	var reads []clientv3.Op
	for _, keys := range claimRanges(t) {
		reads = append(reads, clientv3.OpGet(keys.start, clientv3.WithRange(keys.end)))
	}
	response, err := s.client.Txn(ctx).Then(reads...).Commit()
	if err != nil {
		return nil, err
	}
	found := &claims{revision: response.Header.Revision}
	for _, read := range response.Responses {
		for _, kv := range read.GetResponseRange().Kvs {
			r, err := decodeRecord(kv)
			switch key := string(kv.Key); {
			case err != nil:
				return nil, err
			case strings.HasPrefix(key, byUser):
				found.ofUser = r
			case key == prefixKey(t.Prefix):
				found.ofPrefix = r
			default:
				found.nested = append(found.nested, r)
			}
		}
	}
	return found, nil
}

var errRaced = errors.New("another run changed the owner record")

// commit makes the writes unless a competing record has changed since it was read.
func (s *Session) commit(t Tenant, seen *claims, writes ...clientv3.Op) write {
	var guards []clientv3.Cmp
	for _, keys := range claimRanges(t) {
		guards = append(guards, clientv3.Compare(clientv3.ModRevision(keys.start), "<", seen.revision+1).WithRange(keys.end))
	}
	if seen.ofUser != nil {
		// A deleted key has revision 0, which the guards above let pass.
		guards = append(guards, clientv3.Compare(clientv3.Version(byUser+t.user()), ">", 0))
	}
	return func(ctx context.Context) (any, error) {
		response, err := s.client.Txn(ctx).If(guards...).Then(writes...).Commit()
		if err == nil && !response.Succeeded {
			return nil, errRaced
		}
		return response, err
	}
}

func putRecord(t Tenant, r *record) []clientv3.Op {
	value := r.encode()
	return []clientv3.Op{clientv3.OpPut(byUser+t.user(), value), clientv3.OpPut(prefixKey(r.Prefix), value)}
}
