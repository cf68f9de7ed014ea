package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tenantset.dev/tenantset/e2e/harness"
	"tenantset.dev/tenantset/internal/testenv"
	"tenantset.dev/tenantset/internal/testenv/randomset"
)

func TestAPIServerAcceptsEveryFixture(t *testing.T) {
	t.Parallel()
	goldens, err := filepath.Glob(filepath.Join(testenv.Root(t), "fixtures", "*", "expected.yaml"))
	harness.Must(t, err)
	if len(goldens) == 0 {
		t.Fatal("found no fixtures")
	}
	cluster := harness.StartCluster(t, harness.Options{})

	for _, golden := range goldens {
		t.Run(filepath.Base(filepath.Dir(golden)), func(t *testing.T) {
			path := filepath.Join(filepath.Dir(golden), "tenantset.yaml")
			objects := suite.RenderPath(t, path)
			if strings.Contains(harness.ReadFile(t, path), "\n  delivery:") {
				objects = append(objects, suite.RenderPath(t, path, "--only=delivery")...)
			}
			checkAccepted(t, cluster, objects)
			checkRestricted(t, cluster, objects)
		})
	}

	for _, name := range []string{"dev", "prod-eu", "prod-us"} {
		t.Run("company on "+name, func(t *testing.T) {
			path, chosen := filepath.Join(testenv.Root(t), "fixtures", "company"), "--cluster="+name
			checkAccepted(t, cluster,
				append(suite.RenderPath(t, path, chosen), suite.RenderPath(t, path, chosen, "--only=delivery")...))
		})
	}

	// Random sets combine fields that no fixture does.
	for seed := range 10 {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			set := randomset.Set().Example(seed)
			path := randomset.Write(t, t.TempDir(), set)
			objects := suite.RenderPath(t, path)
			if set.Spec.Delivery != nil {
				objects = append(objects, suite.RenderPath(t, path, "--only=delivery")...)
			}
			checkAccepted(t, cluster, objects)
			checkRestricted(t, cluster, objects)
		})
	}
}

// Nothing installs our CRDs, but editors and validators read them, and trust that they are valid.
func TestOurCRDsAreValid(t *testing.T) {
	for _, crd := range harness.Parse(t, harness.ReadFile(t, filepath.Join(testenv.Root(t), "schemas", "crds.yaml"))) {
		harness.Must(t, offer(t, suite.Cluster(t), crd))
	}
}

// checkAccepted stores only Namespaces and CRDs, and has the server check the
// rest in a dry run, since fixtures have names in common.
func checkAccepted(t *testing.T, cluster *harness.Cluster, objects harness.Objects) {
	t.Helper()
	if len(objects) == 0 {
		t.Fatal("rendered nothing")
	}
	cluster.Apply(t, objects.Kind("Namespace", "CustomResourceDefinition")...)
	cluster.CreateNamespaces(t, objects.Namespaces()...)
	for _, object := range objects.Except("Namespace", "CustomResourceDefinition") {
		if err := cluster.TryApply(t, object, client.DryRunAll); err != nil {
			t.Error(err)
		}
	}
}

// This shows that admitRestricted can fail.
func TestUpstreamControllerIsNotRestricted(t *testing.T) {
	cluster := suite.Cluster(t)
	err := admitRestricted(t, cluster, harness.Upstream(t, "seldon/install-clusterwide.yaml").Kind("Deployment").One(t))
	if err == nil || !strings.Contains(err.Error(), "violates PodSecurity") {
		t.Errorf("want a Pod Security violation, got %v", err)
	}
}

const restrictedNamespace = `
apiVersion: v1
kind: Namespace
metadata: {name: restricted-pods, labels: {pod-security.kubernetes.io/enforce: restricted}}
`

func checkRestricted(t *testing.T, cluster *harness.Cluster, objects harness.Objects) {
	t.Helper()
	for _, workload := range objects.Kind("Deployment", "StatefulSet", "Job") {
		if err := admitRestricted(t, cluster, workload); err != nil {
			t.Errorf("%s: %v", harness.Describe(workload), err)
		}
	}
}

// admitRestricted offers the server a workload's pod under the Pod Security level restricted.
func admitRestricted(t *testing.T, cluster *harness.Cluster, workload *harness.Object) error {
	t.Helper()
	cluster.Apply(t, harness.ParseOne(t, restrictedNamespace))
	// Of the three kinds, a StatefulSet has all the fields that matter here.
	spec := harness.As[appsv1.StatefulSet](t, workload).Spec
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: "restricted-pods", Name: "pod", Annotations: spec.Template.Annotations},
		Spec:       spec.Template.Spec,
	}
	// The cluster's owner provides the class.
	pod.Spec.PriorityClassName = ""
	for _, claim := range spec.VolumeClaimTemplates {
		source := corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: claim.Name}}
		pod.Spec.Volumes = append(pod.Spec.Volumes, corev1.Volume{Name: claim.Name, VolumeSource: source})
	}
	return cluster.Client.Create(t.Context(), pod, client.DryRunAll)
}
