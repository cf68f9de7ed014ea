// Package mockapi is a stand-in for an API server that answers discovery and lists from objects that a test gives it.
// It runs no controller and fills in no default. The end-to-end tests show the same commands on a real one.
package mockapi

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/kinds"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/testenv"
)

// Server listens on loopback until its test ends. It serves each kind that it has ever held an object of.
type Server struct {
	// Kubeconfig is the path of a file that leads to it.
	Kubeconfig string

	t        testing.TB
	mutex    sync.Mutex
	version  string
	objects  map[manifest.ID]*yaml.Node
	served   map[schema.GroupVersionKind]bool
	failing  map[string]int
	requests []*http.Request
}

// Start returns a server with no objects.
func Start(t testing.TB) *Server {
	t.Helper()
	s := &Server{
		t: t, version: "v1.34.0", objects: map[manifest.ID]*yaml.Node{},
		served: map[schema.GroupVersionKind]bool{}, failing: map[string]int{},
	}
	server := httptest.NewServer(http.HandlerFunc(s.serve))
	t.Cleanup(server.Close)
	s.Kubeconfig = Kubeconfig(t, server.URL)
	return s
}

// Kubeconfig writes a file whose one context, named test, leads to a server of the test's own.
func Kubeconfig(t testing.TB, server string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "kubeconfig")
	testenv.Must(t, os.WriteFile(path, fmt.Appendf(nil, `{apiVersion: v1, kind: Config, current-context: test,
contexts: [{name: test, context: {cluster: test}}], clusters: [{name: test, cluster: {server: %q}}]}`, server), 0o600))
	return path
}

// Put lays each object of a YAML stream over the one that the server has, as a JSON merge patch.
func (s *Server) Put(text string) {
	s.t.Helper()
	documents, err := manifest.Parse("objects", []byte(text))
	testenv.Must(s.t, err)
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, document := range documents {
		id, node := manifest.IDOf(document.Object), document.Object.YNode()
		manifest.SetText(node, id.String(), "metadata", "uid")
		s.objects[id] = manifest.Merge(s.objects[id], node)
		s.served[schema.FromAPIVersionAndKind(manifest.Text(node, "apiVersion"), id.Kind)] = true
	}
}

// Delete removes an object, named as in messages. Its kind stays served.
func (s *Server) Delete(name string) {
	s.t.Helper()
	s.mutex.Lock()
	defer s.mutex.Unlock()
	before := len(s.objects)
	maps.DeleteFunc(s.objects, func(id manifest.ID, _ *yaml.Node) bool { return id.String() == name })
	if len(s.objects) == before {
		s.t.Fatalf("there is no %s to delete", name)
	}
}

// Print returns the objects of a kind as a stream of JSON, as kubectl would print them.
func (s *Server) Print(kind string) string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	var text []byte
	for id, node := range s.objects {
		if id.Kind == kind {
			text, _ = manifest.AppendJSON(text, node) // A test's objects are JSON.
		}
	}
	return string(text)
}

// Unserve takes an API group out of discovery.
func (s *Server) Unserve(group string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	maps.DeleteFunc(s.served, func(kind schema.GroupVersionKind, _ bool) bool { return kind.Group == group })
}

// Fail answers with an HTTP status every request whose path ends with a text, such as /pods.
func (s *Server) Fail(ending string, code int) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.failing[ending] = code
}

// SetVersion changes the version of Kubernetes.
func (s *Server) SetVersion(version string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.version = version
}

// Requests returns those since the last call.
func (s *Server) Requests() []*http.Request {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	requests := s.requests
	s.requests = nil
	return requests
}

func (s *Server) serve(out http.ResponseWriter, request *http.Request) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.requests = append(s.requests, request)
	out.Header().Set("Content-Type", "application/json")
	answer := s.answer(request)
	for ending, code := range s.failing {
		if strings.HasSuffix(request.URL.Path, ending) {
			out.WriteHeader(code)
			answer = metav1.Status{
				TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Status"},
				Status:   metav1.StatusFailure, Code: int32(code), Message: http.StatusText(code),
			}
		}
	}
	_ = json.NewEncoder(out).Encode(answer) // The client may have gone.
}

func (s *Server) answer(request *http.Request) any {
	if request.URL.Path == "/version" {
		return map[string]string{"gitVersion": s.version}
	}
	resources := metav1.APIResourceList{TypeMeta: metav1.TypeMeta{Kind: "APIResourceList"}}
	versions := map[string][]metav1.GroupVersionForDiscovery{}
	for kind := range s.served {
		path := "/apis/" + kind.GroupVersion().String()
		if version := (metav1.GroupVersionForDiscovery{Version: kind.Version}); kind.Group == "" {
			path = "/api/v1"
		} else if !slices.Contains(versions[kind.Group], version) {
			versions[kind.Group] = append(versions[kind.Group], version)
		}
		switch plural := kinds.Plural(kind.Kind); request.URL.Path {
		case path:
			resources.APIResources = append(resources.APIResources, metav1.APIResource{Name: plural, Kind: kind.Kind})
		case path + "/" + plural:
			return s.list(kind, request)
		}
	}
	if request.URL.Path != "/apis" {
		return resources
	}
	groups := metav1.APIGroupList{TypeMeta: metav1.TypeMeta{Kind: "APIGroupList"}}
	for name, served := range versions {
		groups.Groups = append(groups.Groups, metav1.APIGroup{Name: name, Versions: served})
	}
	return groups
}

// list sends a Secret whole, whatever is asked for, so that a test sees what the client does with the worst answer.
func (s *Server) list(kind schema.GroupVersionKind, request *http.Request) any {
	query := request.URL.Query()
	selector, err := labels.Parse(query.Get("labelSelector"))
	if err != nil {
		s.t.Error(err)
		return nil
	}
	field, value, _ := strings.Cut(query.Get("fieldSelector"), "=")
	var ids []manifest.ID
	for id, node := range s.objects {
		if id.Group == kind.Group && id.Kind == kind.Kind && manifest.Text(node, strings.Split(field, ".")...) == value &&
			selector.Matches(labels.Set(manifest.TextMap(node, "metadata", "labels"))) {
			ids = append(ids, id)
		}
	}
	slices.SortFunc(ids, func(a, b manifest.ID) int { return strings.Compare(a.String(), b.String()) })
	page := struct {
		Metadata metav1.ListMeta   `json:"metadata"`
		Items    []json.RawMessage `json:"items"`
	}{Items: []json.RawMessage{}}
	start, _ := strconv.Atoi(query.Get("continue"))
	if limit, _ := strconv.Atoi(query.Get("limit")); limit > 0 && start+limit < len(ids) {
		ids, page.Metadata.Continue = ids[:start+limit], strconv.Itoa(start+limit)
	}
	for _, id := range ids[start:] {
		text, _ := manifest.AppendJSON(nil, s.objects[id]) // A test's objects are JSON.
		page.Items = append(page.Items, text)
	}
	return page
}
