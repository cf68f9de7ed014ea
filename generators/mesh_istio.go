package generators

import (
	"strconv"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/kinds"
	"tenantset.dev/tenantset/internal/netplan"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// The fields of Istio's security API that the policies use. Istio's own types
// are protobuf messages, whose JSON is slow to make and has unstable spacing.
type (
	workloadSelector struct {
		MatchLabels map[string]string `json:"matchLabels"`
	}
	authorizationSpec struct {
		Selector workloadSelector `json:"selector,omitzero"`
		Action   string           `json:"action"`
		Rules    []meshRule       `json:"rules"`
	}
	meshRule struct {
		From []meshFrom      `json:"from,omitempty"`
		To   []meshTo        `json:"to,omitempty"`
		When []meshCondition `json:"when,omitempty"`
	}
	meshFrom struct {
		Source meshSource `json:"source"`
	}
	meshSource struct {
		Principals    []string `json:"principals,omitempty"`
		NotPrincipals []string `json:"notPrincipals,omitempty"`
		Namespaces    []string `json:"namespaces,omitempty"`
		NotNamespaces []string `json:"notNamespaces,omitempty"`
	}
	meshTo struct {
		Operation meshOperation `json:"operation"`
	}
	meshOperation struct {
		Ports    []string `json:"ports,omitempty"`
		NotPorts []string `json:"notPorts,omitempty"`
		Methods  []string `json:"methods,omitempty"`
		Paths    []string `json:"paths,omitempty"`
		NotHosts []string `json:"notHosts,omitempty"`
	}
	meshCondition struct {
		Key       string   `json:"key"`
		Values    []string `json:"values,omitempty"`
		NotValues []string `json:"notValues,omitempty"`
	}
	authenticationSpec struct {
		Selector workloadSelector           `json:"selector,omitzero"`
		MTLS     mtlsMode                   `json:"mtls"`
		Ports    map[v1alpha1.Port]mtlsMode `json:"portLevelMtls,omitempty"`
	}
	mtlsMode struct {
		Mode string `json:"mode"`
	}
)

const (
	istioAPIVersion = "security.istio.io/v1"

	allow = "ALLOW"
	deny  = "DENY"

	strict     = "STRICT"
	permissive = "PERMISSIVE"
)

func authorizationPolicy(meta metav1.ObjectMeta, pods labels.Set, action string, rules ...meshRule) *yaml.RNode {
	spec := authorizationSpec{workloadSelector{pods}, action, rules}
	return kinds.CustomObject(istioAPIVersion, "AuthorizationPolicy", meta, spec)
}

// peerAuthentication sets the mode of mTLS on every port but the given ones, which take plaintext.
func peerAuthentication(meta metav1.ObjectMeta, pods labels.Set, mode string, plaintext []v1alpha1.Port) *yaml.RNode {
	spec := authenticationSpec{workloadSelector{pods}, mtlsMode{mode}, map[v1alpha1.Port]mtlsMode{}}
	for _, port := range plaintext {
		spec.Ports[port] = mtlsMode{permissive}
	}
	return kinds.CustomObject(istioAPIVersion, "PeerAuthentication", meta, spec)
}

func newMeshRule(source meshSource, operation meshOperation, when ...meshCondition) meshRule {
	return meshRule{From: []meshFrom{{source}}, To: []meshTo{{operation}}, When: when}
}

// identities returns how the mesh knows callers: by ServiceAccount where they have one, and otherwise by namespace.
func identities(mesh *v1alpha1.Mesh, callers []netplan.Caller) (principals, namespaces []string) {
	for _, caller := range callers {
		if caller.ServiceAccount != "" {
			principals = append(principals, mesh.TrustDomain+"/ns/"+caller.Namespace+"/sa/"+caller.ServiceAccount)
		} else if caller.Namespace != "" {
			namespaces = append(namespaces, caller.Namespace)
		}
	}
	return netplan.Union(principals), netplan.Union(namespaces)
}

func portTexts(ports []v1alpha1.Port) []string {
	texts := make([]string, len(ports))
	for i, port := range ports {
		texts[i] = strconv.Itoa(int(port))
	}
	return texts
}
