package audit

import (
	"cmp"
	"slices"
	"strings"
)

const (
	rootUser          = "root"
	defaultEtcdSecret = "model-serving-etcd"
)

func (a *auditor) checkEtcd(controllers []*controller, all secrets) {
	var connections []*connection
	for _, s := range all.sorted() {
		isTenants := a.tenancy.has(s.namespace)
		if isTenants {
			a.checkRootCertificate(s)
		}
		if c, readable := readConnection(a.index, s); readable {
			connections = append(connections, c)
			a.checkKeys(c)
		} else if s.has(connectionKey) && isTenants {
			// A value that is there and is no JSON is wrong; one that is fetched or encrypted is just hidden.
			isHidden := s.values[connectionKey] == "" || s.external != nil || s.sealed != nil
			a.record(draft{rule: etcdUnjudged, at: s.source().At(nil), warnOnly: isHidden},
				"the %s of %s is not JSON with endpoints that the input shows, so its user and prefix are unknown",
				connectionKey, s)
		}
	}
	for _, sharing := range byCluster(connections) {
		a.checkUsers(sharing)
		a.checkPrefixes(sharing)
	}
	a.checkSealedCopies(all)
	a.checkIssuers(connections)
	for _, c := range controllers {
		if c.program == modelMesh {
			a.checkControllerSecret(c, all)
		}
	}
}

func (a *auditor) checkKeys(c *connection) {
	for _, file := range c.files() {
		if s := c.secret; !s.has(file[1]) {
			a.record(draft{rule: secretMissingKey, at: s.source().At(nil), variant: file[0], warnOnly: s.hasUnlistedKeys},
				"the %s of %s names %s in %s, and nothing supplies it", connectionKey, s, keyName(file[1]), file[0])
		}
	}
}

// isPrivate reports an etcd that runs in the namespaces of the tenant that uses it.
func (a *auditor) isPrivate(c *connection) bool {
	owner := a.tenancy.of[c.secret.namespace]
	return !slices.ContainsFunc(c.servers, func(s server) bool { return a.tenancy.of[s.namespace()] != owner })
}

// byCluster groups connections that have an endpoint in common, directly or through others.
func byCluster(connections []*connection) [][]*connection {
	parent := map[server]server{}
	find := func(s server) server {
		for next, joined := parent[s]; joined; next, joined = parent[s] {
			s = next
		}
		return s
	}
	for _, c := range connections {
		for _, s := range c.servers[1:] {
			if from, to := find(s), find(c.servers[0]); from != to {
				parent[from] = to
			}
		}
	}
	return groupBy(connections, func(c *connection) server { return find(c.servers[0]) })
}

// checkUsers judges the credentials of the connections to one etcd.
func (a *auditor) checkUsers(sharing []*connection) {
	holders := map[[2]string]*connection{}
	for _, c := range sharing {
		user, _ := c.user()
		for _, credential := range [...][2]string{{"user", user}, {"password", c.Password}} {
			if first := holders[credential]; first != nil {
				a.checkSharedCredential(first, c, credential[0])
			} else if credential[1] != "" {
				holders[credential] = c
			}
		}
		if a.tenancy.has(c.secret.namespace) && !a.isPrivate(c) {
			a.checkUser(c, len(sharing) == 1)
		}
	}
}

// checkUser judges whom a tenant logs in as, on an etcd outside its namespaces.
func (a *auditor) checkUser(c *connection, isOnlyClient bool) {
	s, at := c.secret, c.secret.source().At(nil)
	switch user, opaque := c.user(); {
	case user == rootUser:
		a.report(etcdRootCredentials, at,
			"whoever can run a pod in %s can read %s and log in to a shared etcd as root", s.namespace, s)
	case user == "" && !opaque:
		a.record(draft{rule: etcdNoCredentials, at: at, warnOnly: isOnlyClient && s.source().Set() == ""},
			"%s reaches an etcd outside the tenant with no user, so nothing limits it to its prefix", s)
	case opaque || strings.HasPrefix(user, fetched):
		a.warn(etcdUnjudged, at, "the input does not show which etcd user the credentials of %s belong to", s)
	}
}

func (a *auditor) checkSharedCredential(first, second *connection, what string) {
	if !a.tenancy.has(second.secret.namespace) {
		first, second = second, first
	}
	if s := second.secret; a.tenancy.isForeign(s.namespace, a.tenancy.of[first.secret.namespace]) {
		// Equal passwords of different users may be a dump's placeholder. Equal references are not.
		warnOnly := what == "password" && !strings.HasPrefix(second.Password, fetched) && first.User != second.User
		a.record(draft{rule: etcdSharedCredentials, at: s.source().At(nil), warnOnly: warnOnly},
			"%s has the same etcd %s as %s (%s), so a pod in %s can use that one's keys",
			s, what, first.secret, location(first.secret.source()), s.namespace)
	}
}

// checkPrefixes sorts the ranges, so that each needs comparing only with those that enclose it.
func (a *auditor) checkPrefixes(sharing []*connection) {
	keyRange := func(c *connection) string { return c.Prefix + "/" }
	slices.SortStableFunc(sharing, func(x, y *connection) int { return cmp.Compare(keyRange(x), keyRange(y)) })
	var enclosing []*connection
	for _, c := range sharing {
		isDisjoint := func(outer *connection) bool { return !strings.HasPrefix(keyRange(c), keyRange(outer)) }
		enclosing = slices.DeleteFunc(enclosing, isDisjoint)
		isElsewhere := func(outer *connection) bool { return outer.secret.namespace != c.secret.namespace }
		if i := slices.IndexFunc(enclosing, isElsewhere); i >= 0 {
			a.reportOverlap(c, enclosing[i])
		}
		// The platform's own prefix may hold the tenants' prefixes.
		if a.tenancy.has(c.secret.namespace) && len(enclosing) < 8 {
			enclosing = append(enclosing, c)
		}
	}
}

func (a *auditor) reportOverlap(inner, outer *connection) {
	relation := "lies inside"
	if outer.Prefix == inner.Prefix {
		relation = "equals"
	}
	a.report(etcdPrefixOverlap, inner.secret.source().At(nil),
		"on one etcd, the root_prefix of %s %s that of %s (%s), so a pod in %s can read and write its keys",
		inner.secret, relation, outer.secret, location(outer.secret.source()), outer.secret.namespace)
}

// checkRootCertificate finds an admin's certificate that no etcd_connection names.
func (a *auditor) checkRootCertificate(s *secret) {
	holdsRoot := func() bool { return s.values["username"] == rootUser || commonName(s.values["tls.crt"]) == rootUser }
	switch c := s.certificate; {
	case s.has(connectionKey):
	case c != nil && requestedName(c) == rootUser && clusterIssuerOf(c) != "" && !isCA(c):
		a.report(etcdRootCredentials, c.At(nil),
			"%s has ClusterIssuer %s sign the common name root, which is etcd's administrator, into a tenant's namespace",
			c, clusterIssuerOf(c))
	case c == nil && strings.Contains(s.name, "etcd") && holdsRoot():
		a.report(etcdRootCredentials, s.source().At(nil),
			"whoever can run a pod in %s can read %s, which holds the credentials of etcd's root", s.namespace, s)
	}
}

func (a *auditor) checkControllerSecret(c *controller, all secrets) {
	name := cmp.Or(c.env["ETCD_SECRET_NAME"], defaultEtcdSecret)
	s := all[[2]string{c.Namespace, name}]
	switch {
	case c.watched == nil:
		a.report(etcdSharedCredentials, c.At(nil),
			"%s copies the user and password of Secret %s/%s into every namespace that enables ModelMesh, "+
				"so each tenant holds them", c, c.Namespace, name)
		if s == nil {
			return
		}
		if central, readable := readConnection(a.index, s); readable && len(central.files()) > 0 {
			a.report(secretMissingKey, c.At(nil),
				"%s copies only the %s of %s into tenants' namespaces, without %s that it names",
				c, connectionKey, s, keyName(central.files()[0][1]))
		}
	case !a.tenancy.has(c.Namespace):
	case s == nil || s.hasUnlistedKeys && !s.has(connectionKey):
		a.warn(etcdUnjudged, c.At(nil),
			"%s reads Secret %s/%s, whose %s is not in the input", c, c.Namespace, name, connectionKey)
	case !s.has(connectionKey):
		a.report(secretMissingKey, s.source().At(nil),
			"%s reads the key %s of %s, and nothing supplies it", c, connectionKey, s)
	}
}

// checkSealedCopies finds a sealed etcd_connection copied to another namespace, which the scope cluster-wide allows.
func (a *auditor) checkSealedCopies(all secrets) {
	first := map[string]*secret{}
	for _, s := range all.sorted() {
		text := s.ciphertext(connectionKey)
		other := first[text]
		if text == "" || other == nil {
			first[text] = s
			continue
		}
		if !a.tenancy.has(s.namespace) {
			s, other = other, s
		}
		if a.tenancy.isForeign(s.namespace, a.tenancy.of[other.namespace]) {
			a.report(etcdSharedCredentials, s.sealed.At(nil),
				"%s has the same sealed %s as %s (%s), and so the same user and prefix",
				s.sealed, connectionKey, other.sealed, location(other.sealed))
		}
	}
}
