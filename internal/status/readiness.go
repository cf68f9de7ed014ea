package status

import (
	"cmp"
	"slices"
	"strings"

	kstatus "github.com/fluxcd/cli-utils/pkg/kstatus/status"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	kubejson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/live"
	"tenantset.dev/tenantset/internal/manifest"
)

func (c *checker) checkReady(object liveObject) []Finding {
	if kind := kindOf(object.ID); kind == validatingWebhooks || kind == mutatingWebhooks {
		return c.checkWebhooks(object)
	}
	message := c.whyNotReady(object)
	if message == "" {
		return nil
	}
	return []Finding{{Type: Unready, Object: object.String(), Message: message, Causes: c.causesOf(object)}}
}

// whyNotReady returns "" for an object that is ready. It asks kstatus, except where that takes an object for
// ready too early, or never.
func (c *checker) whyNotReady(object liveObject) string {
	switch kind := kindOf(object.ID); {
	case object.text("metadata", "deletionTimestamp") != "":
		return beingDeleted(manifest.Get(object.node, "metadata"))
	case manifest.IsTrue(object.node, "spec", "suspend") && !object.is("Complete"):
		return "is suspended"
	case isRetiredQueue(object):
		return ""
	case kind == jobs:
		return whyJobIsNotDone(object)
	case kind == pods && object.text("status", "phase") == "Failed":
		return "has failed"
	case kind == claims && c.waitsForANode(object) && c.firstUserOf(object) == nil:
		return ""
	case kind == applications:
		return whyNotSynced(object)
	case readyCondition(kind) != "":
		return whyNotTrue(object, readyCondition(kind))
	case manifest.Get(object.node, "status") == nil && kind.Group != "apps":
		return ""
	}
	return askKstatus(object)
}

func askKstatus(object liveObject) string {
	// Decoding is most of the cost, and kstatus reads neither of these.
	node := manifest.Map()
	for key, value := range manifest.Fields(object.node) {
		part := manifest.Map()
		for name, field := range manifest.Fields(value) {
			if name != "managedFields" && name != "template" {
				manifest.Set(part, field, name)
			}
		}
		if value.Kind != yaml.MappingNode {
			part = value
		}
		manifest.Set(node, part, key)
	}
	var decoded unstructured.Unstructured
	err := kubejson.Unmarshal(asJSON(node), &decoded.Object)
	var result *kstatus.Result
	if err == nil {
		result, err = kstatus.Compute(&decoded)
	}
	switch {
	case err != nil:
		return "has a status that cannot be read: " + err.Error()
	case result.Status == kstatus.CurrentStatus:
		return ""
	}
	return cmp.Or(result.Message, string(result.Status))
}

// isRetiredQueue knows the LocalQueue that a retired namespace keeps, which is meant to be stopped.
func isRetiredQueue(object liveObject) bool {
	return kindOf(object.ID).Group == kueueGroup && object.text("spec", "stopPolicy") == "HoldAndDrain" &&
		object.text("metadata", "annotations", manifest.FluxPruneAnnotation) == "disabled"
}

// readyCondition returns the condition that a kind's controller always sets. To kstatus, an object that no
// controller has looked at is ready.
func readyCondition(kind schema.GroupKind) string {
	switch {
	case kind.Group == certManagerGroup, kind.Group == fluxGroup, kind == externalSecrets,
		kind.Group == secretsGroup && strings.HasSuffix(kind.Kind, "SecretStore"),
		kind.Group == fluxSourceGroup && kind.Kind != "HelmRepository":
		return "Ready"
	case kind.Group == kueueGroup && strings.HasSuffix(kind.Kind, "Queue"):
		return "Active"
	}
	return ""
}

const notLookedAt = "has no status yet"

func whyNotTrue(object liveObject, name string) string {
	condition := object.condition(name)
	switch seen := manifest.Text(condition, "observedGeneration"); {
	case condition == nil:
		return notLookedAt
	case !object.is(name):
		return cmp.Or(messageOf(condition), "is not "+name)
	case seen != "" && seen != object.text("metadata", "generation"):
		return "its controller has not seen the last change"
	}
	return ""
}

func messageOf(condition *yaml.Node) string {
	return cmp.Or(manifest.Text(condition, "message"), manifest.Text(condition, "reason"))
}

// whyJobIsNotDone differs from kstatus, to which a running Job is ready: a tenant has no etcd user until its Job ends.
func whyJobIsNotDone(job liveObject) string {
	switch {
	case job.is("Complete"):
		return ""
	case job.is("Failed"):
		return "has failed: " + messageOf(job.condition("Failed"))
	}
	return "has not succeeded yet"
}

// whyNotSynced reads an Application of Argo CD, whose conditions have no status. Its health is that of what it applies.
func whyNotSynced(application liveObject) string {
	if manifest.Text(application.node, "spec", "syncPolicy", "automated", "enabled") == "false" {
		return ""
	}
	for _, condition := range manifest.Items(application.node, "status", "conditions") {
		if strings.HasSuffix(manifest.Text(condition, "type"), "Error") {
			return cmp.Or(messageOf(condition), manifest.Text(condition, "type"))
		}
	}
	operation := manifest.Get(application.node, "status", "operationState")
	isFailing := slices.Contains([]string{"Failed", "Error"}, manifest.Text(operation, "phase")) ||
		manifest.Text(operation, "phase") == "Running" && manifest.Get(operation, "retryCount") != nil
	if isFailing && application.text("status", "sync", "status") != "Synced" {
		return "cannot sync: " + messageOf(operation)
	}
	// What the set's other Applications apply is checked object by object. Of a team's app, this is all that is known.
	if application.Labels[manifest.TenantLabel] == "" || len(application.Owners) > 0 {
		return ""
	}
	switch sync, health := application.text("status", "sync", "status"), application.text("status", "health", "status"); {
	case sync == "" || health == "":
		return notLookedAt
	case sync != "Synced" || health != "Healthy":
		return "is " + sync + " and " + health
	}
	return ""
}

// checkApplication judges the Application that the set's ApplicationSet makes for a tenant.
func (c *checker) checkApplication(tenant unit) (findings []Finding) {
	for _, application := range c.generatedApplications()[tenant.name] {
		findings = append(findings, c.checkReady(liveObject{application, application.Node()})...)
	}
	return findings
}

func (c *checker) findGeneratedApplications() map[string][]*live.Object {
	byTenant := map[string][]*live.Object{}
	list, _ := c.labelled(applications.WithVersion(""))
	for _, application := range list.Objects {
		if tenant := application.Labels[manifest.TenantLabel]; len(application.Owners) > 0 {
			byTenant[tenant] = append(byTenant[tenant], application)
		}
	}
	return byTenant
}

func beingDeleted(metadata *yaml.Node) string {
	if finalizers := manifest.Texts(metadata, "finalizers"); len(finalizers) > 0 {
		return "is being deleted, and waits for the finalizer " + strings.Join(finalizers, " and ")
	}
	return "is being deleted"
}

// checkWebhooks finds what keeps the API server from calling a webhook. A configuration has no status that says so.
func (c *checker) checkWebhooks(configuration liveObject) (findings []Finding) {
	add := func(message string, causes []Cause) {
		if !slices.ContainsFunc(findings, func(f Finding) bool { return f.Message == message }) {
			findings = append(findings, Finding{Type: Unready, Object: configuration.String(), Message: message, Causes: causes})
		}
	}
	for _, webhook := range manifest.Items(configuration.node, "webhooks") {
		client := manifest.Get(webhook, "clientConfig")
		service := idOf(services, manifest.Text(client, "service", "namespace"), manifest.Text(client, "service", "name"))
		if causes := c.whyNoEndpoint(service); len(causes) > 0 {
			add("has no endpoint", causes)
		}
		if manifest.Text(client, "caBundle") == "" && asksForCABundle(configuration.node) {
			add("has no caBundle yet", c.whyNoCABundle(configuration))
		}
	}
	return findings
}
