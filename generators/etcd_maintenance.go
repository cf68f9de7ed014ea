package generators

import (
	"fmt"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/fleet"
	"tenantset.dev/tenantset/internal/kinds"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/operator"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

const (
	// defragmentSchedule is weekly: etcd reuses free pages, so only a database that has shrunk gains from it.
	defragmentSchedule = "47 3 * * 0"
	snapshotMount      = "/snapshots"
	// maintenanceSeconds ends a run that hangs, which would otherwise hold up all later ones.
	maintenanceSeconds = 45 * 60
)

func (e managedEtcd) cronJobs() []*yaml.RNode {
	objects := []*yaml.RNode{e.cronJob("defragment", defragmentSchedule, e.maintenancePod("defragment"))}
	if snapshots := e.cluster.Managed.Snapshots; snapshots != nil {
		objects = append(objects, e.snapshotCronJob(snapshots))
	}
	return objects
}

func (e managedEtcd) snapshotCronJob(snapshots *v1alpha1.EtcdSnapshots) *yaml.RNode {
	pod := e.maintenancePod("snapshot", "--dir="+snapshotMount, "--name="+e.name, fmt.Sprint("--keep=", snapshots.Keep))
	claim := corev1.PersistentVolumeClaimVolumeSource{ClaimName: snapshots.ClaimName}
	pod.Volumes = append(pod.Volumes,
		corev1.Volume{Name: "snapshots", VolumeSource: corev1.VolumeSource{PersistentVolumeClaim: &claim}})
	mounts := &pod.Containers[0].VolumeMounts
	*mounts = append(*mounts, corev1.VolumeMount{Name: "snapshots", MountPath: snapshotMount})
	return e.cronJob("snapshot", "17 */"+strings.TrimSuffix(snapshots.Interval, "h")+" * * *", pod)
}

func (e managedEtcd) maintenancePod(verb string, flags ...string) corev1.PodSpec {
	pod := tenantsetPod(e.fleet, append([]string{
		"etcd", verb, "--endpoints=" + strings.Join(e.cluster.Endpoints, ","), "--admin-dir=" + fleet.EtcdAdminMount,
		"--timeout=5m",
	}, flags...)...)
	mountSecret(&pod, "admin", fleet.EtcdAdminMount, e.cluster.AdminSecretRef.Name)
	return pod
}

func (e managedEtcd) cronJob(task, schedule string, pod corev1.PodSpec) *yaml.RNode {
	object := kinds.Object(&batchv1.CronJob{
		ObjectMeta: e.meta(e.name + "-" + task),
		Spec: batchv1.CronJobSpec{
			Schedule: schedule, TimeZone: new("Etc/UTC"), ConcurrencyPolicy: batchv1.ForbidConcurrent,
			JobTemplate: batchv1.JobTemplateSpec{Spec: batchv1.JobSpec{
				BackoffLimit: new(int32(2)), ActiveDeadlineSeconds: new(int64(maintenanceSeconds)),
				Template: withoutSidecar(map[string]string{appNameLabel: etcdJobName}, pod),
			}},
		},
	})
	manifest.Delete(object.YNode(), "spec", "jobTemplate", "metadata")
	operator.UseImages(object, e.fleet.Spec.Images)
	return object
}
