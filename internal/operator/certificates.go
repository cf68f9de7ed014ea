package operator

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/certmanager"
	"tenantset.dev/tenantset/internal/kinds"
	"tenantset.dev/tenantset/internal/manifest"
)

// The annotations by which cert-manager fills a webhook's caBundle. Each holds "namespace/name".
const (
	injectFromCertificate = "cert-manager.io/inject-ca-from"
	injectFromSecret      = "cert-manager.io/inject-ca-from-secret"
)

// servingCertificateLife is long because an operator that expects to make its
// own certificate may read it only when it starts.
const servingCertificateLife = 10 * 365 * 24 * time.Hour

// provideCertificate makes sure that something will fill every webhook's caBundle.
// Many operators write it themselves, and no copy has the right to.
func (c *compiler) provideCertificate() {
	name, secret := c.release.ProfileName+"-webhook", ""
	hosts := sets.New[string]()
	for _, configuration := range webhookConfigurations(c.objects) {
		services := c.webhookServices(configuration)
		if len(services) == 0 || c.hasInjector(configuration) {
			continue
		}
		if own := c.ownCertificateFor(services[0]); own != nil && !c.writesWebhooks {
			manifest.PutAnnotation(configuration, injectFromCertificate, namespacePlaceholder+"/"+nameOf(own))
			continue
		}
		if secret == "" {
			secret = c.servingSecret(configuration, services[0])
		}
		if secret == "" {
			continue
		}
		manifest.PutAnnotation(configuration, injectFromCertificate, namespacePlaceholder+"/"+name)
		for _, service := range services {
			hosts.Insert(service+"."+namespacePlaceholder+".svc", service+"."+namespacePlaceholder+".svc.cluster.local")
		}
	}
	if len(hosts) == 0 {
		return
	}
	if own := find(c.objects, ref{"Secret", secret}); own != nil {
		c.drop(own, "cert-manager makes it")
	}
	const reason = "nothing else gives the webhook a certificate for the copy's namespace"
	c.servingSecretName = secret
	c.add(certmanager.SelfSignedIssuer(metav1.ObjectMeta{Name: name}), reason)
	c.add(certmanager.Certificate(metav1.ObjectMeta{Name: name}, certmanager.CertificateSpec{
		SecretName: secret, DNSNames: sets.List(hosts),
		Duration: metav1.Duration{Duration: servingCertificateLife}, IssuerRef: certmanager.LocalIssuer(name),
	}), reason)
}

var namesCertificate = regexp.MustCompile(`(?i)cert|tls`)

// servingSecret names the Secret for a webhook's certificate, or reports why there is none.
func (c *compiler) servingSecret(configuration *yaml.RNode, service string) string {
	if fixed := c.release.WebhookCertificate; fixed != nil {
		return fixed.SecretName
	}
	if c.writesWebhooks {
		c.refuse(configuration,
			"gets its CA from the operator, which would need to write webhook configurations for the whole cluster",
			"set webhookCertificate and turn the operator's own certificate handling off, or list the object under drop")
		return ""
	}
	// The operator cannot be making its own, so it reads one from a Secret that a chart or a person fills.
	called := find(c.objects, ref{"Service", service})
	var mounted []string
	for _, object := range c.objects {
		for _, volume := range manifest.Items(kinds.PodSpec(object), "volumes") {
			secret := manifest.Text(volume, "secret", "secretName")
			if secret != "" && serviceSelects(called, object) &&
				namesCertificate.MatchString(secret+" "+manifest.Text(volume, "name")) {
				mounted = append(mounted, secret)
			}
		}
	}
	path := c.release.At.Child("webhookCertificate")
	if mounted = slices.Compact(mounted); len(mounted) == 1 && !c.certificateMakes(mounted[0]) {
		c.Warn(path,
			"if the operator reads tls.crt and tls.key there, say so with webhookCertificate: {secretName: "+mounted[0]+"}",
			"%s has no certificate for a tenant's namespace, so cert-manager will put one into the Secret %s",
			c.describe(configuration), mounted[0])
		return mounted[0]
	}
	c.Warn(path, "name the Secret that the operator serves it from, or list the object under drop",
		"nothing in the install fills the caBundle of %s, so the API server could not call it", c.describe(configuration))
	return ""
}

// ownCertificateFor returns the install's Certificate for a Service, or nil.
func (c *compiler) ownCertificateFor(service string) *yaml.RNode {
	namesService := func(host string) bool { return strings.HasPrefix(host, service+".") }
	for _, certificate := range ofKind(c.objects, "Certificate") {
		if slices.ContainsFunc(manifest.Texts(certificate.YNode(), "spec", "dnsNames"), namesService) {
			return certificate
		}
	}
	return nil
}

func (c *compiler) certificateMakes(secret string) bool {
	return slices.ContainsFunc(ofKind(c.objects, "Certificate"), func(certificate *yaml.RNode) bool {
		return manifest.Text(certificate.YNode(), "spec", "secretName") == secret
	})
}

// grantsWebhookWrites reports whether a rule lets an operator put its own CA into a webhook configuration.
func grantsWebhookWrites(rule rbacv1.PolicyRule) bool {
	rule.APIGroups = []string{rbacv1.APIGroupAll}
	return slices.ContainsFunc(rule.Resources, func(resource string) bool {
		return strings.HasSuffix(resource, "webhookconfigurations") && kinds.Grants(rule, "", resource, "update", "patch")
	})
}

func (c *compiler) webhookServices(configuration *yaml.RNode) []string {
	var services []string
	for _, service := range calledServices(configuration) {
		if name := manifest.Text(service, "name"); find(c.objects, ref{"Service", name}) != nil {
			services = append(services, name)
		} else {
			c.refuse(configuration, "calls the Service "+name+", which the install does not have",
				"add the Service under objects, or list the configuration under drop")
		}
	}
	return services
}

func (c *compiler) hasInjector(configuration *yaml.RNode) bool {
	_, certificate, _ := strings.Cut(manifest.Annotation(configuration, injectFromCertificate), "/")
	_, secret, _ := strings.Cut(manifest.Annotation(configuration, injectFromSecret), "/")
	return find(c.objects, ref{"Certificate", certificate}) != nil ||
		slices.Contains(madeNames(c.objects), ref{"Secret", secret}) ||
		manifest.Annotation(configuration, "service.beta.openshift.io/inject-cabundle") == "true"
}

// dropLongCommonName removes a common name that holds the namespace. It may have
// only 64 bytes, and clients go by the DNS names.
func dropLongCommonName(certificate *yaml.RNode) {
	spec := manifest.Get(certificate.YNode(), "spec")
	name := manifest.Text(spec, "commonName")
	if !strings.Contains(name, namespacePlaceholder) {
		return
	}
	manifest.Delete(spec, "commonName")
	if !slices.Contains(manifest.Texts(spec, "dnsNames"), name) {
		manifest.Add(spec, []*yaml.Node{manifest.String(name)}, "dnsNames")
	}
}

// completeCertificates fills in the two fields whose absence cert-manager warns of.
func (c *compiler) completeCertificates() {
	for _, certificate := range ofKind(c.objects, "Certificate") {
		spec := manifest.Get(certificate.YNode(), "spec")
		if spec == nil || manifest.IDOf(certificate).Group != certmanager.Group {
			continue
		}
		// A self-signed certificate's subject is also its issuer, which RFC 5280 forbids to be empty.
		if c.isSelfSigned(spec) && !hasSubject(spec) {
			manifest.SetText(spec, operatorName(c.release), "commonName")
		}
		// This is the default from cert-manager 1.18, and some releases warn at each apply that it has changed.
		if manifest.Text(spec, "privateKey", "rotationPolicy") == "" {
			manifest.SetText(spec, "Always", "privateKey", "rotationPolicy")
		}
	}
}

func (c *compiler) isSelfSigned(spec *yaml.Node) bool {
	named := manifest.Get(spec, "issuerRef")
	kind := cmp.Or(manifest.Text(named, "kind"), "Issuer")
	issuer := find(slices.Concat(c.objects, c.shared), ref{kind, manifest.Text(named, "name")})
	return issuer != nil && manifest.Get(issuer.YNode(), "spec", "selfSigned") != nil
}

func hasSubject(spec *yaml.Node) bool {
	return len(manifest.TextMap(spec, "subject")) > 0 ||
		manifest.Text(spec, "commonName") != "" || manifest.Text(spec, "literalSubject") != ""
}
