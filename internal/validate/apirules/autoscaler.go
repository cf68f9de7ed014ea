package apirules

import (
	"cmp"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"tenantset.dev/tenantset/internal/diag"
)

func (c *checker) autoscaler(at *diag.Path, spec *autoscalingv2.HorizontalPodAutoscalerSpec) {
	target := at.Child("scaleTargetRef")
	if c.required(target.Child("kind"), spec.ScaleTargetRef.Kind != "") {
		c.text(target.Child("kind"), pathSegment, spec.ScaleTargetRef.Kind)
	}
	if c.required(target.Child("name"), spec.ScaleTargetRef.Name != "") {
		c.text(target.Child("name"), pathSegment, spec.ScaleTargetRef.Name)
	}
	version, err := schema.ParseGroupVersion(spec.ScaleTargetRef.APIVersion)
	if err != nil || version.Group == "" && spec.ScaleTargetRef.Kind != "ReplicationController" {
		c.Fail(target.Child("apiVersion"), "write it like apps/v1", "names no API group")
	}
	least, scalesFromZero := *cmp.Or(spec.MinReplicas, new(int32(1))), false
	for at, metric := range each(at.Child("metrics"), spec.Metrics) {
		c.metric(at, metric)
		scalesFromZero = scalesFromZero || metric.Object != nil || metric.External != nil
	}
	if least != 0 || !scalesFromZero {
		atLeast(c, at.Child("minReplicas"), &least, 1)
	}
	atLeast(c, at.Child("maxReplicas"), &spec.MaxReplicas, int64(max(least, 1)))
	if behavior := spec.Behavior; behavior != nil {
		c.scalingRules(at.Child("behavior", "scaleUp"), behavior.ScaleUp)
		c.scalingRules(at.Child("behavior", "scaleDown"), behavior.ScaleDown)
	}
}

func (c *checker) metric(at *diag.Path, metric *autoscalingv2.MetricSpec) {
	c.exactlyOne(at, *metric)
	check := func(kind, key, name string, target autoscalingv2.MetricTarget) {
		mustBeOneOf(c, at.Child("type"), &metric.Type, kind)
		if name == "" {
			c.Fail(at.Child(key), "add the name", "names no metric")
		}
		at := at.Child(key, "target")
		mustBeOneOf(c, at.Child("type"), &target.Type, "Utilization", "Value", "AverageValue")
		atLeast(c, at.Child("averageUtilization"), target.AverageUtilization, 1)
		c.exactlyOne(at, target)
	}
	switch {
	case metric.Resource != nil:
		check("Resource", "resource", string(metric.Resource.Name), metric.Resource.Target)
	case metric.ContainerResource != nil:
		source := metric.ContainerResource
		check("ContainerResource", "containerResource", string(source.Name), source.Target)
	case metric.External != nil:
		check("External", "external", metric.External.Metric.Name, metric.External.Target)
	}
}

func (c *checker) scalingRules(at *diag.Path, rules *autoscalingv2.HPAScalingRules) {
	if rules == nil {
		return
	}
	between(c, at.Child("stabilizationWindowSeconds"), rules.StabilizationWindowSeconds, 0, 3600)
	mustBeOneOf(c, at.Child("selectPolicy"), rules.SelectPolicy, "Max", "Min", "Disabled")
	c.required(at.Child("policies"), rules.Policies == nil || len(rules.Policies) > 0)
	for at, policy := range each(at.Child("policies"), rules.Policies) {
		mustBeOneOf(c, at.Child("type"), &policy.Type, "Pods", "Percent")
		atLeast(c, at.Child("value"), &policy.Value, 1)
		between(c, at.Child("periodSeconds"), &policy.PeriodSeconds, 1, 1800)
	}
}
