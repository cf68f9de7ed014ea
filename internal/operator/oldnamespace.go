package operator

import (
	"regexp"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/kinds"
	"tenantset.dev/tenantset/internal/manifest"
)

// replaceOldNamespaces puts the placeholder wherever the structure shows that the old namespace is meant.
func (c *compiler) replaceOldNamespaces() {
	for _, object := range c.objects {
		if c.placement[object] != clusterScoped {
			manifest.SetText(object.YNode(), herePlaceholder, "metadata", "namespace")
		}
		manifest.Walk(object.YNode(), c.moveNamespaceFields)
		c.moveSettings(object)
		c.moveInjection(object)
		if kinds.Of(object) == "Certificate" {
			c.moveCertificateNames(object)
		}
		for _, rule := range manifest.Items(object.YNode(), "rules") {
			if slices.Equal(manifest.Texts(rule, "resources"), []string{"namespaces"}) {
				c.moveNames(manifest.Items(rule, "resourceNames"))
			}
		}
		for _, service := range calledServices(object) {
			manifest.SetText(service, namespacePlaceholder, "namespace")
		}
	}
	for _, service := range ofKind(c.objects, "Service") {
		for _, namespace := range c.oldNamespaces {
			c.replaceHost(nameOf(service)+"."+namespace, nameOf(service)+"."+namespacePlaceholder)
		}
	}
}

func namesNamespace(name string) bool {
	return strings.Contains(strings.ToLower(name), "namespace") || name == "matchNames"
}

// moveNamespaceFields moves a field that says it holds namespaces and holds the old one.
func (c *compiler) moveNamespaceFields(node *yaml.Node) {
	for key, value := range manifest.Fields(node) {
		if namesNamespace(key) {
			c.moveNames(append(slices.Clone(manifest.Items(value)), value))
		}
	}
}

func (c *compiler) moveNames(names []*yaml.Node) {
	for _, name := range names {
		if slices.Contains(c.oldNamespaces, name.Value) {
			*name = *manifest.String(namespacePlaceholder)
		}
	}
}

// moveSettings moves a flag or variable that is named for a namespace, or holds "namespace/name" of an
// install's object.
func (c *compiler) moveSettings(object *yaml.RNode) {
	for _, setting := range allSettings(object) {
		namespace, name, hasName := strings.Cut(setting.value(), "/")
		switch {
		case !slices.Contains(c.oldNamespaces, namespace):
		case !hasName && namesNamespace(setting.name):
			setting.set(namespacePlaceholder)
		case hasName && !namesImage(setting.name) && c.makes(name):
			setting.set(namespacePlaceholder + "/" + name)
		}
	}
}

func (c *compiler) makes(name string) bool {
	return slices.ContainsFunc(madeNames(c.objects), func(made ref) bool { return made.name == name })
}

func (c *compiler) moveInjection(object *yaml.RNode) {
	for _, annotation := range []string{injectFromCertificate, injectFromSecret} {
		if _, name, found := strings.Cut(manifest.Annotation(object, annotation), "/"); found {
			manifest.PutAnnotation(object, annotation, namespacePlaceholder+"/"+name)
		}
	}
}

// moveCertificateNames moves "x.namespace.svc", also where x is no Service of the install's.
func (c *compiler) moveCertificateNames(certificate *yaml.RNode) {
	spec := manifest.Get(certificate.YNode(), "spec")
	for _, name := range append(slices.Clone(manifest.Items(spec, "dnsNames")), manifest.Get(spec, "commonName")) {
		labels := strings.Split(manifest.Text(name), ".")
		at := slices.Index(labels, "svc") - 1
		if at < 0 && len(labels) == 2 {
			at = 1
		}
		if at > 0 && slices.Contains(c.oldNamespaces, labels[at]) {
			labels[at] = namespacePlaceholder
			name.Value = strings.Join(labels, ".")
		}
	}
	dropLongCommonName(certificate)
}

// replaceHost rewrites a Service's "name.namespace" where it stands as a whole host name.
func (c *compiler) replaceHost(old, replacement string) {
	host := regexp.MustCompile(`(^|[^\w-])` + regexp.QuoteMeta(old) + `(\.svc\b|[^\w.-]|$)`)
	template := "${1}" + strings.ReplaceAll(replacement, "$", "$$") + "${2}"
	for _, object := range c.objects {
		manifest.Walk(object.YNode(), func(node *yaml.Node) {
			if strings.Contains(node.Value, old) {
				node.Value = host.ReplaceAllString(node.Value, template)
			}
		})
	}
}

// findOldNamespaces works out where upstream meant the operator to run. Many
// installs say so only in a binding's subjects or a webhook's Service.
func (c *compiler) findOldNamespaces() {
	note := func(namespace string) {
		if namespace != "" && namespace != namespacePlaceholder && !slices.Contains(c.oldNamespaces, namespace) {
			c.oldNamespaces = append(c.oldNamespaces, namespace)
		}
	}
	for _, object := range c.objects {
		if kinds.PodSpec(object) != nil {
			note(manifest.IDOf(object).Namespace)
		}
		for _, subject := range manifest.Items(object.YNode(), "subjects") {
			var decoded rbacv1.Subject
			_ = manifest.Decode(subject, &decoded) // scopeRBAC reports a malformed one
			account := asServiceAccount(decoded)
			if account.Kind == rbacv1.ServiceAccountKind && c.hasServiceAccount(account.Namespace, account.Name) {
				note(account.Namespace)
			}
		}
		for _, service := range calledServices(object) {
			if find(c.objects, ref{"Service", manifest.Text(service, "name")}) != nil {
				note(manifest.Text(service, "namespace"))
			}
		}
	}
	if len(c.oldNamespaces) == 0 {
		for _, object := range ofKind(c.objects, "Namespace") {
			note(nameOf(object))
		}
	}
}

// hasServiceAccount reports whether the install makes a ServiceAccount or runs
// a pod as it. An object with no namespace may be meant for any.
func (c *compiler) hasServiceAccount(namespace, name string) bool {
	return slices.ContainsFunc(c.objects, func(object *yaml.RNode) bool {
		declared := manifest.IDOf(object).Namespace
		return (declared == "" || declared == namespace) &&
			(refOf(object) == ref{"ServiceAccount", name} || serviceAccountOf(object) == name)
	})
}

func (c *compiler) isOldNamespace(namespace string) bool {
	return namespace == "" || namespace == namespacePlaceholder || slices.Contains(c.oldNamespaces, namespace)
}
