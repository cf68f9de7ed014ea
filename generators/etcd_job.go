package generators

import (
	"bytes"
	"encoding/json"
	"strconv"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/fleet"
	"tenantset.dev/tenantset/internal/kinds"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/operator"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

const (
	rotationAnnotation = manifest.MarkPrefix + "rotation"

	// etcdJobName labels the pods that reach etcd as its admin.
	etcdJobName = "tenantset-etcd"

	passwordMount = "/var/run/tenantset/tenant"
)

// etcdJobObjects returns the Job that makes a namespace's user, or revokes it.
// Nothing in it depends on the tenant, so that a rename or a move runs nothing.
func etcdJobObjects(s namespaceScope) []*yaml.RNode {
	apply, needed := etcdApplyJob(s)
	if s.namespace.State != v1alpha1.Retired {
		return append(needed, apply)
	}
	revoke := etcdJob(s, "revoke", etcdJobPod(s, "revoke"))
	if !s.fleet.SyncsWithoutPruning() {
		return []*yaml.RNode{revoke}
	}
	// The Job that makes the user stays in the cluster. If it has not ended, its next try would undo the revocation.
	manifest.Set(apply.YNode(), &yaml.Node{Kind: yaml.ScalarNode, Tag: yaml.NodeTagBool, Value: "true"}, "spec", "suspend")
	return []*yaml.RNode{apply, revoke}
}

// etcdApplyJob returns the Job that makes a namespace's user, and the objects that it needs.
func etcdApplyJob(s namespaceScope) (job *yaml.RNode, objects []*yaml.RNode) {
	placement := s.namespace.Etcd
	pod := etcdJobPod(s, "apply")
	container := &pod.Containers[0]
	if placement.Adopt {
		container.Args = append(container.Args, "--adopt")
	}
	if placement.Cluster.EnableAuth {
		container.Args = append(container.Args, "--enable-auth")
	}
	credentials := placement.Cluster.Credentials
	if stored := credentials.StoredPassword(); stored != nil {
		name, object := jobPassword(s, stored)
		objects = append(objects, object)
		mountPassword(&pod, name, passwordKey)
	} else if credentials.ByPassword() {
		reference := credentials.ExistingSecret.PasswordSecretRef
		mountPassword(&pod, placement.Expand(reference.Name), placement.Expand(reference.Key))
	}
	return etcdJob(s, "apply", pod), objects
}

func etcdJobPod(s namespaceScope, verb string) corev1.PodSpec {
	spec, cluster := &s.fleet.Spec, s.namespace.Etcd.Cluster
	args := []string{
		"etcd", verb,
		"--endpoints=" + strings.Join(cluster.Endpoints, ","),
		"--admin-dir=" + fleet.EtcdAdminMount,
		"--cluster-id=" + s.fleet.EtcdOwnerID(cluster),
		"--set=" + s.fleet.Name,
		"--namespace=" + s.namespace.Name,
		"--prefix=" + s.namespace.Etcd.Prefix,
		"--timeout=5m",
	}
	if cluster.ServerName != "" {
		args = append(args, "--server-name="+cluster.ServerName)
	}
	if spec.RenamedFrom != "" {
		args = append(args, "--renamed-from="+spec.RenamedFrom)
	}
	pod := tenantsetPod(s.fleet, args...)
	mountSecret(&pod, "admin", fleet.EtcdAdminMount, cluster.AdminSecretRef.Name)
	return pod
}

func mountPassword(pod *corev1.PodSpec, secret, key string) {
	mountSecret(pod, "tenant", passwordMount, secret, corev1.KeyToPath{Key: key, Path: passwordKey})
	pod.Containers[0].Args = append(pod.Containers[0].Args, "--password-file="+passwordMount+"/"+passwordKey)
}

// etcdJob names the Job after its content, since a Job's pod cannot be changed.
// It has no time to live: a GitOps tool would make it again, and again.
func etcdJob(s namespaceScope, verb string, pod corev1.PodSpec) *yaml.RNode {
	labels := map[string]string{appNameLabel: etcdJobName, manifest.JobNamespaceLabel: s.namespace.Name}
	template := withoutSidecar(labels, pod)
	if rotation := s.namespace.Etcd.Rotation; rotation > 0 {
		template.Annotations = map[string]string{rotationAnnotation: strconv.Itoa(int(rotation))}
	}
	job := kinds.Object(&batchv1.Job{
		ObjectMeta: metav1.ObjectMeta{Name: "etcd-" + verb, Namespace: s.fleet.Spec.AdminNamespace, Labels: labels},
		Spec:       batchv1.JobSpec{BackoffLimit: new(int32(10)), Template: template},
	})
	operator.UseImages(job, s.fleet.Spec.Images)
	spec, _ := manifest.AppendJSON(nil, manifest.Get(job.YNode(), "spec")) // Nodes made from JSON cannot fail.
	name := nameByJSON("etcd-"+verb+"-"+s.namespace.Name, inJSONList(spec))
	manifest.SetText(job.YNode(), name, "metadata", "name")
	if s.fleet.SyncsWithoutPruning() {
		// The Job may still be there, finished, from the last time in this state.
		recreateOnSync(job)
	}
	return job
}

// nameByContent returns a name that fits a label and changes with any of the content.
func nameByContent(base string, content ...any) string {
	text, _ := json.Marshal(content) // Only builders come here.
	return nameByJSON(base, text)
}

// inJSONList gives what json.Marshal does for a list of one compact value, without parsing that again.
func inJSONList(value []byte) []byte {
	list := bytes.NewBuffer(append(make([]byte, 0, len(value)+2), '['))
	json.HTMLEscape(list, value)
	return append(list.Bytes(), ']')
}

func nameByJSON(base string, text []byte) string {
	suffix := "-" + manifest.Hash(string(text))
	return strings.TrimRight(base[:min(len(base), manifest.MaxLabelLength-len(suffix))], "-") + suffix
}
