package apirules

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"tenantset.dev/tenantset/internal/diag"
)

// Quota checks the hard limits of a ResourceQuota.
func Quota(at *diag.Path, hard corev1.ResourceList) diag.Problems {
	return collect(func(c *checker) { c.quota(at, hard) })
}

// ContainerAmounts checks a container's requests or its limits, each entry by itself.
func ContainerAmounts(at *diag.Path, amounts corev1.ResourceList) diag.Problems {
	return collect(func(c *checker) { c.containerAmounts(at, amounts) })
}

// Resources checks all of a container's requests and limits.
func Resources(at *diag.Path, resources corev1.ResourceRequirements) diag.Problems {
	return collect(func(c *checker) { c.resources(at, resources) })
}

// IsExtended reports whether a resource is one that a device plugin or a node's owner offers, such as a GPU.
func IsExtended(name string) bool {
	return strings.Contains(name, "/") && !strings.Contains(name, corev1.ResourceDefaultNamespacePrefix) &&
		!strings.HasPrefix(name, corev1.DefaultResourceRequestsPrefix) &&
		len(labelKey.validate(corev1.DefaultResourceRequestsPrefix+name)) == 0
}

// CountedResources returns the keys by which a quota counts objects without the prefix count/.
func CountedResources() []string {
	return []string{
		"pods", "services", "services.nodeports", "services.loadbalancers",
		"replicationcontrollers", "resourcequotas", "secrets", "configmaps", "persistentvolumeclaims",
	}
}

func isHugePages(name string) bool { return strings.HasPrefix(name, corev1.ResourceHugePagesPrefix) }

func (c *checker) quota(at *diag.Path, hard corev1.ResourceList) {
	if len(hard) == 0 {
		return
	}
	sized := []string{
		"cpu", "memory", "ephemeral-storage",
		"requests.cpu", "requests.memory", "requests.storage", "requests.ephemeral-storage",
		"limits.cpu", "limits.memory", "limits.ephemeral-storage",
	}
	for _, key := range sortedKeys(hard) {
		name := string(key)
		open := strings.Contains(name, "/") || isHugePages(strings.TrimPrefix(name, corev1.DefaultResourceRequestsPrefix))
		switch {
		case slices.Contains(sized, name), slices.Contains(CountedResources(), name),
			open && len(labelKey.validate(name)) == 0:
			c.amount(at.Child(name), name, hard[key])
		case strings.HasSuffix(name, "gpu") || strings.HasSuffix(name, "gpus"):
			c.Fail(at.Child(name), "name the GPU's resource, as in requests.nvidia.com/gpu", "is not a resource name")
		default:
			standard := append(CountedResources(), sized...)
			c.Fail(at.Child(name), diag.Suggest(name, standard, "a name with a domain such as requests.nvidia.com/gpu"),
				"is not a resource name")
		}
	}
}

func (c *checker) amount(at *diag.Path, name string, amount resource.Quantity) {
	if amount.Sign() < 0 {
		c.Fail(at, "use 0 or more", "%s is negative", &amount)
	} else if amount.MilliValue()%1000 != 0 && (IsExtended(name) || slices.Contains(CountedResources(), name)) {
		c.Fail(at, "use a whole number", "%s is a fraction of what can only be counted", &amount)
	}
}

func (c *checker) containerAmounts(at *diag.Path, amounts corev1.ResourceList) {
	standard := []string{"cpu", "memory", "ephemeral-storage"}
	for _, key := range sortedKeys(amounts) {
		name, amount := string(key), amounts[key]
		native := isHugePages(name) || strings.Contains(name, corev1.ResourceDefaultNamespacePrefix)
		if !slices.Contains(standard, name) && !IsExtended(name) && (!native || len(labelKey.validate(name)) > 0) {
			c.Fail(at.Child(name), diag.Suggest(name, standard, "a name with a domain such as nvidia.com/gpu"),
				"is not a resource that a container can have")
			continue
		}
		c.amount(at.Child(name), name, amount)
		if size, found := strings.CutPrefix(name, corev1.ResourceHugePagesPrefix); found && !fillsPages(amount, size) {
			c.Fail(at.Child(name), "write it like hugepages-2Mi: 64Mi", "%s is not a whole number of such pages", &amount)
		}
	}
}

func fillsPages(amount resource.Quantity, pageSize string) bool {
	// A long exponent takes the parser minutes.
	if len(pageSize) > len("1048576Ki") || strings.ContainsAny(pageSize, "eE") {
		return false
	}
	size, err := resource.ParseQuantity(pageSize)
	return err == nil && size.Sign() > 0 && size.MilliValue()%1000 == 0 && amount.Value()%size.Value() == 0
}

func (c *checker) resources(at *diag.Path, resources corev1.ResourceRequirements) {
	before := len(c.Problems)
	c.containerAmounts(at.Child("requests"), resources.Requests)
	if c.containerAmounts(at.Child("limits"), resources.Limits); len(c.Problems) > before {
		return
	}
	for _, key := range sortedKeys(resources.Requests) {
		name, request := string(key), resources.Requests[key]
		limit, limited := resources.Limits[key]
		switch at := at.Child("requests", name); {
		case (IsExtended(name) || isHugePages(name)) && (!limited || request.Cmp(limit) != 0):
			c.Fail(at, "set limits["+name+"] to "+request.String()+" too",
				"needs an equal limit, since %s cannot be overcommitted", name)
		case limited && request.Cmp(limit) > 0:
			c.Fail(at, "lower it, or raise the limit", "is above the limit of %s", &limit)
		}
	}
	names := slices.Concat(sortedKeys(resources.Requests), sortedKeys(resources.Limits))
	if slices.ContainsFunc(names, func(name corev1.ResourceName) bool { return isHugePages(string(name)) }) &&
		!slices.Contains(names, corev1.ResourceCPU) && !slices.Contains(names, corev1.ResourceMemory) {
		c.Fail(at, "request memory too", "has huge pages, and neither cpu nor memory")
	}
}

func (c *checker) resourceQuota(at *diag.Path, spec *corev1.ResourceQuotaSpec) {
	c.quota(at.Child("hard"), spec.Hard)
	for at, scope := range each(at.Child("scopes"), spec.Scopes) {
		c.quotaScope(at, *scope, spec.Hard)
		if opposite := "Not" + *scope; slices.Contains(spec.Scopes, opposite) {
			c.Fail(at, "keep one of them", "contradicts %s", opposite)
		}
	}
	if spec.ScopeSelector == nil {
		return
	}
	for at, term := range each(at.Child("scopeSelector", "matchExpressions"), spec.ScopeSelector.MatchExpressions) {
		c.quotaScope(at.Child("scopeName"), term.ScopeName, spec.Hard)
		if strings.HasSuffix(string(term.ScopeName), "Class") {
			mustBeOneOf(c, at.Child("operator"), &term.Operator, "In", "NotIn", "Exists", "DoesNotExist")
		} else {
			mustBeOneOf(c, at.Child("operator"), &term.Operator, "Exists")
		}
		c.operands(at.Child("values"), string(term.Operator), term.Values)
	}
}

func (c *checker) quotaScope(at *diag.Path, scope corev1.ResourceQuotaScope, hard corev1.ResourceList) {
	mustBeOneOf(c, at, &scope, "Terminating", "NotTerminating", "BestEffort", "NotBestEffort", "PriorityClass",
		"CrossNamespacePodAffinity", "VolumeAttributesClass")
	scoped := []corev1.ResourceName{
		"pods", "cpu", "memory", "requests.cpu", "requests.memory", "limits.cpu", "limits.memory",
	}
	switch scope {
	case corev1.ResourceQuotaScopeBestEffort:
		scoped = scoped[:1]
	case corev1.ResourceQuotaScopeVolumeAttributesClass:
		scoped = []corev1.ResourceName{"persistentvolumeclaims", "requests.storage"}
	}
	for _, name := range sortedKeys(hard) {
		if !strings.Contains(string(name), "/") && !slices.Contains(scoped, name) {
			c.Fail(at, "put that in a quota without the scope", "cannot be used with a limit on %s", name)
		}
	}
}

func (c *checker) limitRange(at *diag.Path, spec *corev1.LimitRangeSpec) {
	types := seen{}
	for at, item := range each(at.Child("limits"), spec.Limits) {
		if !strings.Contains(string(item.Type), "/") {
			mustBeOneOf(c, at.Child("type"), &item.Type, "Container", "Pod", "PersistentVolumeClaim")
		} else {
			c.text(at.Child("type"), labelKey, string(item.Type))
		}
		c.unique(at.Child("type"), types, string(item.Type))
		c.limitRangeAmounts(at, item)
		switch item.Type {
		case corev1.LimitTypePod:
			c.forbidden(at.Child("default"), len(item.Default) > 0, "for type Pod")
			c.forbidden(at.Child("defaultRequest"), len(item.DefaultRequest) > 0, "for type Pod")
		case corev1.LimitTypePersistentVolumeClaim:
			_, hasMin := item.Min[corev1.ResourceStorage]
			_, hasMax := item.Max[corev1.ResourceStorage]
			c.required(at.Child("max", "storage"), hasMin || hasMax)
		}
	}
}

func (c *checker) limitRangeAmounts(at *diag.Path, item *corev1.LimitRangeItem) {
	fields := []string{"min", "defaultRequest", "default", "max", "maxLimitRequestRatio"}
	lists := []corev1.ResourceList{item.Min, item.DefaultRequest, item.Default, item.Max, item.MaxLimitRequestRatio}
	for i, list := range lists {
		for _, name := range sortedKeys(list) {
			at, amount := at.Child(fields[i], string(name)), list[name]
			if item.Type == corev1.LimitTypeContainer || item.Type == corev1.LimitTypePod {
				c.containerAmounts(at.Parent(), corev1.ResourceList{name: {}})
			}
			for j := i + 1; j < len(lists)-1; j++ {
				if above, set := lists[j][name]; set && amount.Cmp(above) > 0 {
					c.Fail(at, "keep min, defaultRequest, default and max in rising order", "is above %s", fields[j])
				}
			}
		}
	}
	for _, name := range sortedKeys(item.MaxLimitRequestRatio) {
		ratio := item.MaxLimitRequestRatio[name]
		least, hasMin := item.Min[name]
		most, hasMax := item.Max[name]
		if ratio.CmpInt64(1) < 0 || hasMin && hasMax &&
			ratio.AsApproximateFloat64() > most.AsApproximateFloat64()/least.AsApproximateFloat64() {
			c.Fail(at.Child("maxLimitRequestRatio", string(name)), "use a ratio from 1 to max/min", "%s is out of range", &ratio)
		}
	}
}
