package harness

import (
	"crypto/tls"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"

	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Webhook stands in for an operator's webhook server. It admits everything and remembers it.
type Webhook struct {
	server *httptest.Server

	mu    sync.Mutex
	calls []Call
}

// Call is one object that a Webhook was asked about.
type Call struct {
	Kind, Namespace, Name string
}

// ServeWebhook answers on every port of a Service, which must exist.
func (c *Cluster) ServeWebhook(t testing.TB, namespace, name string) *Webhook {
	t.Helper()
	var service corev1.Service
	Must(t, c.Client.Get(t.Context(), client.ObjectKey{Namespace: namespace, Name: name}, &service))
	host := name + "." + namespace + ".svc"

	w := &Webhook{}
	w.server = httptest.NewUnstartedServer(http.HandlerFunc(w.admit))
	w.server.TLS = &tls.Config{Certificates: []tls.Certificate{c.CA.Issue(t, "", host).TLS(t)}}
	w.server.StartTLS()
	t.Cleanup(w.Stop)
	for _, port := range service.Spec.Ports {
		c.Route(t, fmt.Sprintf("%s:%d", host, port.Port), w.server.Listener.Addr().String())
	}
	return w
}

// Stop takes the server down, as when its pod is gone.
func (w *Webhook) Stop() {
	w.server.Close()
}

// Calls returns the calls so far.
func (w *Webhook) Calls() []Call {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clone(w.calls)
}

func (w *Webhook) admit(response http.ResponseWriter, request *http.Request) {
	var review admissionv1.AdmissionReview
	if err := json.NewDecoder(request.Body).Decode(&review); err != nil || review.Request == nil {
		http.Error(response, "not an AdmissionReview", http.StatusBadRequest)
		return
	}
	call := Call{Kind: review.Request.Kind.Kind, Namespace: review.Request.Namespace, Name: review.Request.Name}
	w.mu.Lock()
	w.calls = append(w.calls, call)
	w.mu.Unlock()

	review.Request, review.Response = nil, &admissionv1.AdmissionResponse{UID: review.Request.UID, Allowed: true}
	response.Header().Set("Content-Type", "application/json")
	if err := json.NewEncoder(response).Encode(review); err != nil {
		http.Error(response, err.Error(), http.StatusInternalServerError)
	}
}
