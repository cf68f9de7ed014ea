package importer

import (
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/manifest"
)

const olmGroup = "operators.coreos.com"

// checkTakeover finds a controller that ours cannot replace in place. A Deployment's selector cannot change.
func (m *importer) checkTakeover(theirs, ours controller) {
	release := manifest.Text(theirs.node, "metadata", "annotations", "meta.helm.sh/release-name")
	if theirs.Name != ours.Name ||
		!sameValue(manifest.Get(theirs.node, "spec", "selector"), manifest.Get(ours.node, "spec", "selector")) {
		m.conflicting = append(m.conflicting, theirs)
	} else if release != "" {
		m.notes.addFor(theirs.Namespace, afterwards,
			"the objects of the Helm release %s are taken over in place. Do not upgrade it, and do not uninstall it: "+
				"that can delete the CRD, and with it every tenant's models.", release)
	}
}

// findObjectsToDelete lists what must go, with whatever would recreate a thing before that thing.
func (m *importer) findObjectsToDelete() {
	m.findOLM()
	for _, c := range m.clusterWide {
		m.notes.add(deleteFirst,
			"%s, the cluster-scope ModelMesh controller. It deletes the objects of any other. Once the Staged tenants have "+
				"synced, stop it with `kubectl scale deployment %s -n %s --replicas=0`, "+
				"and delete it after the move. Keep its CRDs.", c.ID, c.Name, c.Namespace)
	}
	for _, c := range m.conflicting {
		m.notes.add(deleteFirst, "%s, which the generated one cannot take over in place: %s", c.ID, c.deletion())
	}
	for _, kind := range []string{"ValidatingWebhookConfiguration", "MutatingWebhookConfiguration"} {
		for _, configuration := range m.all(admissionv1.GroupName, kind) {
			if webhooks := manifest.Items(configuration.node, "webhooks"); slices.ContainsFunc(webhooks, m.isReplaced) {
				reason := "which is replaced by a webhook for each namespace"
				if slices.ContainsFunc(webhooks, isUnscoped) {
					reason = "which is called for every namespace, and blocks them all once its operator is gone"
				}
				m.notes.add(deleteFirst, "%s, %s: %s", configuration.ID, reason, configuration.deletion())
			}
		}
	}
	if len(m.all(admissionv1.GroupName, "ValidatingWebhookConfiguration")) == 0 && len(m.ownSeldon)+len(m.spec.Etcd) > 0 {
		m.notes.add(deleteFirst,
			"The old operators' ValidatingWebhookConfigurations. The dump has none, so they cannot be named here.")
	}
	m.findClusterRights()
}

func (m *importer) findOLM() {
	replaced := func(o object, name string) bool {
		return strings.Contains(name, "modelmesh") || strings.Contains(name, "seldon") && !m.centralSeldon[o.Namespace]
	}
	subscribed := map[string]bool{}
	for _, subscription := range m.all(olmGroup, "Subscription") {
		if replaced(subscription, manifest.Text(subscription.node, "spec", "name")) {
			subscribed[subscription.Namespace] = true
			m.notes.add(deleteFirst, "%s, through which OLM keeps recreating the operator and its unscoped webhook: %s",
				subscription.ID, subscription.deletion())
			if version := manifest.Text(subscription.node, "status", "installedCSV"); version != "" {
				m.deleteCSV(object{
					ID: manifest.ID{Group: olmGroup, Kind: "ClusterServiceVersion", Namespace: subscription.Namespace, Name: version},
				})
			}
		}
	}
	for _, version := range m.all(olmGroup, "ClusterServiceVersion") {
		if replaced(version, version.Name) && version.label("olm.copiedFrom") == "" {
			m.deleteCSV(version)
		}
	}
	for _, deployment := range m.all("apps", "Deployment") {
		if owner := deployment.label("olm.owner"); replaced(deployment, owner) && !subscribed[deployment.Namespace] {
			m.notes.addFor(deployment.Namespace, deleteFirst,
				"the OLM Subscription and ClusterServiceVersion of %s. The dump lacks the Subscription.", owner)
		}
	}
}

func (m *importer) deleteCSV(version object) {
	m.notes.add(deleteFirst, "%s, which outlives its Subscription: %s", version.ID, version.deletion())
}

// isReplaced reports whether a webhook is that of an operator which goes, or has gone.
func (m *importer) isReplaced(webhook *yaml.Node) bool {
	service := manifest.Get(webhook, "clientConfig", "service")
	if strings.Contains(manifest.Text(service, "name")+manifest.Text(service, "path"), "modelmesh") {
		return len(m.spec.Etcd) > 0
	}
	isSeldons := slices.ContainsFunc(manifest.Items(webhook, "rules"), func(rule *yaml.Node) bool {
		return slices.Contains(manifest.Texts(rule, "apiGroups"), seldonGroup)
	})
	return isSeldons && !m.centralSeldon[manifest.Text(service, "namespace")]
}

func isUnscoped(webhook *yaml.Node) bool {
	selector := manifest.Get(webhook, "namespaceSelector")
	return len(manifest.TextMap(selector, "matchLabels"))+len(manifest.Items(selector, "matchExpressions")) == 0
}

// findClusterRights finds the bindings that would give our controllers, which keep upstream's ServiceAccounts, the old
// ones' rights.
func (m *importer) findClusterRights() {
	isReplaced := func(subject *yaml.Node) bool {
		name, namespace := manifest.Text(subject, "name"), manifest.Text(subject, "namespace")
		return name == "modelmesh-controller" || name == "seldon-manager" && m.ownSeldon[namespace]
	}
	for _, binding := range m.all(rbacv1.GroupName, "ClusterRoleBinding") {
		if slices.ContainsFunc(manifest.Items(binding.node, "subjects"), isReplaced) {
			m.notes.add(afterwards, "Delete %s, which gives a replaced controller's ServiceAccount rights over the cluster: %s",
				binding.ID, binding.deletion())
		}
	}
}
