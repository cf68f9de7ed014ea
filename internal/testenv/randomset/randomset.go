// Package randomset draws valid TenantSets for property tests.
package randomset

import (
	"flag"
	"slices"
	"strconv"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// Check runs a property on a fixed seed, so that a failure repeats.
// -rapid.seed chooses another, and -rapid.checks then gives the number of cases.
func Check(t *testing.T, cases int, property func(*rapid.T)) {
	t.Helper()
	if flag.Lookup("rapid.seed").Value.String() == "0" {
		setFlag(t, "rapid.seed", "1")
		setFlag(t, "rapid.checks", strconv.Itoa(cases))
	}
	setFlag(t, "rapid.nofailfile", "true")
	rapid.Check(t, property)
}

func setFlag(t *testing.T, name, value string) {
	t.Helper()
	setting := flag.Lookup(name).Value
	before := setting.String()
	if err := setting.Set(value); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = setting.Set(before) })
}

// YAML returns a set as a file would hold it.
func YAML(t rapid.TB, set *v1alpha1.TenantSet) []byte {
	t.Helper()
	text, err := manifest.AppendDocuments(nil, []*yaml.RNode{manifest.From(set)})
	if err != nil {
		t.Fatalf("%v", err)
	}
	return text
}

// Set draws a TenantSet of two to four tenants, whose shares name only tenants
// before them. Write or Sources gives its sources. Example(seed) gives one outside a property.
func Set() *rapid.Generator[*v1alpha1.TenantSet] {
	return rapid.Custom(func(t *rapid.T) *v1alpha1.TenantSet {
		set := &v1alpha1.TenantSet{
			TypeMeta:   metav1.TypeMeta{APIVersion: v1alpha1.APIVersion, Kind: v1alpha1.TenantSetKind},
			ObjectMeta: metav1.ObjectMeta{Name: oneOf(t, "set", "ml", "off", "2")},
			Spec: v1alpha1.TenantSetSpec{
				ClusterID: oneOf(t, "clusterID", "prod-eu", "yes"),
				Platform:  oneOf(t, "platform", "", v1alpha1.Kubernetes, v1alpha1.OpenShift),
				Images:    drawImages(t),
				Operators: append(releases(), sourceReleases(t)...),
				Etcd:      drawEtcd(t),
				Mesh:      drawMesh(t),
				Delivery:  drawDelivery(t),
			},
		}
		if chance(t, "platform admins") {
			set.Spec.Defaults.Admins = []v1alpha1.Subject{{Kind: "Group", Name: "platform"}}
		}
		if chance(t, "monitoring") {
			set.Spec.Defaults.Monitoring = []v1alpha1.Workload{{Namespace: "monitoring", PodLabels: map[string]string{"app": "prometheus"}}}
		}
		for range rapid.IntRange(2, 4).Draw(t, "tenants") {
			set.Spec.Tenants = append(set.Spec.Tenants, Tenant(t, set))
		}
		return set
	})
}

func releases() []v1alpha1.Operator {
	return []v1alpha1.Operator{
		{Name: "modelmesh"},
		{Name: "seldon", ProfileName: "seldon-core"},
		{Name: "seldon-next", ProfileName: "seldon-core", Tuning: v1alpha1.Tuning{Version: "1.18.2"}},
		{Name: "seldon-canary", ProfileName: "seldon-core", InstanceID: "canary"},
		{Name: "seldon-central", ProfileName: "seldon-core", Install: v1alpha1.External},
		{Name: "kserve"},
	}
}

func drawImages(t *rapid.T) v1alpha1.Images {
	images := v1alpha1.Images{TenantSet: "registry.example.com/tenantset:v0.1.0"}
	if chance(t, "mirrors") {
		images.Mirrors = []v1alpha1.Mirror{{From: "docker.io", To: "mirror.example.com/hub"}}
		images.PullSecrets = []v1alpha1.NameReference{{Name: "mirror"}}
	}
	return images
}

// AdminSecret is the name of etcd's admin Secret in every set that has one.
const AdminSecret = "etcd-admin-credentials"

func drawEtcd(t *rapid.T) []v1alpha1.EtcdCluster {
	if chance(t, "no etcd") {
		return nil
	}
	stored := func(property string) *v1alpha1.StoredValue {
		return &v1alpha1.StoredValue{Key: "etcd/$(NAMESPACE)", Property: property}
	}
	credentials := oneOf(t, "credentials",
		&v1alpha1.EtcdCredentials{CertManager: &v1alpha1.CertManagerCredentials{IssuerRef: v1alpha1.IssuerReference{Name: "etcd-clients"}}},
		&v1alpha1.EtcdCredentials{ExistingSecret: &v1alpha1.ExistingSecretCredentials{}},
		&v1alpha1.EtcdCredentials{ExternalSecret: &v1alpha1.ExternalSecretCredentials{
			SecretStoreRef: &v1alpha1.SecretStoreReference{Name: "vault"},
			CA:             stored("ca"), Certificate: stored("certificate"), PrivateKey: stored("key"),
		}},
	)
	return []v1alpha1.EtcdCluster{
		{
			Name: "main", Endpoints: []string{"https://etcd-0.etcd.svc:2379", "https://etcd-1.etcd.svc:2379"}, Prefix: "tenants",
			AdminSecretRef: &v1alpha1.NameReference{Name: AdminSecret}, Credentials: credentials,
			Restart: oneOf(t, "restart", v1alpha1.RestartByReloader, v1alpha1.NoRestart),
		},
		{Name: "private", Dedicated: &v1alpha1.DedicatedEtcd{Replicas: oneOf[int32](t, "members", 1, 3)}},
	}
}

func drawMesh(t *rapid.T) v1alpha1.Mesh {
	if chance(t, "no mesh") {
		return v1alpha1.Mesh{}
	}
	return v1alpha1.Mesh{Mode: v1alpha1.Sidecar, Knative: oneOf(t, "knative", nil,
		&v1alpha1.Knative{Meshed: new(true), LocalCalls: v1alpha1.NoLocalCalls},
		&v1alpha1.Knative{Meshed: new(true), LocalCalls: v1alpha1.OwnTenantBestEffort},
		&v1alpha1.Knative{Meshed: new(true), LocalCalls: v1alpha1.AnyTenant},
		&v1alpha1.Knative{Meshed: new(false), LocalCalls: v1alpha1.AnyTenant},
	)}
}

func drawDelivery(t *rapid.T) *v1alpha1.Delivery {
	const repository = "https://git.example.com/fleet.git"
	return oneOf(t, "delivery", nil,
		&v1alpha1.Delivery{ArgoCD: &v1alpha1.ArgoCD{RepoURL: repository, Path: "clusters/prod", Revision: "1.10"}},
		&v1alpha1.Delivery{ArgoCD: &v1alpha1.ArgoCD{RepoURL: repository, Path: "sets/ml", Plugin: true}},
		&v1alpha1.Delivery{Flux: &v1alpha1.Flux{SourceRef: v1alpha1.FluxSource{Name: "on"}, Path: "clusters/prod"}},
	)
}

func oneOf[T any](t *rapid.T, label string, choices ...T) T {
	return rapid.SampledFrom(slices.Clip(choices)).Draw(t, label)
}

// chance is true about one time in three.
func chance(t *rapid.T, label string) bool { return oneOf(t, label, false, false, true) }
