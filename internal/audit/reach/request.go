package reach

import (
	"cmp"
	"strconv"
	"strings"
)

// request is a call as the callee's sidecar sees it.
type request struct {
	Call
	principal string
	tcp       bool
	// values holds each attribute's values. One that the request lacks has no entry.
	values map[attribute][]string
	// undecided, if set, names the attributes that a search has yet to choose.
	undecided func(attribute) bool
}

func (e *Evaluator) newRequest(call Call, principal string) *request {
	tcp := call.Protocol == TCP || e.isOpaque(call.To, call.Port)
	r := &request{Call: call, tcp: tcp, values: map[attribute][]string{}}
	set := func(tested attribute, value string) {
		if value != "" {
			r.values[tested] = []string{value}
		}
	}
	if principal != "" {
		r.identify(principal, e.mesh.TrustDomain)
	}
	set(attribute{kind: destinationPort}, strconv.Itoa(call.Port))
	set(attribute{kind: serverName}, call.SNI)
	set(attribute{kind: requestMethod}, cmp.Or(call.Method, "GET"))
	set(attribute{kind: requestPath}, normalizePath(cmp.Or(call.Path, "/")))
	set(attribute{kind: requestHost}, strings.ToLower(call.Host))
	set(attribute{requestHeader, ":authority"}, call.Host)
	set(attribute{requestHeader, "host"}, call.Host)
	set(attribute{requestHeader, ":path"}, cmp.Or(call.Path, "/"))
	for name, value := range call.Headers {
		r.values[attribute{requestHeader, strings.ToLower(name)}] = []string{value}
	}
	for name, values := range call.Claims {
		r.values[attribute{tokenClaim, name}] = values
	}
	if issuer, subject := call.Claims["iss"], call.Claims["sub"]; len(issuer) > 0 && len(subject) > 0 {
		set(attribute{kind: tokenPrincipal}, issuer[0]+"/"+subject[0])
	}
	return r
}

func (r *request) identify(principal, trustDomain string) {
	namespaces := []string{r.From.Namespace}
	if r.From.Namespace == "ns" {
		namespaces = append(namespaces, "sa") // Istio's expression finds "/ns/sa/" in such a principal too
	}
	r.principal = principal
	r.values[attribute{kind: sourcePrincipal}] = []string{principal}
	r.values[attribute{kind: sourceTrustDomain}] = []string{trustDomain}
	r.values[attribute{kind: sourceAccount}] = []string{r.From.Namespace + "/" + r.From.Account()}
	r.values[attribute{kind: sourceNamespace}] = namespaces
}

func (r *request) valuesOf(tested attribute) (values []string, known bool) {
	return r.values[tested], tested.kind != filterMetadata && (r.undecided == nil || !r.undecided(tested))
}

func (r *request) address(kind attributeKind) (ip string, isPod bool) {
	switch kind {
	case destinationIP:
		return r.To.IP, true
	case remoteIP:
		return cmp.Or(r.RemoteIP, r.From.IP), r.From.Namespace != ""
	}
	return r.From.IP, r.From.Namespace != ""
}

// normalizePath is Istio's default: it drops the query and resolves backslashes
// and dot segments, but leaves double slashes, which path.Clean would merge.
func normalizePath(path string) string {
	path, _, _ = strings.Cut(path, "?")
	segments := strings.Split(pathEscapes.Replace(path), "/")
	kept := segments[:1:1]
	for i, segment := range segments[1:] {
		if segment == ".." && len(kept) > 1 {
			kept = kept[:len(kept)-1]
		}
		if segment != "." && segment != ".." {
			kept = append(kept, segment)
		} else if i == len(segments)-2 {
			kept = append(kept, "")
		}
	}
	return strings.Join(kept, "/")
}

var pathEscapes = strings.NewReplacer(`\`, "/", "%2e", ".", "%2E", ".")
