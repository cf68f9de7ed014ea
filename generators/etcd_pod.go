package generators

import (
	"maps"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"tenantset.dev/tenantset/internal/fleet"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

const (
	nobody       = 65534
	appNameLabel = "app.kubernetes.io/name"
)

// tenantsetPod runs one command of ours to its end.
func tenantsetPod(resolved *fleet.Fleet, args ...string) corev1.PodSpec {
	pod := hardenedPod(resolved, corev1.Container{
		Name: "tenantset", Image: resolved.Spec.Images.TenantSet, Args: args,
		Resources: computeResources("10m", "32Mi", "500m", "128Mi"),
	})
	pod.RestartPolicy = corev1.RestartPolicyNever
	return pod
}

// hardenedPod meets the restricted Pod Security Standard and OpenShift's restricted SCC.
func hardenedPod(resolved *fleet.Fleet, container corev1.Container) corev1.PodSpec {
	container.TerminationMessagePolicy = corev1.TerminationMessageFallbackToLogsOnError
	container.SecurityContext = &corev1.SecurityContext{
		AllowPrivilegeEscalation: new(false),
		ReadOnlyRootFilesystem:   new(true),
		Capabilities:             &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
	}
	security := &corev1.PodSecurityContext{
		RunAsNonRoot:   new(true),
		SeccompProfile: &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault},
	}
	if resolved.Spec.Platform != v1alpha1.OpenShift {
		id := new(int64(nobody))
		security.RunAsUser, security.RunAsGroup, security.FSGroup = id, id, id
	}
	return corev1.PodSpec{
		Containers:                   []corev1.Container{container},
		SecurityContext:              security,
		AutomountServiceAccountToken: new(false),
		// A Service called etcd would set ETCD_ variables, which etcd takes for flags.
		EnableServiceLinks: new(false),
	}
}

// withoutSidecar returns a pod template with the label that keeps a sidecar out. One would keep a Job from
// ending, and hide the peer addresses that etcd's members check.
func withoutSidecar(labels map[string]string, pod corev1.PodSpec) corev1.PodTemplateSpec {
	labels = maps.Clone(labels)
	labels[injectLabel] = "false"
	return corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: labels}, Spec: pod}
}

func mountSecret(pod *corev1.PodSpec, name, path, secret string, items ...corev1.KeyToPath) {
	source := corev1.SecretVolumeSource{SecretName: secret, Items: items}
	pod.Volumes = append(pod.Volumes, corev1.Volume{Name: name, VolumeSource: corev1.VolumeSource{Secret: &source}})
	mounts := &pod.Containers[0].VolumeMounts
	*mounts = append(*mounts, corev1.VolumeMount{Name: name, MountPath: path, ReadOnly: true})
}

// computeResources sets limits too, without which a quota on them refuses the pod.
func computeResources(cpu, memory, cpuLimit, memoryLimit string) corev1.ResourceRequirements {
	list := func(cpu, memory string) corev1.ResourceList {
		return corev1.ResourceList{"cpu": resource.MustParse(cpu), "memory": resource.MustParse(memory)}
	}
	return corev1.ResourceRequirements{Requests: list(cpu, memory), Limits: list(cpuLimit, memoryLimit)}
}
