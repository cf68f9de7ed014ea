// Package apirules says what the API server would refuse, without asking one.
//
// The server's own validation is in k8s.io/kubernetes, which is not meant to be imported. So each rule uses the
// published validators for its formats, and restates only how the server combines them. A rule that is restated
// wrongly fails the differential test in e2e/, which puts the same objects to a real server.
package apirules

import (
	"reflect"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/kinds"
	"tenantset.dev/tenantset/internal/manifest"
)

// Check returns what the API server would refuse in an object, at paths below at. It checks all of a kind that has a
// Go type here, and the metadata of any other. A namespace that is left out is no error. Placeholders must be filled.
func Check(at *diag.Path, object *yaml.RNode) diag.Problems {
	var found diag.Collector
	for _, wrong := range fieldErrors(at, object, object.YNode()) {
		expected, remedy := wrong.Explain()
		found.Fail(wrong.at, remedy, "is not %s", expected)
	}
	if len(found.Problems) > 0 {
		return found.Problems
	}
	return Values(at, object)
}

// typeOf returns the struct that has an object's fields, or nil where only its metadata is known.
func typeOf(object *yaml.RNode) reflect.Type {
	node := object.YNode()
	switch manifest.Text(node, "apiVersion") + " " + manifest.Text(node, "kind") {
	case servingRuntimeVersion + " ServingRuntime":
		return reflect.TypeFor[servingRuntime]()
	// No generator makes one, so its group is not in the scheme that every run sets up.
	case "storage.k8s.io/v1 StorageClass":
		return reflect.TypeFor[storagev1.StorageClass]()
	}
	return kinds.GoType(object)
}

// Values is Check for an object that is known to have no FieldErrors.
func Values(at *diag.Path, object *yaml.RNode) diag.Problems {
	goType := typeOf(object)
	if goType == nil {
		return Metadata(at, object)
	}
	typed := reflect.New(goType).Interface()
	if err := manifest.Decode(object.YNode(), typed); err != nil {
		return diag.Problems{diag.Errorf(at, "see `kubectl explain`", "cannot be read: %v", err)}
	}
	found := collect(func(c *checker) {
		c.metadata(at.Child("metadata"), manifest.IDOf(object), typed.(metav1.Object))
		c.content(at, typed)
		if _, isRuntime := typed.(*servingRuntime); isRuntime {
			c.runtimeQuantities(at, object.YNode())
		}
	})
	return slices.DeleteFunc(found, func(problem diag.Problem) bool { return isUnchecked(object, problem.Field) })
}

// Metadata is Values for an object's version, kind and metadata alone.
func Metadata(at *diag.Path, object *yaml.RNode) diag.Problems {
	var meta metav1.ObjectMeta
	if err := manifest.Decode(manifest.Get(object.YNode(), "metadata"), &meta); err != nil {
		return diag.Problems{diag.Errorf(at.Child("metadata"), "see `kubectl explain`", "cannot be read: %v", err)}
	}
	return collect(func(c *checker) {
		c.served(at, object)
		c.metadata(at.Child("metadata"), manifest.IDOf(object), &meta)
	})
}

// served checks the version and kind in the groups that have had one version since Kubernetes 1.26.
func (c *checker) served(at *diag.Path, object *yaml.RNode) {
	id, version := manifest.IDOf(object), manifest.Text(object.YNode(), "apiVersion")
	groups := []string{
		"", "apps", "autoscaling", "batch", "extensions", "policy", networkingv1.GroupName, rbacv1.GroupName,
	}
	if kinds.GoType(object) != nil || !slices.Contains(groups, id.Group) ||
		version == "autoscaling/v1" && id.Kind == "HorizontalPodAutoscaler" {
		return
	}
	if current := kinds.APIVersion(id.Kind); current != "" {
		c.Fail(at.Child("apiVersion"), "use "+current, "Kubernetes serves no %s in %.80q", id.Kind, version)
	} else {
		c.Fail(at.Child("kind"), diag.Suggest(id.Kind, kinds.InGroup(id.Group), "correct the apiVersion"),
			"Kubernetes has no kind %.80q in %.80q", id.Kind, version)
	}
}

func (c *checker) content(at *diag.Path, typed any) {
	spec := at.Child("spec")
	switch object := typed.(type) {
	case *corev1.Namespace:
		c.podSecurityLabels(at.Child("metadata", "labels"), object.Labels)
	case *corev1.ConfigMap:
		c.configMap(at, object)
	case *corev1.Secret:
		c.secret(at, object)
	case *corev1.Service:
		c.service(spec, &object.Spec)
	case *corev1.ResourceQuota:
		c.resourceQuota(spec, &object.Spec)
	case *corev1.LimitRange:
		c.limitRange(spec, &object.Spec)
	case *corev1.PersistentVolumeClaim:
		c.claim(spec, &object.Spec)
	case *corev1.Pod:
		c.pod(spec, &object.Spec, nil)
	case *appsv1.Deployment:
		c.deployment(spec, &object.Spec)
	case *appsv1.StatefulSet:
		c.statefulSet(spec, &object.Spec)
	case *appsv1.DaemonSet:
		c.daemonSet(spec, &object.Spec)
	case *appsv1.ReplicaSet:
		atLeast(c, spec.Child("replicas"), object.Spec.Replicas, 0)
		c.longRunning(spec, object.Spec.Selector, &object.Spec.Template, nil)
	case *batchv1.Job:
		c.job(spec, &object.Spec)
	case *batchv1.CronJob:
		c.cronJob(spec, &object.Spec)
	case *autoscalingv2.HorizontalPodAutoscaler:
		c.autoscaler(spec, &object.Spec)
	case *policyv1.PodDisruptionBudget:
		c.disruptionBudget(spec, &object.Spec)
	case *networkingv1.NetworkPolicy:
		c.networkPolicy(spec, &object.Spec)
	case *networkingv1.Ingress:
		c.ingress(spec, &object.Spec)
	case *rbacv1.Role:
		c.rules(at.Child("rules"), object.Rules, true)
	case *rbacv1.ClusterRole:
		c.rules(at.Child("rules"), object.Rules, false)
	case *rbacv1.RoleBinding:
		c.binding(at, object.RoleRef, object.Subjects, true)
	case *rbacv1.ClusterRoleBinding:
		c.binding(at, object.RoleRef, object.Subjects, false)
	case *admissionv1.ValidatingWebhookConfiguration:
		c.webhooks(at.Child("webhooks"), object.Webhooks)
	case *admissionv1.MutatingWebhookConfiguration:
		c.mutatingWebhooks(at.Child("webhooks"), object.Webhooks)
	case *storagev1.StorageClass:
		c.storageClass(at, object)
	case *schedulingv1.PriorityClass:
		c.priorityClass(at, object)
	case *servingRuntime:
		if object.Spec != nil {
			c.servingRuntime(spec, object.Spec)
		}
	}
}

// About turns problems at an object's own paths into problems at the input's field that caused them. They name
// no namespace, so that a cause that many tenants share reads the same for all.
func About(object *yaml.RNode, cause *diag.Path, found ...diag.Problem) diag.Problems {
	var problems diag.Problems
	for _, problem := range found {
		format := "the API server would refuse %s %s: %s: %s"
		if problem.Warning {
			format = "in %s %s: %s: %s"
		}
		moved := diag.Errorf(cause, problem.Remedy, format,
			kinds.Of(object), manifest.IDOf(object).Name, problem.Field, problem.Message)
		moved.Warning = problem.Warning
		problems = append(problems, moved)
	}
	return problems
}

// nameFormat returns the format of a kind's names, and their greatest length where the format does not say it.
func nameFormat(id manifest.ID) (want format, longest int) {
	switch strings.TrimSuffix(id.Kind+"."+id.Group, ".") {
	case "Service":
		return serviceName, 0
	case "Namespace", "StatefulSet.apps":
		return dnsLabel, 0
	case "Job.batch":
		return subdomain, manifest.MaxLabelLength
	case "CronJob.batch":
		return subdomain, 52
	}
	if slices.Contains([]string{rbacv1.GroupName, "policy", "certificates.k8s.io", "apiregistration.k8s.io"}, id.Group) {
		return pathSegment, 0
	}
	return subdomain, 0
}
