// Package certmanager builds cert-manager's objects. Its own Go types would bring in a cluster client.
package certmanager

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/manifest"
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
	Duration    *metav1.Duration         `json:"duration,omitempty"`
	RenewBefore *metav1.Duration         `json:"renewBefore,omitempty"`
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
	CA         *caIssuer `json:"ca,omitempty"`
}

type caIssuer struct {
	SecretName string `json:"secretName"`
}

// Certificate returns a Certificate.
func Certificate(meta metav1.ObjectMeta, spec CertificateSpec) *yaml.RNode {
	return object("Certificate", meta, spec)
}

// SelfSignedIssuer returns an Issuer that signs each certificate with that certificate's own key.
func SelfSignedIssuer(meta metav1.ObjectMeta) *yaml.RNode {
	return object("Issuer", meta, issuerSpec{SelfSigned: &struct{}{}})
}

// CAIssuer returns an Issuer that signs with the CA in a Secret.
func CAIssuer(meta metav1.ObjectMeta, secret string) *yaml.RNode {
	return object("Issuer", meta, issuerSpec{CA: &caIssuer{secret}})
}

// LocalIssuer refers to an Issuer in the Certificate's own namespace.
func LocalIssuer(name string) v1alpha1.IssuerReference {
	return v1alpha1.IssuerReference{Name: name, Kind: "Issuer", Group: Group}
}

func object(kind string, meta metav1.ObjectMeta, spec any) *yaml.RNode {
	built := manifest.From(
		metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: Group + "/v1", Kind: kind}, ObjectMeta: meta})
	manifest.Set(built.YNode(), manifest.Value(spec), "spec")
	return built
}
