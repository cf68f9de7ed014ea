package e2e

import (
	"path/filepath"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"tenantset.dev/tenantset/e2e/harness"
)

// TestInitForFlux shows that the API server takes the bootstrap objects, and that they lead to the tenants.
// The tutorial runs the repository for Argo CD.
func TestInitForFlux(t *testing.T) {
	t.Parallel()
	flux := fluxOn(t, suite.Cluster(t))
	flux.CreateNamespaces(t, "flux-system")
	for _, url := range []string{"https://git.example.com/fleet.git", "git@git.example.com:fleet.git"} {
		dir := t.TempDir()
		harness.Command{Dir: dir}.Output(t, suite.Binary(t), "init", "--delivery=flux", "--repo-url="+url)
		bootstrap := harness.Parse(t, harness.ReadFile(t, filepath.Join(dir, "bootstrap.yaml")))
		source := bootstrap.Kind("GitRepository").One(t).GetName()
		var reached harness.Objects
		for queue := bootstrap; len(queue) > 0; queue = queue[1:] {
			object := queue[0]
			harness.Must(t, flux.TryApply(t, object, client.DryRunAll))
			if object.GetKind() != "Kustomization" {
				continue
			}
			if got := textAt(object.Object, "spec", "sourceRef", "name"); got != source {
				t.Errorf("%s reads %s, and the repository is %s", object.GetName(), got, source)
			}
			built, err := flux.build(object, filepath.Join(dir, textAt(object.Object, "spec", "path")))
			harness.Must(t, err)
			queue, reached = append(queue, built.Kind("Kustomization")...), append(reached, built...)
		}
		for _, tenant := range []string{"team-a", "team-b"} {
			reached.Kind("Namespace").Named(tenant).One(t)
		}
	}
}
