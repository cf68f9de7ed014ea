package live_test

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"tenantset.dev/tenantset/internal/live"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/testenv"
	"tenantset.dev/tenantset/internal/testenv/mockapi"
)

func snapshotOf(t *testing.T, kubeconfig string) *live.Snapshot {
	t.Helper()
	client, err := live.Connect(t.Context(), live.Options{Kubeconfig: kubeconfig})
	testenv.Must(t, err)
	return client.Snapshot(t.Context())
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("want an error with %q, got %v", part, err)
		}
	}
}

func TestAListIsReadInPagesAndOnce(t *testing.T) {
	server := mockapi.Start(t)
	var text strings.Builder
	for i := range 1001 {
		fmt.Fprintf(&text, "---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: c%d, namespace: ns%d}}\n", i, i%2)
	}
	server.Put(text.String())
	snapshot := snapshotOf(t, server.Kubeconfig)
	server.Requests()
	for range 2 {
		list, err := snapshot.List(live.Query{GroupKind: schema.GroupKind{Kind: "ConfigMap"}})
		testenv.Must(t, err)
		if len(list.Objects) != 1001 || len(list.In("ns1")) != 500 || list.Get("ns0", "c1000") == nil {
			t.Errorf("got %d objects, %d of them in ns1", len(list.Objects), len(list.In("ns1")))
		}
	}
	if requests := server.Requests(); len(requests) != 4 {
		t.Errorf("got %d requests, want one for discovery and three pages", len(requests))
	}
}

func TestAListAsksForAndKeepsNothingOfASecretsData(t *testing.T) {
	server := mockapi.Start(t)
	server.Put(`
apiVersion: v1
kind: Secret
metadata:
  name: applied
  namespace: a
  annotations:
    kubectl.kubernetes.io/last-applied-configuration: '{"stringData": {"password": "hunter2"}}'
    kapp.k14s.io/original: hunter2
    tenantset.dev/waive-etcd-unjudged: reviewed
  managedFields: [{fieldsV1: {"f:data": {".": {}, "f:password": {}}}}, {fieldsV1: {"f:stringData": {"f:user": {}}}}]
data: {password: hunter2, user: hunter2}
---
{apiVersion: v1, kind: Secret, metadata: {name: unmanaged, namespace: a}, data: {password: hunter2}}`)
	list, err := snapshotOf(t, server.Kubeconfig).List(live.Query{GroupKind: schema.GroupKind{Kind: "Secret"}})
	testenv.Must(t, err)
	var text []byte
	for _, object := range list.Objects {
		text, _ = manifest.AppendJSON(text, object.Node())
	}
	if got := string(text); strings.Contains(got, "hunter2") || !strings.Contains(got, "reviewed") ||
		!strings.Contains(got, `"data":{"password":"","user":""}`) {
		t.Errorf("want the keys and the waiver, and no value, got %s", got)
	}
	if manifest.Get(list.Get("a", "unmanaged").Node(), "data") != nil {
		t.Error("a Secret without managedFields has unknown keys")
	}
	requests := server.Requests()
	if accept := requests[len(requests)-1].Header.Get("Accept"); strings.Contains(accept, ",") ||
		!strings.Contains(accept, "as=PartialObjectMetadataList") {
		t.Errorf("the request for Secrets accepts %q", accept)
	}
}

func TestADumpIsWholeOrFails(t *testing.T) {
	server := mockapi.Start(t)
	server.Put(`[{apiVersion: v1, kind: Namespace, metadata: {name: a}},
  {apiVersion: v1, kind: Pod, metadata: {name: a, namespace: a}},
  {apiVersion: apps/v1, kind: Deployment, metadata: {name: a, namespace: a}}]`)
	kinds := []schema.GroupKind{
		{Kind: "Namespace"}, {Kind: "Pod"}, {Group: "apps", Kind: "Deployment"}, {Group: "apps", Kind: "DaemonSet"},
		{Group: "example.com", Kind: "NotServed"},
	}
	if documents, err := snapshotOf(t, server.Kubeconfig).Dump(kinds); err != nil || len(documents) != 3 {
		t.Fatalf("got %d objects and %v", len(documents), err)
	}
	server.Fail("/pods", http.StatusForbidden)
	server.Fail("/apps/v1", http.StatusServiceUnavailable)
	documents, err := snapshotOf(t, server.Kubeconfig).Dump(kinds)
	wantError(t, err, `cannot list pods: Forbidden; add {apiGroups: [""], resources: [pods], verbs: [list]}`,
		`cannot discover the kinds of the API group "apps"`)
	if len(documents) > 0 || strings.Count(fmt.Sprint(err), "\n") != 1 {
		t.Errorf("want two problems and no objects, got %d objects and %v", len(documents), err)
	}
}

func TestAnAnswerThatIsNoListIsNoEmptyList(t *testing.T) {
	for _, answer := range []string{"{}", "<html>log in</html>", `{"metadata": {}}`, `{"metadata": {}, "items": [1]}`} {
		server := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, request *http.Request) {
			out.Header().Set("Content-Type", "application/json")
			fmt.Fprint(out, map[string]string{
				"/version": `{"gitVersion": "v1.34.0"}`, "/api/v1/pods": answer, "/apis": answer,
				"/api/v1": `{"kind": "APIResourceList", "resources": [{"name": "pods", "kind": "Pod"}]}`,
			}[request.URL.Path])
		}))
		defer server.Close()
		kinds := []schema.GroupKind{{Kind: "Pod"}, {Group: "apps", Kind: "Deployment"}}
		_, err := snapshotOf(t, mockapi.Kubeconfig(t, server.URL)).Dump(kinds)
		wantError(t, err, "cannot list pods", `cannot discover the kinds of the API group "apps"`)
	}
}

func TestAServerThatDoesNotAnswerIsGivenUpOn(t *testing.T) {
	silent, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	testenv.Must(t, err)
	defer silent.Close()
	stalling := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, request *http.Request) {
		fmt.Fprint(out, "{")
		out.(http.Flusher).Flush()
		<-request.Context().Done()
	}))
	defer stalling.Close()
	for server, want := range map[string]string{
		"https://" + silent.Addr().String():           "no answer within 100ms",
		"http://me:hunter2@" + silent.Addr().String(): "at http://" + silent.Addr().String() + ": no answer",
		stalling.URL:                           "no answer within 100ms",
		"https://" + testenv.ReserveAddress(t): "refused",
	} {
		options := live.Options{Kubeconfig: mockapi.Kubeconfig(t, server), Timeout: 100 * time.Millisecond}
		if want == "refused" {
			options.Timeout = 0
		}
		_, err := live.Connect(t.Context(), options)
		wantError(t, err, "cannot read the cluster at ", want)
	}
}

// Each case names its files, so none can reach a cluster of the developer's.
func TestKubeconfigs(t *testing.T) {
	server, other := mockapi.Start(t), mockapi.Start(t)
	other.SetVersion("v1.30.0")
	write := func(text string) string {
		path := filepath.Join(t.TempDir(), "config")
		testenv.Must(t, os.WriteFile(path, []byte(text), 0o600))
		return path
	}
	text, err := os.ReadFile(other.Kubeconfig)
	testenv.Must(t, err)
	second := write(strings.ReplaceAll(string(text), ": test", ": second"))
	t.Setenv("KUBECONFIG", server.Kubeconfig+string(filepath.ListSeparator)+second)
	for options, want := range map[live.Options]string{
		{}: "v1.34.0", {Context: "second"}: "v1.30.0", {Kubeconfig: second}: "v1.30.0",
	} {
		if client, err := live.Connect(t.Context(), options); err != nil || client.Version != want {
			t.Errorf("%+v: want the server with %s, got %+v and %v", options, want, client, err)
		}
	}
	for options, want := range map[live.Options]string{
		{Context: "secnd"}:                     `there is no context "secnd"`,
		{Kubeconfig: second + ".absent"}:       ".absent",
		{Kubeconfig: write("")}:                "found no context",
		{Kubeconfig: write("- no kubeconfig")}: "error loading config file",
		{Kubeconfig: write("contexts: [{name: a, context: {cluster: b}}]")}:               "there is no current context",
		{Kubeconfig: write("contexts: [{name: a, context: {cluster: b}}]"), Context: "a"}: `names the cluster "b"`,
	} {
		_, err := live.Connect(t.Context(), options)
		wantError(t, err, "kubeconfig: ", want)
	}
}
