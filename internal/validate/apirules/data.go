package apirules

import (
	corev1 "k8s.io/api/core/v1"

	"tenantset.dev/tenantset/internal/diag"
)

func (c *checker) configMap(at *diag.Path, object *corev1.ConfigMap) {
	c.dataSize(at, checkData(c, at.Child("data"), object.Data)+checkData(c, at.Child("binaryData"), object.BinaryData))
	for _, key := range sortedKeys(object.BinaryData) {
		_, isText := object.Data[key]
		c.forbidden(at.Child("binaryData", key), isText, "in data too")
	}
}

func (c *checker) secret(at *diag.Path, object *corev1.Secret) {
	c.dataSize(at, checkData(c, at.Child("data"), object.Data)+checkData(c, at.Child("stringData"), object.StringData))
	needed := map[corev1.SecretType][]string{
		corev1.SecretTypeTLS:              {corev1.TLSCertKey, corev1.TLSPrivateKeyKey},
		corev1.SecretTypeDockerConfigJson: {corev1.DockerConfigJsonKey},
		corev1.SecretTypeDockercfg:        {corev1.DockerConfigKey},
		corev1.SecretTypeSSHAuth:          {corev1.SSHAuthPrivateKey},
	}
	for _, key := range needed[object.Type] {
		_, inData := object.Data[key]
		if _, inText := object.StringData[key]; !inData && !inText {
			c.Fail(at.Child("type"), "leave the type out", "%s needs the key %s", object.Type, key)
		}
	}
	if object.Type == corev1.SecretTypeServiceAccountToken {
		c.required(at.Child("metadata", "annotations", corev1.ServiceAccountNameKey),
			object.Annotations[corev1.ServiceAccountNameKey] != "")
	}
}

// checkData returns the size of the values, which it never shows.
func checkData[V string | []byte](c *checker, at *diag.Path, data map[string]V) (size int) {
	for _, key := range sortedKeys(data) {
		c.text(at.Child(key), dataKey, key)
		size += len(data[key])
	}
	return size
}

func (c *checker) dataSize(at *diag.Path, size int) {
	if size > corev1.MaxSecretSize {
		c.Fail(at.Child("data"), "keep large files in an image or a volume", "is larger than the limit of 1 MiB")
	}
}
