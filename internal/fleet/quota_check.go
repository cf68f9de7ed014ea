package fleet

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/kinds"
	"tenantset.dev/tenantset/internal/validate/apirules"
)

// QuotaAt returns the field that sets one limit of the namespace's quota.
func (n *ResolvedNamespace) QuotaAt(name corev1.ResourceName) *diag.Path {
	sets := func(s *settings) bool { _, set := s.Quota[name]; return set }
	return n.Layers.find(sets).At.Child("quota", string(name))
}

// checkQuota checks a quota as written. The API server takes any key with a slash, and ignores those it cannot count.
func (r *resolver) checkQuota(at *diag.Path, quota corev1.ResourceList) {
	if refused := apirules.Quota(at, quota); len(refused) > 0 {
		r.Add(refused...)
		return
	}
	for name, amount := range sortedEntries(quota) {
		if remedy := r.uncounted(string(name)); remedy != "" {
			r.Warn(at.Child(string(name)), remedy, "limits nothing, since Kubernetes counts nothing under that key")
		} else {
			r.checkUnit(at, string(name), amount)
		}
	}
}

// checkAmounts checks a container's requests or limits as written.
func (r *resolver) checkAmounts(at *diag.Path, amounts corev1.ResourceList) {
	if refused := apirules.ContainerAmounts(at, amounts); len(refused) > 0 {
		r.Add(refused...)
		return
	}
	for name, amount := range sortedEntries(amounts) {
		r.checkUnit(at, string(name), amount)
	}
}

// checkResources is checkAmounts for all that a container gets.
func (r *resolver) checkResources(at *diag.Path, requests, limits corev1.ResourceList) {
	refused := apirules.Resources(at, corev1.ResourceRequirements{Requests: requests, Limits: limits})
	if len(refused) > 0 {
		r.Add(refused...)
		return
	}
	r.checkAmounts(at.Child("requests"), requests)
	r.checkAmounts(at.Child("limits"), limits)
}

const (
	requestsPrefix     = corev1.DefaultResourceRequestsPrefix
	storageClassSuffix = ".storageclass.storage.k8s.io"
)

// uncounted returns the remedy for a quota's key that limits nothing, or "".
func (r *resolver) uncounted(key string) string {
	domain, name, hasDomain := strings.Cut(key, "/")
	switch {
	case !hasDomain:
		if _, size, found := strings.Cut(key, corev1.ResourceHugePagesPrefix); found && !strings.HasSuffix(size, "i") {
			return "write the size of a page like hugepages-2Mi or hugepages-1Gi"
		}
		return ""
	case domain == "count":
		return r.uncountedObjects(name)
	case strings.HasSuffix(domain, storageClassSuffix):
		if name == "requests.storage" || name == "persistentvolumeclaims" {
			return ""
		}
		return "use " + domain + "/requests.storage or " + domain + "/persistentvolumeclaims"
	case name == "requests.storage" || name == "persistentvolumeclaims":
		class, _, _ := strings.Cut(domain, ".")
		return "use " + class + storageClassSuffix + "/" + name
	case strings.HasSuffix(domain, ".deviceclass.resource.k8s.io"):
		return useUnlessSame(key, domain+"/devices")
	case domain == "openshift.io" && strings.HasPrefix(name, "image"):
		return ""
	case slices.Contains([]string{"requests", "limits"}, domain):
		return "use " + domain + "." + name
	case len(domain) < len("counts.") && diag.Closest(domain, []string{"count"}) != "":
		return "use count/" + name
	}
	for _, prefix := range []string{requestsPrefix, "request.", "limits.", "limit."} {
		domain = strings.TrimPrefix(domain, prefix)
	}
	if strings.TrimSuffix(strings.ToLower(name), "s") == "gpu" {
		name = "gpu"
	}
	return useUnlessSame(key, requestsPrefix+domain+"/"+name)
}

func useUnlessSame(key, meant string) string {
	if key == meant {
		return ""
	}
	return "use " + meant
}

// uncountedObjects is uncounted for what follows count/, which is a namespaced resource and its group.
func (r *resolver) uncountedObjects(counted string) string {
	known := kinds.NamespacedResources()
	for _, release := range r.fleet.Releases {
		known = append(known, release.CustomResources...)
	}
	if slices.Contains(known, counted) {
		return ""
	}
	lower := strings.ToLower(counted)
	plural, group, _ := strings.Cut(lower, ".")
	if kinds.ScopeOfResource(group, plural) == kinds.ClusterScoped {
		return "remove it; a quota counts only objects inside its namespace"
	}
	// Any other group with a dot may be that of a custom resource that we do not know.
	mayBeCustom := strings.Contains(group, ".") && !strings.HasPrefix(group, "v1")
	for _, candidate := range known {
		itsPlural, itsGroup, _ := strings.Cut(candidate, ".")
		if (itsPlural == plural || itsPlural == kinds.Plural(plural)) && (!mayBeCustom || group == itsGroup) {
			return "use count/" + candidate
		}
	}
	if mayBeCustom {
		return useUnlessSame("count/"+counted, "count/"+lower)
	}
	return "use count/" + cmp.Or(diag.Closest(counted, known), "PLURAL.GROUP, as `kubectl api-resources` lists them")
}

// checkUnit warns of a unit that makes an amount a million times larger or smaller than anyone means.
func (r *resolver) checkUnit(at *diag.Path, name string, amount resource.Quantity) {
	const mebibyte, million = 1 << 20, 1_000_000
	isBytes := strings.HasSuffix(name, "memory") && !strings.Contains(name, "/") || strings.HasSuffix(name, "storage")
	isGPU := strings.HasSuffix(name, "/gpu")
	isCount := isGPU || strings.HasPrefix(name, "count/") || slices.Contains(apirules.CountedResources(), name)
	isHuge := amount.CmpInt64(million) >= 0 || amount.Format == resource.BinarySI
	switch {
	case amount.IsZero():
	case isBytes && amount.CmpInt64(mebibyte) < 0:
		r.Warn(at.Child(name), "write it with Mi or Gi; m means a thousandth of a byte, and no unit means bytes",
			"%s is less than one megabyte, so nothing fits in it", &amount)
	case isHuge && (name == "cpu" || strings.HasSuffix(name, ".cpu")):
		r.Warn(at.Child(name), `write cores like "4", or thousandths of one like 500m`,
			"%s is %d cores, which no cluster has", &amount, amount.Value())
	case isCount && amount.Format == resource.BinarySI || isGPU && isHuge:
		r.Warn(at.Child(name), "write a plain number", "%s is a count of %d, not a size", &amount, amount.Value())
	case isGPU && amount.MilliValue() < 1000:
		r.Warn(at.Child(name), "use a whole number", "%s admits no GPU, since a pod takes whole ones", &amount)
	}
}
