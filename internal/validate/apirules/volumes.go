package apirules

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"tenantset.dev/tenantset/internal/diag"
)

// volumes returns the volumes' names.
func (c *checker) volumes(at *diag.Path, volumes []corev1.Volume) []string {
	names := seen{}
	for at, volume := range each(at, volumes) {
		c.text(at.Child("name"), dnsLabel, volume.Name)
		c.unique(at.Child("name"), names, volume.Name)
		c.atMostOne(at, volume.VolumeSource)
		c.volumeSource(at, &volume.VolumeSource)
	}
	return sortedKeys(names)
}

func (c *checker) volumeSource(at *diag.Path, source *corev1.VolumeSource) {
	switch {
	case source.Secret != nil:
		c.required(at.Child("secret", "secretName"), source.Secret.SecretName != "")
		c.files(at.Child("secret"), source.Secret.Items, source.Secret.DefaultMode)
	case source.ConfigMap != nil:
		c.required(at.Child("configMap", "name"), source.ConfigMap.Name != "")
		c.files(at.Child("configMap"), source.ConfigMap.Items, source.ConfigMap.DefaultMode)
	case source.DownwardAPI != nil:
		c.fileMode(at.Child("downwardAPI", "defaultMode"), source.DownwardAPI.DefaultMode)
		c.downwardFiles(at.Child("downwardAPI"), source.DownwardAPI.Items)
	case source.Projected != nil:
		c.fileMode(at.Child("projected", "defaultMode"), source.Projected.DefaultMode)
		for at, projection := range each(at.Child("projected", "sources"), source.Projected.Sources) {
			c.projection(at, projection)
		}
	case source.PersistentVolumeClaim != nil:
		c.required(at.Child("persistentVolumeClaim", "claimName"), source.PersistentVolumeClaim.ClaimName != "")
	case source.EmptyDir != nil && source.EmptyDir.SizeLimit != nil:
		c.amount(at.Child("emptyDir", "sizeLimit"), "", *source.EmptyDir.SizeLimit)
	case source.HostPath != nil:
		c.required(at.Child("hostPath", "path"), source.HostPath.Path != "")
	case source.CSI != nil:
		c.text(at.Child("csi", "driver"), subdomain, strings.ToLower(source.CSI.Driver))
		if len(source.CSI.Driver) > 63 {
			c.Fail(at.Child("csi", "driver"), "use the name that the driver registers", "is longer than 63 characters")
		}
	case source.NFS != nil:
		c.required(at.Child("nfs", "server"), source.NFS.Server != "")
		c.absolutePath(at.Child("nfs", "path"), source.NFS.Path)
	case source.Ephemeral != nil:
		template, at := source.Ephemeral.VolumeClaimTemplate, at.Child("ephemeral", "volumeClaimTemplate")
		if c.required(at, template != nil) {
			c.claim(at.Child("spec"), &template.Spec)
		}
	}
}

func (c *checker) projection(at *diag.Path, source *corev1.VolumeProjection) {
	c.atMostOne(at, *source)
	switch token := source.ServiceAccountToken; {
	case source.Secret != nil:
		c.required(at.Child("secret", "name"), source.Secret.Name != "")
		c.files(at.Child("secret"), source.Secret.Items, nil)
	case source.ConfigMap != nil:
		c.required(at.Child("configMap", "name"), source.ConfigMap.Name != "")
		c.files(at.Child("configMap"), source.ConfigMap.Items, nil)
	case source.DownwardAPI != nil:
		c.downwardFiles(at.Child("downwardAPI"), source.DownwardAPI.Items)
	case token != nil:
		between(c, at.Child("serviceAccountToken", "expirationSeconds"), token.ExpirationSeconds, 600, 1<<32)
		c.filePath(at.Child("serviceAccountToken", "path"), token.Path)
	}
}

func (c *checker) files(at *diag.Path, items []corev1.KeyToPath, defaultMode *int32) {
	c.fileMode(at.Child("defaultMode"), defaultMode)
	for at, item := range each(at.Child("items"), items) {
		c.required(at.Child("key"), item.Key != "")
		c.filePath(at.Child("path"), item.Path)
		c.fileMode(at.Child("mode"), item.Mode)
	}
}

func (c *checker) downwardFiles(at *diag.Path, items []corev1.DownwardAPIVolumeFile) {
	for at, item := range each(at.Child("items"), items) {
		c.filePath(at.Child("path"), item.Path)
		c.fileMode(at.Child("mode"), item.Mode)
		c.required(at.Child("fieldRef"), item.FieldRef != nil || item.ResourceFieldRef != nil)
		c.fieldRef(at.Child("fieldRef"), item.FieldRef, "metadata.labels", "metadata.annotations")
		c.resourceFieldRef(at.Child("resourceFieldRef"), item.ResourceFieldRef)
	}
}

func (c *checker) fileMode(at *diag.Path, mode *int32) {
	if mode != nil && (*mode < 0 || *mode > 0o777) {
		c.Fail(at, "write it in decimal, such as 420 for 0644", "%d is not a file's mode", *mode)
	}
}

func (c *checker) filePath(at *diag.Path, path string) {
	if c.required(at, path != "") && c.relativePath(at, path) && strings.HasPrefix(path, "..") {
		c.Fail(at, "choose another name", "%.80q begins with ..", path)
	}
}

func (c *checker) relativePath(at *diag.Path, path string) bool {
	leaves := strings.HasPrefix(path, "/") || slices.Contains(strings.Split(path, "/"), "..")
	if leaves {
		c.Fail(at, "give a relative path without ..", "%.80q is absolute or leads upwards", path)
	}
	return !leaves
}

func (c *checker) absolutePath(at *diag.Path, path string) {
	if !strings.HasPrefix(path, "/") {
		c.Fail(at, "begin it with /", "%.80q is not an absolute path", path)
	}
}

func (c *checker) mounts(at *diag.Path, mounts []corev1.VolumeMount, pod podScope) {
	paths := seen{}
	for at, mount := range each(at, mounts) {
		if !slices.Contains(pod.volumes, mount.Name) {
			c.Fail(at.Child("name"), diag.Suggest(mount.Name, pod.volumes, "add it to the pod's volumes"),
				"the pod has no volume %.80q", mount.Name)
		}
		c.required(at.Child("mountPath"), mount.MountPath != "")
		c.unique(at.Child("mountPath"), paths, mount.MountPath)
		c.relativePath(at.Child("subPath"), mount.SubPath)
		c.relativePath(at.Child("subPathExpr"), mount.SubPathExpr)
		c.forbidden(at.Child("subPathExpr"), mount.SubPath != "" && mount.SubPathExpr != "", "beside subPath")
		mustBeOneOf(c, at.Child("mountPropagation"), mount.MountPropagation, "None", "HostToContainer", "Bidirectional")
	}
}

func (c *checker) claim(at *diag.Path, spec *corev1.PersistentVolumeClaimSpec) {
	c.required(at.Child("accessModes"), len(spec.AccessModes) > 0)
	for at, mode := range each(at.Child("accessModes"), spec.AccessModes) {
		mustBeOneOf(c, at, mode, "ReadWriteOnce", "ReadOnlyMany", "ReadWriteMany", "ReadWriteOncePod")
		c.forbidden(at, *mode != corev1.ReadWriteOncePod && slices.Contains(spec.AccessModes, corev1.ReadWriteOncePod),
			"beside ReadWriteOncePod")
	}
	if spec.Resources.Requests.Storage().Sign() <= 0 {
		c.Fail(at.Child("resources", "requests", "storage"), "give a size such as 10Gi", "must be above zero")
	}
	if spec.StorageClassName != nil {
		c.textIfGiven(at.Child("storageClassName"), subdomain, *spec.StorageClassName)
	}
	mustBeOneOf(c, at.Child("volumeMode"), spec.VolumeMode, "Filesystem", "Block")
	c.selector(at.Child("selector"), spec.Selector)
}
