package operator

import (
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/kinds"
	"tenantset.dev/tenantset/internal/manifest"
)

// reference is a field by which one object names another in its namespace.
type reference struct {
	kind string
	name *yaml.Node
	// required says that a pod cannot start without the object.
	required bool
}

func (r reference) ref() ref { return ref{r.kind, r.name.Value} }

// referenceFinder is called for each reference that its methods find.
type referenceFinder func(reference)

func (visit referenceFinder) at(kind string, node *yaml.Node, path ...string) {
	if name := manifest.Get(node, path...); name != nil && name.Kind == yaml.ScalarNode {
		visit(reference{kind: kind, name: name})
	}
}

// mounted is at for a pod's source of a volume or variable, which may be optional.
func (visit referenceFinder) mounted(kind string, source *yaml.Node, key string) {
	if name := manifest.Get(source, key); name != nil && name.Kind == yaml.ScalarNode {
		visit(reference{kind: kind, name: name, required: !manifest.IsTrue(source, "optional")})
	}
}

// eachReference visits the fields that hold nothing but another object's name.
func eachReference(object *yaml.RNode, visit referenceFinder) {
	node := object.YNode()
	spec := manifest.Get(node, "spec")
	visit.inPod(kinds.PodSpec(object))
	switch kinds.Of(object) {
	case "RoleBinding", "ClusterRoleBinding":
		visit.at(manifest.Text(node, "roleRef", "kind"), node, "roleRef", "name")
		for _, subject := range manifest.Items(node, "subjects") {
			visit.at(manifest.Text(subject, "kind"), subject, "name")
		}
	case "Role":
		visit.inRules(manifest.Items(node, "rules"))
	case "MutatingWebhookConfiguration", "ValidatingWebhookConfiguration":
		for _, service := range calledServices(object) {
			visit.at("Service", service, "name")
		}
	case "Certificate":
		visit.at("Secret", spec, "secretName")
		if manifest.Text(spec, "issuerRef", "kind") != "ClusterIssuer" {
			visit.at("Issuer", spec, "issuerRef", "name")
		}
		for _, keystore := range manifest.Fields(spec, "keystores") {
			visit.mounted("Secret", manifest.Get(keystore, "passwordSecretRef"), "name")
		}
	case "Issuer":
		visit.at("Secret", spec, "ca", "secretName")
	case "StatefulSet":
		visit.at("Service", spec, "serviceName")
	case "HorizontalPodAutoscaler":
		visit.at(manifest.Text(spec, "scaleTargetRef", "kind"), spec, "scaleTargetRef", "name")
	}
}

func (visit referenceFinder) inPod(pod *yaml.Node) {
	visit.at("ServiceAccount", pod, "serviceAccountName")
	visit.at("ServiceAccount", pod, "serviceAccount")
	for _, volume := range manifest.Items(pod, "volumes") {
		visit.mounted("Secret", manifest.Get(volume, "secret"), "secretName")
		visit.mounted("ConfigMap", manifest.Get(volume, "configMap"), "name")
		visit.mounted("PersistentVolumeClaim", manifest.Get(volume, "persistentVolumeClaim"), "claimName")
		for _, source := range manifest.Items(volume, "projected", "sources") {
			visit.mounted("Secret", manifest.Get(source, "secret"), "name")
			visit.mounted("ConfigMap", manifest.Get(source, "configMap"), "name")
		}
	}
	for _, container := range kinds.Containers(pod) {
		for _, variable := range manifest.Items(container, "env") {
			visit.mounted("Secret", manifest.Get(variable, "valueFrom", "secretKeyRef"), "name")
			visit.mounted("ConfigMap", manifest.Get(variable, "valueFrom", "configMapKeyRef"), "name")
		}
		for _, source := range manifest.Items(container, "envFrom") {
			visit.mounted("Secret", manifest.Get(source, "secretRef"), "name")
			visit.mounted("ConfigMap", manifest.Get(source, "configMapRef"), "name")
		}
	}
}

func (visit referenceFinder) inRules(rules []*yaml.Node) {
	for _, rule := range rules {
		resources := manifest.Texts(rule, "resources")
		for _, kind := range []string{"Secret", "ConfigMap", "Service", "ServiceAccount", "Deployment", "Role"} {
			for _, name := range manifest.Items(rule, "resourceNames") {
				if len(resources) == 1 && resources[0] == kinds.Plural(kind) {
					visit.at(kind, name)
				}
			}
		}
	}
}

// madeNames returns the objects' names, and those of the Secrets that cert-manager will make for them.
func madeNames(objects []*yaml.RNode) []ref {
	var names []ref
	for _, object := range objects {
		names = append(names, refOf(object))
		if kinds.Of(object) == "Certificate" {
			names = append(names, ref{"Secret", manifest.Text(object.YNode(), "spec", "secretName")})
		}
	}
	return names
}
