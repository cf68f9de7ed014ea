package harness

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const argoAPIVersion = "argoproj.io/v1alpha1"

// Repository is a Git repository that Argo CD can read. The names of the
// Applications that it feeds must begin with its name and a dot.
type Repository struct {
	Name, URL string
	// Dir is the work tree.
	Dir string

	argo     *ArgoCD
	revision string
}

// Application is what tests read of Argo CD's Application.
type Application struct {
	Metadata metav1.ObjectMeta `json:"metadata"`
	Spec     struct {
		SyncPolicy struct {
			SyncOptions []string `json:"syncOptions"`
		} `json:"syncPolicy"`
	} `json:"spec"`
	Operation *struct {
		Sync struct {
			Revision string `json:"revision"`
		} `json:"sync"`
	} `json:"operation"`
	Status struct {
		Sync struct {
			Status   string `json:"status"`
			Revision string `json:"revision"`
		} `json:"sync"`
		Health struct {
			Status string `json:"status"`
		} `json:"health"`
		OperationState struct {
			Phase      string `json:"phase"`
			Message    string `json:"message"`
			RetryCount int    `json:"retryCount"`
			StartedAt  string `json:"startedAt"`
			SyncResult struct {
				Resources []struct {
					Message string `json:"message"`
				} `json:"resources"`
			} `json:"syncResult"`
		} `json:"operationState"`
		Conditions []struct {
			Message string `json:"message"`
		} `json:"conditions"`
		Resources []ArgoResource `json:"resources"`
	} `json:"status"`
}

// ArgoResource is one object that an Application tracks.
type ArgoResource struct {
	Kind            string `json:"kind"`
	Namespace       string `json:"namespace"`
	Name            string `json:"name"`
	Status          string `json:"status"`
	RequiresPruning bool   `json:"requiresPruning"`
}

// Differences returns the objects that are not as Git has them, apart from those that only wait to be pruned.
func (a *Application) Differences() []ArgoResource {
	return slices.DeleteFunc(slices.Clone(a.Status.Resources), func(resource ArgoResource) bool {
		return resource.Status == "Synced" || resource.RequiresPruning
	})
}

func (a *Application) String() string {
	status := a.Status
	return fmt.Sprintf("%s is %s and %s at %.7s; operation %+v; conditions %v; differences %v", a.Metadata.Name,
		status.Sync.Status, status.Health.Status, status.Sync.Revision,
		status.OperationState, status.Conditions, a.Differences())
}

// NewRepository makes an empty repository, and declares it as the manual says. When the
// test ends, its Applications are deleted, which leaves what they applied.
func (a *ArgoCD) NewRepository(t testing.TB, name string) *Repository {
	t.Helper()
	r := &Repository{
		Name: name,
		URL:  "http://" + gitAddress + "/" + name,
		Dir:  filepath.Join(a.repositories(), name),
		argo: a,
	}
	Must(t, os.MkdirAll(r.Dir, 0o750))
	r.git(t, "init", "--initial-branch=main")
	a.Apply(t, ParseOne(t, fmt.Sprintf(`{apiVersion: v1, kind: Secret, stringData: {type: git, url: %q},
metadata: {name: %q, namespace: argocd, labels: {argocd.argoproj.io/secret-type: repository}}}`, r.URL, name)))
	t.Cleanup(func() { r.deleteApplications(t) })
	return r
}

func (r *Repository) git(t testing.TB, args ...string) string {
	t.Helper()
	git := Command{Dir: r.Dir, Env: []string{"GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_SYSTEM=" + os.DevNull}}
	author := []string{"-c", "user.name=tenantset", "-c", "user.email=tenantset@example.com"}
	return strings.TrimSpace(git.Output(t, "git", append(author, args...)...))
}

// Commit commits the work tree, and tells Argo CD as a Git webhook would.
func (r *Repository) Commit(t testing.TB, message string) {
	t.Helper()
	r.git(t, "add", "--all")
	r.git(t, "commit", "--allow-empty", "--message", message)
	r.revision = r.git(t, "rev-parse", "HEAD")
	for _, set := range r.objects(t.Context(), t, "ApplicationSet") {
		r.patch(t, set, `{"metadata": {"annotations": {"argocd.argoproj.io/application-set-refresh": "true"}}}`)
	}
	for _, application := range r.objects(t.Context(), t, "Application") {
		r.refresh(t, application)
	}
}

func (r *Repository) refresh(t testing.TB, application *Object) {
	t.Helper()
	r.patch(t, application, `{"metadata": {"annotations": {"argocd.argoproj.io/refresh": "normal"}}}`)
}

func (r *Repository) patch(t testing.TB, object *Object, patch string) {
	t.Helper()
	merge := client.RawPatch(types.MergePatchType, []byte(patch))
	Must(t, client.IgnoreNotFound(r.argo.Client.Patch(t.Context(), object, merge)))
}

func (r *Repository) objects(ctx context.Context, t testing.TB, kind string) Objects {
	t.Helper()
	list := &unstructured.UnstructuredList{}
	list.SetAPIVersion(argoAPIVersion)
	list.SetKind(kind + "List")
	Must(t, r.argo.Client.List(ctx, list, client.InNamespace(ArgoNamespace)))
	var objects Objects
	for i := range list.Items {
		if strings.HasPrefix(list.Items[i].GetName(), r.Name+".") {
			objects = append(objects, &list.Items[i])
		}
	}
	return objects
}

// Await waits until Argo CD has compared a unit's Application with the last commit, and check accepts it.
func (r *Repository) Await(t testing.TB, unit, what string, check func(*Application) bool) {
	t.Helper()
	Eventually(t, r.Name+"."+unit+" "+what, func() error {
		found := r.objects(t.Context(), t, "Application").Named(r.Name + "." + unit)
		if len(found) == 0 {
			return errors.New("there is no such Application")
		}
		application := As[Application](t, found[0])
		_, refreshing := application.Metadata.Annotations["argocd.argoproj.io/refresh"]
		current := application.Status.Sync.Revision == r.revision
		// Argo CD names no commit for an Application whose manifests it could not generate.
		failed := application.Status.Sync.Revision == "HEAD" && len(application.Status.Conditions) > 0
		if !refreshing && (current || failed) && check(application) {
			return nil
		}
		if !refreshing && !current {
			// A comparison that began before the commit has used up the request.
			r.refresh(t, found[0])
		}
		return errors.New(application.String())
	})
}

// AwaitSynced waits until the units' objects are as the last commit has them, and no sync is under way.
func (r *Repository) AwaitSynced(t testing.TB, units ...string) {
	t.Helper()
	for _, unit := range units {
		r.Await(t, unit, "is synced", func(a *Application) bool {
			return a.Operation == nil && a.Status.Sync.Status != "Unknown" && len(a.Differences()) == 0
		})
	}
}

// AwaitGone waits until the ApplicationSet has deleted a unit's Application.
func (r *Repository) AwaitGone(t testing.TB, unit string) {
	t.Helper()
	Eventually(t, "the Application of "+unit+" is gone", func() error {
		if len(r.objects(t.Context(), t, "Application").Named(r.Name+"."+unit)) > 0 {
			return errors.New("it is still there")
		}
		return nil
	})
}

// SyncWithPruning does what a person does with Argo CD's Sync button and its Prune box, and waits for the end.
func (r *Repository) SyncWithPruning(t testing.TB, unit string) {
	t.Helper()
	r.AwaitSynced(t, unit)
	application := r.objects(t.Context(), t, "Application").Named(r.Name + "." + unit).One(t)
	options, err := json.Marshal(As[Application](t, application).Spec.SyncPolicy.SyncOptions)
	Must(t, err)
	r.patch(t, application, fmt.Sprintf(
		`{"operation": {"sync": {"prune": true, "revision": %q, "syncOptions": %s}}, "status": {"operationState": null}}`,
		r.revision, options))
	r.Await(t, unit, "has been synced by hand", func(a *Application) bool {
		return a.Operation == nil && a.Status.OperationState.Phase == "Succeeded"
	})
}

// deleteApplications takes the owners first, or they would make the others again.
func (r *Repository) deleteApplications(t testing.TB) {
	t.Helper()
	ctx := context.WithoutCancel(t.Context())
	Eventually(t, "the Applications of "+r.Name+" are gone", func() error {
		applications := r.objects(ctx, t, "Application")
		left := slices.Concat(applications.Named(r.Name+".delivery"), r.objects(ctx, t, "ApplicationSet"), applications)
		for _, object := range left {
			Must(t, client.IgnoreNotFound(r.argo.Client.Delete(ctx, object)))
		}
		if len(left) > 0 {
			return fmt.Errorf("%d were there", len(left))
		}
		return nil
	})
}
