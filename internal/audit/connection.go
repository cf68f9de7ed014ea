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

func readConnection(index *cluster.Index, s *secret) (*connection, bool) {
	c := &connection{secret: s}
	if json.Unmarshal([]byte(s.resolved(connectionKey)), c) != nil || c.Endpoints == "" {
		return nil, false
	}
	c.servers = c.resolveEndpoints(index)
	return c, true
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
		if service != nil && service.Text("spec", "type") == "ExternalName" {
			host = c.canonical(index, strings.ToLower(service.Text("spec", "externalName")))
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
	if match := literalCommonName.FindStringSubmatch(certificate.Text("spec", "literalSubject")); match != nil {
		return match[1]
	}
	return certificate.Text("spec", "commonName")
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
