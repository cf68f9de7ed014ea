package operator

import (
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/fleet"
	"tenantset.dev/tenantset/internal/kinds"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// namesObject matches the flags and variables whose value may be an object's name.
var namesObject = regexp.MustCompile(`(?i)secret|config.?map|service|svc|deployment`)

// rename gives objects the names that they have in a copy. A name never depends
// on what else a tenant runs, so adding an operator renames nothing of another's.
func (c *compiler) rename() {
	for _, made := range madeNames(c.objects) {
		if name := c.nameInCopy(made); name != made.name {
			c.renamed[made] = name
		}
	}
	for _, service := range ofKind(c.objects, "Service") {
		if name, renamed := c.renamed[refOf(service)]; renamed {
			c.replaceHost(nameOf(service)+"."+namespacePlaceholder, name+"."+namespacePlaceholder)
		}
	}
	for _, object := range c.objects {
		c.renameReferences(object)
		if name, renamed := c.renamed[refOf(object)]; renamed {
			setName(object, name)
			c.recordPart(object, "its name", Copied, "becomes "+name)
		}
	}
}

func (c *compiler) nameInCopy(made ref) string {
	release, name := c.release, made.name
	if isCommon(release, made) || release.RuntimeKind != nil && made.kind == release.RuntimeKind.Kind {
		return name
	}
	stem, _, _ := strings.Cut(release.ProfileName, "-")
	if release.NamePrefix != "" {
		name = release.NamePrefix + name
	} else if c.isCertificatePart(made) && !strings.Contains(name, stem) {
		// Scaffolding calls every operator's "serving-cert" and "webhook-server-cert".
		name = release.ProfileName + "-" + name
	}
	if release.InstanceID != "" {
		name += "-" + release.InstanceID
	}
	if name == made.name {
		return name
	}
	return manifest.TruncateWithHash(name, manifest.MaxLabelLength)
}

// isCommon reports whether all copies of an operator in one namespace use the one object.
func isCommon(release *fleet.Release, object ref) bool {
	names := func(entry v1alpha1.ObjectReference) bool { return object == ref{entry.Kind, entry.Name} }
	return release.Instances != nil && slices.ContainsFunc(release.Instances.Common, names)
}

// isCertificatePart reports whether an object is cert-manager's, and named only in references that rename follows.
func (c *compiler) isCertificatePart(made ref) bool {
	if made.kind != "Secret" {
		return made.kind == "Certificate" || made.kind == "Issuer"
	}
	fixed := c.release.WebhookCertificate
	if fixed != nil && fixed.SecretName == made.name || c.servingSecretName == made.name || find(c.objects, made) != nil {
		return false
	}
	followed := false
	for _, object := range c.objects {
		if kinds.Of(object) != "Certificate" && kinds.Of(object) != "Role" {
			eachReference(object, func(use reference) { followed = followed || use.ref() == made })
		}
	}
	return followed
}

func (c *compiler) renameReferences(object *yaml.RNode) {
	eachReference(object, func(use reference) {
		if name, renamed := c.renamed[use.ref()]; renamed {
			*use.name = *manifest.String(name)
		}
	})
	for annotation, kind := range map[string]string{injectFromCertificate: "Certificate", injectFromSecret: "Secret"} {
		_, old, _ := strings.Cut(manifest.Annotation(object, annotation), "/")
		if name, renamed := c.renamed[ref{kind, old}]; renamed {
			manifest.PutAnnotation(object, annotation, namespacePlaceholder+"/"+name)
		}
	}
	for _, setting := range allSettings(object) {
		old, qualified := strings.CutPrefix(setting.value(), namespacePlaceholder+"/")
		if !qualified && !namesObject.MatchString(setting.name) {
			continue
		}
		for _, kind := range []string{"Secret", "ConfigMap", "Service", "ServiceAccount", "Deployment"} {
			if name, renamed := c.renamed[ref{kind, old}]; renamed {
				setting.set(strings.TrimSuffix(setting.value(), old) + name)
				break
			}
		}
	}
}

// checkNames refuses two objects that became one, as when an install had two namespaces.
func (c *compiler) checkNames() {
	for _, objects := range [][]*yaml.RNode{c.objects, c.shared} {
		first := map[manifest.ID]*yaml.RNode{}
		for _, object := range objects {
			id := manifest.IDOf(object)
			if other, taken := first[id]; taken {
				c.refuse(object, "would have the same name as "+c.describe(other), "remove one of them from the source")
			}
			first[id] = object
		}
	}
}
