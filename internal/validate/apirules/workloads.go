package apirules

import (
	"cmp"
	"math"
	"strings"

	"github.com/robfig/cron/v3"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"

	"tenantset.dev/tenantset/internal/diag"
)

func (c *checker) template(at *diag.Path, template *corev1.PodTemplateSpec, claims []string) {
	c.labels(at.Child("metadata", "labels"), template.Labels)
	c.annotations(at.Child("metadata", "annotations"), template.Annotations)
	c.pod(at.Child("spec"), &template.Spec, claims)
}

// longRunning checks the selector and the template of a workload whose pods never end.
func (c *checker) longRunning(
	at *diag.Path, selector *metav1.LabelSelector, template *corev1.PodTemplateSpec, claims []string,
) {
	c.template(at.Child("template"), template, claims)
	if policy := template.Spec.RestartPolicy; policy == corev1.RestartPolicyNever || policy == "OnFailure" {
		c.Fail(at.Child("template", "spec", "restartPolicy"), "use Always", "%s is only for a Job's pods", policy)
	}
	c.forbidden(at.Child("template", "spec", "activeDeadlineSeconds"), template.Spec.ActiveDeadlineSeconds != nil,
		"outside a Job")
	if !c.required(at.Child("selector"), selector != nil && len(selector.MatchLabels)+len(selector.MatchExpressions) > 0) {
		return
	}
	c.selector(at.Child("selector"), selector)
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	if err == nil && !parsed.Matches(labels.Set(template.Labels)) {
		c.Fail(at.Child("template", "metadata", "labels"), "keep the labels that spec.selector names",
			"do not match the selector %s", parsed)
	}
}

func (c *checker) deployment(at *diag.Path, spec *appsv1.DeploymentSpec) {
	c.longRunning(at, spec.Selector, &spec.Template, nil)
	atLeast(c, at.Child("replicas"), spec.Replicas, 0)
	atLeast(c, at.Child("minReadySeconds"), &spec.MinReadySeconds, 0)
	atLeast(c, at.Child("revisionHistoryLimit"), spec.RevisionHistoryLimit, 0)
	atLeast(c, at.Child("progressDeadlineSeconds"), cmp.Or(spec.ProgressDeadlineSeconds, new(int32(600))),
		int64(spec.MinReadySeconds)+1)
	oneOf(c, at.Child("strategy", "type"), spec.Strategy.Type, "RollingUpdate", "Recreate")
	rolling, at := spec.Strategy.RollingUpdate, at.Child("strategy", "rollingUpdate")
	if rolling == nil {
		return
	}
	if spec.Strategy.Type == appsv1.RecreateDeploymentStrategyType {
		c.Fail(at, "remove it; in a patch, set it to null", "may not be set with type: Recreate")
	}
	quarter := new(intstr.FromString("25%"))
	c.rollingUpdate(at, cmp.Or(rolling.MaxSurge, quarter), cmp.Or(rolling.MaxUnavailable, quarter))
}

func (c *checker) rollingUpdate(at *diag.Path, maxSurge, maxUnavailable *intstr.IntOrString) (surge, unavailable int) {
	before := len(c.Problems)
	surge = c.countOrPercent(at.Child("maxSurge"), maxSurge, math.MaxInt)
	unavailable = c.countOrPercent(at.Child("maxUnavailable"), maxUnavailable, 100)
	if surge == 0 && unavailable == 0 && len(c.Problems) == before {
		c.Fail(at.Child("maxUnavailable"), "use 1 or more", "is 0, so that with no surge no pod could be replaced")
	}
	return surge, unavailable
}

func (c *checker) statefulSet(at *diag.Path, spec *appsv1.StatefulSetSpec) {
	var claims []string
	for at, claim := range each(at.Child("volumeClaimTemplates"), spec.VolumeClaimTemplates) {
		claims = append(claims, claim.Name)
		c.claim(at.Child("spec"), &claim.Spec)
	}
	c.longRunning(at, spec.Selector, &spec.Template, claims)
	atLeast(c, at.Child("replicas"), spec.Replicas, 0)
	atLeast(c, at.Child("minReadySeconds"), &spec.MinReadySeconds, 0)
	c.textIfGiven(at.Child("serviceName"), dnsLabel, spec.ServiceName)
	oneOf(c, at.Child("podManagementPolicy"), spec.PodManagementPolicy, "OrderedReady", "Parallel")
	oneOf(c, at.Child("updateStrategy", "type"), spec.UpdateStrategy.Type, "RollingUpdate", "OnDelete")
	if rolling, at := spec.UpdateStrategy.RollingUpdate, at.Child("updateStrategy", "rollingUpdate"); rolling != nil {
		c.forbidden(at, spec.UpdateStrategy.Type == appsv1.OnDeleteStatefulSetStrategyType, "with type: OnDelete")
		atLeast(c, at.Child("partition"), rolling.Partition, 0)
	}
	if policy := spec.PersistentVolumeClaimRetentionPolicy; policy != nil {
		at := at.Child("persistentVolumeClaimRetentionPolicy")
		oneOf(c, at.Child("whenDeleted"), policy.WhenDeleted, "Retain", "Delete")
		oneOf(c, at.Child("whenScaled"), policy.WhenScaled, "Retain", "Delete")
	}
}

func (c *checker) daemonSet(at *diag.Path, spec *appsv1.DaemonSetSpec) {
	c.longRunning(at, spec.Selector, &spec.Template, nil)
	atLeast(c, at.Child("minReadySeconds"), &spec.MinReadySeconds, 0)
	atLeast(c, at.Child("revisionHistoryLimit"), spec.RevisionHistoryLimit, 0)
	oneOf(c, at.Child("updateStrategy", "type"), spec.UpdateStrategy.Type, "RollingUpdate", "OnDelete")
	rolling, at := spec.UpdateStrategy.RollingUpdate, at.Child("updateStrategy", "rollingUpdate")
	if rolling != nil && spec.UpdateStrategy.Type != appsv1.OnDeleteDaemonSetStrategyType {
		surge, unavailable := c.rollingUpdate(at, rolling.MaxSurge, cmp.Or(rolling.MaxUnavailable, new(intstr.FromInt32(1))))
		c.forbidden(at.Child("maxSurge"), surge > 0 && unavailable > 0, "unless maxUnavailable is 0")
	}
}

func (c *checker) job(at *diag.Path, spec *batchv1.JobSpec) {
	c.template(at.Child("template"), &spec.Template, nil)
	if policy := spec.Template.Spec.RestartPolicy; policy == "" || policy == corev1.RestartPolicyAlways {
		c.Fail(at.Child("template", "spec", "restartPolicy"), "set it to Never or OnFailure",
			"is Always, the default, which a Job's pods may not have")
	}
	atLeast(c, at.Child("parallelism"), spec.Parallelism, 0)
	atLeast(c, at.Child("completions"), spec.Completions, 0)
	atLeast(c, at.Child("backoffLimit"), spec.BackoffLimit, 0)
	atLeast(c, at.Child("activeDeadlineSeconds"), spec.ActiveDeadlineSeconds, 0)
	atLeast(c, at.Child("ttlSecondsAfterFinished"), spec.TTLSecondsAfterFinished, 0)
	mustBeOneOf(c, at.Child("completionMode"), spec.CompletionMode, "NonIndexed", "Indexed")
	c.forbidden(at.Child("selector"), spec.Selector != nil && (spec.ManualSelector == nil || !*spec.ManualSelector),
		"without manualSelector: true")
}

func (c *checker) cronJob(at *diag.Path, spec *batchv1.CronJobSpec) {
	c.job(at.Child("jobTemplate", "spec"), &spec.JobTemplate.Spec)
	if !isSchedule(spec.Schedule) {
		c.Fail(at.Child("schedule"), `write five fields, like "0 3 * * *", and any zone in timeZone`,
			"%.80q is not a schedule", spec.Schedule)
	}
	oneOf(c, at.Child("concurrencyPolicy"), spec.ConcurrencyPolicy, "Allow", "Forbid", "Replace")
	atLeast(c, at.Child("startingDeadlineSeconds"), spec.StartingDeadlineSeconds, 0)
	atLeast(c, at.Child("successfulJobsHistoryLimit"), spec.SuccessfulJobsHistoryLimit, 0)
	atLeast(c, at.Child("failedJobsHistoryLimit"), spec.FailedJobsHistoryLimit, 0)
}

// isSchedule uses the API server's own parser, which would read the machine's time zones if it were given one.
func isSchedule(text string) bool {
	if strings.Contains(text, "TZ") {
		return false
	}
	_, err := cron.ParseStandard(text)
	return err == nil
}

func (c *checker) disruptionBudget(at *diag.Path, spec *policyv1.PodDisruptionBudgetSpec) {
	if spec.MinAvailable != nil && spec.MaxUnavailable != nil {
		c.Fail(at, "keep one; in a patch, set the other to null", "has both minAvailable and maxUnavailable")
	}
	c.countOrPercent(at.Child("minAvailable"), spec.MinAvailable, 100)
	c.countOrPercent(at.Child("maxUnavailable"), spec.MaxUnavailable, 100)
	c.selector(at.Child("selector"), spec.Selector)
	mustBeOneOf(c, at.Child("unhealthyPodEvictionPolicy"), spec.UnhealthyPodEvictionPolicy,
		"IfHealthyBudget", "AlwaysAllow")
}
