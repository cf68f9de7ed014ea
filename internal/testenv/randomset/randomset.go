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
	"tenantset.dev/tenantset/schemas"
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
func YAML(t rapid.TB, set *schemas.TenantSet) []byte {
	t.Helper()
	text, err := manifest.AppendDocuments(nil, []*yaml.RNode{manifest.From(set)})
	if err != nil {
		t.Fatalf("%v", err)
	}
	return text
}

// Set draws a TenantSet of two to four tenants, whose shares name only tenants
// before them. Write or Sources gives its sources. Example(seed) gives one outside a property.
func Set() *rapid.Generator[*schemas.TenantSet] {
	return rapid.Custom(func(t *rapid.T) *schemas.TenantSet {
		set := &schemas.TenantSet{
			TypeMeta:   metav1.TypeMeta{APIVersion: schemas.APIVersion, Kind: schemas.TenantSetKind},
			ObjectMeta: metav1.ObjectMeta{Name: oneOf(t, "set", "ml", "off", "2")},
			Spec: schemas.TenantSetSpec{
				ClusterID: oneOf(t, "clusterID", "prod-eu", "yes"),
				Platform:  oneOf(t, "platform", "", schemas.Kubernetes, schemas.OpenShift),
				Images:    drawImages(t),
				Operators: append(releases(), sourceReleases(t)...),
				Etcd:      drawEtcd(t),
				Mesh:      drawMesh(t),
				Delivery:  drawDelivery(t),
			},
		}
		if chance(t, "platform admins") {
			set.Spec.Defaults.Admins = []schemas.Subject{{Kind: "Group", Name: "platform"}}
		}
		if chance(t, "monitoring") {
			set.Spec.Defaults.Monitoring = []schemas.Workload{{Namespace: "monitoring", PodLabels: map[string]string{"app": "prometheus"}}}
		}
		for range rapid.IntRange(2, 4).Draw(t, "tenants") {
			set.Spec.Tenants = append(set.Spec.Tenants, Tenant(t, set))
		}
		return set
	})
}

func releases() []schemas.Operator {
	return []schemas.Operator{
		{Name: "modelmesh"},
		{Name: "seldon", ProfileName: "seldon-core"},
		{Name: "seldon-next", ProfileName: "seldon-core", Tuning: schemas.Tuning{Version: "1.18.2"}},
		{Name: "seldon-canary", ProfileName: "seldon-core", InstanceID: "canary"},
		{Name: "seldon-central", ProfileName: "seldon-core", Install: schemas.External},
		{Name: "kserve"},
	}
}

func drawImages(t *rapid.T) schemas.Images {
	images := schemas.Images{TenantSet: "registry.example.com/tenantset:v0.1.0"}
	if chance(t, "mirrors") {
		images.Mirrors = []schemas.Mirror{{From: "docker.io", To: "mirror.example.com/hub"}}
		images.PullSecrets = []schemas.NameReference{{Name: "mirror"}}
	}
	return images
}

// AdminSecret is the name of etcd's admin Secret in every set that has one.
const AdminSecret = "etcd-admin-credentials"

func drawEtcd(t *rapid.T) []schemas.EtcdCluster {
	if chance(t, "no etcd") {
		return nil
	}
	stored := func(property string) *schemas.StoredValue {
		return &schemas.StoredValue{Key: "etcd/$(NAMESPACE)", Property: property}
	}
	credentials := oneOf(t, "credentials",
		&schemas.EtcdCredentials{CertManager: &schemas.CertManagerCredentials{IssuerRef: schemas.IssuerReference{Name: "etcd-clients"}}},
		&schemas.EtcdCredentials{ExistingSecret: &schemas.ExistingSecretCredentials{}},
		&schemas.EtcdCredentials{ExternalSecret: &schemas.ExternalSecretCredentials{
			SecretStoreRef: &schemas.SecretStoreReference{Name: "vault"},
			CA:             stored("ca"), Certificate: stored("certificate"), PrivateKey: stored("key"),
		}},
	)
	return []schemas.EtcdCluster{
		{
			Name: "main", Endpoints: []string{"https://etcd-0.etcd.svc:2379", "https://etcd-1.etcd.svc:2379"}, Prefix: "tenants",
			AdminSecretRef: &schemas.NameReference{Name: AdminSecret}, Credentials: credentials,
			Restart: oneOf(t, "restart", schemas.RestartByReloader, schemas.NoRestart),
		},
		{Name: "private", Dedicated: &schemas.DedicatedEtcd{Replicas: oneOf[int32](t, "members", 1, 3)}},
	}
}

func drawMesh(t *rapid.T) schemas.Mesh {
	if chance(t, "no mesh") {
		return schemas.Mesh{}
	}
	return schemas.Mesh{Mode: schemas.Sidecar, Knative: oneOf(t, "knative", nil,
		&schemas.Knative{Meshed: new(true), LocalCalls: schemas.NoLocalCalls},
		&schemas.Knative{Meshed: new(true), LocalCalls: schemas.OwnTenantBestEffort},
		&schemas.Knative{Meshed: new(true), LocalCalls: schemas.AnyTenant},
		&schemas.Knative{Meshed: new(false), LocalCalls: schemas.AnyTenant},
	)}
}

func drawDelivery(t *rapid.T) *schemas.Delivery {
	const repository = "https://git.example.com/fleet.git"
	return oneOf(t, "delivery", nil,
		&schemas.Delivery{ArgoCD: &schemas.ArgoCD{RepoURL: repository, Path: "clusters/prod", Revision: "1.10"}},
		&schemas.Delivery{ArgoCD: &schemas.ArgoCD{RepoURL: repository, Path: "sets/ml", Plugin: true}},
		&schemas.Delivery{Flux: &schemas.Flux{SourceRef: schemas.FluxSource{Name: "on"}, Path: "clusters/prod"}},
	)
}

func oneOf[T any](t *rapid.T, label string, choices ...T) T {
	return rapid.SampledFrom(slices.Clip(choices)).Draw(t, label)
}

// chance is true about one time in three.
func chance(t *rapid.T, label string) bool { return oneOf(t, label, false, false, true) }
