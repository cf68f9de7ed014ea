package apirules

import (
	"math"
	"strings"

	schedulingv1 "k8s.io/api/scheduling/v1"
	storagev1 "k8s.io/api/storage/v1"

	"tenantset.dev/tenantset/internal/diag"
)

func (c *checker) storageClass(at *diag.Path, class *storagev1.StorageClass) {
	c.text(at.Child("provisioner"), labelKey, strings.ToLower(class.Provisioner))
	if class.ReclaimPolicy != nil {
		oneOf(c, at.Child("reclaimPolicy"), *class.ReclaimPolicy, "Delete", "Retain")
	}
	mustBeOneOf(c, at.Child("volumeBindingMode"), class.VolumeBindingMode, "Immediate", "WaitForFirstConsumer")
}

func (c *checker) priorityClass(at *diag.Path, class *schedulingv1.PriorityClass) {
	const highestForUsers = 1_000_000_000
	between(c, at.Child("value"), &class.Value, math.MinInt32, highestForUsers)
	mustBeOneOf(c, at.Child("preemptionPolicy"), class.PreemptionPolicy, "PreemptLowerPriority", "Never")
	if strings.HasPrefix(class.Name, "system-") {
		c.Fail(at.Child("metadata", "name"), "choose another", "names that begin with system- are reserved")
	}
}
