package etcd

import (
	clientv3 "go.etcd.io/etcd/client/v3"

	"tenantset.dev/tenantset/internal/fleet"
)

// Owner is one TenantSet on one Kubernetes cluster.
type Owner struct {
	ClusterID string
	Set       string
	// RenamedFrom is the set's earlier name, whose records it takes over.
	RenamedFrom string
}

func (o Owner) holds(r *record) bool {
	return r.ClusterID == o.ClusterID && (r.Set == o.Set || r.Set == o.RenamedFrom)
}

// Login is how a user proves who it is.
type Login string

// The logins.
const (
	ByCertificate Login = "Certificate"
	ByPassword    Login = "Password"
)

// Tenant is what one namespace should have in etcd.
type Tenant struct {
	Namespace string
	// Prefix is ModelMesh's root_prefix. The user gets the keys under Prefix + "/".
	Prefix string
	Login  Login
	// Password may be empty with ByPassword: an existing user then keeps the one it has.
	Password string
	// Adopt accepts a prefix that holds keys without an owner, or that another role covers.
	Adopt bool
	// Retired wants no access at all.
	Retired bool
}

// user names both the namespace's user and its role.
func (t Tenant) user() string { return fleet.EtcdUser(t.Namespace) }

// keyRange is the keys from start up to, but not including, end. As in etcd, an
// empty end stands for the one key and "\x00" for all that follow it.
type keyRange struct{ start, end string }

// keysOf includes the slash, without which team-a would reach team-ab.
func keysOf(prefix string) keyRange {
	return keyRange{prefix + "/", clientv3.GetPrefixRangeEnd(prefix + "/")}
}

// overlaps reports whether s has a key in common with a bounded keyRange.
func (s keyRange) overlaps(bounded keyRange) bool {
	switch s.end {
	case "":
		return bounded.start <= s.start && s.start < bounded.end
	case "\x00":
		return s.start < bounded.end
	default:
		return s.start < bounded.end && bounded.start < s.end
	}
}
