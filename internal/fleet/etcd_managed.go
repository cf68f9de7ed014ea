package fleet

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/netplan"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// What the pods of an etcd that the set runs have in common with the commands that run in them.
const (
	EtcdClientPort = 2379
	// EtcdWaitingPort is where a managed etcd's member tells the others that it has no data.
	EtcdWaitingPort = 2382
	EtcdDataMount   = "/var/lib/etcd"
	EtcdAdminMount  = "/var/run/tenantset/admin"
)

const (
	// maxManagedName leaves room for etcd-NAME-defragment, since a CronJob's name has at most 52 characters.
	maxManagedName = 36
	// managedOwnerID stands for the clusterID in a managed etcd's owner records. Only one Kubernetes cluster reaches
	// it, and its snapshots must serve another, or the same one under a new name.
	managedOwnerID = "managed"
)

// snapshotInterval is what a CronJob's schedule can space evenly.
var snapshotInterval = matching(`^([123468]|12|24)h$`, "a number of hours that divides a day", "1h, 6h or 24h")

// ManagedEtcd is a shared etcd that the set runs.
type ManagedEtcd struct {
	// Cluster is its entry, completed as that of any shared etcd: it has endpoints, an admin Secret and an issuer.
	Cluster *v1alpha1.EtcdCluster
	// Name is that of its StatefulSet and Service, and begins those of its other objects in Namespace.
	Name, Namespace string
	// Scrapers may read its metrics.
	Scrapers []netplan.Caller
	At       *diag.Path
}

// ManagedEtcdName names the objects of the managed etcd of an entry.
func ManagedEtcdName(entry string) string { return "etcd-" + entry }

// EtcdMemberHost is the DNS name of a pod of the StatefulSet that has a Service of its own name.
func EtcdMemberHost(pod, statefulSet, namespace string) string {
	return pod + "." + statefulSet + "." + namespace + ".svc"
}

// EtcdOwnerID is what the owner records on an etcd call this Kubernetes cluster.
func (f *Fleet) EtcdOwnerID(cluster *v1alpha1.EtcdCluster) string {
	if cluster.Managed != nil {
		return managedOwnerID
	}
	return f.Spec.ClusterID
}

// DefaultManagedEtcd returns a copy of the settings with their defaults. docs/how-to/etcd-managed.md has the
// measurement that the sizes come from.
func DefaultManagedEtcd(given v1alpha1.ManagedEtcd) *v1alpha1.ManagedEtcd {
	m := &given
	m.Replicas = cmp.Or(m.Replicas, 3)
	m.Image = cmp.Or(m.Image, defaultEtcdImage)
	m.CompactionRetention = cmp.Or(m.CompactionRetention, "1h")
	m.Storage.Size = cmp.Or(m.Storage.Size, new(resource.MustParse("4Gi")))
	m.Resources = cmp.Or(m.Resources, &v1alpha1.EtcdResources{
		Requests: corev1.ResourceList{"cpu": resource.MustParse("200m"), "memory": resource.MustParse("512Mi")},
		Limits:   corev1.ResourceList{"cpu": resource.MustParse("2"), "memory": resource.MustParse("2Gi")},
	})
	if snapshots := m.Snapshots; snapshots != nil {
		m.Snapshots = &v1alpha1.EtcdSnapshots{
			ClaimName: snapshots.ClaimName, Interval: cmp.Or(snapshots.Interval, "6h"), Keep: cmp.Or(snapshots.Keep, 28),
		}
	}
	install := &m.CertManager
	install.ServiceAccount = cmp.Or(install.ServiceAccount, defaultCertManager())
	install.ClusterResourceNamespace = cmp.Or(install.ClusterResourceNamespace, install.ServiceAccount.Namespace)
	return m
}

func (r *resolver) resolveManagedEtcd(cluster *v1alpha1.EtcdCluster, path *diag.Path) {
	r.checkBesideManaged(cluster, path)
	cluster.Managed = DefaultManagedEtcd(*cluster.Managed)
	r.checkManagedSettings(cluster.Managed, path.Child("managed"))
	if len(cluster.Name) > maxManagedName {
		r.Fail(path.Child("name"), fmt.Sprintf("use at most %d characters", maxManagedName),
			"is too long for the names of a managed etcd's objects")
	}
	if cluster.Restart == "" {
		cluster.Restart = v1alpha1.RestartByReloader
		r.Warn(path.Child("restart"), "install Stakater Reloader and set restart: Reloader",
			"is not set, so Reloader is assumed; without it ModelMesh loses etcd when its certificate expires after 90 days")
	}
	r.checkRestart(cluster, path)

	etcd := &ManagedEtcd{
		Cluster: cluster, Name: ManagedEtcdName(cluster.Name), Namespace: r.fleet.Spec.AdminNamespace,
		Scrapers: r.setWideScrapers(), At: path,
	}
	etcd.completeEntry()
	r.fleet.ManagedEtcds = append(r.fleet.ManagedEtcds, etcd)
	slices.SortFunc(r.fleet.ManagedEtcds, func(a, b *ManagedEtcd) int { return cmp.Compare(a.Name, b.Name) })
}

func (r *resolver) checkBesideManaged(cluster *v1alpha1.EtcdCluster, path *diag.Path) {
	if cluster.Endpoints != nil {
		r.Fail(path.Child("endpoints"),
			"remove endpoints to have the TenantSet run this etcd, or remove managed to use the one that exists",
			"is given beside managed")
	}
	if cluster.Dedicated != nil {
		r.Fail(path.Child("dedicated"),
			"keep managed for one etcd that tenants share, or dedicated for one in each namespace", "is given beside managed")
	}
	r.forbid(path, "with managed, which makes its own CA, issuer and admin credentials", map[string]bool{
		"serverName": cluster.ServerName != "", "caBundle": cluster.CABundle != "", "users": cluster.Users != "",
		"adminSecretRef": cluster.AdminSecretRef != nil, "enableAuth": cluster.EnableAuth,
		"credentials": cluster.Credentials != nil,
	})
}

func (r *resolver) checkManagedSettings(managed *v1alpha1.ManagedEtcd, path *diag.Path) {
	switch count := managed.Replicas; {
	case count == 1 || count == 3 || count == 5:
	case count > 0 && count%2 == 0:
		r.Fail(path.Child("replicas"), "use an odd number: 1, 3 or 5",
			"%d members survive no more failures than %d, since etcd needs a majority", count, count-1)
	default:
		r.Fail(path.Child("replicas"), "use 1, 3 or 5; for more tenants, add a second managed etcd",
			"an etcd cannot have %d members here", count)
	}
	r.checkEtcdMembers(managed.Members(), path)
	if managed.Snapshots != nil {
		r.check(objectName, path.Child("snapshots", "claimName"), managed.Snapshots.ClaimName)
		r.check(snapshotInterval, path.Child("snapshots", "interval"), managed.Snapshots.Interval)
	}
	install, path := managed.CertManager, path.Child("certManager")
	r.check(objectName, path.Child("serviceAccount", "name"), install.ServiceAccount.Name)
	r.check(dnsLabel, path.Child("serviceAccount", "namespace"), install.ServiceAccount.Namespace)
	if install.ClusterResourceNamespace != install.ServiceAccount.Namespace {
		r.check(dnsLabel, path.Child("clusterResourceNamespace"), install.ClusterResourceNamespace)
	}
}

// setWideScrapers ignores tenants' own monitoring, since the metrics are about all of them.
func (r *resolver) setWideScrapers() []netplan.Caller {
	for _, layer := range slices.Backward(r.fleet.Defaults) {
		if layer.Settings.Monitoring != nil {
			return netplan.Callers(layer.Settings.Monitoring...)
		}
	}
	return nil
}

// completeEntry writes what a user would for an etcd that they run, so that tenants are treated alike on both.
func (e *ManagedEtcd) completeEntry() {
	cluster := e.Cluster
	*cluster = v1alpha1.EtcdCluster{
		Name: cluster.Name, Prefix: cluster.Prefix, Restart: cluster.Restart, Managed: cluster.Managed,
		Users: v1alpha1.UsersByTenantSet, AdminSecretRef: &v1alpha1.NameReference{Name: e.Name + "-admin"},
		Credentials: &v1alpha1.EtcdCredentials{CertManager: &v1alpha1.CertManagerCredentials{
			// The namespace tells it from another set's issuer, and unlike the set's name it outlasts a rename.
			IssuerRef: v1alpha1.IssuerReference{
				Name: e.Name + "." + e.Namespace, Kind: "ClusterIssuer", Group: "cert-manager.io",
			},
			ServiceAccount: cluster.Managed.CertManager.ServiceAccount,
		}},
	}
	// A count that was refused may be huge.
	for i := range min(cluster.Managed.Replicas, 5) {
		host := EtcdMemberHost(fmt.Sprintf("%s-%d", e.Name, i), e.Name, e.Namespace)
		cluster.Endpoints = append(cluster.Endpoints, fmt.Sprintf("https://%s:%d", host, EtcdClientPort))
	}
}

// checkManagedEtcds runs once the tenants are known.
func (r *resolver) checkManagedEtcds() {
	for _, etcd := range r.fleet.ManagedEtcds {
		install, path := etcd.Cluster.Managed.CertManager, etcd.At.Child("managed", "certManager")
		if namespace := install.ServiceAccount.Namespace; r.owners[namespace] != nil {
			r.Fail(path.Child("serviceAccount", "namespace"),
				"run cert-manager in a namespace that does not belong to a tenant",
				"%s belongs to a tenant, which could act as cert-manager and request a certificate for etcd's root user",
				namespace)
		} else if namespace := install.ClusterResourceNamespace; r.owners[namespace] != nil {
			r.Fail(path.Child("clusterResourceNamespace"), "use a namespace that does not belong to a tenant",
				"%s belongs to a tenant, which could read the key of etcd's CA", namespace)
		}
		for i := range r.fleet.Spec.Etcd {
			if other := &r.fleet.Spec.Etcd[i]; other.Managed == nil {
				r.checkApartFromManaged(other, diag.Spec("etcd").Index(i), etcd.Cluster)
			}
		}
	}
}

// checkApartFromManaged keeps an entry for an existing etcd off what the set makes for a managed one.
func (r *resolver) checkApartFromManaged(other *v1alpha1.EtcdCluster, path *diag.Path, managed *v1alpha1.EtcdCluster) {
	taken := func(remedy string, field ...string) {
		r.Fail(path.Child(field...), remedy, "belongs to the managed etcd %s", managed.Name)
	}
	if other.SameServers(managed) {
		taken("remove this entry, and place its tenants on "+managed.Name, "endpoints")
	}
	if other.AdminSecretRef != nil && *other.AdminSecretRef == *managed.AdminSecretRef {
		taken("give your Secret another name, or cert-manager overwrites it", "adminSecretRef", "name")
	}
	if given := other.CertManager(); given != nil && given.IssuerRef.Name == managed.CertManager().IssuerRef.Name {
		taken("give this etcd an issuer of its own", "credentials", "certManager", "issuerRef", "name")
	}
}

func (f *Fleet) managedEtcdRecords() []manifest.ManagedEtcdRecord {
	var records []manifest.ManagedEtcdRecord
	for _, etcd := range f.ManagedEtcds {
		settings := etcd.Cluster.Managed
		_, tag := manifest.SplitImage(settings.Image)
		records = append(records, manifest.ManagedEtcdRecord{
			Name: etcd.Cluster.Name, Namespace: etcd.Namespace, Replicas: settings.Replicas,
			StorageSize: settings.Storage.Size.String(), StorageClass: settings.Storage.ClassName,
			CANamespace: settings.CertManager.ClusterResourceNamespace, ImageTag: tag, At: etcd.At.Child("managed"),
		})
	}
	return records
}
