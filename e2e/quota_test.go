package e2e

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tenantset.dev/tenantset/e2e/harness"
)

// applyWithQuota applies a tenant once its quota is in force. It returns the warnings, and what the server refused.
func applyWithQuota(
	t *testing.T, cluster *harness.Cluster, tenant, key, amount string,
) (warnings string, refused error) {
	t.Helper()
	objects, problems := renderSet(t, harness.ParseOne(t, fmt.Sprintf(`
apiVersion: tenantset.dev/v1alpha1
kind: TenantSet
metadata: {name: quotas}
spec:
  operators: [{name: modelmesh, runtimes: []}]
  tenants: [{name: %s, quota: {%s: %q}}]
`, tenant, key, amount)))
	harness.Must(t, problems.Err())
	cluster.Apply(t, objects.Kind("Namespace", "ResourceQuota")...)
	harness.Eventually(t, "the quota is in force", func() error {
		status := harness.As[corev1.ResourceQuota](t, cluster.List(t, "v1", "ResourceQuota", tenant).One(t)).Status
		// The controller leaves out of used a key that it cannot count.
		if len(status.Hard) == 0 {
			return errors.New("it has no status")
		}
		return nil
	})
	for _, object := range objects.In(tenant).Except("ResourceQuota") {
		refused = errors.Join(refused, cluster.TryApply(t, object))
	}
	return problems.Error(), refused
}

func suggestion(t *testing.T, pattern, warnings string) string {
	t.Helper()
	match := regexp.MustCompile(pattern).FindStringSubmatch(warnings)
	if match == nil {
		t.Fatalf("no warning matches %q: %s", pattern, warnings)
	}
	return match[1]
}

func checkGPUQuotaWarning(t *testing.T, cluster *harness.Cluster) {
	createPod := func(namespace, gpus string) error {
		return cluster.Client.Create(t.Context(), harness.ParseOne(t, fmt.Sprintf(`
apiVersion: v1
kind: Pod
metadata: {name: model, namespace: %s}
spec:
  serviceAccountName: modelmesh
  containers: [{name: model, image: model, resources: {limits: {nvidia.com/gpu: %q}}}]
`, namespace, gpus)), client.DryRunAll)
	}
	for i, key := range []string{"nvidia.com/gpu", "limits.nvidia.com/gpu"} {
		wrong, fixed := fmt.Sprint("gpus-wrong-", i), fmt.Sprint("gpus-fixed-", i)
		warnings, refused := applyWithQuota(t, cluster, wrong, key, "4")
		harness.Must(t, errors.Join(refused, createPod(wrong, "64")))

		warnings, refused = applyWithQuota(t, cluster, fixed, suggestion(t, `limits nothing.*; use (\S+)$`, warnings), "4")
		harness.Must(t, errors.Join(refused, createPod(fixed, "4")))
		if err := createPod(fixed, "64"); warnings != "" || err == nil || !strings.Contains(err.Error(), "exceeded quota") {
			t.Errorf("with the fix for %s, a pod with 64 GPUs got %v, and validate said %q", key, err, warnings)
		}
	}
}

// checkStarvedQuotaWarnings shows that the suggested figure is enough, and that a little less is not.
func checkStarvedQuotaWarnings(t *testing.T, cluster *harness.Cluster) {
	for i, c := range []struct{ key, tooLittle string }{
		{"requests.cpu", "99m"}, {"limits.memory", "1535Mi"}, {"pods", "1"}, {"services", "1"},
		{"requests.storage", "2047Mi"},
	} {
		starved, fixed := fmt.Sprint("starved-", i), fmt.Sprint("fed-", i)
		warnings, refused := applyWithQuota(t, cluster, starved, c.key, c.tooLittle)
		harness.Eventually(t, "the quota on "+c.key+" refuses something", func() error {
			messages := []string{fmt.Sprint(refused)}
			for _, event := range cluster.List(t, "v1", "Event", starved) {
				messages = append(messages, harness.As[corev1.Event](t, event).Message)
			}
			if said := strings.Join(messages, "\n"); !strings.Contains(said, "exceeded quota") {
				return errors.New(said)
			}
			return nil
		})
		if pods := cluster.List(t, "v1", "Pod", starved); refused == nil && len(pods) == 2 {
			t.Errorf("%s: %s starved no pod", c.key, c.tooLittle)
		}

		warnings, refused = applyWithQuota(t, cluster, fixed, c.key, suggestion(t, `at least (\w+),`, warnings))
		if warnings != "" || refused != nil {
			t.Fatalf("with the fix for %s, validate said %q and the server %v", c.key, warnings, refused)
		}
		harness.Eventually(t, "the controller's and etcd's pods exist", func() error {
			if pods := cluster.List(t, "v1", "Pod", fixed); len(pods) != 2 {
				return fmt.Errorf("there are %d", len(pods))
			}
			return nil
		})
	}
}
