package generators

import (
	"encoding/json"
	"fmt"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/scope"
	"tenantset.dev/tenantset/schemas"
)

// maxTuned bounds the cache, so that memory stays flat when every tenant has settings of its own.
const maxTuned = 64

type variationKey struct {
	release   *schemas.Release
	variation string
}

// variation is how a namespace's copy of a release differs from its template.
func (g *Generator) variation(namespace *schemas.ResolvedNamespace, operator *schemas.ResolvedOperator) (scope.Variation, variationKey) {
	spec := &g.fleet.Spec
	variation := scope.Variation{Tuning: operator.Tuning, Images: spec.Images}
	when := func(condition schemas.Condition, holds bool) {
		if holds {
			variation.Conditions = append(variation.Conditions, condition)
		}
	}
	when(schemas.OnOpenShift, spec.Platform == schemas.OpenShift)
	when(schemas.WithSidecars, spec.Mesh.Mode == schemas.Sidecar)
	when(schemas.WithReloader, namespace.Etcd != nil && namespace.Etcd.RestartsByReloader())
	when(schemas.WithGateway, sharesWithGateway(namespace, operator))
	text, _ := json.Marshal(variation) // it was decoded from JSON
	return variation, variationKey{operator.Release, string(text)}
}

func (g *Generator) tune(namespace *schemas.ResolvedNamespace, operator *schemas.ResolvedOperator) (*scope.Template, manifest.Problems) {
	variation, key := g.variation(namespace, operator)
	g.mutex.Lock()
	template, cached := g.tuned[key]
	g.mutex.Unlock()
	if cached {
		return template, nil
	}
	template, problems := g.templates[operator.Release].Tune(variation, operator.Path)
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
	scope.Copy
	operator  *schemas.ResolvedOperator
	namespace *schemas.ResolvedNamespace
	// name is the profile, and the instance id if there is one.
	name string
}

// operatorCopies returns the copies that run in a namespace, or what a retired one keeps of them.
func (g *Generator) operatorCopies(namespace *schemas.ResolvedNamespace) ([]operatorCopy, manifest.Problems) {
	var copies []operatorCopy
	var problems manifest.Problems
	for _, operator := range namespace.Operators {
		instance := instanceOf(namespace, operator)
		if len(instance.Watches) == 0 {
			continue
		}
		template, found := g.tune(namespace, operator)
		problems = append(problems, found...)
		if instance.Guest && operator.Tuning.Settings != nil {
			problems = append(problems, manifest.Problem{
				Field:   operator.Path.String(),
				Message: fmt.Sprintf("%s has settings, but all copies of %s in a namespace read one ConfigMap", operator.Release.Name, operator.Release.ProfileName),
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
		if namespace.State == schemas.Retired {
			made = scope.Copy{Objects: g.retire(made.Objects)}
		}
		copies = append(copies, operatorCopy{Copy: made, operator: operator, namespace: namespace, name: template.Operator()})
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

func instanceOf(namespace *schemas.ResolvedNamespace, operator *schemas.ResolvedOperator) scope.Instance {
	instance := scope.Instance{Watches: operator.Watches}
	if namespace.State == schemas.Retired {
		instance.Watches = []string{namespace.Name}
	}
	for _, other := range namespace.Operators {
		id := other.Release.InstanceID
		if other == operator || other.Release.ProfileName != operator.Release.ProfileName {
			continue
		}
		instance.Guest = instance.Guest || id < operator.Release.InstanceID
		if id != "" {
			instance.OtherIDs = append(instance.OtherIDs, id)
		}
	}
	return instance
}
