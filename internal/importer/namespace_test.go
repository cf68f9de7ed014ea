package importer_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

// seldonIn is an install that makes the import take over a Namespace which lacks Seldon's label.
func seldonIn(namespace string) string {
	return deployment(namespace, "seldon-controller-manager", "seldonio/seldon-core-operator:1.17.1",
		"env: [{name: WATCH_NAMESPACE, value: "+namespace+"}]")
}

func TestATakenOverNamespaceKeepsItsMetadata(t *testing.T) {
	type entries = map[string]string
	for name, test := range map[string]struct {
		metadata            string
		labels, annotations entries
		says, neverSays     []string
	}{
		"what people set": {
			metadata: `labels: {cost-centre: "0123", gpu: "no", empty: "", pod-security.kubernetes.io/warn: restricted,
				argocd.argoproj.io/managed-by: argocd}, annotations: {example.com/contact: "Ann\nBo"}`,
			labels: entries{
				"cost-centre": "0123", "gpu": "no", "empty": "", "pod-security.kubernetes.io/warn": "restricted",
				"argocd.argoproj.io/managed-by": "argocd",
			},
			annotations: entries{"example.com/contact": "Ann\nBo"},
			neverSays:   []string{"the Namespace's"},
		},
		"what the server, kubectl and tenantset write": {
			metadata: `labels: {kubernetes.io/metadata.name: a, tenantset.dev/set: old, seldon.io/controller-id: ""},
				annotations: {kubectl.kubernetes.io/last-applied-configuration: "{}"}`,
			neverSays: []string{"the Namespace's"},
		},
		"what delivery tools write": {
			metadata: `labels: {app.kubernetes.io/instance: old, kustomize.toolkit.fluxcd.io/name: old},
				annotations: {argocd.argoproj.io/tracking-id: old, meta.helm.sh/release-name: old}`,
			says: []string{
				"In a: the Namespace's label app.kubernetes.io/instance, which belongs to the tool",
				"label kustomize.toolkit.fluxcd.io/name", "annotation argocd.argoproj.io/tracking-id", "meta.helm.sh/release-name",
			},
		},
		"what OpenShift writes": {
			metadata: `labels: {pod-security.kubernetes.io/audit: restricted, olm.operatorgroup.uid/1: ""},
				annotations: {openshift.io/sa.scc.uid-range: 1000/10, openshift.io/display-name: A}`,
			annotations: entries{"openshift.io/display-name": "A"},
			says:        []string{"label pod-security.kubernetes.io/audit, which OpenShift keeps up to date"},
		},
		"what may be a secret": {
			metadata:  `labels: {secret-sync: "on"}, annotations: {api-token: hush, alerts: "https://example.com/?key=hush"}`,
			labels:    entries{"secret-sync": "on"},
			says:      []string{"annotation api-token, which may hold a secret", "annotation alerts, which may hold a secret"},
			neverSays: []string{"hush"},
		},
		"what no cluster would hold": {
			metadata: `labels: {team: "a b"}, annotations: {"a b": c}`,
			says:     []string{"label team, which is not valid", "annotation a b, which is not valid"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			result := run(t, seldonIn("a"), "{apiVersion: v1, kind: Namespace, metadata: {name: a, "+test.metadata+"}}")
			result.has("a Active TenantSet seldon@1.17.1")
			got := result.Tenant("a").Namespaces[0]
			want := []entries{test.labels, test.annotations}
			if difference := cmp.Diff(want, []entries{got.Labels, got.Annotations}, cmpopts.EquateEmpty()); difference != "" {
				t.Errorf("labels and annotations (-want +got):\n%s", difference)
			}
			result.says(test.says...)
			result.neverSays(test.neverSays...)
		})
	}
}

func TestANamespaceThatIsNotTakenOverNeedsNoMetadata(t *testing.T) {
	result := run(t, seldonIn("a"), namespace("a", "seldon.io/controller-id: a, team: fraud"))
	result.has("a Active External seldon@1.17.1")
	result.neverSays("namespaceLabels")
}

func TestANamespaceThatTheDumpLacksIsNoted(t *testing.T) {
	run(t, seldonIn("a")).says("In a: the Namespace's labels and annotations, since the dump lacks it")
}
