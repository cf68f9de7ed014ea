package netplan

import "tenantset.dev/tenantset/schemas/v1alpha1"

// Capabilities is what a mesh can do. Code asks for these and never compares the mode, so that a new mode is one more
// case in CapabilitiesOf.
type Capabilities struct {
	// Identity says that callers present a ServiceAccount over mTLS, and that Istio's policies can judge it.
	Identity bool
	// L7 says that the mesh routes and judges requests by path, host and header.
	L7 bool
	// Sidecars says that a proxy is injected into the pods.
	Sidecars bool
}

// CapabilitiesOf returns what a mesh in that mode can do.
func CapabilitiesOf(mode v1alpha1.MeshMode) Capabilities {
	if mode == v1alpha1.Sidecar {
		return Capabilities{Identity: true, L7: true, Sidecars: true}
	}
	return Capabilities{}
}
