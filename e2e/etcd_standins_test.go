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

// etcdSecrets is Secrets by "namespace/name", for the tests of an etcd outside any cluster, which they restart and
// reconfigure. Its methods stand in for what fills, mounts and reads a Secret. On the live node cert-manager and the
// kubelet are real, but External Secrets and ModelMesh's Java client run nowhere.
type etcdSecrets map[string]map[string][]byte

func (s etcdSecrets) merge(namespace, name string, keys map[string][]byte) {
	if s[namespace+"/"+name] == nil {
		s[namespace+"/"+name] = map[string][]byte{}
	}
	maps.Copy(s[namespace+"/"+name], keys)
}

// issue applies the Secrets, and has the given CA sign each Certificate that names a ClusterIssuer.
func (s etcdSecrets) issue(t *testing.T, objects harness.Objects, clusterIssuer *harness.CA) {
	t.Helper()
	for _, object := range objects.Kind("Secret") {
		s.merge(object.GetNamespace(), object.GetName(), harness.As[corev1.Secret](t, object).Data)
	}
	for _, object := range objects.Kind("Certificate") {
		if textAt(object.Object, "spec", "issuerRef", "kind") == "ClusterIssuer" {
			keys := etcdtest.Access{CA: clusterIssuer}.Secret(t, textAt(object.Object, "spec", "commonName"))
			s.merge(object.GetNamespace(), textAt(object.Object, "spec", "secretName"), keys)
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
func (s etcdSecrets) args(t *testing.T, namespace string, pod corev1.PodSpec) []string {
	t.Helper()
	var replacements []string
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
	config = clientv3.Config{
		Endpoints: strings.Split(fields["endpoints"], ","),
		Username:  fields["userid"],
		Password:  fields["password"],
	}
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
	config.TLS = &tls.Config{
		RootCAs:      x509.NewCertPool(),
		Certificates: []tls.Certificate{certificate},
		ServerName:   fields["override_authority"],
	}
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
