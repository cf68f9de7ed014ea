package audit

import (
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/audit/admission"
	"tenantset.dev/tenantset/internal/audit/cluster"
	"tenantset.dev/tenantset/internal/manifest"
)

func (a *auditor) checkWebhookService(webhook *admission.Webhook, owner tenant) {
	server, generated := webhook.Server, webhook.Object.Set() != ""
	service := a.index.Get(cluster.Services, server.Namespace, server.Name)
	switch {
	case service == nil:
		// A platform's Service may be left out of a dump, or name no namespace, as in Helm's output.
		isServer := func(o *cluster.Object) bool { return o.Kind == cluster.Services.Kind && o.Name == server.Name }
		lacksNamespace := slices.ContainsFunc(a.index.WithoutNamespace, isServer)
		mayExist := !owner.exists() && (lacksNamespace || !a.index.Has(cluster.Services)) || a.mayLack(webhook.Object)
		a.record(draft{rule: webhookServiceMissing, at: webhook.Place, warnOnly: mayExist},
			"%s calls Service %s/%s, which is not in the input", webhook, server.Namespace, server.Name)
	case service.Text("spec", "type") == "ExternalName":
	case servicePort(service, server.Port) == nil && (generated || service.Get("spec", "ports") != nil):
		a.report(webhookServiceMissing, webhook.Place,
			"%s calls port %s of %s, which has no such port", webhook, server.Port, service)
	case len(a.index.Backends(service)) == 0:
		a.record(draft{rule: webhookServiceMissing, at: webhook.Place, warnOnly: !generated},
			"%s calls %s, which selects no pod of the input", webhook, service)
	}
}

func (a *auditor) checkWebhookCertificate(webhook *admission.Webhook, owner tenant) {
	source, generated := webhook.Object.Annotation(injectCAFrom), webhook.Object.Set() != ""
	namespace, name, _ := strings.Cut(source, "/")
	certificate := a.index.Get(cluster.Certificates, namespace, name)
	switch {
	case source == "":
		if owner.exists() && !webhook.HasCABundle && !hasOtherInjector(webhook.Object) {
			a.record(draft{rule: secretCAInjection, at: webhook.Place, warnOnly: !generated},
				"%s has neither a caBundle nor an annotation that injects one", webhook)
		}
	case certificate == nil && webhook.Object.Annotation("service.beta.openshift.io/inject-cabundle") == "true":
		// OpenShift injects the CA, and cert-manager's annotation is left over from upstream.
	case namespace != webhook.Server.Namespace && (a.tenancy.of[namespace] != owner || certificate == nil):
		a.report(secretCAInjection, webhook.Place,
			"%s calls %s but trusts the CA of Certificate %s", webhook, webhook.Server.Host(), source)
	case certificate == nil:
		mayExist := !generated && !a.index.Has(cluster.Certificates) || a.mayLack(webhook.Object)
		a.record(draft{rule: secretCAInjection, at: webhook.Place, warnOnly: mayExist},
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
		a.report(secretCertificateName, certificate.At(certificate.Get("spec", "dnsNames")),
			"%s lacks the name %s, by which the API server calls %s", certificate, server.Host(), webhook)
	}
	service := a.index.Get(cluster.Services, server.Namespace, server.Name)
	if service == nil {
		return
	}
	secret := certificate.Text("spec", "secretName")
	for _, pod := range a.index.Backends(service) {
		if mounted := mountedSecrets(pod); !slices.Contains(mounted, secret) && !hasSecretArgument(pod, secret) {
			a.record(draft{rule: secretCAInjection, at: webhook.Place, warnOnly: len(mounted) == 0},
				"%s trusts the CA of %s, but %s do not mount its Secret %s", webhook, certificate, pod, secret)
		}
	}
}

// hasSecretArgument reports whether an argument names a Secret, which the program then reads from the API server.
func hasSecretArgument(pod cluster.Pod, secret string) bool {
	namesSecret := func(argument string) bool { return strings.HasSuffix("="+argument, "="+secret) }
	return slices.ContainsFunc(manifest.Items(pod.Spec, "containers"), func(container *yaml.Node) bool {
		return slices.ContainsFunc(manifest.Texts(container, "args"), namesSecret)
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
		if port := servicePort(service, webhook.Server.Port); port != nil {
			servers[service.Namespace] = append(servers[service.Namespace], webhookServer{service, port})
		}
	}
	return servers
}

// servicePort returns the entry of a Service's ports that has that number, or nil.
func servicePort(service *cluster.Object, number string) *yaml.Node {
	for _, port := range service.Items("spec", "ports") {
		if manifest.Text(port, "port") == number {
			return port
		}
	}
	return nil
}
