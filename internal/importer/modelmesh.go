package importer

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/fleet"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

const (
	modelMeshProfile = "modelmesh"
	modelMeshImage   = "modelmesh-controller"
	enabledLabel     = "modelmesh-enabled"
	servingGroup     = "serving.kserve.io"
)

func (m *importer) importModelMesh() error {
	ours, err := builtinOf(modelMeshProfile, modelMeshImage)
	if err != nil {
		return err
	}
	var central controller
	local := map[string]controller{}
	for _, c := range m.controllers(modelMeshImage, "modelmesh-controller") {
		if c.env("NAMESPACE_SCOPE") == "true" {
			local[c.Namespace] = c
		} else {
			central, m.clusterWide = c, append(m.clusterWide, c)
		}
	}
	served := m.centrallyServed(central, local)
	if len(served) > 0 {
		m.importClusterScope(central, served, ours)
	}
	for _, namespace := range slices.Sorted(maps.Keys(local)) {
		c := local[namespace]
		release := v1alpha1.Operator{Name: modelMeshProfile, Tuning: m.tuningOf(c, ours.controller)}
		release.Settings = raw(m.modelMeshSettings(namespace, ours, "model-serving-config-defaults"))
		m.choose(namespace, release)
		m.placeOnEtcd(namespace, m.connection(namespace, c.env("ETCD_SECRET_NAME")))
		m.checkTakeover(c, ours.controller)
		if len(m.clusterWide) > 0 {
			m.tenant(namespace).State = v1alpha1.Staged
		}
	}
	return nil
}

// centrallyServed returns the namespaces that a cluster-scope controller serves, whether or not the dump has that
// controller.
func (m *importer) centrallyServed(central controller, local map[string]controller) []string {
	served := map[string]bool{}
	for _, secret := range m.all("", "Secret") {
		if name := cmp.Or(central.env("ETCD_SECRET_NAME"), fleet.EtcdSecretName); secret.Name == name {
			served[secret.Namespace] = strings.HasSuffix(m.connection(secret.Namespace, name).prefix, "/mm_ns/"+secret.Namespace)
		}
	}
	for _, namespace := range m.all("", "Namespace") {
		if enabled := namespace.label(enabledLabel); enabled != "" {
			served[namespace.Name] = enabled == "true"
		}
	}
	maps.DeleteFunc(served, func(name string, is bool) bool {
		return !is || name == central.Namespace || local[name].node != nil
	})
	if central.node != nil && len(served) == 0 {
		return []string{central.Namespace}
	}
	return slices.Sorted(maps.Keys(served))
}

func (m *importer) importClusterScope(central controller, served []string, ours builtin) {
	release := v1alpha1.Operator{Name: modelMeshProfile}
	if central.node != nil {
		release.Tuning = m.tuningOf(central, ours.controller)
		// One controller's size and replicas are no measure for a copy in each namespace.
		release.Resources, release.Replicas = v1alpha1.Resources{}, nil
		release.Settings = raw(m.modelMeshSettings(central.Namespace, ours,
			"model-serving-config-defaults", "model-serving-config"))
	} else {
		m.notes.add(deleteFirst,
			"The cluster-scope ModelMesh controller and its webhook, "+
				"which the dump lacks. It deletes the objects of any other ModelMesh controller.")
	}
	release.Runtimes = m.clusterRuntimes()
	secret := central.env("ETCD_SECRET_NAME")
	root := m.connection(central.Namespace, secret)
	for _, namespace := range served {
		m.choose(namespace, release)
		m.tenant(namespace).State = v1alpha1.Staged
		own := m.connection(namespace, secret)
		if !own.known && namespace != central.Namespace {
			own = root
			own.prefix += "/mm_ns/" + namespace
		}
		m.placeOnEtcd(namespace, own)
	}
	if central.node != nil && !slices.Contains(served, central.Namespace) && m.hasModels(central.Namespace) {
		m.notes.addFor(central.Namespace, notCarried,
			"the models in the controller's own namespace, whose etcd prefix contains every other one. "+
				"Create them again in a tenant's namespace.")
	}
	m.notes.add(afterwards,
		"ModelMesh's tenants are Staged, which makes only their etcd users. "+
			"Once the cluster-scope controller is gone, remove `state: Staged`.")
	m.notes.add(afterwards,
		"Change the etcd password or certificate that the cluster-scope controller used: "+
			"it copied its credentials into every namespace.")
}

func (m *importer) hasModels(namespace string) bool {
	models := slices.Concat(m.all(servingGroup, "InferenceService"), m.all(servingGroup, "Predictor"))
	return m.namespace(namespace).label(enabledLabel) == "true" ||
		slices.ContainsFunc(models, func(model object) bool { return model.Namespace == namespace })
}

// modelMeshSettings merges a namespace's ConfigMaps, and returns what differs from our defaults.
func (m *importer) modelMeshSettings(namespace string, ours builtin, configMaps ...string) *yaml.Node {
	read := func(configMap object) *yaml.Node {
		text := cmp.Or(manifest.Text(configMap.node, "data", "config.yaml"),
			manifest.Text(configMap.node, "data", "config-defaults.yaml"))
		settings, err := manifest.ParseValue(text)
		if err != nil {
			m.notes.addFor(namespace, notCarried, "the ConfigMap %s, which is not valid YAML.", configMap.Name)
		}
		if err != nil || settings == nil || settings.Kind != yaml.MappingNode {
			return manifest.Map()
		}
		return settings
	}
	if len(m.all("", "ConfigMap")) == 0 {
		m.notes.add(notCarried,
			"ModelMesh's settings, since the dump has no ConfigMaps. "+
				"Its inferenceServiceName is part of every etcd key, and must stay the same.")
	}
	merged, kept := manifest.Map(), manifest.Map()
	for _, name := range configMaps {
		merged = manifest.Merge(merged, read(m.core("ConfigMap", namespace, name)))
	}
	usual := read(ours.core("ConfigMap", ours.controller.Namespace, "model-serving-config-defaults"))
	for key, value := range manifest.Fields(merged) {
		switch {
		case key == "etcdSecretName", key == "serviceAccountName" && manifest.Text(value) == "",
			sameValue(value, manifest.Get(usual, key)):
		case mayHoldSecret(key, value):
			m.notes.addFor(namespace, notCarried,
				"ModelMesh's setting %s, which may hold a secret. Add it to the release's settings if it does not.", key)
		default:
			manifest.Set(kept, value, key)
		}
	}
	return kept
}

// clusterRuntimes turns ModelMesh's ClusterServingRuntimes, which a namespaced controller cannot see, into a release's.
func (m *importer) clusterRuntimes() []v1alpha1.Runtime {
	var runtimes []v1alpha1.Runtime
	all := m.all(servingGroup, "ClusterServingRuntime")
	if len(all) == 0 {
		m.notes.add(toProvide,
			"The dump has no ClusterServingRuntimes, so tenants get the built-in runtimes. "+
				"Carry over any of your own in the release's runtimes.")
	}
	for _, runtime := range all {
		switch spec := manifest.Get(runtime.node, "spec"); {
		case manifest.Text(spec, "multiModel") != "true":
		case mayHoldSecret("spec", spec):
			m.notes.add(notCarried,
				"%s, which may hold a secret. Add it to the release's runtimes, with references to Secrets.", runtime.ID)
		default:
			runtimes = append(runtimes, v1alpha1.Runtime{Name: runtime.Name, Spec: raw(spec)})
		}
	}
	return runtimes
}
