package e2e

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/fluxcd/cli-utils/pkg/kstatus/polling"
	"github.com/fluxcd/pkg/kustomize"
	"github.com/fluxcd/pkg/ssa"
	"github.com/fluxcd/pkg/ssa/normalize"
	ssautils "github.com/fluxcd/pkg/ssa/utils"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"tenantset.dev/tenantset/e2e/harness"
	"tenantset.dev/tenantset/internal/testenv"
)

const (
	fluxGroup      = "kustomize.toolkit.fluxcd.io"
	fluxAPIVersion = fluxGroup + "/v1"
)

// fluxRoot is the Kustomization that docs/how-to/flux.md has the user write.
const fluxRoot = `apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: root, namespace: flux-system}
spec:
  sourceRef: {kind: GitRepository, name: flux-system}
  path: ./out/delivery
  interval: 10m
  prune: true
  deletionPolicy: Orphan
`

// fluxController takes kustomize-controller's steps, with its libraries and its
// options, for the Kustomizations that are in the cluster.
type fluxController struct {
	*harness.Cluster
	t          *testing.T
	repository string
	manager    *ssa.ResourceManager
	// customStage is the flag --custom-apply-stage-kinds.
	customStage map[schema.GroupKind]struct{}
	// inventories is what each Kustomization last applied, and known is its spec then.
	inventories  map[string]harness.Objects
	known        map[string]*harness.Object
	appliedFiles map[string]map[string]string
	// changes is what has been created, configured or deleted since the last commit.
	changes []ssa.ChangeSetEntry
	// committed is the TenantSet, and repeated says that the last commit did not change it.
	committed string
	repeated  bool
}

func startFlux(t *testing.T) *fluxController {
	t.Helper()
	cluster := harness.StartCluster(t, harness.Options{})
	cluster.InstallCRDs(t, "cert-manager.io", "security.istio.io", "serving.kserve.io", "machinelearning.seldon.io")
	cluster.CreateNamespaces(t, "flux-system")
	cluster.Apply(t, harness.ParseOne(t, fluxRoot))
	return fluxOn(t, cluster)
}

// fluxOn is for a test that reconciles Kustomizations one by one, and so needs no cluster of its own.
func fluxOn(t *testing.T, cluster *harness.Cluster) *fluxController {
	poller := polling.NewStatusPoller(cluster.Client, cluster.Client.RESTMapper(), polling.Options{})
	manager := ssa.NewResourceManager(cluster.Client, poller, ssa.Owner{Field: "kustomize-controller", Group: fluxGroup})
	manager.SetConcurrency(4)
	return &fluxController{
		Cluster: cluster, t: t, repository: t.TempDir(), manager: manager,
		inventories:  map[string]harness.Objects{},
		known:        map[string]*harness.Object{},
		appliedFiles: map[string]map[string]string{},
	}
}

func (f *fluxController) commit(tenantSet string) {
	f.t.Helper()
	harness.WriteFile(f.t, f.repository, "tenantset.yaml", tenantSet)
	harness.Command{Dir: f.repository}.Output(f.t, suite.Binary(f.t), "render", "tenantset.yaml", "--out=out")
	f.changes, f.committed, f.repeated = nil, tenantSet, tenantSet == f.committed
}

func (f *fluxController) sync(tenantSet string) {
	f.t.Helper()
	f.commit(tenantSet)
	f.reconcileAll()
}

// reconcileAll reconciles every Kustomization once, and each must succeed.
func (f *fluxController) reconcileAll() {
	f.t.Helper()
	harness.Must(f.t, errors.Join(slices.Collect(maps.Values(f.tryAll()))...))
}

// tryAll reconciles every Kustomization once, after those that it depends on, and returns why any is not Ready.
func (f *fluxController) tryAll() map[string]error {
	f.t.Helper()
	ready, failed := map[string]bool{}, map[string]error{}
	for {
		live := f.List(f.t, fluxAPIVersion, "Kustomization", "flux-system")
		f.finalize(live)
		waiting := live.Where(func(k *harness.Object) bool { return !ready[k.GetName()] && failed[k.GetName()] == nil })
		due := waiting.Where(func(k *harness.Object) bool {
			notReady := func(on any) bool { return !ready[textAt(on.(map[string]any), "name")] }
			return !slices.ContainsFunc(listAt(k.Object, "spec", "dependsOn"), notReady)
		})
		if len(due) == 0 {
			for _, kustomization := range waiting {
				failed[kustomization.GetName()] = fmt.Errorf("%s waits for ever", kustomization.GetName())
			}
			return failed
		}
		for _, kustomization := range due {
			if err := f.reconcile(kustomization); err != nil {
				failed[kustomization.GetName()] = err
			} else {
				ready[kustomization.GetName()] = true
			}
		}
	}
}

// finalize does what the controller's finalizer does for a Kustomization that was deleted.
func (f *fluxController) finalize(live harness.Objects) {
	for _, name := range slices.Sorted(maps.Keys(f.known)) {
		if len(live.Named(name)) > 0 {
			continue
		}
		if textAt(f.known[name].Object, "spec", "deletionPolicy") != "Orphan" {
			harness.Must(f.t, f.prune(f.known[name], f.inventories[name]))
		}
		delete(f.known, name)
		delete(f.inventories, name)
	}
}

var errPathNotFound = errors.New("kustomization path not found")

// build substitutes variables in strict mode, as for a user who has patched postBuild in.
func (f *fluxController) build(kustomization *harness.Object, folder string) (harness.Objects, error) {
	// The generator writes into the folder.
	artifact := f.t.TempDir()
	harness.Must(f.t, os.CopyFS(artifact, os.DirFS(folder)))
	if _, err := kustomize.NewGenerator(artifact, *kustomization).WriteFile(artifact); err != nil {
		return nil, err
	}
	resources, err := kustomize.SecureBuild(artifact, artifact, false)
	if err != nil {
		return nil, err
	}
	for _, resource := range resources.Resources() {
		_, err := kustomize.SubstituteVariables(f.t.Context(), f.Client, *kustomization, resource,
			kustomize.SubstituteWithAlways(true), kustomize.SubstituteWithStrict(true))
		if err != nil {
			return nil, err
		}
	}
	text, err := resources.AsYaml()
	if err != nil {
		return nil, err
	}
	return ssautils.ReadObjects(bytes.NewReader(text))
}

func (f *fluxController) reconcile(kustomization *harness.Object) error {
	name := kustomization.GetName()
	folder := filepath.Join(f.repository, textAt(kustomization.Object, "spec", "path"))
	if _, err := os.Stat(folder); err != nil {
		return errPathNotFound
	}
	if spec := kustomization.Object["spec"].(map[string]any); spec["wait"] == true || spec["healthChecks"] != nil {
		return fmt.Errorf("%s holds a worker while it waits for pods, and none runs here", name)
	}
	// To save time, a folder that a commit left alone is applied again only by a commit that changes nothing.
	files := testenv.Files(f.t, folder)
	if f.known[name] != nil && !f.repeated && maps.Equal(files, f.appliedFiles[name]) {
		return nil
	}
	objects, err := f.build(kustomization, folder)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	f.manager.SetOwnerLabels(objects, name, kustomization.GetNamespace())
	harness.Must(f.t, normalize.UnstructuredList(objects))
	options := ssa.DefaultApplyOptions()
	options.WaitInterval = 50 * time.Millisecond
	options.CustomStageKinds = f.customStage
	options.IfNotPresentSelector = map[string]string{fluxGroup + "/ssa": "IfNotPresent"}
	options.ForceSelector = map[string]string{fluxGroup + "/force": "enabled"}
	options.Cleanup = fluxCleanup()
	applied, err := f.manager.ApplyAllStaged(f.t.Context(), objects, options)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	f.note(applied)
	stale := f.inventories[name].Where(func(old *harness.Object) bool {
		return len(objects.Kind(old.GetKind()).In(old.GetNamespace()).Named(old.GetName())) == 0
	})
	f.inventories[name], f.known[name], f.appliedFiles[name] = objects, kustomization, files
	if prunes, _, _ := unstructured.NestedBool(kustomization.Object, "spec", "prune"); !prunes {
		return nil
	}
	return f.prune(kustomization, stale)
}

// fluxCleanup is how the controller undoes what was changed with kubectl.
func fluxCleanup() ssa.ApplyCleanupOptions {
	return ssa.ApplyCleanupOptions{
		Annotations: []string{corev1.LastAppliedConfigAnnotation},
		FieldManagers: []ssa.FieldManager{
			{Name: "kubectl", OperationType: metav1.ManagedFieldsOperationApply},
			{Name: "kubectl", OperationType: metav1.ManagedFieldsOperationUpdate},
			{Name: "before-first-apply", OperationType: metav1.ManagedFieldsOperationUpdate},
		},
		Exclusions: map[string]string{fluxGroup + "/ssa": "merge"},
	}
}

func (f *fluxController) prune(kustomization *harness.Object, objects harness.Objects) error {
	deleted, err := f.manager.DeleteAll(f.t.Context(), objects, ssa.DeleteOptions{
		PropagationPolicy: metav1.DeletePropagationBackground,
		Inclusions:        f.manager.GetOwnerLabels(kustomization.GetName(), kustomization.GetNamespace()),
		Exclusions:        map[string]string{fluxGroup + "/prune": "disabled"},
	})
	f.note(deleted)
	return err
}

func (f *fluxController) note(set *ssa.ChangeSet) {
	for _, entry := range set.Entries {
		if entry.Action != ssa.UnchangedAction && entry.Action != ssa.SkippedAction {
			f.changes = append(f.changes, entry)
		}
	}
}

// changed lists the changes as "created Kind/namespace/name".
func (f *fluxController) changed() []string {
	var lines []string
	for _, change := range f.changes {
		lines = append(lines, change.Action.String()+" "+change.Subject)
	}
	return lines
}
