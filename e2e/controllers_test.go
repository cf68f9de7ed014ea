package e2e

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tenantset.dev/tenantset/e2e/harness"
)

// The tests in this file are opt-in: each puts upstream's real controller, whose binary a variable names, into the
// image of the Deployment that tenantset generates, on a live node of its own.

const seldonOperator = "seldon-controller-manager"

func optIn(t *testing.T, variable string) string {
	t.Helper()
	value := os.Getenv(variable)
	if value == "" {
		t.Skipf("opt-in: set %s, as docs/contributing/e2e.md describes", variable)
	}
	return value
}

// controllerImage returns the contents of an image that has the binary where all three projects have theirs.
func controllerImage(t *testing.T, variable string) harness.Contents {
	t.Helper()
	return harness.ProgramContents("/manager", optIn(t, variable))
}

func modelMeshImage(t *testing.T) harness.Contents {
	t.Helper()
	image := controllerImage(t, "TENANTSET_MODELMESH_BINARY")
	image.Folders = map[string]string{"/config": optIn(t, "TENANTSET_MODELMESH_CONFIG")}
	return image
}

// importController gives the contents to the image of each Deployment among the objects.
func importController(t *testing.T, node *harness.Node, image harness.Contents, objects harness.Objects) {
	t.Helper()
	for _, deployment := range objects.Kind("Deployment") {
		node.Import(t, image, harness.As[appsv1.Deployment](t, deployment).Spec.Template.Spec.Containers[0].Image)
	}
}

// startTenants applies a TenantSet to a new node, and waits until its controllers are ready.
func startTenants(t *testing.T, image harness.Contents, spec, upstream string, groups ...string) *harness.Node {
	t.Helper()
	node := suite.StartNode(t, harness.Options{Audit: true})
	node.InstallCRDs(t, groups...)
	objects := renderWithUpstream(t, tenantSetOf("real", spec), upstream)
	importController(t, node, image, objects)
	node.Deploy(t, objects...)
	node.AwaitReady(t, objects...)
	return node
}

func TestRealControllerOfModelMesh(t *testing.T) {
	image := modelMeshImage(t)
	for name, fields := range map[string]string{"builtin": "", "source": ", source: vendor/modelmesh.yaml"} {
		t.Run(name, func(t *testing.T) {
			spec := "operators: [{name: modelmesh" + fields + "}]\ntenants: [{name: a}, {name: b}]"
			node := startTenants(t, image, spec, "modelmesh", kserveGroup)
			cluster := node.Cluster
			for _, namespace := range []string{"a", "b"} {
				invalid := sampleRuntime(t, namespace, "invalid")
				invalid.SetAnnotations(map[string]string{"serving.kserve.io/autoscalerClass": "unheard-of"})
				awaitDenied(t, cluster, invalid)

				cluster.Apply(t, harness.ParseOne(t, fmt.Sprintf(`
apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata: {namespace: %s, name: iris, annotations: {serving.kserve.io/deploymentMode: ModelMesh}}
spec: {predictor: {model: {modelFormat: {name: sklearn}, storageUri: "s3://models/iris"}}}
`, namespace)))
				awaitReplicas(t, cluster, namespace, "modelmesh-serving-mlserver-1.x")
				awaitObjects(t, cluster, "Service", namespace, "modelmesh-serving", 1)
			}
			// The controller asks for this Namespace to learn that it is not cluster-wide, and wants the refusal.
			checkNothingForbidden(t, cluster, "/api/v1/namespaces/foo")
		})
	}
}

func TestRealControllerOfSeldon(t *testing.T) {
	image := controllerImage(t, "TENANTSET_SELDON_BINARY")
	for name, fields := range seldonInstalls() {
		t.Run(name, func(t *testing.T) {
			spec := "operators: [{name: seldon, profile: seldon-core" + fields + "}]\ntenants: [{name: a}, {name: b}]"
			node := startTenants(t, image, spec, "seldon", seldonGroup)
			cluster := node.Cluster
			// The operator in a is gone by the time that b is served.
			for _, namespace := range []string{"a", "b"} {
				awaitDenied(t, cluster, invalidSeldonDeployment(t, namespace))
				cluster.Apply(t, sampleSeldonDeployment(t, namespace, "iris"))
				awaitSeldonModel(t, node, namespace, "iris")
				cluster.Delete(t, cluster.List(t, "apps/v1", "Deployment", namespace).Named(seldonOperator)...)
			}
			checkNothingForbidden(t, cluster)
		})
	}
}

func TestRealControllersOfSeldonShareANamespace(t *testing.T) {
	image := controllerImage(t, "TENANTSET_SELDON_BINARY")
	for name, fields := range seldonInstalls() {
		t.Run(name, func(t *testing.T) {
			node := startTenants(t, image, fmt.Sprintf(instancesSpec, "a", fields), "seldon", seldonGroup)
			cluster := node.Cluster
			operators := map[string]string{"": seldonOperator, "canary": seldonOperator + "-canary"}
			withID := func(object *harness.Object, id string) *harness.Object {
				if id != "" {
					object.SetLabels(map[string]string{seldonIDLabel: id})
				}
				return object
			}
			for id := range operators {
				awaitDenied(t, cluster, withID(invalidSeldonDeployment(t, "a"), id))
			}
			for id := range operators {
				cluster.Apply(t, withID(sampleSeldonDeployment(t, "a", "iris"+id+"1"), id))
				awaitSeldonModel(t, node, "a", "iris"+id+"1")
			}
			for id, operator := range operators {
				model := "iris" + id + "1"
				got, want := writersOf(t, cluster, model), liveAccountOf(t, cluster, "a", operator)
				if !slices.Equal(got, []string{want}) {
					t.Errorf("%s was reconciled by %q, want %s alone", model, got, want)
				}
				for otherID, other := range operators {
					if checked := seldonValidated(t, node, other, model); checked != (other == operator) {
						t.Errorf("%s was checked by the operator with the id %q: %t", model, otherID, checked)
					}
				}
			}
			checkNothingForbidden(t, cluster)
		})
	}
}

func TestRealControllerOfClusterWideSeldonLeavesAFencedNamespaceAlone(t *testing.T) {
	image := controllerImage(t, "TENANTSET_SELDON_BINARY")
	node := startTenants(t, image, `
operators: [{name: own, profile: seldon-core}, {name: central, profile: seldon-core, install: External}]
tenants: [{name: a, operators: [{name: own}]}, {name: b, operators: [{name: central}]}]
`, "seldon", seldonGroup)
	cluster := node.Cluster
	cluster.CreateNamespaces(t, "seldon-system")
	install := harness.Upstream(t, "seldon/install-clusterwide.yaml")
	importController(t, node, image, install)
	cluster.Apply(t, install...)
	node.AwaitReady(t, install...)

	for _, c := range []struct{ namespace, home, model string }{{"b", "seldon-system", "served"}, {"a", "a", "fenced"}} {
		awaitDenied(t, cluster, invalidSeldonDeployment(t, c.namespace))
		cluster.Apply(t, sampleSeldonDeployment(t, c.namespace, c.model))
		awaitSeldonModel(t, node, c.namespace, c.model)
		got, want := writersOf(t, cluster, c.model), liveAccountOf(t, cluster, c.home, seldonOperator)
		if !slices.Equal(got, []string{want}) {
			t.Errorf("%s was reconciled by %q, want %s alone", c.model, got, want)
		}
	}
}

func TestRealControllerOfKubeRay(t *testing.T) {
	image := controllerImage(t, "TENANTSET_KUBERAY_BINARY")
	node := startTenants(t, image, `
operators: [{name: kuberay, source: vendor/kuberay.yaml}]
tenants:
  - name: a
  - name: b
    namespaces: [{name: b-prod}, {name: b-dev}]
    operators: [{name: kuberay, controllerPer: Tenant}]
`, "kuberay")
	cluster := node.Cluster
	for _, namespace := range []string{"a", "b-prod", "b-dev"} {
		rayCluster := func(name string) *harness.Object {
			return harness.ParseOne(t, fmt.Sprintf(`
apiVersion: ray.io/v1
kind: RayCluster
metadata: {namespace: %s, name: %s}
spec:
  enableInTreeAutoscaling: true
  headGroupSpec:
    template: &pod {spec: {containers: [{name: ray, image: "rayproject/ray:2.46.0"}]}}
  workerGroupSpecs: [{groupName: workers, replicas: 2, minReplicas: 2, maxReplicas: 2, template: *pod}]
`, namespace, name))
		}
		awaitDenied(t, cluster, rayCluster("no.dots"))
		// With autoscaling the operator makes a Role, so it must hold all that the Role grants.
		cluster.Apply(t, rayCluster("train"))
		awaitObjects(t, cluster, "Pod", namespace, "train-", 3)
	}
	checkNothingForbidden(t, cluster)
}

// invalidSeldonDeployment passes the CRD's schema, but names a container that it lacks.
func invalidSeldonDeployment(t *testing.T, namespace string) *harness.Object {
	t.Helper()
	object := sampleSeldonDeployment(t, namespace, "invalid")
	predictor := map[string]any{"name": "main", "graph": map[string]any{"name": "absent", "type": "MODEL"}}
	harness.Must(t, unstructured.SetNestedSlice(object.Object, []any{predictor}, "spec", "predictors"))
	return object
}

func seldonValidated(t *testing.T, node *harness.Node, operator, model string) bool {
	t.Helper()
	logs := node.Kubectl(t, "logs", "--namespace=a", "deployment/"+operator)
	harness.Must(t, logs.Err())
	for line := range strings.Lines(logs.Stdout) {
		if strings.Contains(line, "Webhook called for CREATE") && strings.Contains(line, `"`+model+`"`) {
			return true
		}
	}
	return false
}

// awaitSeldonModel follows a model to Available. Stand-ins fill its pod.
func awaitSeldonModel(t *testing.T, node *harness.Node, namespace, model string) {
	t.Helper()
	deployment := awaitReplicas(t, node.Cluster, namespace, model+"-main-0-classifier")
	node.ImportImages(t, node.List(t, "apps/v1", "Deployment", namespace).Named(deployment.Name)...)
	harness.Eventually(t, model+" is available", func() error {
		live := node.List(t, seldonGroup+"/v1", "SeldonDeployment", namespace).Named(model).One(t)
		if state, _, _ := unstructured.NestedString(live.Object, "status", "state"); state != "Available" {
			return fmt.Errorf("its status is %v", live.Object["status"])
		}
		return nil
	})
}

func awaitDenied(t *testing.T, cluster *harness.Cluster, object *harness.Object) {
	t.Helper()
	harness.Eventually(t, "the controller's webhook denies "+harness.Describe(object), func() error {
		if err := offer(t, cluster, object); err == nil || !strings.Contains(err.Error(), "denied the request") {
			return errors.Join(errors.New("not denied"), err)
		}
		return nil
	})
}

func awaitReplicas(t *testing.T, cluster *harness.Cluster, namespace, name string) *appsv1.Deployment {
	t.Helper()
	var deployment appsv1.Deployment
	harness.Eventually(t, "the Deployment "+name+" wants pods", func() error {
		err := cluster.Client.Get(t.Context(), client.ObjectKey{Namespace: namespace, Name: name}, &deployment)
		if err == nil && *deployment.Spec.Replicas == 0 {
			return errors.New("it has no replicas")
		}
		return err
	})
	return &deployment
}

// awaitObjects waits for a number of objects of a core kind whose names begin alike.
func awaitObjects(t *testing.T, cluster *harness.Cluster, kind, namespace, prefix string, want int) {
	t.Helper()
	harness.Eventually(t, fmt.Sprintf("%s has %d of %s %s*", namespace, want, kind, prefix), func() error {
		found := cluster.List(t, "v1", kind, namespace).Where(func(o *harness.Object) bool {
			return strings.HasPrefix(o.GetName(), prefix)
		})
		if len(found) != want {
			return fmt.Errorf("it has %d", len(found))
		}
		return nil
	})
}

func liveAccountOf(t *testing.T, cluster *harness.Cluster, namespace, deployment string) string {
	t.Helper()
	return accountOf(t, cluster.List(t, "apps/v1", "Deployment", namespace), deployment).Name
}

// writersOf returns who wrote a model's status or the objects that are named after it.
func writersOf(t *testing.T, cluster *harness.Cluster, model string) []string {
	t.Helper()
	var writers []string
	for _, request := range cluster.Requests(t) {
		if strings.HasPrefix(request.ObjectRef.Name, model) && request.Verb != "get" {
			writers = append(writers, request.User.Username)
		}
	}
	slices.Sort(writers)
	return slices.Compact(writers)
}

func checkNothingForbidden(t *testing.T, cluster *harness.Cluster, expected ...string) {
	t.Helper()
	requests := cluster.Requests(t)
	if len(requests) == 0 {
		t.Fatal("the audit log is empty")
	}
	forbidden := 0
	for _, request := range requests {
		if request.ResponseStatus.Code == http.StatusForbidden {
			forbidden++
			if !slices.Contains(expected, request.RequestURI) {
				t.Errorf("%s may not %s %s", request.User.Username, request.Verb, request.RequestURI)
			}
		}
	}
	t.Logf("the controllers made %d requests, of which %d were forbidden", len(requests), forbidden)
}
