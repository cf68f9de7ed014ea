package harness

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// volumeCount is enough for the whole suite, several times over. A volume is never used twice.
const volumeCount = 100

// createVolumes makes the default StorageClass and its volumes. They are local volumes and not host paths,
// since only then does the kubelet apply a pod's fsGroup, as it does on a real disk.
func (n *Node) createVolumes(t testing.TB) {
	t.Helper()
	class := &storagev1.StorageClass{
		ObjectMeta: metav1.ObjectMeta{
			Name: "local", Annotations: map[string]string{"storageclass.kubernetes.io/is-default-class": "true"},
		},
		Provisioner:       "kubernetes.io/no-provisioner",
		VolumeBindingMode: new(storagev1.VolumeBindingWaitForFirstConsumer),
	}
	Must(t, n.Client.Create(t.Context(), class))
	anyNode := &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{{
		MatchExpressions: []corev1.NodeSelectorRequirement{
			{Key: corev1.LabelHostname, Operator: corev1.NodeSelectorOpExists},
		},
	}}}
	for i := range volumeCount {
		name := fmt.Sprintf("local-%d", i)
		path := filepath.Join(n.dir, "volumes", name)
		Must(t, os.MkdirAll(path, 0o755))
		Must(t, n.Client.Create(t.Context(), &corev1.PersistentVolume{
			ObjectMeta: metav1.ObjectMeta{Name: name},
			Spec: corev1.PersistentVolumeSpec{
				StorageClassName:       class.Name,
				Capacity:               corev1.ResourceList{corev1.ResourceStorage: resource.MustParse("100Gi")},
				AccessModes:            []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
				PersistentVolumeSource: corev1.PersistentVolumeSource{Local: &corev1.LocalVolumeSource{Path: path}},
				NodeAffinity:           &corev1.VolumeNodeAffinity{Required: anyNode},
			},
		}))
	}
}
