package apirules

import (
	"regexp"
	"slices"
	"strings"

	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/manifest"
)

// Annotations checks the keys of one object's annotations, and their total size.
func Annotations(at *diag.Path, annotations map[string]string) diag.Problems {
	return collect(func(c *checker) { c.annotations(at, annotations) })
}

// PodSecurityLabels checks those of a Namespace's labels that Pod Security admission reads.
func PodSecurityLabels(at *diag.Path, labels map[string]string) diag.Problems {
	return collect(func(c *checker) { c.podSecurityLabels(at, labels) })
}

func (c *checker) metadata(at *diag.Path, id manifest.ID, meta metav1.Object) {
	want, longest := nameFormat(id)
	if name := at.Child("name"); c.required(name, id.Name != "") && c.text(name, want, id.Name) &&
		longest > 0 && len(id.Name) > longest {
		c.Fail(name, "shorten it", "has %d characters, and a %s's may have %d", len(id.Name), id.Kind, longest)
	}
	c.textIfGiven(at.Child("namespace"), dnsLabel, id.Namespace)
	c.labels(at.Child("labels"), meta.GetLabels())
	c.annotations(at.Child("annotations"), meta.GetAnnotations())
	c.forbidden(at.Child("managedFields"), len(meta.GetManagedFields()) > 0, "in an object that is applied")
	c.failEach(at.Child("ownerReferences"), "correct the reference",
		apivalidation.ValidateOwnerReferences(meta.GetOwnerReferences(), nil))
	standard := []string{"kubernetes", metav1.FinalizerOrphanDependents, metav1.FinalizerDeleteDependents}
	needsDomain := slices.Contains([]string{"", "apps", "batch"}, id.Group)
	finalizers := seen{}
	for at, name := range each(at.Child("finalizers"), meta.GetFinalizers()) {
		c.unique(at, finalizers, *name)
		if c.text(at, labelKey, *name) && needsDomain && !strings.Contains(*name, "/") && !slices.Contains(standard, *name) {
			c.Fail(at, "write it as example.com/name", "%.80q has no domain", *name)
		}
	}
}

func (c *checker) labels(at *diag.Path, labels map[string]string) {
	for _, key := range sortedKeys(labels) {
		c.text(at.Child(key), labelKey, key)
		c.text(at.Child(key), labelValue, labels[key])
	}
}

func (c *checker) annotations(at *diag.Path, annotations map[string]string) {
	for _, key := range sortedKeys(annotations) {
		c.text(at.Child(key), labelKey, strings.ToLower(key))
	}
	if apivalidation.ValidateAnnotationsSize(annotations) != nil {
		c.Fail(at, "move the long text to a ConfigMap", "are larger than the %d KiB that one object's annotations may have",
			apivalidation.TotalAnnotationSizeLimitB>>10)
	}
}

func (c *checker) selector(at *diag.Path, selector *metav1.LabelSelector) {
	if selector == nil {
		return
	}
	c.labels(at.Child("matchLabels"), selector.MatchLabels)
	for at, requirement := range each(at.Child("matchExpressions"), selector.MatchExpressions) {
		before := len(c.Problems)
		mustBeOneOf(c, at.Child("operator"), &requirement.Operator, "In", "NotIn", "Exists", "DoesNotExist")
		if c.text(at.Child("key"), labelKey, requirement.Key); len(c.Problems) == before {
			c.failEach(at.Child("values"), "give label values with In and NotIn, and none with the other operators",
				metavalidation.ValidateLabelSelectorRequirement(*requirement, metavalidation.LabelSelectorValidationOptions{}, nil))
		}
	}
}

const podSecurityPrefix = "pod-security.kubernetes.io/"

var podSecurityVersion = regexp.MustCompile(`^(latest|v1\.(0|[1-9][0-9]*))$`)

// podSecurityLabels restates two parsers of k8s.io/pod-security-admission, which requires the API server's module.
func (c *checker) podSecurityLabels(at *diag.Path, labels map[string]string) {
	modes := []string{"enforce", "audit", "warn", "enforce-version", "audit-version", "warn-version"}
	levels := []string{"privileged", "baseline", "restricted"}
	for _, key := range sortedKeys(labels) {
		mode, found := strings.CutPrefix(key, podSecurityPrefix)
		switch value, isVersion := labels[key], strings.HasSuffix(mode, "-version"); {
		case !found:
		case !slices.Contains(modes, mode):
			c.Warn(at.Child(key), diag.Suggest(mode, modes, ""), "has no effect, since Pod Security has no label %.80q", mode)
		case isVersion && !podSecurityVersion.MatchString(value):
			c.Fail(at.Child(key), "write latest, or a version like v1.34", "%.80q is not a Pod Security version", value)
		case !isVersion && !slices.Contains(levels, value):
			c.Fail(at.Child(key), diag.Suggest(value, levels, ""), "%.80q is not a Pod Security level", value)
		}
	}
}
