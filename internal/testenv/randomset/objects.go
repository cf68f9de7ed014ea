package randomset

import (
	"fmt"

	"k8s.io/apimachinery/pkg/runtime"
	"pgregory.net/rapid"
)

const (
	// ClusterObjectPrefix begins the name of each of the drawn clusterObjects.
	ClusterObjectPrefix = "outside-"

	objectsFile   = "objects.yaml"
	listedObjects = `
apiVersion: v1
kind: LimitRange
metadata: {name: defaults}
spec: {limits: [{type: PersistentVolumeClaim, max: {storage: 1Ti}}]}
---
apiVersion: external-secrets.io/v1
kind: ExternalSecret
metadata: {name: s3}
spec:
  secretStoreRef: {kind: ClusterSecretStore, name: vault}
  dataFrom: [{extract: {key: s3/$(tenantset.tenant)}}]
`
)

// drawObjects draws for a tenant only what its team may write too, since its fields may move to a Tenant document.
// A namespace lists again what an outer layer may have, and no other two layers have a name in common.
func drawObjects(t *rapid.T, l *layer) {
	if !rarely(t, true) {
		return
	}
	if l.tenantSettings == nil {
		l.settings.Objects = []runtime.RawExtension{drawConfigMap(t, "of-tenant")}
		return
	}
	name := "of-tenant"
	switch {
	case l.tenantSettings == &l.set.Spec.Defaults:
		name = "of-defaults"
		l.settings.Objects = maybe(t, []runtime.RawExtension{*object(`{"source": "` + objectsFile + `"}`)})
	case l.tenant == "" || len(l.settings.Objects) > 0:
		name = fmt.Sprint("of-", rapid.Uint64().Draw(t, "name"), "-", len(l.set.Spec.Classes))
	}
	other := manifestOf("rbac.authorization.k8s.io/v1", "RoleBinding", name, "",
		`"roleRef": {"apiGroup": "rbac.authorization.k8s.io", "kind": "ClusterRole", "name": "view"},
		"subjects": [{"kind": "ServiceAccount", "name": "default", "namespace": "$(tenantset.namespace)"}]`)
	// Under guardrails a team's claim must name an allowed class.
	if (l.tenant == "" || l.set.Spec.Guardrails == nil) && maybe(t, true) {
		other = manifestOf("v1", "PersistentVolumeClaim", name, "",
			`"spec": {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}`)
	}
	l.settings.Objects = append(l.settings.Objects, drawConfigMap(t, name), other)
	name = ClusterObjectPrefix + name + ".$(tenantset.tenant)"
	l.tenantSettings.ClusterObjects = oneOf(t, nil,
		[]runtime.RawExtension{manifestOf("scheduling.k8s.io/v1", "PriorityClass", name, "", `"value": 10`)},
		[]runtime.RawExtension{manifestOf("v1", "ConfigMap", name, "dashboards", `"data": {}`)},
	)
}

func drawConfigMap(t *rapid.T, name string) runtime.RawExtension {
	return manifestOf("v1", "ConfigMap", name, maybe(t, "$(tenantset.namespace)"),
		fmt.Sprintf(`"data": {"for": %q, "note": %q}`, drawPlaceholder(t), awkwardText(t)))
}

func manifestOf(apiVersion, kind, name, namespace, fields string) runtime.RawExtension {
	if namespace != "" {
		namespace = fmt.Sprintf(`, "namespace": %q`, namespace)
	}
	return *object(fmt.Sprintf(`{"apiVersion": %q, "kind": %q, "metadata": {"name": %q%s}, %s}`,
		apiVersion, kind, name, namespace, fields))
}
