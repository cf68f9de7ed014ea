package e2e

import (
	"fmt"
	"testing"

	"tenantset.dev/tenantset/e2e/harness"
)

// argoSource is how Argo CD gets a unit's objects.
type argoSource string

const (
	withTree   argoSource = "tree"
	withPlugin argoSource = "plugin"
)

// argoFleet is a TenantSet in Git under the real Argo CD, set up as docs/how-to/argocd.md says.
type argoFleet struct {
	*harness.Repository
	t      *testing.T
	argo   *harness.ArgoCD
	source argoSource
	// cluster is the plugin's parameter of that name, or "".
	cluster string
	// started says that the Application which applies the delivery unit is there.
	started bool
}

func newArgoFleet(t *testing.T, argo *harness.ArgoCD, name string, source argoSource) *argoFleet {
	t.Helper()
	return &argoFleet{Repository: argo.NewRepository(t, name), t: t, argo: argo, source: source}
}

// delivery is the value of spec.delivery.
func (f *argoFleet) delivery() string {
	source := "path: out"
	if f.source == withPlugin {
		source = "path: ., plugin: true"
	}
	return fmt.Sprintf("{name: %s, argocd: {repoURL: %q, %s}}", f.Name, f.URL, source)
}

func (f *argoFleet) commit(tenantSet string) {
	f.t.Helper()
	harness.WriteFile(f.t, f.Dir, "tenantset.yaml", tenantSet)
	if f.source == withTree {
		harness.Command{Dir: f.Dir}.Output(f.t, suite.Binary(f.t), "render", "tenantset.yaml", "--out=out")
	}
	f.push()
}

// push commits the files as they are.
func (f *argoFleet) push() {
	f.t.Helper()
	f.Commit(f.t, "Change the fleet")
	if f.started {
		return
	}
	source := "path: out/delivery"
	if f.source == withPlugin {
		parameters := "{name: only, string: delivery}"
		if f.cluster != "" {
			parameters += ", {name: cluster, string: " + f.cluster + "}"
		}
		source = "path: ., plugin: {name: tenantset-v1, parameters: [" + parameters + "]}"
	}
	f.argo.Apply(f.t, harness.ParseOne(f.t, fmt.Sprintf(`{apiVersion: argoproj.io/v1alpha1, kind: Application,
metadata: {name: %s.delivery, namespace: argocd},
spec: {project: default, destination: {server: "https://kubernetes.default.svc", namespace: argocd},
  source: {repoURL: %q, %s}, syncPolicy: {automated: {}}}}`, f.Name, f.URL, source)))
	f.started = true
}

// sync commits a TenantSet, and waits until the shared unit and the given ones are synced.
func (f *argoFleet) sync(tenantSet string, units ...string) {
	f.t.Helper()
	f.commit(tenantSet)
	f.AwaitSynced(f.t, append([]string{"delivery", "shared"}, units...)...)
}

// awaitError waits until a unit cannot be compared or its sync has failed.
func (f *argoFleet) awaitError(unit string) {
	f.t.Helper()
	f.Await(f.t, unit, "has an error", func(a *harness.Application) bool {
		return len(a.Status.Conditions) > 0 || a.Status.OperationState.RetryCount > 0
	})
}

func (f *argoFleet) awaitHealth(health string, units ...string) {
	f.t.Helper()
	for _, unit := range units {
		f.Await(f.t, unit, "is "+health, func(a *harness.Application) bool { return a.Status.Health.Status == health })
	}
}

// lastSyncs returns when each unit's last sync began.
func (f *argoFleet) lastSyncs(units []string) map[string]string {
	f.t.Helper()
	times := map[string]string{}
	for _, unit := range units {
		f.Await(f.t, unit, "has been synced", func(a *harness.Application) bool {
			times[unit] = a.Status.OperationState.StartedAt
			return times[unit] != ""
		})
	}
	return times
}

// awaitAllowed waits until the API server gives the wanted answer, since it acts on a binding a moment after
// storing it.
func awaitAllowed(t *testing.T, cluster *harness.Cluster, who harness.Identity, access harness.Access, want bool) {
	t.Helper()
	harness.Eventually(t, fmt.Sprintf("allowed is %v for %s to %+v", want, who.Name, access), func() error {
		if got := cluster.Allowed(t, who, access); got != want {
			return fmt.Errorf("it is %v", got)
		}
		return nil
	})
}
