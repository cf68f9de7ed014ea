package invariants_test

import (
	"slices"
	"strings"

	"pgregory.net/rapid"
)

func checkOneOwner(t *rapid.T, base *rendering) {
	owners := map[string]string{}
	for _, o := range base.objects(t) {
		if owner, taken := owners[o.String()]; taken {
			t.Fatalf("%s and %s both emit %s", owner, o.unit, o)
		}
		owners[o.String()] = o.unit
		if hasAnotherWriter(o) {
			t.Fatalf("%s has another writer", o)
		}
		if o.GetKind() == "Secret" && slices.Contains([]string{"storage-config", "gadgets-state"}, o.GetName()) {
			base.seen[aTenantsSecret]++
			if o.Object["data"] != nil || o.Object["stringData"] != nil || !strings.Contains(o.text, "IfNotPresent") {
				t.Fatalf("%s would be overwritten:\n%s", o, o.text)
			}
		}
		if tenant := o.GetLabels()[tenantLabel]; tenant != "" && o.unit != tenant && o.unit != "delivery" {
			base.seen[aMovedNamespace]++
			if !isKept(o) {
				t.Fatalf("finishing the move would prune %s from the unit of %s", o, o.unit)
			}
		}
	}
}

// hasAnotherWriter knows the tenant's own ConfigMap, and what ModelMesh's controller writes.
func hasAnotherWriter(o object) bool {
	return slices.Contains([]string{"ConfigMap", "Service"}, o.GetKind()) &&
		slices.Contains([]string{"model-serving-config", "modelmesh-serving", "tc-config"}, o.GetName())
}

// isKept reports whether neither Flux nor Argo CD would prune an object.
func isKept(o object) bool {
	annotations := o.GetAnnotations()
	return annotations["kustomize.toolkit.fluxcd.io/prune"] == "disabled" &&
		strings.Contains(annotations["argocd.argoproj.io/sync-options"], "Prune=false")
}
