package invariants_test

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"pgregory.net/rapid"

	"tenantset.dev/tenantset/internal/testenv/randomset"
)

func checkNoSecret(t *rapid.T, base *rendering) {
	for _, o := range base.objects(t) {
		if strings.Contains(o.text, randomset.AdminSecret) {
			base.seen[anAdminSecret]++
			if o.GetNamespace() != randomset.AdminNamespace(base.set) {
				t.Fatalf("%s uses etcd's admin credentials", o)
			}
		}
		if o.GetKind() != "Secret" {
			continue
		}
		for key, value := range secretValues(decode[corev1.Secret](t, o)) {
			base.seen[aSecretValue]++
			if !isPublic(key, value) {
				t.Fatalf("%s holds %s: %s", o, key, value)
			}
		}
	}
}

func secretValues(secret corev1.Secret) map[string]string {
	values := map[string]string{}
	maps.Copy(values, secret.StringData)
	for key, value := range secret.Data {
		values[key] = string(value)
	}
	return values
}

// isPublic reports whether a Secret's entry only says where etcd is, how to trust it and who logs in.
func isPublic(key, value string) bool {
	public := []string{"etcd_connection", "endpoints", "root_prefix", "userid", "server-ca.crt"}
	return slices.Contains(public, key) && !strings.Contains(value, "password") && !strings.Contains(value, "PRIVATE KEY")
}
