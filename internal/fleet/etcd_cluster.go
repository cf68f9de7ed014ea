package fleet

import (
	"cmp"
	"crypto/x509"
	"encoding/pem"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/version"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

const (
	defaultEtcdPrefix = "tenants"
	defaultEtcdImage  = "gcr.io/etcd-development/etcd:v3.7.4"
)

// EtcdPrefixRule says what IsEtcdPrefix accepts.
const EtcdPrefixRule = "use at most 200 letters, digits, '.', '_', '-' and up to 32 '/', " +
	"with no '/' at the end, no \"..\" level and no '-' in front"

// A prefix has no "@", which keeps the owner records out of its range.
const prefixCharacters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789._/-"

// ModelMesh's Java client takes no path, underscore or IPv6 address.
var etcdEndpoint = regexp.MustCompile(`^(https?)://[A-Za-z0-9.-]+:([0-9]{1,5})$`)

// IsEtcdPrefix reports whether a text may be a root_prefix.
func IsEtcdPrefix(prefix string) bool {
	// A claim checks each level in one transaction, whose size etcd limits.
	fits := prefix != "" && len(prefix) <= 200 && strings.Count(prefix, "/") <= 32
	return fits && strings.TrimLeft(prefix, prefixCharacters) == "" &&
		prefix[0] != '-' && !strings.HasSuffix(prefix, "/") && !strings.Contains("/"+prefix+"/", "/../")
}

func (r *resolver) resolveEtcdClusters() {
	names := r.newNames("etcd cluster")
	// A managed entry gets fields that it must not be given, so the input's list stays as it is.
	r.fleet.Spec.Etcd = slices.Clone(r.fleet.Spec.Etcd)
	for i := range r.fleet.Spec.Etcd {
		cluster, path := &r.fleet.Spec.Etcd[i], diag.Spec("etcd").Index(i)
		names.claim(path.Child("name"), cluster.Name)
		cluster.Prefix = cmp.Or(cluster.Prefix, defaultEtcdPrefix)
		if !r.check(rootPrefix, path.Child("prefix"), cluster.Prefix) {
			cluster.Prefix = defaultEtcdPrefix
		}
		switch {
		case cluster.Managed != nil:
			r.resolveManagedEtcd(cluster, path)
		case cluster.Dedicated != nil:
			r.resolveDedicatedEtcd(cluster, path)
		default:
			r.resolveExistingEtcd(cluster, path)
		}
	}
	lacksOwner := func(c v1alpha1.EtcdCluster) bool { return c.HasJobs() && r.fleet.EtcdOwnerID(&c) == "" }
	if slices.ContainsFunc(r.fleet.Spec.Etcd, lacksOwner) {
		r.Fail(diag.Spec("clusterID"), "give this Kubernetes cluster a name that no other has, such as prod-eu",
			"is required with a shared etcd, which uses it to record who owns each prefix")
	}
}

func (r *resolver) resolveExistingEtcd(cluster *v1alpha1.EtcdCluster, path *diag.Path) {
	cluster.Users = cmp.Or(cluster.Users, v1alpha1.UsersByTenantSet)
	r.checkEndpoints(path.Child("endpoints"), cluster.Endpoints)
	r.checkIfGiven(objectName, path.Child("serverName"), cluster.ServerName)
	if cluster.CABundle != "" && !isCertificates(cluster.CABundle) {
		r.Fail(path.Child("caBundle"), "give PEM certificates and nothing else, never a key", "is not a list of certificates")
	}
	switch {
	case cluster.Users == v1alpha1.ExternalUsers:
		r.forbid(path, "with users: External",
			map[string]bool{"adminSecretRef": cluster.AdminSecretRef != nil, "enableAuth": cluster.EnableAuth})
	case cluster.AdminSecretRef == nil:
		r.Fail(path.Child("adminSecretRef"),
			"name the Secret with etcd's root credentials, or set users: External if the etcd's owner makes the users",
			"is required")
	default:
		r.check(objectName, path.Child("adminSecretRef", "name"), cluster.AdminSecretRef.Name)
	}
	r.checkRestart(cluster, path)
	r.resolveEtcdCredentials(cluster, path)
}

func (r *resolver) checkRestart(cluster *v1alpha1.EtcdCluster, path *diag.Path) {
	switch cluster.Restart {
	case "":
		r.Fail(path.Child("restart"), "set it to Reloader, or to None if you restart the pods yourself",
			"is required, because ModelMesh never rereads a renewed Secret")
	case v1alpha1.NoRestart:
		r.Warn(path.Child("restart"), "restart ModelMesh's controller and runtimes after each change, or use Reloader",
			"is None, so ModelMesh keeps its old credentials and endpoints, and loses etcd once they expire")
	}
}

func (r *resolver) checkEndpoints(path *diag.Path, endpoints []string) {
	if len(endpoints) == 0 {
		r.Fail(path,
			"list the client URLs, or set managed: {} to have the TenantSet run a shared etcd, "+
				"or dedicated: {} for an etcd in each namespace", "is required")
	}
	scheme := ""
	for i, endpoint := range endpoints {
		parts := etcdEndpoint.FindStringSubmatch(endpoint)
		if parts == nil || !isPort(parts[2]) {
			// The value stays out of the message, since a URL can hold a password.
			r.Fail(path.Index(i),
				"write it like https://etcd.example.com:2379, with a port and no user, path, underscore or IPv6 address",
				"is not an endpoint that both of ModelMesh's clients accept")
		} else if scheme = cmp.Or(scheme, parts[1]); parts[1] != scheme {
			r.Fail(path.Index(i), "use one scheme for all", "is %s, and an earlier endpoint is %s", parts[1], scheme)
		}
	}
}

func isPort(text string) bool {
	port, err := strconv.ParseUint(text, 10, 16)
	return err == nil && port > 0
}

func isCertificates(text string) bool {
	rest, count := []byte(text), 0
	for {
		var block *pem.Block
		if block, rest = pem.Decode(rest); block == nil {
			return count > 0 && count == strings.Count(text, "-----BEGIN")
		}
		if _, err := x509.ParseCertificate(block.Bytes); err != nil {
			return false
		}
		count++
	}
}

func defaultDedicatedEtcd(d *v1alpha1.DedicatedEtcd) *v1alpha1.DedicatedEtcd {
	d.Replicas = cmp.Or(d.Replicas, 1)
	d.Image = cmp.Or(d.Image, defaultEtcdImage)
	d.CompactionRetention = cmp.Or(d.CompactionRetention, "1h")
	d.Storage.Size = cmp.Or(d.Storage.Size, new(resource.MustParse("2Gi")))
	return d
}

func (r *resolver) resolveDedicatedEtcd(cluster *v1alpha1.EtcdCluster, path *diag.Path) {
	r.forbid(path, "with dedicated", map[string]bool{
		"endpoints": cluster.Endpoints != nil, "serverName": cluster.ServerName != "", "caBundle": cluster.CABundle != "",
		"users": cluster.Users != "", "adminSecretRef": cluster.AdminSecretRef != nil, "enableAuth": cluster.EnableAuth,
		"credentials": cluster.Credentials != nil,
	})
	dedicated, path := defaultDedicatedEtcd(cluster.Dedicated), path.Child("dedicated")
	if dedicated.Replicas != 1 && dedicated.Replicas != 3 {
		r.Fail(path.Child("replicas"), "use 1 or 3", "an etcd cannot have %d members here", dedicated.Replicas)
	}
	r.checkEtcdMembers(dedicated, path)
}

// checkEtcdMembers checks the settings that a dedicated and a managed etcd have in common.
func (r *resolver) checkEtcdMembers(members *v1alpha1.DedicatedEtcd, path *diag.Path) {
	r.check(imageName, path.Child("image"), members.Image)
	if _, tag := manifest.SplitImage(members.Image); EtcdVersionIsUnsafe(tag) {
		r.Warn(path.Child("image"), "use "+SafeEtcdVersions, "etcd %s has known security faults", tag)
	}
	r.checkDuration(path.Child("compactionRetention"), members.CompactionRetention, time.Minute)
	if members.Storage.Size.Cmp(resource.MustParse("1Gi")) < 0 {
		r.Fail(path.Child("storage", "size"), "use 1Gi or more",
			"%s leaves no room beside etcd's logs", members.Storage.Size)
	}
	r.checkIfGiven(objectName, path.Child("storage", "className"), members.Storage.ClassName)
	if resources := members.Resources; resources != nil {
		r.checkResources(path.Child("resources"), resources.Requests, resources.Limits)
	}
}

// SafeEtcdVersions names the first releases that fix every known way past etcd's roles.
const SafeEtcdVersions = "3.5.33, 3.6.14, 3.7.1 or later"

// EtcdVersionIsUnsafe reports whether a release, such as 3.5.4 or v3.6.1-0, is older than SafeEtcdVersions.
func EtcdVersionIsUnsafe(release string) bool {
	parsed, err := version.ParseGeneric(release)
	if err != nil {
		return false
	}
	firstSafePatch := map[uint]uint{5: 33, 6: 14, 7: 1}
	return parsed.LessThan(version.MajorMinor(3, 5)) ||
		parsed.Major() == 3 && parsed.Patch() < firstSafePatch[parsed.Minor()]
}
