package manifest

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// The marks that tenantset puts on objects. Clusters hold them, so they never change.
const (
	// MarkPrefix begins every label and annotation of ours.
	MarkPrefix = "tenantset.dev/"
	// UncheckedFieldsAnnotation is the user's to write. It names fields that the user's cluster has and our types lack.
	UncheckedFieldsAnnotation = MarkPrefix + "unchecked-fields"
	// SetLabel names the TenantSet that emitted an object.
	SetLabel = MarkPrefix + "set"
	// TenantLabel names the tenant that an object belongs to.
	TenantLabel = MarkPrefix + "tenant"
	// IntendedAnnotation says why an object opens something on purpose.
	IntendedAnnotation = MarkPrefix + "intended"
	// JobNamespaceLabel names the namespace that an etcd Job works for.
	JobNamespaceLabel = MarkPrefix + "namespace"
	// FilledByAnnotation is "tenant" on an operator's object whose whole content is the tenant's.
	FilledByAnnotation = MarkPrefix + "filled-by"
	// ClusterObjectAnnotation is on what is made for a tenant from clusterObjects. Its namespace is not the tenant's.
	ClusterObjectAnnotation = MarkPrefix + "cluster-object"
)

// The annotations of Flux and Argo CD that more than one package reads.
const (
	// FluxPruneAnnotation is "disabled" on an object that no GitOps tool may prune.
	FluxPruneAnnotation = "kustomize.toolkit.fluxcd.io/prune"
	// FluxApplyAnnotation is FluxIfNotPresent on an object that is created empty for someone else to fill.
	FluxApplyAnnotation = "kustomize.toolkit.fluxcd.io/ssa"
	FluxIfNotPresent    = "IfNotPresent"

	ArgoSyncWaveAnnotation    = "argocd.argoproj.io/sync-wave"
	ArgoHookAnnotation        = "argocd.argoproj.io/hook"
	ArgoSyncOptionsAnnotation = "argocd.argoproj.io/sync-options"
)

// EtcdSecretName is the Secret from which ModelMesh reads how to reach etcd.
const EtcdSecretName = "model-serving-etcd"

// LastSyncWave is the highest wave that any release has written. Argo CD prunes objects in the
// waves that they have in the cluster, so a lower one would not always be the last.
const LastSyncWave = "6"

// ID identifies an object in a cluster, whatever its API version.
type ID struct {
	Group, Kind, Namespace, Name string
}

// IDOf returns an object's identity.
func IDOf(object *yaml.RNode) (id ID) {
	// One pass over the keys, since a render asks this a dozen times of each object.
	var apiVersion, kind, metadata *yaml.Node
	if node := object.YNode(); node != nil && node.Kind == yaml.MappingNode {
		for i := 0; i+1 < len(node.Content); i += 2 {
			switch node.Content[i].Value {
			case "apiVersion":
				apiVersion = node.Content[i+1]
			case "kind":
				kind = node.Content[i+1]
			case "metadata":
				metadata = node.Content[i+1]
			}
		}
	}
	if group, _, grouped := strings.Cut(Text(apiVersion), "/"); grouped {
		id.Group = group
	}
	id.Kind, id.Namespace, id.Name = Text(kind), Text(metadata, "namespace"), Text(metadata, "name")
	return id
}

// String is the one way that messages name an object: "Role team-a/reader".
func (id ID) String() string {
	if id.Namespace == "" {
		return id.Kind + " " + id.Name
	}
	return id.Kind + " " + id.Namespace + "/" + id.Name
}

func (id ID) isBuiltin() bool {
	return !strings.Contains(id.Group, ".") || strings.HasSuffix(id.Group, ".k8s.io")
}

// Label returns one of an object's own labels.
func Label(object *yaml.RNode, key string) string {
	return Text(object.YNode(), "metadata", "labels", key)
}

// Annotation returns one of an object's own annotations.
func Annotation(object *yaml.RNode, key string) string {
	return Text(object.YNode(), "metadata", "annotations", key)
}

// PutLabel sets one of an object's own labels.
func PutLabel(object *yaml.RNode, key, value string) {
	SetText(object.YNode(), value, "metadata", "labels", key)
}

// PutAnnotation sets one of an object's own annotations.
func PutAnnotation(object *yaml.RNode, key, value string) {
	SetText(object.YNode(), value, "metadata", "annotations", key)
}

// Length limits of Kubernetes names.
const (
	MaxLabelLength = 63
	MaxNameLength  = 253
)

// Hash returns ten hex digits that stand for text in names and annotations.
func Hash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:5])
}

// TruncateWithHash returns name if it is within limit, and otherwise its
// beginning with a hash of the whole, so that long names stay distinct.
func TruncateWithHash(name string, limit int) string {
	if len(name) <= limit {
		return name
	}
	suffix := "-" + Hash(name)
	return strings.TrimRight(name[:limit-len(suffix)], "-.") + suffix
}

// SplitImage returns an image's name and its tag, without any digest.
func SplitImage(image string) (name, tag string) {
	name, _, _ = strings.Cut(image, "@")
	if colon := strings.LastIndexByte(name, ':'); colon > strings.LastIndexByte(name, '/') {
		return name[:colon], name[colon+1:]
	}
	return name, ""
}
