package importer

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"net"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"tenantset.dev/tenantset/internal/fleet"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// What stands in for values that neither the dump nor the options give.
const (
	placeholderEndpoint  = "https://etcd.example.com:2379"
	placeholderClusterID = "imported"
	placeholderImage     = "registry.example.com/tenantset:v0.1.0"
	upstreamRootPrefix   = "modelmesh-serving"
)

// connection is all that is taken from an etcd Secret.
type connection struct {
	// known is false where the other fields are guesses.
	known              bool
	endpoints          []string
	prefix, serverName string
}

func (m *importer) connection(namespace, secretName string) connection {
	secret := m.core("Secret", namespace, cmp.Or(secretName, fleet.EtcdSecretName))
	text := []byte(manifest.Text(secret.node, "stringData", "etcd_connection"))
	if len(text) == 0 {
		// What is no base64 is no JSON either.
		text, _ = base64.StdEncoding.DecodeString(manifest.Text(secret.node, "data", "etcd_connection"))
	}
	var fields struct {
		Endpoints  string `json:"endpoints"`
		Prefix     string `json:"root_prefix"`
		ServerName string `json:"override_authority"`
	}
	if json.Unmarshal(text, &fields) != nil || fields.Endpoints == "" {
		return connection{endpoints: []string{placeholderEndpoint}, prefix: upstreamRootPrefix}
	}
	found := connection{known: true, prefix: fields.Prefix, serverName: fields.ServerName}
	scheme := "http"
	if strings.Contains(string(text), `"certificate`) || strings.Contains(string(text), `"client_certificate`) {
		scheme = "https"
	}
	for _, endpoint := range splitEndpoints(fields.Endpoints) {
		found.endpoints = append(found.endpoints, fullEndpoint(endpoint, scheme, namespace))
	}
	slices.Sort(found.endpoints)
	found.endpoints = slices.Compact(found.endpoints)
	return found
}

// splitEndpoints removes logins first, since a password may hold a comma, and net/url reads only one URL.
func splitEndpoints(endpoints string) []string {
	return strings.FieldsFunc(login.ReplaceAllString(endpoints, "$1"), func(r rune) bool { return r == ',' || r == ' ' })
}

var login = regexp.MustCompile(`(^|://)(?:[^/]|/[^/])*@`)

// fullEndpoint writes an endpoint so that a Job in another namespace reaches the same server.
func fullEndpoint(endpoint, scheme, namespace string) string {
	if given, rest, hasScheme := strings.Cut(strings.TrimPrefix(endpoint, "dns:///"), "://"); hasScheme {
		scheme, endpoint = given, rest
	} else {
		endpoint = given
	}
	endpoint, _, _ = strings.Cut(endpoint, "/")
	host, port, err := net.SplitHostPort(endpoint)
	if err != nil {
		host, port = endpoint, "2379"
	}
	if !strings.ContainsAny(host, ".:") {
		host += "." + namespace + ".svc"
	}
	return scheme + "://" + net.JoinHostPort(host, port)
}

func (m *importer) placeOnEtcd(namespace string, found connection) {
	if !found.known {
		m.notes.addFor(namespace, toProvide,
			"the dump has no readable etcd_connection in the Secret %s, so etcd's endpoints and the prefix are guesses. "+
				"Correct them: with another prefix ModelMesh finds none of its models.", fleet.EtcdSecretName)
	}
	choice := v1alpha1.EtcdChoice{Prefix: found.prefix, Adopt: new(true)}
	if found.prefix == "" {
		choice.Adopt = nil
		m.notes.addFor(namespace, notCarried,
			"the empty root_prefix, which is all of etcd. "+
				"The namespace gets a prefix of its own and must load its models again.")
	}
	choice.Cluster = m.etcdCluster(found)
	m.tenant(namespace).Etcd = choice
}

// etcdCluster returns the name of the entry for some endpoints, which it adds if need be.
func (m *importer) etcdCluster(found connection) string {
	cluster := v1alpha1.EtcdCluster{Name: "main", Endpoints: found.endpoints, Restart: v1alpha1.RestartByReloader}
	for _, other := range m.spec.Etcd {
		if other.SameServers(&cluster) {
			return other.Name
		}
	}
	suffix := ""
	if count := len(m.spec.Etcd); count > 0 {
		suffix = "-" + strconv.Itoa(count+1)
		cluster.Name = "etcd" + suffix
	}
	m.chooseCredentials(&cluster, suffix, found.serverName)
	m.notes.add(toProvide, "Stakater Reloader, or set the etcd's restart to None.")
	m.notes.add(notCarried, "etcd's passwords, keys and certificates. Each namespace gets a user of its own.")
	m.spec.Etcd = append(m.spec.Etcd, cluster)
	m.configureEtcdJobs()
	return cluster.Name
}

// chooseCredentials gives an etcd certificates if it has TLS, and otherwise passwords.
func (m *importer) chooseCredentials(cluster *v1alpha1.EtcdCluster, suffix, serverName string) {
	cluster.AdminSecretRef = &v1alpha1.NameReference{Name: "etcd-admin" + suffix}
	m.notes.add(toProvide,
		"The Secret %s in the admin namespace, with root's credentials for etcd %s, whose authentication must be on.",
		cluster.AdminSecretRef.Name, cluster.Name)
	cluster.Credentials = &v1alpha1.EtcdCredentials{}
	if slices.ContainsFunc(cluster.Endpoints, func(url string) bool { return strings.HasPrefix(url, "https://") }) {
		issuer := v1alpha1.IssuerReference{Name: "etcd-clients" + suffix}
		cluster.ServerName, cluster.Credentials.CertManager = serverName, &v1alpha1.CertManagerCredentials{IssuerRef: issuer}
		m.notes.add(toProvide, "The ClusterIssuer %s, whose certificates etcd %s trusts. Or choose other credentials for it.",
			issuer.Name, cluster.Name)
		return
	}
	password := &v1alpha1.SecretKeyReference{Name: "etcd-$(NAMESPACE)"}
	cluster.Credentials.ExistingSecret = &v1alpha1.ExistingSecretCredentials{PasswordSecretRef: password}
	m.notes.add(toProvide, "etcd %s has no TLS, so each namespace needs a new password: "+
		"in the Secret etcd-<namespace> in the admin namespace, and with the user _<namespace> in its own Secret %s.",
		cluster.Name, fleet.EtcdSecretName)
}

func (m *importer) configureEtcdJobs() {
	m.spec.ClusterID = cmp.Or(m.options.ClusterID, placeholderClusterID)
	m.spec.Images.TenantSet = cmp.Or(m.options.Image, placeholderImage)
	if m.options.ClusterID == "" {
		m.notes.add(toProvide, "spec.clusterID is a placeholder. "+
			"Give this cluster a name that no other on the same etcd has, before the first sync.")
	}
	if m.options.Image == "" {
		m.notes.add(toProvide, "spec.images.tenantset is a placeholder. Name the image that the etcd Jobs are to run.")
	}
}
