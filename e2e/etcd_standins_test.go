package e2e

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"maps"
	"regexp"
	"strings"
	"testing"
	"text/template"

	clientv3 "go.etcd.io/etcd/client/v3"
	corev1 "k8s.io/api/core/v1"

	"tenantset.dev/tenantset/e2e/harness"
	"tenantset.dev/tenantset/internal/etcd/etcdtest"
)

// etcdSecrets is Secrets by "namespace/name". Its methods stand in for
// cert-manager, External Secrets, the kubelet and ModelMesh, none of which run here.
type etcdSecrets map[string]map[string][]byte

func (s etcdSecrets) merge(namespace, name string, keys map[string][]byte) {
	if s[namespace+"/"+name] == nil {
		s[namespace+"/"+name] = map[string][]byte{}
	}
	maps.Copy(s[namespace+"/"+name], keys)
}

// issue applies the Secrets, and adds to them what cert-manager would. A
// ClusterIssuer is the given CA, and an Issuer the one that its Secret holds.
func (s etcdSecrets) issue(t *testing.T, objects harness.Objects, clusterIssuer *harness.CA) {
	t.Helper()
	for _, object := range objects.Kind("Secret") {
		s.merge(object.GetNamespace(), object.GetName(), harness.As[corev1.Secret](t, object).Data)
	}
	type certificate struct {
		Spec struct {
			SecretName string   `json:"secretName"`
			CommonName string   `json:"commonName"`
			DNSNames   []string `json:"dnsNames"`
			IsCA       bool     `json:"isCA"`
			IssuerRef  struct {
				Name string `json:"name"`
				Kind string `json:"kind"`
			} `json:"issuerRef"`
		} `json:"spec"`
	}
	type issuer struct {
		Spec struct {
			CA struct {
				SecretName string `json:"secretName"`
			} `json:"ca"`
		} `json:"spec"`
	}
	authorities := map[string]*harness.CA{}
	for _, object := range objects.Kind("Certificate") {
		if spec := harness.As[certificate](t, object).Spec; spec.IsCA {
			authorities[object.GetNamespace()+"/"+spec.SecretName] = harness.NewCA(t, spec.CommonName)
		}
	}
	for _, object := range objects.Kind("Certificate") {
		namespace, spec, ca := object.GetNamespace(), harness.As[certificate](t, object).Spec, clusterIssuer
		if spec.IssuerRef.Kind != "ClusterIssuer" {
			ca = authorities[namespace+"/"+harness.As[issuer](t, objects.Kind("Issuer").In(namespace).Named(spec.IssuerRef.Name).One(t)).Spec.CA.SecretName]
		}
		if ca != nil {
			s.merge(namespace, spec.SecretName, etcdtest.Access{CA: ca}.Secret(t, spec.CommonName, spec.DNSNames...))
		}
	}
}

// sync does what External Secrets would, from values by "store/key/property".
func (s etcdSecrets) sync(t *testing.T, objects harness.Objects, stored map[string]string) {
	t.Helper()
	type externalSecret struct {
		Spec struct {
			SecretStoreRef struct{ Name string }
			Target         struct {
				Name, CreationPolicy string
				Template             *struct{ Data map[string]string }
			}
			Data []struct {
				SecretKey string
				RemoteRef struct{ Key, Property string }
				SourceRef *struct{ StoreRef struct{ Name string } }
			}
		}
	}
	for _, object := range objects.Kind("ExternalSecret") {
		var parsed externalSecret
		data, err := object.MarshalJSON()
		harness.Must(t, err)
		harness.Must(t, json.Unmarshal(data, &parsed))
		spec, values, keys := parsed.Spec, map[string]string{}, map[string][]byte{}
		for _, value := range spec.Data {
			store := spec.SecretStoreRef.Name
			if value.SourceRef != nil {
				store = value.SourceRef.StoreRef.Name
			}
			path := store + "/" + value.RemoteRef.Key + "/" + value.RemoteRef.Property
			if stored[path] == "" {
				t.Fatalf("%s reads %s, which is not stored", harness.Describe(object), path)
			}
			values[value.SecretKey], keys[value.SecretKey] = stored[path], []byte(stored[path])
		}
		if spec.Target.Template != nil {
			keys = etcdFillTemplate(t, spec.Target.Template.Data, values)
		}
		if name := object.GetNamespace() + "/" + spec.Target.Name; spec.Target.CreationPolicy == "Owner" {
			delete(s, name)
		} else if s[name] == nil {
			t.Fatalf("%s merges into a Secret that nothing makes", harness.Describe(object))
		}
		s.merge(object.GetNamespace(), spec.Target.Name, keys)
	}
}

func etcdFillTemplate(t *testing.T, templates, values map[string]string) map[string][]byte {
	t.Helper()
	toJSON := func(value string) (string, error) {
		data, err := json.Marshal(value)
		return string(data), err
	}
	keys := map[string][]byte{}
	for key, text := range templates {
		parsed, err := template.New(key).Option("missingkey=error").Funcs(template.FuncMap{"toJson": toJSON}).Parse(text)
		harness.Must(t, err)
		var filled strings.Builder
		harness.Must(t, parsed.Execute(&filled, values))
		keys[key] = []byte(filled.String())
	}
	return keys
}

// args returns a pod's own arguments, with a folder in place of each mount.
func (s etcdSecrets) args(t *testing.T, namespace, podName string, pod corev1.PodSpec) []string {
	t.Helper()
	replacements := []string{"$(POD_NAME)", podName}
	for _, mount := range pod.Containers[0].VolumeMounts {
		var files map[string][]byte
		for _, volume := range pod.Volumes {
			if volume.Name != mount.Name {
				continue
			}
			secret := s[namespace+"/"+volume.Secret.SecretName]
			if files = secret; secret == nil {
				t.Fatalf("the pod mounts Secret %s/%s, which nothing makes", namespace, volume.Secret.SecretName)
			}
			if volume.Secret.Items != nil {
				files = map[string][]byte{}
			}
			for _, item := range volume.Secret.Items {
				files[item.Path] = secret[item.Key]
			}
		}
		replacements = append(replacements, mount.MountPath, etcdtest.Mount(t, files))
	}
	var args []string
	for _, arg := range pod.Containers[0].Args {
		args = append(args, strings.NewReplacer(replacements...).Replace(arg))
	}
	return args
}

var etcdJavaEndpoint = regexp.MustCompile(`^https?://[a-zA-Z0-9.-]+:\d+$`)

// connection reads a namespace's Secret by the rules of both of ModelMesh's clients.
func (s etcdSecrets) connection(t *testing.T, namespace string) (config clientv3.Config, prefix string) {
	t.Helper()
	secret := s[namespace+"/model-serving-etcd"]
	var fields map[string]string
	harness.Must(t, json.Unmarshal(secret["etcd_connection"], &fields))
	for name, value := range fields {
		if value == "" || strings.HasSuffix(name, "_file") && len(secret[value]) == 0 {
			t.Fatalf("%s is empty, or names a key that the Secret lacks: %q", name, value)
		}
	}
	for _, name := range []string{"endpoints", "root_prefix", "userid", "password"} {
		if string(secret[name]) != fields[name] {
			t.Errorf("the plain key %s is %q, and the JSON has %q", name, secret[name], fields[name])
		}
	}
	config = clientv3.Config{Endpoints: strings.Split(fields["endpoints"], ","), Username: fields["userid"], Password: fields["password"]}
	for _, endpoint := range config.Endpoints {
		if !etcdJavaEndpoint.MatchString(endpoint) {
			t.Errorf("the Java client refuses the endpoint %q", endpoint)
		}
	}
	key := secret[fields["client_key_file"]]
	if block, _ := pem.Decode(key); block == nil || block.Type != "PRIVATE KEY" {
		t.Fatal("the key is not in PKCS #8")
	}
	certificate, err := tls.X509KeyPair(secret[fields["client_certificate_file"]], key)
	harness.Must(t, err)
	config.TLS = &tls.Config{RootCAs: x509.NewCertPool(), Certificates: []tls.Certificate{certificate}, ServerName: fields["override_authority"]}
	config.TLS.RootCAs.AppendCertsFromPEM(secret[fields["certificate_file"]])
	return config, fields["root_prefix"]
}

func (s etcdSecrets) connect(t *testing.T, namespace string) (client *clientv3.Client, prefix string) {
	t.Helper()
	config, prefix := s.connection(t, namespace)
	client, err := etcdtest.Dial(t, config)
	if err != nil {
		t.Fatalf("connecting as %s: %v", namespace, err)
	}
	return client, prefix
}
