package audit

import (
	"cmp"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"net"
	"regexp"
	"slices"
	"strings"

	"tenantset.dev/tenantset/internal/audit/cluster"
	"tenantset.dev/tenantset/internal/manifest"
)

const connectionKey = "etcd_connection"

// connection is ModelMesh's etcd_connection. It is a Secret's value, so no message may quote it.
type connection struct {
	secret  *secret
	servers []server

	Endpoints         string `json:"endpoints"`
	Prefix            string `json:"root_prefix"`
	User              string `json:"userid"`
	Password          string `json:"password"`
	CAFile            string `json:"certificate_file"`
	CertificateFile   string `json:"client_certificate_file"`
	KeyFile           string `json:"client_key_file"`
	InlineCertificate string `json:"client_certificate"`
}

// templateAction is a {{ ... }} of an ExternalSecret or a SealedSecret, which may supply its own quotes.
var (
	templateAction = regexp.MustCompile(`(:\s*)?\{\{.*?\}\}`)
	templateField  = regexp.MustCompile(`\.([\w-]+)|"([\w.-]+)"`)
)

// fetched begins a value that is fetched or unsealed; the rest says from where.
const fetched = "fetched from "

func readConnection(index *cluster.Index, s *secret) (*connection, bool) {
	c := &connection{secret: s}
	if json.Unmarshal([]byte(s.resolved(connectionKey)), c) != nil || c.Endpoints == "" {
		return nil, false
	}
	c.servers = c.resolveEndpoints(index)
	return c, true
}

// resolved returns a key's value, with each template action replaced by the
// place that it fetches from, so that equal references give equal values.
func (s *secret) resolved(key string) string {
	if s.values[key] == "" && s.ciphertext(key) != "" {
		return s.origin(key)
	}
	if s.external == nil && s.sealed == nil {
		return s.values[key]
	}
	return templateAction.ReplaceAllStringFunc(s.values[key], func(action string) string {
		colon, action, _ := strings.Cut(action, "{{")
		field := action
		if match := templateField.FindStringSubmatch(action); match != nil {
			field = match[1] + match[2]
		}
		origin, _ := json.Marshal(s.origin(field))
		if colon == "" {
			return strings.Trim(string(origin), `"`)
		}
		return colon + string(origin)
	})
}

func (s *secret) origin(field string) string {
	if text := s.ciphertext(field); text != "" {
		return fetched + "the ciphertext " + text
	} else if s.external == nil {
		return fetched + s.String() + " " + field
	}
	spec := manifest.Get(s.external.Node, "spec")
	store := manifest.Text(spec, "secretStoreRef", "name")
	if manifest.Text(spec, "secretStoreRef", "kind") != "ClusterSecretStore" {
		store = s.namespace + "/" + store
	}
	for _, entry := range manifest.Items(spec, "data") {
		if manifest.Text(entry, "secretKey") == field {
			return fetched + store + " " + manifest.Text(entry, "remoteRef", "key") + " " + manifest.Text(entry, "remoteRef", "property")
		}
	}
	for _, entry := range manifest.Items(spec, "dataFrom") {
		return fetched + store + " " + manifest.Text(entry, "extract", "key") + " " + field
	}
	return fetched + s.String() + " " + field
}

// server is one endpoint, spelled so that two spellings of a Service are equal.
type server struct{ host, port string }

// resolveEndpoints reads short names as a pod in the Secret's namespace would.
func (c *connection) resolveEndpoints(index *cluster.Index) []server {
	var servers []server
	for endpoint := range strings.SplitSeq(strings.ToLower(c.Endpoints), ",") {
		if _, rest, ok := strings.Cut(endpoint, "://"); ok {
			endpoint = rest
		}
		host, port, err := net.SplitHostPort(strings.Trim(endpoint, " /"))
		if err != nil {
			host, port = strings.Trim(endpoint, " /"), "2379"
		}
		host = c.canonical(index, host)
		name, namespace, _ := strings.Cut(host, ".")
		service := index.Get(cluster.Services, namespace, name)
		if service != nil && manifest.Text(service.Node, "spec", "type") == "ExternalName" {
			host = c.canonical(index, strings.ToLower(manifest.Text(service.Node, "spec", "externalName")))
		}
		servers = append(servers, server{host, port})
	}
	return servers
}

// canonical spells the host of a Service as NAME.NAMESPACE.
func (c *connection) canonical(index *cluster.Index, host string) string {
	labels := strings.Split(strings.TrimSuffix(host, "."), ".")
	for i := len(labels) - 1; i > 1; i-- {
		if labels[i] == "svc" {
			labels = labels[:i]
		}
	}
	isFull := strings.Contains(host, ".svc")
	isLocalMember := len(labels) == 2 && !isFull &&
		index.Get(cluster.Services, c.secret.namespace, labels[1]) != nil && !index.HasNamespace(labels[1])
	if len(labels) == 1 || isLocalMember {
		labels = append(labels, c.secret.namespace)
	}
	if len(labels) == 3 && (isFull || index.HasNamespace(labels[2])) {
		labels = labels[1:] // one member of a headless Service stands for the cluster
	}
	return strings.Join(labels, ".")
}

// namespace returns the namespace that the host would be in if it is a Service.
func (s server) namespace() string {
	_, namespace, _ := strings.Cut(s.host, ".")
	return namespace
}

// user returns whom the connection logs in as: by password, or else by its
// certificate's common name. It is empty if there is no credential, and opaque
// if the input does not hold it.
func (c *connection) user() (name string, opaque bool) {
	s := c.secret
	switch {
	case c.User != "":
		return c.User, false
	case c.CertificateFile == "" && c.InlineCertificate == "":
		return "", false
	case s.certificate != nil && c.CertificateFile == "tls.crt":
		return requestedName(s.certificate), false
	}
	text := cmp.Or(s.resolved(c.CertificateFile), c.InlineCertificate)
	if name := commonName(text); name != "" {
		return name, false
	}
	return text, true
}

var literalCommonName = regexp.MustCompile(`(?i)(?:^|[,+])\s*CN=([^,+]*)`)

func requestedName(certificate *cluster.Object) string {
	if match := literalCommonName.FindStringSubmatch(manifest.Text(certificate.Node, "spec", "literalSubject")); match != nil {
		return match[1]
	}
	return manifest.Text(certificate.Node, "spec", "commonName")
}

func commonName(text string) string {
	if block, _ := pem.Decode([]byte(text)); block != nil {
		if certificate, err := x509.ParseCertificate(block.Bytes); err == nil {
			return certificate.Subject.CommonName
		}
	}
	return ""
}

// files returns each field that names a key of the Secret, with that key.
func (c *connection) files() [][2]string {
	return slices.DeleteFunc([][2]string{
		{"certificate_file", c.CAFile}, {"client_certificate_file", c.CertificateFile}, {"client_key_file", c.KeyFile},
	}, func(file [2]string) bool { return file[1] == "" })
}

var plainKeyName = regexp.MustCompile(`^[\w.-]{1,40}\.(crt|key|pem|cert|cer)$`)

// keyName names a key in a message, unless the field may hold the secret itself by mistake.
func keyName(key string) string {
	if plainKeyName.MatchString(key) {
		return "the key " + key
	}
	return "a key"
}
