package harness

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const crdKind = "CustomResourceDefinition"

// crdFiles returns the files of upstream's that define an API group.
func crdFiles(group string) []string {
	const modelMesh = "modelmesh/crds/serving.kserve.io_"
	return map[string][]string{
		"argoproj.io":                    {"crds/argo-cd.yaml"},
		"cert-manager.io":                {"crds/cert-manager.yaml", "crds/cert-manager-requests.yaml"},
		"external-secrets.io":            {"crds/external-secrets.yaml"},
		"generators.external-secrets.io": {"crds/external-secrets.yaml"},
		"k8s.ovn.org":                    {"serving-crds/egressfirewalls.yaml"},
		"kubeflow.org":                   {"crds/kubeflow-profile.yaml"},
		"kueue.x-k8s.io": {
			"serving-crds/clusterqueues.yaml", "serving-crds/cohorts.yaml", "serving-crds/localqueues.yaml",
			"serving-crds/resourceflavors.yaml",
		},
		"kustomize.toolkit.fluxcd.io": {"crds/flux.yaml"},
		"machinelearning.seldon.io":   {"seldon/crd.yaml"},
		"security.istio.io":           {"crds/istio.yaml"},
		"source.toolkit.fluxcd.io":    {"crds/flux.yaml"},
		"serving.kserve.io": {
			modelMesh + "servingruntimes.yaml", modelMesh + "clusterservingruntimes.yaml",
			modelMesh + "predictors.yaml", modelMesh + "inferenceservices.yaml",
		},
	}[group]
}

// ciliumStandIn takes any spec, since upstream's manifests have no CRD of Cilium's.
const ciliumStandIn = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: ciliumnetworkpolicies.cilium.io}
spec:
  group: cilium.io
  scope: Namespaced
  names: {kind: CiliumNetworkPolicy, plural: ciliumnetworkpolicies}
  versions:
    - name: v2
      served: true
      storage: true
      schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
`

// InstallCRDs installs upstream's real CRDs of the given API groups, unless they are there.
func (c *Cluster) InstallCRDs(t testing.TB, groups ...string) {
	t.Helper()
	c.crds.Lock()
	defer c.crds.Unlock()
	for _, group := range groups {
		if group == "cilium.io" {
			c.Apply(t, ParseOne(t, ciliumStandIn))
			continue
		}
		files := crdFiles(group)
		if files == nil {
			t.Fatalf("upstream's manifests have no CRDs of the group %q", group)
		}
		if !c.installed[files[0]] {
			c.Apply(t, Upstream(t, files...)...)
			c.installed[files[0]] = true
		}
	}
}

// Apply applies objects in their order, and ends the test if one is refused.
func (c *Cluster) Apply(t testing.TB, objects ...*Object) {
	t.Helper()
	var errs []error
	for _, object := range objects {
		errs = append(errs, c.TryApply(t, object))
	}
	Must(t, errors.Join(errs...))
}

// TryApply applies one object on the server side under strict field validation,
// as an administrator. Upstream's CRD for it is installed first if need be, and
// if it is itself a CRD, it is served on return. The object is not changed.
func (c *Cluster) TryApply(t testing.TB, object *Object, options ...client.PatchOption) error {
	t.Helper()
	kind := object.GroupVersionKind()
	if _, err := c.Client.RESTMapper().RESTMapping(kind.GroupKind(), kind.Version); meta.IsNoMatchError(err) {
		c.InstallCRDs(t, kind.Group)
	}
	data, err := object.MarshalJSON()
	Must(t, err)
	strict := []client.PatchOption{client.FieldOwner("e2e"), client.ForceOwnership, client.FieldValidation("Strict")}
	patch := client.RawPatch(types.ApplyPatchType, data)
	if err := c.Client.Patch(t.Context(), object.DeepCopy(), patch, append(strict, options...)...); err != nil {
		return fmt.Errorf("%s: %w", Describe(object), err)
	}
	if object.GetKind() == crdKind && len(options) == 0 {
		c.awaitServed(t, object)
	}
	return nil
}

func (c *Cluster) awaitServed(t testing.TB, crd *Object) {
	t.Helper()
	spec := As[apiextensionsv1.CustomResourceDefinition](t, crd).Spec
	for _, version := range spec.Versions {
		if !version.Served {
			continue
		}
		Eventually(t, crd.GetName()+" is served", func() error {
			// Asked for no version, the mapper would look only in those of the group that it already knows.
			_, err := c.Client.RESTMapper().RESTMapping(schema.GroupKind{Group: spec.Group, Kind: spec.Names.Kind}, version.Name)
			return err
		})
	}
}

// CreateNamespaces makes namespaces, such as those that a TenantSet leaves to another owner.
func (c *Cluster) CreateNamespaces(t testing.TB, names ...string) {
	t.Helper()
	for _, name := range names {
		namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}
		Must(t, client.IgnoreAlreadyExists(c.Client.Create(t.Context(), namespace)))
	}
}

// List returns the live objects of one kind in a namespace, or with "" in all.
func (c *Cluster) List(t testing.TB, apiVersion, kind, namespace string) Objects {
	t.Helper()
	var list unstructured.UnstructuredList
	list.SetAPIVersion(apiVersion)
	list.SetKind(kind + "List")
	Must(t, c.Client.List(t.Context(), &list, client.InNamespace(namespace)))
	objects := make(Objects, len(list.Items))
	for i := range list.Items {
		objects[i] = &list.Items[i]
	}
	return objects
}

// Delete deletes those of the objects that exist, last first.
func (c *Cluster) Delete(t testing.TB, objects ...*Object) {
	t.Helper()
	for _, object := range slices.Backward(objects) {
		Must(t, client.IgnoreNotFound(c.Client.Delete(t.Context(), object.DeepCopy())))
	}
}
