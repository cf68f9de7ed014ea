package e2e

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tenantset.dev/tenantset/e2e/harness"
)

const argoManager = client.FieldOwner("argocd-controller")

// argoController stands in for Argo CD's application controller, and never prunes. Argo CD's
// own diff library needs k8s.io/kubernetes, and a replace directive for each module of that.
type argoController struct {
	*harness.Cluster
	t          *testing.T
	repository string
	// unhealthy says which objects never become healthy.
	unhealthy func(*harness.Object) bool
}

func startArgoCD(t *testing.T, cluster *harness.Cluster) *argoController {
	return &argoController{Cluster: cluster, t: t, repository: t.TempDir(), unhealthy: func(*harness.Object) bool { return false }}
}

// commit returns the Applications, shared first.
func (a *argoController) commit(tenantSet string) harness.Objects {
	a.t.Helper()
	set := harness.WriteFile(a.t, a.repository, "tenantset.yaml", tenantSet)
	return argoApplications(a.t, suite.RenderPath(a.t, set, "--only=delivery"), a.repository)
}

// generate runs the plugin's command outside its image.
func (a *argoController) generate(application *harness.Object) (harness.Objects, error) {
	only := textAt(listAt(application.Object, "spec", "source", "plugin", "parameters")[0].(map[string]any), "string")
	result := harness.Command{Dir: a.repository, Env: []string{"PARAM_ONLY=" + only}}.Run(a.t, suite.Binary(a.t), "argocd", ".")
	if result.Code != 0 {
		return nil, fmt.Errorf("the plugin failed: %s", result.Stderr)
	}
	return harness.Parse(a.t, result.Stdout), nil
}

// outOfSync compares as ServerSideDiff does: each live object with the result of a dry run.
// It ignores no field, so it is stricter than an Application with its ignoreDifferences.
func (a *argoController) outOfSync(objects harness.Objects) (differences []string) {
	for _, object := range objects {
		live, err := liveObject(a.t, a.Cluster, object)
		predicted := object.DeepCopy()
		if err == nil {
			err = a.Client.Apply(a.t.Context(), client.ApplyConfigurationFromUnstructured(predicted), argoManager, client.ForceOwnership, client.DryRunAll)
		}
		if err != nil {
			differences = append(differences, fmt.Sprintf("%s: %v", harness.Describe(object), err))
			continue
		}
		for _, side := range []*harness.Object{live, predicted} {
			side.SetManagedFields(nil)
			side.SetResourceVersion("")
			unstructured.RemoveNestedField(side.Object, "status")
		}
		if diff := gocmp.Diff(live.Object, predicted.Object); diff != "" {
			differences = append(differences, harness.Describe(object)+":\n"+diff)
		}
	}
	return differences
}

func argoWave(object *harness.Object) int {
	wave, _ := strconv.Atoi(object.GetAnnotations()["argocd.argoproj.io/sync-wave"])
	return wave
}

// autoSync does nothing unless something is OutOfSync. Then it applies all, and a wave only when those before are healthy.
func (a *argoController) autoSync(application *harness.Object) error {
	objects, err := a.generate(application)
	if err != nil || len(a.outOfSync(objects)) == 0 {
		return err
	}
	slices.SortStableFunc(objects, func(x, y *harness.Object) int { return cmp.Compare(argoWave(x), argoWave(y)) })
	var awaited *harness.Object
	for _, object := range objects {
		if awaited != nil && argoWave(object) > argoWave(awaited) {
			break
		}
		if options := object.GetAnnotations()["argocd.argoproj.io/sync-options"]; strings.Contains(options, "Force=true") && strings.Contains(options, "Replace=true") {
			harness.Must(a.t, client.IgnoreNotFound(a.Client.Delete(a.t.Context(), object.DeepCopy(), client.PropagationPolicy(metav1.DeletePropagationBackground))))
		}
		if err := a.TryApply(a.t, object, argoManager); err != nil {
			return err
		}
		if a.unhealthy(object) {
			awaited = object
		}
	}
	if awaited != nil {
		return fmt.Errorf("waiting for %s to be healthy", harness.Describe(awaited))
	}
	return nil
}

// sync commits a TenantSet, all of whose Applications must then sync.
func (a *argoController) sync(tenantSet string) harness.Objects {
	a.t.Helper()
	applications := a.commit(tenantSet)
	for _, application := range applications {
		harness.Must(a.t, a.autoSync(application))
	}
	return applications
}
