package randomset

import (
	_ "embed"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"pgregory.net/rapid"

	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// AdminSecret is the name of etcd's admin Secret in every set that has one.
const AdminSecret = "etcd-admin-credentials"

// caBundle is a certificate whose key was never kept.
//
//go:embed ca.crt
var caBundle string

func drawEtcdClusters(t *rapid.T, set *v1alpha1.TenantSet) {
	if rarely(t, true) {
		return
	}
	set.Spec.Etcd = []v1alpha1.EtcdCluster{drawSharedEtcd(t), {Name: "private", Dedicated: drawDedicatedEtcd(t)}}
	if maybe(t, true) {
		set.Spec.Etcd = append(set.Spec.Etcd, drawManagedEtcd(t))
	}
}

func drawManagedEtcd(t *rapid.T) v1alpha1.EtcdCluster {
	members := drawDedicatedEtcd(t)
	managed := &v1alpha1.ManagedEtcd{
		Replicas: oneOf[int32](t, 0, 1, 3, 5), Image: members.Image, Storage: members.Storage,
		CompactionRetention: members.CompactionRetention, Resources: members.Resources,
		CertManager: v1alpha1.CertManagerInstall{
			ServiceAccount:           rarely(t, &v1alpha1.ServiceAccountReference{Namespace: "pki", Name: "controller"}),
			ClusterResourceNamespace: rarely(t, "pki-secrets"),
		},
		Snapshots: maybe(t, &v1alpha1.EtcdSnapshots{
			ClaimName: oneOf(t, "backups", "true"), Interval: maybe(t, "24h"), Keep: maybe[int32](t, 7),
		}),
	}
	return v1alpha1.EtcdCluster{
		Name: oneOf(t, "on", "1"), Managed: managed, Prefix: rarely(t, "ml"),
		Restart: oneOf(t, "", v1alpha1.RestartByReloader, v1alpha1.NoRestart),
	}
}

func drawSharedEtcd(t *rapid.T) v1alpha1.EtcdCluster {
	cluster := v1alpha1.EtcdCluster{
		Name:        "main",
		Endpoints:   []string{"https://etcd-0.etcd.svc:2379", "https://etcd-1.etcd.svc:2379"},
		ServerName:  rarely(t, "etcd.example.com"),
		Prefix:      oneOf(t, "", "ml/serving", "123"),
		Users:       oneOf(t, "", "", v1alpha1.UsersByTenantSet, v1alpha1.ExternalUsers),
		Restart:     oneOf(t, v1alpha1.RestartByReloader, v1alpha1.NoRestart),
		Credentials: drawCredentials(t),
	}
	if cluster.Users != v1alpha1.ExternalUsers {
		cluster.AdminSecretRef, cluster.EnableAuth = &v1alpha1.NameReference{Name: AdminSecret}, maybe(t, true)
	} else if existing := cluster.Credentials.ExistingSecret; existing != nil {
		existing.PasswordSecretRef = nil // only a Job would read it
	}
	stored := cluster.Credentials.ExternalSecret
	if cluster.Credentials.CertManager != nil || stored != nil && stored.CA == nil {
		cluster.CABundle = maybe(t, caBundle)
	}
	return cluster
}

func drawCredentials(t *rapid.T) *v1alpha1.EtcdCredentials {
	password := &v1alpha1.StoredPassword{
		StoredValue: v1alpha1.StoredValue{
			SecretStoreRef: drawStore(t, "passwords"), Key: "etcd/$(NAMESPACE)/$(ROTATION)", Property: maybe(t, "value"),
		},
		AdminSecretStoreRef: maybe(t, drawStore(t, "all-passwords")),
	}
	stored := func(property string) *v1alpha1.StoredValue {
		return &v1alpha1.StoredValue{
			Key: "etcd/$(NAMESPACE)", Property: property, SecretStoreRef: rarely(t, drawStore(t, "pki")),
		}
	}
	return oneOf(t,
		&v1alpha1.EtcdCredentials{CertManager: &v1alpha1.CertManagerCredentials{
			// No other kind is drawn: audit wrongly takes one such as AWSPCAClusterIssuer for a namespaced issuer.
			IssuerRef: v1alpha1.IssuerReference{
				Name: "etcd-clients", Kind: maybe(t, "ClusterIssuer"), Group: maybe(t, "pki.example.com"),
			},
			ServiceAccount:   maybe(t, &v1alpha1.ServiceAccountReference{Namespace: "pki", Name: "controller"}),
			ExemptNamespaces: maybe(t, []string{"etcd"}),
			Password:         maybe(t, password),
		}},
		&v1alpha1.EtcdCredentials{ExistingSecret: &v1alpha1.ExistingSecretCredentials{
			PasswordSecretRef: maybe(t, &v1alpha1.SecretKeyReference{Name: "etcd-$(NAMESPACE)", Key: maybe(t, "on")}),
		}},
		&v1alpha1.EtcdCredentials{ExternalSecret: &v1alpha1.ExternalSecretCredentials{
			SecretStoreRef:  drawStore(t, "vault"),
			RefreshInterval: maybe(t, "15m"),
			CA:              maybe(t, stored("ca")),
			Certificate:     stored("certificate"),
			PrivateKey:      stored("key"),
			Password:        maybe(t, password),
		}},
	)
}

func drawStore(t *rapid.T, name string) *v1alpha1.SecretStoreReference {
	return &v1alpha1.SecretStoreReference{Name: name, Kind: oneOf(t, "", "", "SecretStore", "ClusterSecretStore")}
}

func drawDedicatedEtcd(t *rapid.T) *v1alpha1.DedicatedEtcd {
	return &v1alpha1.DedicatedEtcd{
		Replicas:            oneOf[int32](t, 0, 1, 3),
		Image:               maybe(t, "registry.example.com/etcd:v3.7.4"),
		CompactionRetention: maybe(t, "30m"),
		Storage: v1alpha1.EtcdStorage{
			Size: maybe(t, new(resource.MustParse("8Gi"))), ClassName: maybe(t, "fast"),
		},
		Resources: maybe(t, &v1alpha1.EtcdResources{
			Requests: amount(corev1.ResourceCPU, "0.2"), Limits: amount(corev1.ResourceMemory, "1Gi"),
		}),
	}
}

// drawEtcdChoice always chooses a cluster in the defaults, so that any namespace may run what needs one.
func drawEtcdChoice(t *rapid.T, l *layer) {
	clusters := l.set.Spec.Etcd
	if clusters == nil || l.tenant != "" && maybe(t, true) {
		return
	}
	choice := &l.settings.Etcd
	choice.Cluster = oneOf(t, "main", "main", "private", clusters[len(clusters)-1].Name)
	choice.Adopt = rarely(t, new(true))
	choice.Rotation = rarely(t, new(int32(2)))
	// No two namespaces may have one prefix, and a user goes with one cluster.
	if l.namespace == "" {
		return
	}
	choice.Prefix = rarely(t, "old/mm_ns/"+l.namespace)
	choice.MovedFrom = rarely(t, v1alpha1.FormerEtcd{Cluster: "former", Prefix: maybe(t, "former/"+l.namespace)})
	chosen := clusters[slices.IndexFunc(clusters, func(c v1alpha1.EtcdCluster) bool { return c.Name == choice.Cluster })]
	if chosen.Users == v1alpha1.ExternalUsers && chosen.Credentials.StoredPassword() != nil {
		choice.User = l.namespace
	}
}
