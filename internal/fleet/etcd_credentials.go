package fleet

import (
	"cmp"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/validation"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// The placeholders in references to secrets.
const (
	namespacePlaceholder = "$(NAMESPACE)"
	rotationPlaceholder  = "$(ROTATION)"
)

// EtcdSecretName is the Secret that ModelMesh reads. The names of a dedicated etcd's objects begin with it.
const EtcdSecretName = manifest.EtcdSecretName

func (r *resolver) resolveEtcdCredentials(cluster *v1alpha1.EtcdCluster, clusterPath *diag.Path) {
	credentials, path := cmp.Or(cluster.Credentials, &v1alpha1.EtcdCredentials{}), clusterPath.Child("credentials")
	count := countSet(credentials.CertManager != nil, credentials.ExternalSecret != nil, credentials.ExistingSecret != nil)
	switch {
	case count != 1:
		r.Fail(path, "set exactly one of certManager, externalSecret and existingSecret", "has %d sources", count)
		return
	case credentials.CertManager != nil:
		r.resolveCertManager(cluster, path.Child("certManager"))
	case credentials.ExternalSecret != nil:
		r.resolveExternalSecret(cluster, path.Child("externalSecret"))
	default:
		r.forbid(clusterPath,
			"with existingSecret, which brings its own CA", map[string]bool{"caBundle": cluster.CABundle != ""})
		r.resolveExistingSecret(cluster, path.Child("existingSecret"))
	}
	if len(cluster.Endpoints) == 0 || !strings.HasPrefix(cluster.Endpoints[0], "http://") {
		return
	}
	external := cmp.Or(credentials.ExternalSecret, &v1alpha1.ExternalSecretCredentials{})
	usesTLS := credentials.CertManager != nil || external.Certificate != nil ||
		external.CA != nil || cluster.CABundle != "" || cluster.ServerName != ""
	if usesTLS || cluster.HasJobs() && !credentials.ByPassword() {
		r.Fail(clusterPath.Child("endpoints"),
			"use https, or log in by password and leave out all certificates", "are http, where certificates cannot be used")
	} else {
		r.Warn(clusterPath.Child("endpoints"), "use https",
			"are http, so passwords and model records cross the network in the clear")
	}
}

func defaultCertManager() *v1alpha1.ServiceAccountReference {
	return &v1alpha1.ServiceAccountReference{Namespace: "cert-manager", Name: "cert-manager"}
}

func (r *resolver) resolveCertManager(cluster *v1alpha1.EtcdCluster, path *diag.Path) {
	given := cluster.Credentials.CertManager
	issuer, issuerPath := &given.IssuerRef, path.Child("issuerRef")
	issuer.Kind, issuer.Group = cmp.Or(issuer.Kind, "ClusterIssuer"), cmp.Or(issuer.Group, "cert-manager.io")
	r.check(objectName, issuerPath.Child("name"), issuer.Name)
	r.check(objectName, issuerPath.Child("group"), issuer.Group)
	r.check(kindName, issuerPath.Child("kind"), issuer.Kind)
	if issuer.Kind == "Issuer" {
		r.Fail(issuerPath.Child("kind"), "use a ClusterIssuer",
			"an Issuer would put etcd's CA key where the tenant can read it")
	}
	if strings.HasPrefix(issuer.Name, EtcdSecretName+"-") || strings.Contains(issuer.Name, "selfsigned") {
		r.Fail(issuerPath.Child("name"), "give the issuer a name of its own, such as etcd-clients",
			"the admission policy for this issuer would restrict every issuer named %s, including tenants' own", issuer.Name)
	}
	given.ServiceAccount = cmp.Or(given.ServiceAccount, defaultCertManager())
	r.check(dnsLabel, path.Child("serviceAccount", "namespace"), given.ServiceAccount.Namespace)
	r.check(objectName, path.Child("serviceAccount", "name"), given.ServiceAccount.Name)
	for i, namespace := range given.ExemptNamespaces {
		r.check(dnsLabel, path.Child("exemptNamespaces").Index(i), namespace)
	}
	r.resolveStoredPassword(cluster, given.Password, nil, path.Child("password"))
}

func (r *resolver) resolveExternalSecret(cluster *v1alpha1.EtcdCluster, path *diag.Path) {
	given := cluster.Credentials.ExternalSecret
	given.RefreshInterval = cmp.Or(given.RefreshInterval, "1h")
	r.checkDuration(path.Child("refreshInterval"), given.RefreshInterval, time.Second)
	r.resolveStore(given.SecretStoreRef, path.Child("secretStoreRef"))
	if (given.Certificate == nil) != (given.PrivateKey == nil) {
		r.Fail(path, "give both or neither", "certificate and privateKey go together")
	} else if given.Certificate == nil && given.Password == nil {
		r.Fail(path, "give certificate and privateKey, or password, or all three",
			"has neither a certificate nor a password to log in with")
	}
	if given.CA != nil && cluster.CABundle != "" {
		r.Fail(path.Child("ca"), "keep one of them", "is given beside caBundle")
	}
	r.resolveStoredValue(given.CA, given.SecretStoreRef, path.Child("ca"))
	r.resolveStoredValue(given.Certificate, given.SecretStoreRef, path.Child("certificate"))
	r.resolveStoredValue(given.PrivateKey, given.SecretStoreRef, path.Child("privateKey"))
	r.resolveStoredPassword(cluster, given.Password, given.SecretStoreRef, path.Child("password"))
	if given.Password == nil && given.PrivateKey != nil {
		r.checkIdentity(cluster, given.PrivateKey, path.Child("privateKey"))
	}
}

func (r *resolver) resolveStore(store *v1alpha1.SecretStoreReference, path *diag.Path) {
	if store != nil {
		store.Kind = cmp.Or(store.Kind, "SecretStore")
		r.check(objectName, path.Child("name"), store.Name)
	}
}

// resolveStoredValue leaves the value with a store of its own.
func (r *resolver) resolveStoredValue(
	value *v1alpha1.StoredValue, common *v1alpha1.SecretStoreReference, path *diag.Path,
) {
	if value == nil {
		return
	}
	r.resolveStore(value.SecretStoreRef, path.Child("secretStoreRef"))
	if value.SecretStoreRef = cmp.Or(value.SecretStoreRef, common); value.SecretStoreRef == nil {
		r.Fail(path.Child("secretStoreRef"), "name the store that holds the value", "is required")
	}
	if value.Key == "" {
		r.Fail(path.Child("key"), "write it like etcd/"+namespacePlaceholder, "is empty")
	}
	for name, text := range sortedEntries(map[string]string{"key": value.Key, "property": value.Property}) {
		if rest := expand(text, "a", 0); strings.Contains(rest, "$(") || strings.ContainsAny(rest, "{}") {
			r.Fail(path.Child(name), "use "+namespacePlaceholder+" or "+rotationPlaceholder,
				"%.80q has an unknown placeholder", text)
		}
	}
}

func (r *resolver) resolveStoredPassword(
	cluster *v1alpha1.EtcdCluster, password *v1alpha1.StoredPassword,
	common *v1alpha1.SecretStoreReference, path *diag.Path,
) {
	if password == nil {
		return
	}
	r.resolveStoredValue(&password.StoredValue, common, path)
	r.resolveStore(password.AdminSecretStoreRef, path.Child("adminSecretStoreRef"))
	password.AdminSecretStoreRef = cmp.Or(password.AdminSecretStoreRef, password.SecretStoreRef)
	r.checkIdentity(cluster, &password.StoredValue, path)
}

// checkIdentity checks the value that lets its holder be a tenant.
func (r *resolver) checkIdentity(cluster *v1alpha1.EtcdCluster, value *v1alpha1.StoredValue, path *diag.Path) {
	r.checkPerNamespace(cluster, value.Key+" "+value.Property, path.Child("key"))
	if store := value.SecretStoreRef; store != nil && store.Kind == "ClusterSecretStore" {
		r.Warn(path, "use a SecretStore in each namespace that reaches only that namespace's entries",
			"comes from a ClusterSecretStore, "+
				"through which any tenant that can create an ExternalSecret can read its neighbours'")
	}
}

func (r *resolver) checkPerNamespace(cluster *v1alpha1.EtcdCluster, reference string, path *diag.Path) {
	if cluster.HasJobs() && !strings.Contains(reference, namespacePlaceholder) {
		r.Fail(path, "put "+namespacePlaceholder+" in it",
			"is the same for every namespace, so each could log in as its neighbours")
	}
}

func (r *resolver) resolveExistingSecret(cluster *v1alpha1.EtcdCluster, path *diag.Path) {
	reference := cluster.Credentials.ExistingSecret.PasswordSecretRef
	if reference == nil {
		return
	}
	r.forbid(path, "with users: External", map[string]bool{"passwordSecretRef": !cluster.HasJobs()})
	path = path.Child("passwordSecretRef")
	reference.Key = cmp.Or(reference.Key, "password")
	longest := strings.Repeat("n", validation.DNS1123LabelMaxLength)
	if !objectName.isValid(expand(reference.Name, longest, 99999)) {
		r.Fail(path.Child("name"), "write it like etcd-"+namespacePlaceholder,
			"%.80q does not give a valid object name", reference.Name)
	}
	if len(validation.IsConfigMapKey(expand(reference.Key, longest, 99999))) > 0 {
		r.Fail(path.Child("key"), "use letters, digits, '-', '_' and '.'", "%.80q does not give a valid key", reference.Key)
	}
	r.checkPerNamespace(cluster, reference.Name+" "+reference.Key, path.Child("name"))
}
