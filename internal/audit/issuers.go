package audit

import (
	"strings"

	"tenantset.dev/tenantset/internal/audit/cluster"
	"tenantset.dev/tenantset/internal/manifest"
)

func clusterIssuerOf(certificate *cluster.Object) string {
	if certificate.Text("spec", "issuerRef", "kind") != "ClusterIssuer" {
		return ""
	}
	return certificate.Text("spec", "issuerRef", "name")
}

func isCA(certificate *cluster.Object) bool {
	return cluster.IsTrue(certificate.Text("spec", "isCA"))
}

// checkIssuers asks who else could get a certificate from the issuer that a shared etcd trusts.
func (a *auditor) checkIssuers(connections []*connection) {
	first := map[string]*cluster.Object{}
	for _, c := range connections {
		certificate := c.secret.certificate
		if certificate == nil || c.CertificateFile == "" || !a.tenancy.has(certificate.Namespace) || a.isPrivate(c) {
			continue
		}
		issuer := clusterIssuerOf(certificate)
		switch other := first[issuer]; {
		case issuer == "":
			a.report(etcdUnguardedIssuer, certificate.At(nil),
				"%s gets its identity on a shared etcd from an issuer in the tenant's own namespace, "+
					"which will sign the common name root as well", certificate)
		case other == nil:
			first[issuer] = certificate
			if flaw, minor := a.guardFlaw(issuer); flaw != "" {
				a.record(draft{rule: etcdUnguardedIssuer, at: certificate.At(nil), warnOnly: minor},
					"a tenant may have ClusterIssuer %s, which etcd trusts, sign what is not its own: %s", issuer, flaw)
			}
		case other.Set() != certificate.Set():
			a.record(draft{rule: collisionIssuer, at: other.At(nil), variant: certificate.Set()},
				"%s of set %q and %s of set %q both use ClusterIssuer %s, whose guard and names can serve only one",
				other, other.Set(), certificate, certificate.Set(), issuer)
		}
	}
	a.checkIssuersByName(first)
}

// checkIssuersByName judges the issuers that only a name ties to etcd, since the
// Secret with the connection is often kept out of the files.
func (a *auditor) checkIssuersByName(judged map[string]*cluster.Object) {
	judge := func(issuer string, at *cluster.Object, warnOnly bool) {
		if issuer == "" || judged[issuer] != nil {
			return
		}
		judged[issuer] = at
		if flaw, minor := a.guardFlaw(issuer); flaw != "" {
			a.record(draft{rule: etcdUnguardedIssuer, at: at.At(nil), warnOnly: warnOnly || minor},
				"a tenant may have ClusterIssuer %s, which by the names in %s is etcd's, sign what is not its own: %s",
				issuer, at, flaw)
		}
	}
	for _, certificate := range a.index.Of(cluster.Certificates) {
		spec, issuer := certificate.Get("spec"), clusterIssuerOf(certificate)
		// A server's certificate has host names, and a CA's signs others.
		isClient := manifest.Get(spec, "dnsNames") == nil && !isCA(certificate)
		namesEtcd := strings.Contains(issuer+" "+manifest.Text(spec, "secretName"), "etcd")
		if isClient && namesEtcd && a.tenancy.has(certificate.Namespace) {
			judge(issuer, certificate, false)
		}
	}
	for _, issuer := range a.index.Of(cluster.ClusterIssuers) {
		if strings.Contains(issuer.Name, "etcd") && issuer.Get("spec", "selfSigned") == nil {
			judge(issuer.Name, issuer, true) // it may sign only servers' certificates
		}
	}
}
