package status

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/kinds"
	"tenantset.dev/tenantset/internal/manifest"
)

// references is the objects that another one cannot work without.
type references []manifest.ID

// add takes the name at a key of holder, unless it is absent or optional.
func (r *references) add(kind schema.GroupKind, namespace string, holder *yaml.Node, key string) {
	if name := manifest.Text(holder, key); name != "" && !manifest.IsTrue(holder, "optional") {
		*r = append(*r, idOf(kind, namespace, name))
	}
}

func volumesOfPod(namespace string, spec *yaml.Node) (found references) {
	for _, volume := range manifest.Items(spec, "volumes") {
		found.add(claims, namespace, manifest.Get(volume, "persistentVolumeClaim"), "claimName")
		found.add(secrets, namespace, manifest.Get(volume, "secret"), "secretName")
		for _, source := range manifest.Items(volume, "projected", "sources") {
			found.add(secrets, namespace, manifest.Get(source, "secret"), "name")
		}
	}
	return found
}

func referencesOfPod(namespace string, spec *yaml.Node) references {
	found := volumesOfPod(namespace, spec)
	for _, secret := range manifest.Items(spec, "imagePullSecrets") {
		found.add(secrets, namespace, secret, "name")
	}
	for _, container := range kinds.Containers(spec) {
		for _, variable := range manifest.Items(container, "env") {
			found.add(secrets, namespace, manifest.Get(variable, "valueFrom", "secretKeyRef"), "name")
		}
		for _, source := range manifest.Items(container, "envFrom") {
			found.add(secrets, namespace, manifest.Get(source, "secretRef"), "name")
		}
	}
	if !strings.HasPrefix(manifest.Text(spec, "priorityClassName"), "system-") {
		found.add(priorityClasses, "", spec, "priorityClassName")
	}
	return found
}

// dependenciesOf returns what a custom resource waits for: an issuer, a store, a source, a queue or a Secret.
func dependenciesOf(id manifest.ID, spec *yaml.Node) (found references) {
	// In these projects a kind that is cluster-scoped says so in its name.
	addByKind := func(reference *yaml.Node, group, usualKind string) {
		kind, namespace := cmp.Or(manifest.Text(reference, "kind"), usualKind), id.Namespace
		if strings.Contains(kind, "Cluster") {
			namespace = ""
		}
		found.add(schema.GroupKind{Group: group, Kind: kind}, cmp.Or(manifest.Text(reference, "namespace"), namespace),
			reference, "name")
	}
	switch kind := kindOf(id); {
	case kind == certificates:
		issuer := manifest.Get(spec, "issuerRef")
		addByKind(issuer, cmp.Or(manifest.Text(issuer, "group"), certManagerGroup), "Issuer")
	case kind.Group == certManagerGroup && kind.Kind == "Issuer":
		found.add(secrets, id.Namespace, manifest.Get(spec, "ca"), "secretName")
	case kind == externalSecrets:
		addByKind(manifest.Get(spec, "secretStoreRef"), secretsGroup, "SecretStore")
		for _, value := range slices.Concat(manifest.Items(spec, "data"), manifest.Items(spec, "dataFrom")) {
			addByKind(manifest.Get(value, "sourceRef", "storeRef"), secretsGroup, "SecretStore")
		}
	case kind == kustomizations:
		addByKind(manifest.Get(spec, "sourceRef"), fluxSourceGroup, "GitRepository")
		for _, other := range manifest.Items(spec, "dependsOn") {
			addByKind(other, fluxGroup, kustomizations.Kind)
		}
	case kind.Group == fluxSourceGroup:
		found.add(secrets, id.Namespace, manifest.Get(spec, "secretRef"), "name")
	case kind.Group == kueueGroup:
		found.add(schema.GroupKind{Group: kueueGroup, Kind: "ClusterQueue"}, "", spec, "clusterQueue")
	}
	return found
}
