package importer

import (
	"cmp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/netplan"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

const (
	seldonProfile = "seldon-core"
	seldonImage   = "seldon-core-operator"
	seldonGroup   = "machinelearning.seldon.io"
	seldonFence   = "seldon.io/controller-id"
)

func (m *importer) importSeldon() error {
	ours, err := builtinOf(seldonProfile, seldonImage)
	if err != nil {
		return err
	}
	installed := map[string]bool{}
	for _, c := range m.controllers(seldonImage, "seldon-controller-manager") {
		installed[c.Namespace] = true
		watched := cmp.Or(c.env("WATCH_NAMESPACE"), c.flag("--namespace"))
		if watched == "" {
			m.centralSeldon[c.Namespace] = true
			continue
		}
		release := v1alpha1.Operator{
			Name: "seldon", ProfileName: seldonProfile,
			InstanceID: c.env("CONTROLLER_ID"), Tuning: m.tuningOf(c, ours.controller),
		}
		release.Env, release.Settings = m.seldonEnv(c), raw(m.seldonSettings(c.Namespace, ours))
		for namespace := range strings.SplitSeq(watched, ",") {
			m.chooseSeldon(namespace, release)
		}
		if watched != c.Namespace || release.InstanceID != "" {
			m.conflicting = append(m.conflicting, c)
		} else {
			m.checkTakeover(c, ours.controller)
		}
	}
	m.importSeldonSubscriptions(installed)
	m.importSeldonDeployments()
	return nil
}

// importSeldonSubscriptions takes the operators that the dump shows only by their OLM Subscription.
func (m *importer) importSeldonSubscriptions(installed map[string]bool) {
	for _, subscription := range m.all(olmGroup, "Subscription") {
		switch namespace := subscription.Namespace; {
		case installed[namespace] || !strings.Contains(manifest.Text(subscription.node, "spec", "name"), "seldon"):
		case namespace == "openshift-operators" || namespace == "operators":
			m.centralSeldon[namespace] = true
		default:
			release := v1alpha1.Operator{Name: "seldon", ProfileName: seldonProfile}
			_, release.Version, _ = strings.Cut(manifest.Text(subscription.node, "status", "installedCSV"), ".v")
			m.chooseSeldon(namespace, release)
			m.notes.addFor(namespace, notCarried,
				"the Seldon operator's settings, since the dump has its Subscription and not its Deployment.")
		}
	}
}

// importSeldonDeployments gives the namespaces that have models and no operator to a cluster-wide one.
func (m *importer) importSeldonDeployments() {
	for _, model := range m.all(seldonGroup, "SeldonDeployment") {
		switch {
		case m.ownSeldon[model.Namespace]:
		case len(m.centralSeldon) > 0:
			m.choose(model.Namespace,
				v1alpha1.Operator{Name: "seldon-central", ProfileName: seldonProfile, Install: v1alpha1.External})
		default:
			m.notes.addFor(model.Namespace, notCarried, "SeldonDeployments that no operator in the dump serves.")
		}
	}
}

func (m *importer) chooseSeldon(namespace string, release v1alpha1.Operator) {
	m.choose(namespace, release)
	m.ownSeldon[namespace] = true
}

// chartEnv is the chart's values that the operator would take without being told.
func chartEnv() map[string]string {
	return map[string]string{
		"AMBASSADOR_ENABLED": "false", "AMBASSADOR_SINGLE_NAMESPACE": "false", "AMBASSADOR_VERSION": "v2",
		"DEFAULT_USER_ID": "8888", "DEPLOYMENT_NAME_AS_PREFIX": "false", "USE_EXECUTOR": "true",
		"EXECUTOR_CONTAINER_IMAGE_PULL_POLICY":    "IfNotPresent",
		"EXECUTOR_CONTAINER_SERVICE_ACCOUNT_NAME": "default", "EXECUTOR_CONTAINER_USER": "8888",
		"EXECUTOR_DEFAULT_CPU_LIMIT": "500m", "EXECUTOR_DEFAULT_CPU_REQUEST": "500m",
		"EXECUTOR_DEFAULT_MEMORY_LIMIT": "512Mi", "EXECUTOR_DEFAULT_MEMORY_REQUEST": "512Mi",
		"EXECUTOR_FULL_HEALTH_CHECKS": "false", "EXECUTOR_PROMETHEUS_PATH": "/prometheus",
		"EXECUTOR_REQUEST_LOGGER_DEFAULT_ENDPOINT": "http://default-broker",
		"EXECUTOR_REQUEST_LOGGER_WORK_QUEUE_SIZE":  "10000", "EXECUTOR_REQUEST_LOGGER_WRITE_TIMEOUT_MS": "2000",
		"EXECUTOR_SERVER_METRICS_PORT_NAME": "metrics", "EXECUTOR_SERVER_PORT": "8000",
		"ISTIO_ENABLED": "false", "ISTIO_GATEWAY": "istio-system/seldon-gateway",
		"ISTIO_TLS_MODE": "", "KEDA_ENABLED": "false",
		"PREDICTIVE_UNIT_DEFAULT_ENV_SECRET_REF_NAME": "", "PREDICTIVE_UNIT_METRICS_PORT_NAME": "metrics",
		"PREDICTIVE_UNIT_GRPC_SERVICE_PORT": "9500", "PREDICTIVE_UNIT_HTTP_SERVICE_PORT": "9000",
	}
}

// seldonEnv carries only the operator's own variables, since any other may be a secret.
func (m *importer) seldonEnv(c controller) map[string]string {
	env, usual := map[string]string{}, chartEnv()
	for _, variable := range manifest.Items(c.container, "env") {
		name, value := manifest.Text(variable, "name"), manifest.Text(variable, "value")
		standard, known := usual[name]
		known = known || strings.HasPrefix(name, "RELATED_IMAGE_")
		switch literal := manifest.Get(variable, "valueFrom") == nil; {
		case slices.Contains([]string{"WATCH_NAMESPACE", "POD_NAMESPACE", "CONTROLLER_ID", "OPERATOR_CONDITION_NAME"}, name),
			strings.HasPrefix(name, "MANAGER_"):
		case name == "EXECUTOR_CONTAINER_IMAGE_AND_VERSION":
			_, tag := manifest.SplitImage(manifest.Text(c.container, "image"))
			if strings.TrimPrefix(value, "docker.io/") != "seldonio/seldon-core-executor:"+tag && value != "" {
				env[name] = value
			}
		case literal && (value == "" || value == standard):
		case literal && known && !secretText.MatchString(value):
			env[name] = value
		default:
			m.notes.addFor(c.Namespace, notCarried,
				"the Seldon operator's variable %s, which may be a secret. Set it in the release's env, or with a patch.", name)
		}
	}
	return env
}

func (m *importer) seldonSettings(namespace string, ours builtin) *yaml.Node {
	settings, usual := manifest.Map(), ours.core("ConfigMap", ours.controller.Namespace, "seldon-config")
	for key, text := range manifest.Fields(m.core("ConfigMap", namespace, "seldon-config").node, "data") {
		value, err := manifest.ParseValue(text.Value)
		standard, _ := manifest.ParseValue(manifest.Text(usual.node, "data", key))
		switch {
		case sameValue(value, standard):
		case err != nil || value == nil || standard == nil || key == "credentials" || mayHoldSecret(key, value):
			m.notes.addFor(namespace, notCarried,
				"the key %s of seldon-config, which is unreadable, "+
					"unknown or may hold a secret. Add it to the release's settings.", key)
		default:
			manifest.Set(settings, value, key)
		}
	}
	return settings
}

// importFenceLabel arranges for the label that keeps a cluster-wide Seldon operator out of a namespace.
func (m *importer) importFenceLabel(namespace string) {
	tenant := m.tenants[namespace]
	switch {
	case !m.ownSeldon[namespace]:
	case m.namespace(namespace).label(seldonFence) != "":
		tenant.FenceLabelSet = new(true)
	// As the owner we would also label it for sidecars, which a namespace without them has not asked for.
	case tenant.NamespaceOwner != v1alpha1.OwnedByKubeflow &&
		(!netplan.CapabilitiesOf(m.spec.Mesh.Mode).Sidecars || m.injected(namespace)):
		tenant.NamespaceOwner = v1alpha1.OwnedByTenantSet
		m.notes.addFor(namespace, toProvide, "the TenantSet takes over the Namespace object, to give it the label %s. "+
			"If someone else must own it, label it and set namespaceOwner: External and fenceLabelSet: true.", seldonFence)
	default:
		tenant.State = v1alpha1.Staged
		m.notes.addFor(namespace, toProvide,
			"run `kubectl label namespace NAME %s=NAME`, then set fenceLabelSet: true and remove `state: Staged`.", seldonFence)
	}
}
