package testenv

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"testing"
	"time"
)

const lifetime = 24 * time.Hour

// CA is a certificate authority that lives in memory.
type CA struct {
	// PEM is its own certificate, a Secret's ca.crt.
	PEM []byte

	certificate *x509.Certificate
	key         *ecdsa.PrivateKey
}

// KeyPair is a Secret's tls.crt and tls.key, the key in PKCS #8.
type KeyPair struct {
	CertPEM, KeyPEM []byte
}

// NewCA makes a self-signed authority.
func NewCA(t testing.TB, name string) *CA {
	t.Helper()
	ca := &CA{key: newKey(t), certificate: &x509.Certificate{
		Subject: pkix.Name{CommonName: name}, IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign,
		NotAfter: time.Now().Add(lifetime),
	}}
	ca.PEM = ca.sign(t, ca.certificate, ca.key)
	return ca
}

// Issue makes a certificate that serves a client and a server. Each host is a DNS name or an IP address.
func (ca *CA) Issue(t testing.TB, commonName string, hosts ...string) KeyPair {
	t.Helper()
	return ca.IssueUntil(t, time.Now().Add(lifetime), commonName, hosts...)
}

// IssueUntil is Issue with an expiry, which may have passed.
func (ca *CA) IssueUntil(t testing.TB, expiry time.Time, commonName string, hosts ...string) KeyPair {
	t.Helper()
	template := &x509.Certificate{
		NotAfter:    expiry,
		Subject:     pkix.Name{CommonName: commonName},
		KeyUsage:    x509.KeyUsageDigitalSignature,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth, x509.ExtKeyUsageClientAuth},
	}
	for _, host := range hosts {
		if ip := net.ParseIP(host); ip != nil {
			template.IPAddresses = append(template.IPAddresses, ip)
		} else {
			template.DNSNames = append(template.DNSNames, host)
		}
	}
	return ca.issue(t, template)
}

// IssueUser makes the client certificate by which kube-apiserver knows a user and their groups.
func (ca *CA) IssueUser(t testing.TB, name string, groups ...string) KeyPair {
	t.Helper()
	return ca.issue(t, &x509.Certificate{
		NotAfter:    time.Now().Add(lifetime),
		Subject:     pkix.Name{CommonName: name, Organization: groups},
		KeyUsage:    x509.KeyUsageDigitalSignature,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth},
	})
}

func (ca *CA) issue(t testing.TB, template *x509.Certificate) KeyPair {
	t.Helper()
	key := newKey(t)
	der, err := x509.MarshalPKCS8PrivateKey(key)
	Must(t, err)
	return KeyPair{
		CertPEM: ca.sign(t, template, key), KeyPEM: pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der}),
	}
}

// TLS returns the pair as crypto/tls wants it.
func (p KeyPair) TLS(t testing.TB) tls.Certificate {
	t.Helper()
	certificate, err := tls.X509KeyPair(p.CertPEM, p.KeyPEM)
	Must(t, err)
	return certificate
}

func (ca *CA) sign(t testing.TB, template *x509.Certificate, key *ecdsa.PrivateKey) []byte {
	t.Helper()
	template.NotBefore = time.Now().Add(-lifetime)
	der, err := x509.CreateCertificate(rand.Reader, template, ca.certificate, key.Public(), ca.key)
	Must(t, err)
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})
}

func newKey(t testing.TB) *ecdsa.PrivateKey {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	Must(t, err)
	return key
}

// Must ends the test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
