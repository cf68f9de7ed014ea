package v1alpha1

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"
)

// HasJobs reports whether each namespace on this etcd has a Job in the admin namespace that makes its user.
func (c *EtcdCluster) HasJobs() bool {
	return c.Dedicated == nil && c.Users != ExternalUsers
}

// SameServers reports whether two entries are one etcd, as they are while tenants change credentials one by one.
func (c *EtcdCluster) SameServers(other *EtcdCluster) bool {
	return slices.ContainsFunc(c.Endpoints, func(endpoint string) bool {
		return slices.Contains(other.Endpoints, endpoint)
	})
}

// CertManager returns the entry's cert-manager settings, or nil.
func (c *EtcdCluster) CertManager() *CertManagerCredentials {
	if c.Credentials == nil {
		return nil
	}
	return c.Credentials.CertManager
}

// StoredPassword returns the password that External Secrets reads, or nil.
func (c *EtcdCredentials) StoredPassword() *StoredPassword {
	switch {
	case c == nil:
		return nil
	case c.CertManager != nil:
		return c.CertManager.Password
	case c.ExternalSecret != nil:
		return c.ExternalSecret.Password
	default:
		return nil
	}
}

// ByPassword reports whether users log in with a password rather than by their certificate's name.
func (c *EtcdCredentials) ByPassword() bool {
	return c.StoredPassword() != nil || c != nil && c.ExistingSecret != nil && c.ExistingSecret.PasswordSecretRef != nil
}

// Intent is why the policies that lead through the activator cross tenants' borders, if they do.
func (k *Knative) Intent() string {
	if k == nil || k.LocalCalls != AnyTenant {
		return ""
	}
	return "localCalls: AnyTenant"
}

// KnativePlatform returns the namespaces that use the activator and the local gateway freely, sorted.
func (m *Mesh) KnativePlatform() []string {
	knative := m.Knative
	namespaces := sets.New(knative.ExemptNamespaces...)
	namespaces.Insert(knative.Namespace, knative.Activator.Namespace, knative.Autoscaler.Namespace)
	namespaces.Insert(m.IngressGateway.Namespace)
	if knative.LocalGateway != nil {
		namespaces.Insert(knative.LocalGateway.Namespace)
	}
	return sets.List(namespaces)
}

// Anonymous reports whether the recipient calls without a mesh identity.
func (r Recipient) Anonymous() bool { return r.Meshed != nil && !*r.Meshed }
