package harness

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"
)

const auditPolicy = `apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived]
rules:
  - level: None
    userGroups: [system:serviceaccounts:kube-system]
  - level: Metadata
    userGroups: [system:serviceaccounts]
`

// Request is one entry of the API server's audit log.
type Request struct {
	Verb       string
	RequestURI string
	User       struct{ Username string }
	ObjectRef  struct{ Resource, Subresource, Namespace, Name string }
	// ResponseStatus.Code is the HTTP status.
	ResponseStatus struct{ Code int }
}

func (c *Cluster) auditLog() string {
	return filepath.Join(c.dir, "audit.log")
}

// Requests returns what ServiceAccounts have asked of a cluster that was started with Options.Audit.
func (c *Cluster) Requests(t testing.TB) []Request {
	t.Helper()
	var requests []Request
	for line := range strings.Lines(ReadFile(t, c.auditLog())) {
		// The last line may be half written.
		if strings.HasSuffix(line, "\n") {
			var request Request
			Must(t, json.Unmarshal([]byte(line), &request))
			requests = append(requests, request)
		}
	}
	return requests
}
