package generators

import (
	"encoding/json"
	"fmt"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/fleet"
	"tenantset.dev/tenantset/internal/operator"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// maxTuned bounds the cache, so that memory stays flat when every tenant has settings of its own.
const maxTuned = 64

type variationKey struct {
	release   *fleet.Release
	variation string
}

// variation is how a namespace's copy of a release differs from its template.
func (g *Generator) variation(namespace *fleet.ResolvedNamespace, choice *fleet.ResolvedOperator) (operator.Variation, variationKey) {
	spec := &g.fleet.Spec
	variation := operator.Variation{Tuning: choice.Tuning, Images: spec.Images}
	when := func(condition v1alpha1.Condition, holds bool) {
		if holds {
			variation.Conditions = append(variation.Conditions, condition)
		}
	}
	when(v1alpha1.OnOpenShift, spec.Platform == v1alpha1.OpenShift)
	when(v1alpha1.WithSidecars, g.fleet.Mesh().Sidecars)
	when(v1alpha1.WithReloader, namespace.Etcd != nil && namespace.Etcd.RestartsByReloader())
	when(v1alpha1.WithGateway, sharesWithGateway(namespace, choice))
	text, _ := json.Marshal(variation) // it was decoded from JSON
	return variation, variationKey{choice.Release, string(text)}
}

func (g *Generator) tune(namespace *fleet.ResolvedNamespace, choice *fleet.ResolvedOperator) (*operator.Template, diag.Problems) {
	variation, key := g.variation(namespace, choice)
	g.mutex.Lock()
	template, cached := g.tuned[key]
	g.mutex.Unlock()
	if cached {
		return template, nil
	}
	template, problems := g.templates[choice.Release].Tune(variation, choice.At)
	if len(problems) == 0 {
		g.mutex.Lock()
		defer g.mutex.Unlock()
		if len(g.tuned) >= maxTuned {
			clear(g.tuned)
		}
		g.tuned[key] = template
	}
	return template, problems
}

// operatorCopy is the objects that one release has in one namespace's name.
type operatorCopy struct {
	operator.Copy
	choice    *fleet.ResolvedOperator
	namespace *fleet.ResolvedNamespace
	// name is the profile, and the instance id if there is one.
	name string
}

// operatorCopies returns the copies that run in a namespace, or what a retired one keeps of them.
func (g *Generator) operatorCopies(namespace *fleet.ResolvedNamespace) ([]operatorCopy, diag.Problems) {
	var copies []operatorCopy
	var problems diag.Problems
	for _, choice := range namespace.Operators {
		instance := instanceOf(namespace, choice)
		if len(instance.Watches) == 0 {
			continue
		}
		template, found := g.tune(namespace, choice)
		problems = append(problems, found...)
		if instance.Guest && choice.Tuning.Settings != nil {
			problems = append(problems, diag.Problem{
				At: choice.At, Field: choice.At.String(),
				Message: fmt.Sprintf("%s has settings, but all copies of %s in a namespace read one ConfigMap", choice.Release.Name, choice.Release.ProfileName),
				Remedy:  "give them to the release without an instanceID, or else to the one whose id comes first",
			})
		}
		made := template.Instantiate(instance)
		for _, object := range made.Objects {
			keepJobOutOfMesh(g.fleet, object)
			if holdsData(object) {
				keepContent(object)
			}
		}
		if namespace.State == v1alpha1.Retired {
			made = operator.Copy{Objects: g.retire(made.Objects)}
		}
		copies = append(copies, operatorCopy{Copy: made, choice: choice, namespace: namespace, name: template.Operator()})
	}
	return copies, problems
}

// retire returns what a retired namespace keeps of a copy. Where nothing
// prunes, the controller stays, so its bindings stay too and grant nothing.
func (g *Generator) retire(objects []*yaml.RNode) []*yaml.RNode {
	var kept []*yaml.RNode
	for _, object := range objects {
		switch {
		case holdsData(object):
			kept = append(kept, object)
		case isBinding(object) && syncsWithoutPruning(g.fleet):
			removeSubjects(object)
			kept = append(kept, object)
		}
	}
	return kept
}

func instanceOf(namespace *fleet.ResolvedNamespace, choice *fleet.ResolvedOperator) operator.Instance {
	instance := operator.Instance{Watches: choice.Watches}
	if namespace.State == v1alpha1.Retired {
		instance.Watches = []string{namespace.Name}
	}
	for _, other := range namespace.Operators {
		id := other.Release.InstanceID
		if other == choice || other.Release.ProfileName != choice.Release.ProfileName {
			continue
		}
		instance.Guest = instance.Guest || id < choice.Release.InstanceID
		if id != "" {
			instance.OtherIDs = append(instance.OtherIDs, id)
		}
	}
	return instance
}
