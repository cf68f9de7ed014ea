package generators

import (
	"encoding/json"
	"slices"
	"strings"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/fleet"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/netplan"
	"tenantset.dev/tenantset/internal/operator"
	"tenantset.dev/tenantset/internal/placeholder"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// operatorCopy is the objects that one release has in one namespace's name.
type operatorCopy struct {
	operator.Copy
	choice    *fleet.ResolvedOperator
	namespace *fleet.ResolvedNamespace
}

// operatorCopies returns the copies that run in a namespace, or what a retired one keeps of them.
func (g *Generator) operatorCopies(namespace *fleet.ResolvedNamespace, problems *diag.Collector) []operatorCopy {
	var copies []operatorCopy
	for _, choice := range namespace.Operators {
		instance := operator.InstanceOf(namespace, choice)
		if len(instance.Watches) == 0 {
			continue
		}
		template, found := g.tune(choice, g.variation(namespace, choice))
		problems.Add(found...)
		made := template.Instantiate(instance)
		if made.Unfilled != nil {
			problems.Add(placeholder.ProblemAt(choice.Release.At, made.Unfilled))
		}
		for _, object := range made.Objects {
			keepJobOutOfMesh(g.fleet, object)
			if holdsData(object) {
				preventOverwriting(object)
			}
		}
		if namespace.State == v1alpha1.Retired {
			made = operator.Copy{Objects: g.retire(made.Objects)}
		}
		copies = append(copies, operatorCopy{made, choice, namespace})
	}
	return copies
}

// variation is how a namespace's copy of a release differs from its template.
func (g *Generator) variation(namespace *fleet.ResolvedNamespace, choice *fleet.ResolvedOperator) operator.Variation {
	variation := operator.Variation{Tuning: choice.Tuning, Images: g.fleet.Spec.Images}
	when := func(condition v1alpha1.Condition, holds bool) {
		if holds {
			variation.Conditions = append(variation.Conditions, condition)
		}
	}
	when(v1alpha1.OnOpenShift, g.fleet.Spec.Platform == v1alpha1.OpenShift)
	when(v1alpha1.WithSidecars, g.fleet.Mesh().Sidecars)
	when(v1alpha1.WithReloader, namespace.Etcd != nil && namespace.Etcd.RestartsByReloader())
	// A retired namespace has no gateway, but may still have the binding that went with one.
	mustRevoke := namespace.State == v1alpha1.Retired && g.fleet.SyncsWithoutPruning()
	when(v1alpha1.WithGateway,
		mustRevoke || slices.Contains(namespace.Network.GatewayProfiles, choice.Release.ProfileName))
	return variation
}

type variationKey struct {
	release   *fleet.Release
	variation string
}

// tune caches only a template without problems, since those name the field of one choice.
func (g *Generator) tune(choice *fleet.ResolvedOperator, how operator.Variation) (*operator.Template, diag.Problems) {
	text, _ := json.Marshal(how) // It was decoded from JSON.
	key := variationKey{choice.Release, string(text)}
	if cached, found := g.tuned.Get(key); found {
		return cached.(*operator.Template), nil
	}
	template, problems := g.Template(choice.Release).Tune(how, choice.At)
	if len(problems) == 0 {
		g.tuned.Add(key, template)
	}
	return template, problems
}

// openingsOf returns the TenantSet's openings, and those that only an operator's install shows.
func openingsOf(namespace *fleet.ResolvedNamespace, copies []operatorCopy) []netplan.Opening {
	openings := slices.Clip(namespace.Network.Openings)
	for _, made := range copies {
		for _, c := range made.Controllers {
			pods := netplan.Opening{
				Name: manifest.IDOf(c.Object).Name, PodLabels: c.PodLabels,
				OutsideMesh: injection(manifest.Get(c.Object.YNode(), "spec", "template")) == "false",
			}
			openings = append(openings, netplan.OpenController(pods, c.WebhookPorts, c.MetricsPorts, namespace.Scrapers())...)
		}
	}
	return openings
}

// prepareForRestarts finishes a patched copy. Only where a quota may be full does a controller give up its old pod
// early: elsewhere the old one serves until the new one is ready, and stays if the new one never is.
func (c operatorCopy) prepareForRestarts() {
	c.RestartOnConfig()
	c.ServeWebhooksThroughRestarts()
	if quotaMayRefusePods(c.namespace) {
		c.AllowRestartInFullQuota()
	}
}

func quotaMayRefusePods(namespace *fleet.ResolvedNamespace) bool {
	// Whoever makes the Namespace may give it a quota that the TenantSet does not show.
	if namespace.Owner != v1alpha1.OwnedByTenantSet {
		return true
	}
	for resource := range namespace.Quota {
		switch strings.TrimPrefix(strings.TrimPrefix(string(resource), "requests."), "limits.") {
		case "pods", "count/pods", "cpu", "memory", "ephemeral-storage":
			return true
		}
	}
	return false
}
