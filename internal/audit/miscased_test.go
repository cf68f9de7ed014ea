package audit_test

import (
	"strings"
	"testing"

	"tenantset.dev/tenantset/internal/audit"
)

func TestAMiscasedKindIsNotSkipped(t *testing.T) {
	for kind, isRefused := range map[string]bool{
		"kubeflow.org/v1 PROFILE": true, "apps/v1 deployment": true, "v1 Configmap": true,
		"serving.kserve.io/v1alpha1 Servingruntime": true, "example.com/v1 PROFILE": false,
	} {
		text := "{apiVersion: v1, kind: Namespace, metadata: {name: red}}\n---\n" +
			"{apiVersion: " + strings.Replace(kind, " ", ", kind: ", 1) + ", metadata: {name: a, namespace: red}}"
		_, err := audit.Run(parse(t, text), audit.Options{Tenants: []string{"red"}})
		if got := err != nil && strings.Contains(err.Error(), "correct apiVersion and kind"); got != isRefused {
			t.Errorf("%s: got %v", kind, err)
		}
	}
}
