// Package certmanager builds cert-manager's objects. Its own Go types would bring in a cluster client.
package certmanager

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/kinds"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// Group is cert-manager's API group.
const Group = "cert-manager.io"

// CertificateSpec is the part of a Certificate's spec that tenantset sets.
type CertificateSpec struct {
	SecretName  string                   `json:"secretName"`
	CommonName  string                   `json:"commonName,omitempty"`
	DNSNames    []string                 `json:"dnsNames,omitempty"`
	IsCA        bool                     `json:"isCA,omitempty"`
	Duration    metav1.Duration          `json:"duration,omitzero"`
	RenewBefore metav1.Duration          `json:"renewBefore,omitzero"`
	Usages      []string                 `json:"usages,omitempty"`
	PrivateKey  PrivateKey               `json:"privateKey,omitzero"`
	IssuerRef   v1alpha1.IssuerReference `json:"issuerRef"`
}

// PrivateKey is how a Certificate's key is made.
type PrivateKey struct {
	Algorithm      string `json:"algorithm"`
	Size           int    `json:"size"`
	Encoding       string `json:"encoding"`
	RotationPolicy string `json:"rotationPolicy"`
}

type issuerSpec struct {
	SelfSigned *struct{} `json:"selfSigned,omitempty"`
	CA         struct {
		SecretName string `json:"secretName"`
	} `json:"ca,omitzero"`
}

// Certificate returns a Certificate.
func Certificate(meta metav1.ObjectMeta, spec CertificateSpec) *yaml.RNode {
	return kinds.CustomObject(Group+"/v1", "Certificate", meta, spec)
}

// SelfSignedIssuer returns an Issuer that signs each certificate with that certificate's own key.
func SelfSignedIssuer(meta metav1.ObjectMeta) *yaml.RNode {
	return kinds.CustomObject(Group+"/v1", "Issuer", meta, issuerSpec{SelfSigned: &struct{}{}})
}

// CAIssuer returns an Issuer that signs with the CA in a Secret.
func CAIssuer(meta metav1.ObjectMeta, secret string) *yaml.RNode {
	return caIssuer("Issuer", meta, secret)
}

// CAClusterIssuer returns a ClusterIssuer that signs with the CA in a Secret of cert-manager's own namespace.
func CAClusterIssuer(name, secret string) *yaml.RNode {
	return caIssuer("ClusterIssuer", metav1.ObjectMeta{Name: name}, secret)
}

func caIssuer(kind string, meta metav1.ObjectMeta, secret string) *yaml.RNode {
	var spec issuerSpec
	spec.CA.SecretName = secret
	return kinds.CustomObject(Group+"/v1", kind, meta, spec)
}

// LocalIssuer refers to an Issuer in the Certificate's own namespace.
func LocalIssuer(name string) v1alpha1.IssuerReference {
	return v1alpha1.IssuerReference{Name: name, Kind: "Issuer", Group: Group}
}
