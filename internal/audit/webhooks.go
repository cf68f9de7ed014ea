package audit

import (
	"cmp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/audit/admission"
	"tenantset.dev/tenantset/internal/audit/cluster"
	"tenantset.dev/tenantset/internal/manifest"
)

const injectCAFrom = "cert-manager.io/inject-ca-from"

func (a *auditor) checkWebhooks() {
	for _, webhook := range a.webhooks {
		owner := cmp.Or(a.tenancy.of[webhook.Server.Namespace], ourTenant(webhook.Object))
		if owner.exists() {
			a.checkWebhookNamespaces(webhook, owner)
			a.checkWebhookScope(webhook)
		} else if !a.canBlockTenants(webhook) {
			continue
		}
		if webhook.Server.Name != "" {
			a.checkWebhookService(webhook, owner)
			a.checkWebhookCertificate(webhook, owner)
		}
	}
	for _, object := range a.index.Of(cluster.CRDs, cluster.APIServices) {
		a.checkSharedObject(object)
	}
}

func (a *auditor) canBlockTenants(webhook *admission.Webhook) bool {
	return !webhook.FailsOpen && len(a.tenancy.selected(webhook.Namespaces, tenant{}, 1)) > 0
}

// foreignNamespacesOf returns namespaces outside a tenant whose objects its webhook may be called for.
func (a *auditor) foreignNamespacesOf(webhook *admission.Webhook, owner tenant) (namespaces []*cluster.Namespace) {
	names, confined := webhook.FixedNamespaces()
	for _, name := range names {
		if a.tenancy.of[name] != owner {
			// Its other labels can change, so being named is enough.
			namespaces = append(namespaces, matchingNamespace(webhook, name))
		}
	}
	if confined {
		return namespaces
	}
	namespaces = a.tenancy.selected(webhook.Namespaces, owner, 1)
	if len(namespaces) == 0 && webhook.Namespaces.EditableKey() == "" {
		return []*cluster.Namespace{a.tenancy.next}
	}
	return namespaces
}

// matchingNamespace returns a namespace of that name, with the other labels that a webhook selects.
func matchingNamespace(webhook *admission.Webhook, name string) *cluster.Namespace {
	labels, _ := webhook.Namespaces.Example()
	labels[cluster.NameLabel] = name
	return &cluster.Namespace{Name: name, Labels: labels}
}

// checkWebhookNamespaces asks whose objects a tenant's webhook is called for.
func (a *auditor) checkWebhookNamespaces(webhook *admission.Webhook, owner tenant) {
	_, confined := webhook.FixedNamespaces()
	testsNamespace := func(condition string) bool { return strings.Contains(condition, "namespace") }
	candidates := a.foreignNamespacesOf(webhook, owner)
	for _, namespace := range candidates {
		request, matches := webhook.Example(a.index, cluster.Namespaced, namespace)
		if !matches {
			continue
		}
		if !confined && slices.ContainsFunc(webhook.Conditions, testsNamespace) {
			a.report(webhookUnjudged, webhook.Place, "only a CEL condition keeps %s from a %s in %s", webhook, request, namespace.Name)
		} else {
			a.report(webhookOtherTenant, webhook.Place, "a %s in %s calls %s, which belongs to tenant %s", request, namespace.Name, webhook, owner.name)
		}
	}
	if key := webhook.Namespaces.EditableKey(); !confined && key != "" {
		a.report(webhookEditableLabel, webhook.Place, "%s chooses namespaces by the label %s: whoever can edit it on a Namespace sends that namespace's objects to tenant %s, or escapes the check",
			webhook, key, owner.name)
	}
	if len(candidates) == 0 {
		a.checkWebhookMatches(webhook, owner)
	}
}

func (a *auditor) checkWebhookMatches(webhook *admission.Webhook, owner tenant) {
	names, confined := webhook.FixedNamespaces()
	for _, namespace := range a.tenancy.selected(webhook.Namespaces, tenant{}, 1) {
		names = append(names, namespace.Name)
	}
	for _, name := range names {
		namespace := a.index.Namespace(name)
		if namespace.Object == nil && confined {
			namespace = matchingNamespace(webhook, name)
		}
		if _, matches := webhook.Example(a.index, cluster.Namespaced, namespace); matches {
			return
		}
	}
	a.report(webhookMatchesNothing, webhook.Place, "no write in the namespaces of tenant %s, as the input labels them, calls %s, so its check is silently off", owner.name, webhook)
}

func (a *auditor) checkWebhookScope(webhook *admission.Webhook) {
	if request, matches := webhook.Example(a.index, cluster.ClusterScoped, nil); matches {
		a.report(webhookClusterScoped, webhook.Place, "a %s, which is cluster-scoped, calls a tenant's %s", request, webhook)
	} else if request, matches := webhook.Example(a.index, cluster.UnknownScope, nil); matches {
		a.report(webhookUnjudged, webhook.Place, "a %s calls a tenant's %s, and the input does not say whether that kind is cluster-scoped", request, webhook)
	}
}

func (a *auditor) checkWebhookService(webhook *admission.Webhook, owner tenant) {
	server, ours := webhook.Server, webhook.Object.Set() != ""
	service := a.index.Get(cluster.Services, server.Namespace, server.Name)
	switch {
	case service == nil:
		// A platform's Service may be left out of a dump, or name no namespace, as in Helm's output.
		lacksNamespace := slices.ContainsFunc(a.index.WithoutNamespace, func(o *cluster.Object) bool { return o.Kind == cluster.Services.Kind && o.Name == server.Name })
		mayExist := !owner.exists() && (lacksNamespace || !a.index.Has(cluster.Services))
		a.record(draft{rule: webhookServiceMissing, at: webhook.Place, warnOnly: mayExist},
			"%s calls Service %s/%s, which is not in the input", webhook, server.Namespace, server.Name)
	case manifest.Text(service.Node, "spec", "type") == "ExternalName":
	case !slices.ContainsFunc(manifest.Items(service.Node, "spec", "ports"), isPort(server.Port)) && (ours || manifest.Get(service.Node, "spec", "ports") != nil):
		a.report(webhookServiceMissing, webhook.Place, "%s calls port %s of %s, which has no such port", webhook, server.Port, service)
	case len(a.index.Backends(service)) == 0:
		a.record(draft{rule: webhookServiceMissing, at: webhook.Place, warnOnly: !ours}, "%s calls %s, which selects no pod of the input", webhook, service)
	}
}

func (a *auditor) checkWebhookCertificate(webhook *admission.Webhook, owner tenant) {
	source, ours := webhook.Object.Annotation(injectCAFrom), webhook.Object.Set() != ""
	namespace, name, _ := strings.Cut(source, "/")
	certificate := a.index.Get(cluster.Certificates, namespace, name)
	switch {
	case source == "":
		if owner.exists() && !webhook.HasCABundle && !hasOtherInjector(webhook.Object) {
			a.record(draft{rule: secretCAInjection, at: webhook.Place, warnOnly: !ours}, "%s has neither a caBundle nor an annotation that injects one", webhook)
		}
	case namespace != webhook.Server.Namespace && (a.tenancy.of[namespace] != owner || certificate == nil):
		a.report(secretCAInjection, webhook.Place, "%s calls %s but trusts the CA of Certificate %s", webhook, webhook.Server.Host(), source)
	case certificate == nil:
		a.record(draft{rule: secretCAInjection, at: webhook.Place, warnOnly: !ours && !a.index.Has(cluster.Certificates)},
			"%s takes its CA from Certificate %s, which is not in the input", webhook, source)
	default:
		a.checkServingCertificate(webhook, certificate)
	}
}

func hasOtherInjector(object *cluster.Object) bool {
	for key := range manifest.Fields(object.Node, "metadata", "annotations") {
		if strings.Contains(key, "inject") {
			return true
		}
	}
	return false
}

func (a *auditor) checkServingCertificate(webhook *admission.Webhook, certificate *cluster.Object) {
	server := webhook.Server
	if isCA(certificate) {
		return // it signs the serving certificate, and is not it
	}
	names := manifest.Texts(certificate.Node, "spec", "dnsNames")
	if !slices.Contains(names, server.Host()) && !slices.Contains(names, "*."+server.Namespace+".svc") {
		a.report(secretCertificateName, certificate.At(manifest.Get(certificate.Node, "spec", "dnsNames")),
			"%s lacks the name %s, by which the API server calls %s", certificate, server.Host(), webhook)
	}
	service := a.index.Get(cluster.Services, server.Namespace, server.Name)
	if service == nil {
		return
	}
	secret := manifest.Text(certificate.Node, "spec", "secretName")
	for _, pod := range a.index.Backends(service) {
		if mounted := mountedSecrets(pod); !slices.Contains(mounted, secret) && !hasSecretArgument(pod, secret) {
			a.record(draft{rule: secretCAInjection, at: webhook.Place, warnOnly: len(mounted) == 0},
				"%s trusts the CA of %s, but %s do not mount its Secret %s", webhook, certificate, pod, secret)
		}
	}
}

// hasSecretArgument reports whether an argument names a Secret, which the program then reads from the API server.
func hasSecretArgument(pod cluster.Pod, secret string) bool {
	return slices.ContainsFunc(manifest.Items(pod.Spec, "containers"), func(container *yaml.Node) bool {
		return slices.ContainsFunc(manifest.Texts(container, "args"), func(argument string) bool { return strings.HasSuffix("="+argument, "="+secret) })
	})
}

func mountedSecrets(pod cluster.Pod) []string {
	var names []string
	for _, volume := range manifest.Items(pod.Spec, "volumes") {
		names = append(names, manifest.Text(volume, "secret", "secretName"))
		for _, source := range manifest.Items(volume, "projected", "sources") {
			names = append(names, manifest.Text(source, "secret", "name"))
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}

// checkSharedObject asks whether an API that everyone uses depends on one tenant.
func (a *auditor) checkSharedObject(object *cluster.Object) {
	config := cmp.Or(manifest.Get(object.Node, "spec", "conversion", "webhook", "clientConfig"), manifest.Get(object.Node, "spec"))
	server := admission.ServerOf(config)
	source := cmp.Or(object.Annotation(injectCAFrom), object.Annotation(injectCAFrom+"-secret"))
	namespace, _, _ := strings.Cut(source, "/")
	if a.tenancy.of[server.Namespace].exists() {
		a.report(webhookSharedIntoTenant, object.At(config), "every tenant's use of %s passes through Service %s/%s, which a tenant controls", object, server.Namespace, server.Name)
	} else if a.tenancy.of[namespace].exists() {
		a.report(webhookSharedIntoTenant, object.At(nil), "%s, which all tenants share, takes its CA from %s, in a tenant's namespace", object, source)
	}
}

// webhookServer is the Service, and its port, at which the API server calls a webhook.
type webhookServer struct {
	service *cluster.Object
	port    *yaml.Node
}

// webhookServers returns them by namespace.
func (a *auditor) webhookServers() map[string][]webhookServer {
	servers := map[string][]webhookServer{}
	for _, webhook := range a.webhooks {
		service := a.index.Get(cluster.Services, webhook.Server.Namespace, webhook.Server.Name)
		if service == nil {
			continue
		}
		declared := manifest.Items(service.Node, "spec", "ports")
		if i := slices.IndexFunc(declared, isPort(webhook.Server.Port)); i >= 0 {
			servers[service.Namespace] = append(servers[service.Namespace], webhookServer{service, declared[i]})
		}
	}
	return servers
}

// webhookPorts returns the ports of a pod that must be open to all, since the API server is no pod.
func webhookPorts(servers []webhookServer, pod cluster.Pod) []int {
	var ports []int
	for _, server := range servers {
		if pod.IsBackendOf(server.service) {
			ports = append(ports, pod.TargetPort(server.port))
		}
	}
	return ports
}

func isPort(number string) func(*yaml.Node) bool {
	return func(port *yaml.Node) bool { return manifest.Text(port, "port") == number }
}
