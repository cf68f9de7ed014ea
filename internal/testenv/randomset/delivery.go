package randomset

import (
	"pgregory.net/rapid"

	"tenantset.dev/tenantset/schemas/v1alpha1"
)

func drawDelivery(t *rapid.T, set *v1alpha1.TenantSet) {
	name := rarely(t, "fleet")
	set.Spec.Delivery = oneOf(t, nil,
		&v1alpha1.Delivery{Name: name, ArgoCD: drawArgoCD(t)},
		&v1alpha1.Delivery{Name: name, Flux: drawFlux(t)},
	)
}

func drawArgoCD(t *rapid.T) *v1alpha1.ArgoCD {
	return &v1alpha1.ArgoCD{
		RepoURL:        "https://git.example.com/fleet.git",
		Path:           oneOf(t, "clusters/prod", "."),
		Revision:       maybe(t, "1.10"),
		Namespace:      rarely(t, "gitops"),
		ServiceAccount: rarely(t, "gitops:applier"),
		Plugin:         maybe(t, true),
		Prune:          oneOf(t, nil, new(true), new(false)),
		Destination: oneOf(t, v1alpha1.ArgoCDDestination{},
			v1alpha1.ArgoCDDestination{Name: "on"}, v1alpha1.ArgoCDDestination{Server: "https://prod.example.com:6443"}),
	}
}

func drawFlux(t *rapid.T) *v1alpha1.Flux {
	return &v1alpha1.Flux{
		SourceRef: v1alpha1.FluxSource{
			Kind: oneOf(t, "", "GitRepository", "OCIRepository", "Bucket"), Name: "on", Namespace: rarely(t, "sources"),
		},
		Path:               "clusters/prod",
		Namespace:          rarely(t, "gitops"),
		Interval:           maybe(t, "1h30m"),
		ServiceAccountName: rarely(t, "applier"),
	}
}
