package operator

import (
	"cmp"
	"encoding/json"
	"fmt"
	"iter"
	"reflect"
	"regexp"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/manifest"
)

// builtinKinds returns a value of each kind of an API version that a unit is likely to hold.
func builtinKinds(apiVersion string) []any {
	switch apiVersion {
	case "v1":
		return []any{
			(*corev1.ConfigMap)(nil), (*corev1.LimitRange)(nil), (*corev1.Namespace)(nil), (*corev1.PersistentVolumeClaim)(nil), (*corev1.Pod)(nil),
			(*corev1.ResourceQuota)(nil), (*corev1.Secret)(nil), (*corev1.Service)(nil), (*corev1.ServiceAccount)(nil),
		}
	case "admissionregistration.k8s.io/v1":
		return []any{
			(*admissionv1.MutatingWebhookConfiguration)(nil), (*admissionv1.ValidatingWebhookConfiguration)(nil),
			(*admissionv1.ValidatingAdmissionPolicy)(nil), (*admissionv1.ValidatingAdmissionPolicyBinding)(nil),
		}
	case "apps/v1":
		return []any{(*appsv1.DaemonSet)(nil), (*appsv1.Deployment)(nil), (*appsv1.ReplicaSet)(nil), (*appsv1.StatefulSet)(nil)}
	case "autoscaling/v2":
		return []any{(*autoscalingv2.HorizontalPodAutoscaler)(nil)}
	case "batch/v1":
		return []any{(*batchv1.CronJob)(nil), (*batchv1.Job)(nil)}
	case "networking.k8s.io/v1":
		return []any{(*networkingv1.Ingress)(nil), (*networkingv1.IngressClass)(nil), (*networkingv1.NetworkPolicy)(nil)}
	case "policy/v1":
		return []any{(*policyv1.PodDisruptionBudget)(nil)}
	case "rbac.authorization.k8s.io/v1":
		return []any{(*rbacv1.ClusterRole)(nil), (*rbacv1.ClusterRoleBinding)(nil), (*rbacv1.Role)(nil), (*rbacv1.RoleBinding)(nil)}
	case "scheduling.k8s.io/v1":
		return []any{(*schedulingv1.PriorityClass)(nil)}
	}
	return nil
}

// misfit is a field that an object's Go type would not take.
type misfit struct {
	path  string
	value *yaml.Node
	// want is nil if the name is unknown, and parent is then the struct that lacks it.
	want, parent reflect.Type
	name         string
}

// misfitsOf holds an object against its type: all of a built-in kind, and the metadata of any other.
// A decoder would stop at the first one, and not say in which item of a list it is.
func misfitsOf(object *yaml.RNode) []misfit {
	node := object.YNode()
	for _, kind := range builtinKinds(manifest.Text(node, "apiVersion")) {
		if want := reflect.TypeOf(kind).Elem(); want.Name() == manifest.Text(node, "kind") {
			return appendMisfits(nil, node, want, "")
		}
	}
	return appendMisfits(nil, manifest.Get(node, "metadata"), reflect.TypeFor[metav1.ObjectMeta](), ".metadata")
}

func appendMisfits(found []misfit, node *yaml.Node, want reflect.Type, path string) []misfit {
	if want.Kind() == reflect.Pointer {
		want = want.Elem()
	}
	switch {
	case manifest.IsNull(node):
	case isLeaf(want):
		if !decodes(node, want) {
			found = append(found, misfit{path: path, value: node, want: want})
		}
	case want.Kind() == reflect.Slice && node.Kind == yaml.SequenceNode:
		for i, item := range node.Content {
			found = appendMisfits(found, item, want.Elem(), fmt.Sprintf("%s[%s]", path, cmp.Or(manifest.Text(item, "name"), fmt.Sprint(i))))
		}
	case want.Kind() == reflect.Map && node.Kind == yaml.MappingNode:
		for key, value := range manifest.Fields(node) {
			found = appendMisfits(found, value, want.Elem(), path+"["+key+"]")
		}
	case want.Kind() == reflect.Struct && node.Kind == yaml.MappingNode:
		for key, value := range manifest.Fields(node) {
			if inner := fieldType(want, key); inner != nil {
				found = appendMisfits(found, value, inner, path+"."+key)
			} else {
				found = append(found, misfit{path: path + "." + key, value: value, parent: want, name: key})
			}
		}
	default:
		found = append(found, misfit{path: path, value: node, want: want})
	}
	return found
}

// isLeaf reports whether a type is read from JSON as a whole.
func isLeaf(want reflect.Type) bool {
	switch want.Kind() {
	case reflect.Struct:
		return reflect.PointerTo(want).Implements(reflect.TypeFor[json.Unmarshaler]())
	case reflect.Slice:
		return want == reflect.TypeFor[[]byte]()
	}
	return want.Kind() != reflect.Map
}

// longExponent takes the quantity parser minutes.
var longExponent = regexp.MustCompile(`[eE][+-]?[0-9]{3}`)

func decodes(node *yaml.Node, want reflect.Type) bool {
	switch {
	case want.Kind() == reflect.String:
		return manifest.IsString(node)
	case want == reflect.TypeFor[resource.Quantity]() && longExponent.MatchString(node.Value):
		return false
	}
	return manifest.Decode(node, reflect.New(want).Interface()) == nil
}

func fieldType(parent reflect.Type, key string) reflect.Type {
	for name, inner := range jsonFields(parent) {
		if name == key {
			return inner
		}
	}
	return nil
}

// jsonFields yields a struct's fields by their JSON names, with those that it inlines.
func jsonFields(parent reflect.Type) iter.Seq2[string, reflect.Type] {
	return func(yield func(string, reflect.Type) bool) {
		for field := range parent.Fields() {
			if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" {
				if !yield(name, field.Type) {
					return
				}
				continue
			}
			if field.Anonymous {
				for name, inner := range jsonFields(field.Type) {
					if !yield(name, inner) {
						return
					}
				}
			}
		}
	}
}

// problem names no namespace, so that a patch for all tenants is reported once, and no value, which may be a Secret's.
func (m misfit) problem(object *yaml.RNode) diag.Problem {
	field := m.path[1:] + " of " + refOf(object).String()
	if m.want != nil {
		expected, remedy := expectation(m.want, m.value)
		return diag.Problem{Message: fmt.Sprintf("sets %s to what is not %s", field, expected), Remedy: remedy}
	}
	var known []string
	for name := range jsonFields(m.parent) {
		known = append(known, name)
	}
	message := "sets " + field + ", which is not a known field"
	if slices.ContainsFunc(known, func(name string) bool { return strings.EqualFold(name, m.name) }) {
		return diag.Problem{Message: message, Remedy: diag.Suggest(m.name, known, "")}
	}
	// Even a near miss may be a later Kubernetes's: clusterIP was followed by clusterIPs.
	return diag.Problem{Warning: true, Message: message + " unless the cluster is newer than tenantset", Remedy: diag.Suggest(m.name, known, "check its name and indentation")}
}

func expectation(want reflect.Type, got *yaml.Node) (expected, remedy string) {
	switch kind := want.Kind(); {
	case want == reflect.TypeFor[resource.Quantity]():
		return "a quantity", `write one such as "2", 500m or 4Gi`
	case want == reflect.TypeFor[intstr.IntOrString]():
		return "a whole number or a string", "write digits, a name or a percentage"
	case want == reflect.TypeFor[[]byte]():
		return "base64", "encode it"
	case kind == reflect.String && got.Kind == yaml.ScalarNode:
		return "a string", "put it in quotes"
	case kind == reflect.String:
		return "a string", "write a single value"
	case kind == reflect.Bool:
		return "true or false", "write one of those without quotes"
	case kind == reflect.Int32 || kind == reflect.Int64:
		return fmt.Sprintf("a whole number of %d bits", want.Bits()), "write digits without quotes"
	case kind == reflect.Slice:
		return "a list", `begin each entry with "- ", or put them in [ ]`
	case isLeaf(want):
		return "a valid " + want.Name(), "see `kubectl explain`"
	}
	return "a mapping", `write it as "key: value" pairs`
}

// newMisfits reports what a patch made wrong. What the install had wrong, or has from a later Kubernetes, is not the patch's.
func newMisfits(before, after *yaml.RNode) diag.Problems {
	found := misfitsOf(after)
	if len(found) == 0 {
		return nil
	}
	old := misfitsOf(before)
	var problems diag.Problems
	for _, m := range found {
		if !slices.ContainsFunc(old, func(other misfit) bool { return other.path == m.path }) {
			problems = append(problems, m.problem(after))
		}
	}
	return problems
}

// checkQuantities refuses what is no quantity, since later passes compute with them.
func (c *compiler) checkQuantities() {
	for _, object := range c.objects {
		for _, m := range misfitsOf(object) {
			if m.want == reflect.TypeFor[resource.Quantity]() {
				c.refuse(object, "has no valid quantity in "+m.path[1:], "correct it in the source, or with a patch")
			}
		}
	}
}
