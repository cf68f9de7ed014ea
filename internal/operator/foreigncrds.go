package operator

import (
	"slices"
	"strings"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/kinds"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

const ownsCRDsRemedy = "set ownsCRDs: false on this release, or list that CRD under drop; " +
	"set ownsCRDs: true only if this release's CRDs are the ones that the cluster should have"

// checkForeignCRDs finds a source's CRD that would replace the one which something else has installed.
// The API server then drops the fields that only the replaced CRD knew from every object of the kind.
func checkForeignCRDs(templates []*Template, shared []SharedObject) diag.Problems {
	var found diag.Collector
	for _, entry := range shared {
		release, name := entry.Owner.Release, nameOf(entry.Object)
		if kinds.Of(entry.Object) != "CustomResourceDefinition" || release.OwnsCRDs != nil {
			continue
		}
		at := release.At.Child("ownsCRDs")
		if platform := platformOwning(name); platform != "" {
			found.FailOnce(at, ownsCRDsRemedy,
				"%s brings the CRD %s, which would replace that of %s", release.Name, name, platform)
		}
		for _, template := range templates {
			other := template.Release
			if other.Install != v1alpha1.External || !slices.Contains(other.CustomResources, name) {
				continue
			}
			report := found.FailOnce
			if other.ProfileName == release.ProfileName {
				// Trying a newer version beside the cluster-wide one may need its CRDs.
				report = found.WarnOnce
			}
			report(at, ownsCRDsRemedy, "%s brings the CRD %s, which would replace that of the cluster-wide %s, "+
				"and objects would lose the fields that it lacks", release.Name, name, other.Name)
		}
	}
	return found.Problems
}

// platformOwning names the program whose CRD this is, among those that the output itself relies on.
func platformOwning(crd string) string {
	switch _, group, _ := strings.Cut(crd, "."); group {
	case "cert-manager.io", "acme.cert-manager.io":
		return "cert-manager"
	case "networking.istio.io", "security.istio.io":
		return "Istio"
	case "external-secrets.io":
		return "External Secrets"
	case "kustomize.toolkit.fluxcd.io", "source.toolkit.fluxcd.io":
		return "Flux"
	case "serving.knative.dev":
		return "Knative"
	}
	return ""
}
