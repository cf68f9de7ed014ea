package importer_test

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestTenantsThatShareAQuotaGetAClass(t *testing.T) {
	var dump []string
	quota := func(namespace, name, spec string) {
		dump = append(dump, fmt.Sprintf(
			"{apiVersion: v1, kind: ResourceQuota, metadata: {name: %s, namespace: %s}, spec: %s}", name, namespace, spec))
	}
	for _, name := range []string{"a", "b", "c", "d", "e", "none"} {
		dump = append(dump, fmt.Sprintf(`{apiVersion: apps/v1, kind: Deployment,
metadata: {name: seldon-controller-manager, namespace: %[1]s}, spec: {template: {spec: {containers: [{name: manager,
image: "seldonio/seldon-core-operator:1.17.1", env: [{name: WATCH_NAMESPACE, value: %[1]s}]}]}}}}`, name))
	}
	quota("a", "all", "{hard: {requests.cpu: 64, bogus: 1}}")
	quota("b", "all", "{hard: {requests.cpu: 64000m, bogus: 1}}")
	quota("c", "all", "{hard: {requests.cpu: 8}}")
	quota("d", "generous", "{hard: {requests.cpu: 99}}")
	quota("d", "strict", "{hard: {requests.cpu: 8}}")
	quota("e", "all", "{hard: {pods: 50, secrets: 1e999999999, bogus: 2}}")
	quota("none", "spot", "{hard: {pods: 5}, scopes: [BestEffort]}")
	quota("no-tenant", "all", "{hard: {pods: 50}}")
	for _, name := range []string{"p", "q"} {
		dump = append(dump, `{apiVersion: kubeflow.org/v1, kind: Profile, metadata: {name: `+name+`},
spec: {resourceQuotaSpec: {hard: {cpu: "16"}}}}`)
	}

	result := run(t, dump...)
	got := map[string]string{}
	for namespace := range result.Namespaces() {
		limits, _ := json.Marshal(namespace.Quota)
		got[namespace.Name] = namespace.Tenant.Entry.Class + " " + string(limits)
	}
	small, medium, large := `small {"requests.cpu":"8"}`, `medium {"cpu":"16"}`, `large {"requests.cpu":"64"}`
	want := map[string]string{
		"a": large, "b": large, "c": small, "d": small, "e": ` {"pods":"50"}`, "none": " null", "p": medium, "q": medium,
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s\n%s", diff, result.text)
	}
	result.says("In a, b, c, e: the ResourceQuota all stays in force", "In none: the ResourceQuota spot, which has scopes",
		"In e: the quota on secrets", "The quota on bogus of large", "In p, q: the class repeats the Profile's quota")
}
