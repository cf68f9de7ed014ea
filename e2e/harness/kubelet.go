package harness

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
)

// commandLine returns the variables and the command of a pod's first container, with each $(NAME) expanded.
func commandLine(t testing.TB, pod corev1.PodTemplateSpec) (env, args []string) {
	t.Helper()
	container := pod.Spec.Containers[0]
	if len(container.EnvFrom) > 0 {
		t.Fatalf("pod %s: cannot follow envFrom", pod.Name)
	}
	fields := map[string]string{"metadata.name": pod.Name, "metadata.namespace": pod.Namespace}
	var references []string
	for _, variable := range container.Env {
		value := strings.NewReplacer(references...).Replace(variable.Value)
		if from := variable.ValueFrom; from != nil {
			if from.FieldRef == nil || fields[from.FieldRef.FieldPath] == "" {
				t.Fatalf("pod %s: cannot find the value of %s", pod.Name, variable.Name)
			}
			value = fields[from.FieldRef.FieldPath]
		}
		env = append(env, variable.Name+"="+value)
		references = append([]string{"$(" + variable.Name + ")", value}, references...)
	}
	for _, arg := range slices.Concat(container.Command, container.Args) {
		args = append(args, strings.NewReplacer(references...).Replace(arg))
	}
	return env, args
}

// mountVolumes writes under root what the first container has mounted. Only an emptyDir is writable for it.
func (c *Cluster) mountVolumes(t testing.TB, pod corev1.PodTemplateSpec, root string) {
	t.Helper()
	for _, mount := range pod.Spec.Containers[0].VolumeMounts {
		volume := pod.Spec.Volumes[slices.IndexFunc(pod.Spec.Volumes, func(v corev1.Volume) bool { return v.Name == mount.Name })]
		dir := filepath.Join(root, mount.MountPath)
		Must(t, os.MkdirAll(dir, 0o755))
		switch {
		case mount.SubPath != "":
			t.Fatalf("pod %s: cannot mount a subPath", pod.Name)
		case volume.EmptyDir != nil:
			Must(t, os.Chmod(dir, 0o777))
		case volume.Secret != nil && volume.Secret.Items == nil:
			var secret corev1.Secret
			Must(t, c.Client.Get(t.Context(), client.ObjectKey{Namespace: pod.Namespace, Name: volume.Secret.SecretName}, &secret))
			for name, data := range secret.Data {
				WriteFile(t, dir, name, string(data))
			}
		case volume.ConfigMap != nil && volume.ConfigMap.Items == nil:
			var configMap corev1.ConfigMap
			Must(t, c.Client.Get(t.Context(), client.ObjectKey{Namespace: pod.Namespace, Name: volume.ConfigMap.Name}, &configMap))
			for name, text := range configMap.Data {
				WriteFile(t, dir, name, text)
			}
		default:
			t.Fatalf("pod %s: cannot mount the volume %s", pod.Name, volume.Name)
		}
	}
	c.mountToken(t, pod, filepath.Join(root, "var/run/secrets/kubernetes.io/serviceaccount"))
}

func (c *Cluster) mountToken(t testing.TB, pod corev1.PodTemplateSpec, dir string) {
	t.Helper()
	var account corev1.ServiceAccount
	Must(t, c.Client.Get(t.Context(), client.ObjectKey{Namespace: pod.Namespace, Name: pod.Spec.ServiceAccountName}, &account))
	if !*cmp.Or(pod.Spec.AutomountServiceAccountToken, account.AutomountServiceAccountToken, new(true)) {
		return
	}
	request := &authenticationv1.TokenRequest{}
	Must(t, c.Client.SubResource("token").Create(t.Context(), &account, request))
	WriteFile(t, dir, "token", request.Status.Token)
	WriteFile(t, dir, "namespace", pod.Namespace)
	WriteFile(t, dir, "ca.crt", string(c.Config.CAData))
}

// IssueCertificates stands in for cert-manager: whatever its issuer, each live
// Certificate in a namespace is signed by Cluster.CA and added to its Secret.
func (c *Cluster) IssueCertificates(t testing.TB, namespace string) {
	t.Helper()
	type certificate struct {
		Spec struct {
			SecretName string   `json:"secretName"`
			CommonName string   `json:"commonName"`
			DNSNames   []string `json:"dnsNames"`
		} `json:"spec"`
	}
	for _, object := range c.List(t, "cert-manager.io/v1", "Certificate", namespace) {
		spec := As[certificate](t, object).Spec
		pair := c.CA.Issue(t, spec.CommonName, spec.DNSNames...)
		secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: spec.SecretName}}
		_, err := controllerutil.CreateOrUpdate(t.Context(), c.Client, secret, func() error {
			secret.StringData = map[string]string{"ca.crt": string(c.CA.PEM), "tls.crt": string(pair.CertPEM), "tls.key": string(pair.KeyPEM)}
			return nil
		})
		Must(t, err)
	}
}
