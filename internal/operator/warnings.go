package operator

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"tenantset.dev/tenantset/internal/diag"
)

// accepts reports whether the release has accepted a warning, by the name that says what exactly it is about.
func (c *compiler) accepts(name string) bool {
	c.warningNames.Insert(name)
	return slices.Contains(c.release.AcceptedWarnings, name)
}

// warnUnlessAccepted gives a warning that only a person can judge. The remedy ends with when to accept it.
func (c *compiler) warnUnlessAccepted(name string, at *diag.Path, remedy, format string, args ...any) {
	if !c.accepts(name) {
		c.Warn(at, remedy+" add "+quotedList(name)+" to acceptedWarnings", format, args...)
	}
}

func quotedList(names ...string) string { return `"` + strings.Join(names, `", "`) + `"` }

// review gives the warnings about the finished template.
func (c *compiler) review(template *Template) {
	c.warnOfWebhookWrites()
	c.warnOfLostRights()
	c.warnOfOldNamespaces()
	c.warnOfAllNamespaces()
	for _, name := range template.NeededSecrets {
		c.warnUnlessAccepted("needs Secret "+name, c.sourceAt(), "create it in each namespace, then",
			"%s needs the Secret %s, which its install does not make", c.release.Name, name)
	}
	builtin := len(c.release.Builtin.AcceptedWarnings)
	for i, name := range c.release.AcceptedWarnings[builtin:] {
		if !c.warningNames.Has(name) {
			c.Warn(c.release.At.Child("acceptedWarnings").Index(i),
				diag.Suggest(name, sets.List(c.warningNames), "remove the entry"), "%s has no warning %.80q", c.release.Name, name)
		}
	}
}

func (c *compiler) warnOfLostRights() {
	var rights, names []string
	for _, right := range sets.List(c.lostRights) {
		if name := "without " + right; !c.accepts(name) {
			rights, names = append(rights, right), append(names, name)
		}
	}
	if len(rights) > 0 && !c.release.Reviewed {
		c.Warn(c.sourceAt(), "read `tenantset describe`, name the reads that it needs in clusterReads, "+
			"and add the rest to acceptedWarnings: "+quotedList(names...),
			"%s runs without %s", c.release.Name, strings.Join(rights, ", "))
	}
}

// warnOfWebhookWrites is for an operator that expects to write its webhook configuration, and often exits if it cannot.
// A certificate from cert-manager does not stop it from trying. A built-in profile has turned that off.
func (c *compiler) warnOfWebhookWrites() {
	usesOwnInjector := c.servingSecretName == "" && len(webhookConfigurations(c.objects)) > 0
	if !c.writesWebhooks || usesOwnInjector || c.release.Builtin.Reviewed {
		return
	}
	for right := range c.lostRights {
		if strings.Contains(right, "webhookconfigurations") {
			c.lostRights.Delete(right)
		}
	}
	c.warnUnlessAccepted("writes webhook configurations", c.release.At.Child("webhookCertificate"),
		"turn the operator's own certificate and webhook management off with setFlags, setEnv or a patch, then",
		"%s expects to write its webhook configuration, which no copy may do, so it may never become ready", c.release.Name)
}
