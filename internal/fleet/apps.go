package fleet

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/placeholder"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// ResolvedApp is an app with its defaults and placeholders filled in.
type ResolvedApp struct {
	v1alpha1.App
	// Retired says that its namespace is, so that it must not sync.
	Retired bool
}

// HasApps reports whether any tenant has apps, even retired ones.
func (f *Fleet) HasApps() bool {
	return slices.ContainsFunc(f.Tenants, func(tenant *ResolvedTenant) bool { return len(tenant.Apps) > 0 })
}

// resolveApps follows resolveDelivery, since the GitOps tool decides what an app may be.
func (r *resolver) resolveApps() {
	delivery := r.fleet.Spec.Delivery
	for _, tenant := range r.fleet.Tenants {
		apps, at := nearestList(tenant.Layers, func(s *settings) []v1alpha1.App { return s.Apps })
		switch {
		case len(apps) == 0 || len(tenant.Namespaces) == 0:
			continue
		case delivery == nil:
			r.FailOnce(at.Child("apps"), "set argocd or flux in spec.delivery", "needs a GitOps tool to sync them")
			continue
		}
		names := r.newNames("app")
		for i, app := range apps {
			entry := at.Child("apps").Index(i)
			if names.claim(entry.Child("name"), app.Name) && r.fillApp(tenant, &app, entry) {
				r.checkRepository(&app, entry)
				retired := !slices.ContainsFunc(tenant.Namespaces, func(namespace *ResolvedNamespace) bool {
					return namespace.Name == app.Namespace && namespace.State != v1alpha1.Retired
				})
				tenant.Apps = append(tenant.Apps, ResolvedApp{app, retired})
			}
		}
	}
	if delivery != nil && r.fleet.HasApps() {
		r.warnOfUnconfinedApps(delivery)
	}
	if delivery != nil && delivery.ArgoCD != nil {
		r.resolveArgoAccount(delivery.ArgoCD, diag.Spec("delivery", "argocd", "serviceAccount"))
	}
}

// warnOfUnconfinedApps finds a delivery that was not prepared for the setting that holds apps to an admin's rights.
// The setting itself is in the cluster, so naming the units' ServiceAccount, which it requires, is the only sign of it.
func (r *resolver) warnOfUnconfinedApps(delivery *v1alpha1.Delivery) {
	const risk = "is not set, and a team's apps %s %s's own rights unless %s"
	if argo := delivery.ArgoCD; argo != nil && argo.ServiceAccount == "" {
		r.Warn(diag.Spec("delivery", "argocd", "serviceAccount"),
			"set it, then application.sync.impersonation.enabled in argocd-cm, as docs/how-to/apps.md describes",
			risk, "are applied with", "Argo CD", "its impersonation is on")
	}
	flux := delivery.Flux
	if flux == nil {
		return
	}
	if flux.ServiceAccountName == "" {
		r.Warn(diag.Spec("delivery", "flux", "serviceAccountName"),
			"set it, then give Flux the three flags that docs/how-to/apps.md lists",
			risk, "can get", "Flux", "it runs with --default-service-account")
	}
	if cmp.Or(flux.SourceRef.Namespace, flux.Namespace) != flux.Namespace {
		r.Warn(diag.Spec("delivery", "flux", "sourceRef", "namespace"), "keep the source in "+flux.Namespace,
			"apps need Flux's --no-cross-namespace-refs, under which the units cannot use this source")
	}
}

// fillApp chooses an app's namespace and fills its placeholders, and reports whether it could.
func (r *resolver) fillApp(tenant *ResolvedTenant, app *v1alpha1.App, at *diag.Path) (filled bool) {
	filled = true
	fill := func(field string, text *string, namespace string) {
		var err error
		if *text, err = tenant.Placeholders(namespace).Fill(*text); err != nil {
			r.Add(placeholder.ProblemAt(at.Child(field), err))
			filled = false
		}
	}
	own := tenant.NamespaceNames()
	if app.Namespace == "" && len(own) == 1 {
		app.Namespace = own[0]
	}
	given := app.Namespace != ""
	fill("namespace", &app.Namespace, "")
	if app.Namespace = cmp.Or(app.Namespace, tenant.Name); filled && !slices.Contains(own, app.Namespace) {
		if remedy := "use one of " + strings.Join(own, ", "); given {
			r.Fail(at.Child("namespace"), remedy, "%.80q is not a namespace of tenant %s", app.Namespace, tenant.Name)
		} else {
			r.Fail(at.Child("namespace"), remedy, "is required, since tenant %s has several namespaces", tenant.Name)
		}
		return false
	}
	fill("repoURL", &app.RepoURL, app.Namespace)
	fill("path", &app.Path, app.Namespace)
	fill("revision", &app.Revision, app.Namespace)
	return filled
}

var (
	gitURL = matching(`^(https?|ssh)://[^\s/{}*?\[\]\\#]+/[^\s{}*?\[\]\\#]+$`, "a repository's URL",
		"https://git.example.com/team.git or ssh://git@git.example.com/team.git")
	// scpAddress is Git's short form of an SSH address, which only Argo CD takes.
	scpAddress = regexp.MustCompile(`^\w[\w.-]*@[\w.-]+:[\w./~-]+$`)
)

func (r *resolver) checkRepository(app *v1alpha1.App, at *diag.Path) {
	byFlux := r.fleet.Spec.Delivery.Flux != nil
	if holdsCredentials(app.RepoURL) {
		r.Fail(at.Child("repoURL"), "remove them, and give the GitOps tool a Secret",
			"holds credentials, which would be committed to Git")
	} else if byFlux || !scpAddress.MatchString(app.RepoURL) {
		r.check(gitURL, at.Child("repoURL"), app.RepoURL)
	}
	app.Path = r.cleanFolder(at.Child("path"), cmp.Or(app.Path, "."))
	r.checkIfGiven(revision, at.Child("revision"), app.Revision)
	if !byFlux {
		app.Revision = cmp.Or(app.Revision, "HEAD")
		if app.SecretRef != nil {
			r.Fail(at.Child("secretRef"), "remove it, and declare the repository in Argo CD's namespace", "is only for Flux")
		}
		return
	}
	if app.Revision = cmp.Or(app.Revision, "main"); app.Revision == "HEAD" {
		r.Fail(at.Child("revision"), "name the branch", "Flux cannot follow HEAD")
	}
	if app.SecretRef != nil {
		r.check(objectName, at.Child("secretRef", "name"), app.SecretRef.Name)
	}
}

// holdsCredentials counts a user's name over HTTP, where it is often a token.
func holdsCredentials(address string) bool {
	parsed, err := url.Parse(address)
	if err != nil {
		return strings.Contains(address, "://") && strings.Contains(address, "@")
	}
	_, hasPassword := parsed.User.Password()
	return hasPassword || parsed.User != nil && parsed.Scheme != "ssh"
}

// resolveArgoAccount gives the units an identity once there are apps. Those need Argo CD's
// impersonation, under which it syncs no project that names none.
func (r *resolver) resolveArgoAccount(argo *v1alpha1.ArgoCD, at *diag.Path) {
	namespace, name, _ := strings.Cut(argo.ServiceAccount, ":")
	switch {
	case argo.ServiceAccount == "" && !r.fleet.HasApps():
	case argo.ServiceAccount == "" && (argo.Destination.Server == v1alpha1.LocalCluster ||
		argo.Destination.Name == "in-cluster"):
		argo.ServiceAccount = argo.Namespace + ":argocd-application-controller"
	case argo.ServiceAccount == "":
		argo.ServiceAccount = "kube-system:argocd-manager"
	case !dnsLabel.isValid(namespace) || !objectName.isValid(name):
		r.Fail(at, "write it like argocd:argocd-application-controller",
			"%.80q is not a namespace, a colon and a name", argo.ServiceAccount)
	case r.owners[namespace] != nil:
		r.Fail(at, "use a ServiceAccount outside the tenants' namespaces",
			"%s belongs to tenant %s, whose admins could then apply anything", namespace, r.owners[namespace].Name)
	}
}
