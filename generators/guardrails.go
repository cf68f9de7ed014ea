package generators

import (
	"embed"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"tenantset.dev/tenantset/internal/fleet"
	"tenantset.dev/tenantset/internal/kinds"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// guardrailFiles has a file for each policy, and the variables that several use. Nothing from a TenantSet is ever
// put into their CEL: what differs between namespaces reaches a policy as data, through guardrailParameters.
//
//go:embed guardrails
var guardrailFiles embed.FS

// guardrailLabel names the set whose guardrails hold in a namespace. It is on the object that has their parameters.
const guardrailLabel = manifest.MarkPrefix + "guardrails"

// guardrailFile is the part of a ValidatingAdmissionPolicy that is particular to one guardrail.
type guardrailFile struct {
	Rules           []admissionv1.NamedRuleWithOperations `json:"rules"`
	ObjectSelector  metav1.LabelSelector                  `json:"objectSelector"`
	MatchConditions []admissionv1.MatchCondition          `json:"matchConditions"`
	Variables       []admissionv1.Variable                `json:"variables"`
	Validations     []admissionv1.Validation              `json:"validations"`
}

// readGuardrailFile panics on a fault, since the files are part of the program.
func readGuardrailFile(name string) (file guardrailFile) {
	text, err := guardrailFiles.ReadFile(name)
	if err == nil {
		err = yaml.UnmarshalStrict(text, &file)
	}
	if err != nil {
		panic(fmt.Errorf("%s: %w", name, err))
	}
	return file
}

// addGuardrails adds each policy and its bindings to the shared unit.
func addGuardrails(unit *manifest.Unit, resolved *fleet.Fleet) {
	if resolved.Spec.Guardrails == nil {
		return
	}
	common := slices.Concat(readGuardrailFile("guardrails/variables.yaml").Variables, parameterVariables())
	files, _ := fs.Glob(guardrailFiles, "guardrails/policies/*.yaml") // The pattern is well formed.
	for _, file := range files {
		topic := strings.TrimSuffix(path.Base(file), ".yaml")
		if strings.HasPrefix(topic, gpuTopicPrefix) && len(resolved.GPUPools) == 0 {
			continue
		}
		name := "tenantset-" + resolved.Name + ".guardrail-" + topic
		unit.Add("guardrail-"+topic, kinds.Object(guardrailPolicy(resolved, name, readGuardrailFile(file), common)))
		for _, binding := range guardrailBindings(resolved, name) {
			unit.Add("guardrail-"+topic, kinds.Object(binding))
		}
	}
}

// guardrailPolicy spells out the defaults of lists that are replaced as a whole, or they would show as a difference.
func guardrailPolicy(
	resolved *fleet.Fleet, name string, file guardrailFile, common []admissionv1.Variable,
) *admissionv1.ValidatingAdmissionPolicy {
	for i := range file.Rules {
		file.Rules[i].APIVersions, file.Rules[i].Scope = []string{"*"}, new(admissionv1.NamespacedScope)
	}
	for i := range file.Validations {
		file.Validations[i].Reason = new(metav1.StatusReasonForbidden)
	}
	onFailure := admissionv1.Fail
	if resolved.Spec.Guardrails.Mode == v1alpha1.WarnOfGuardrails {
		onFailure = admissionv1.Ignore
	}
	return &admissionv1.ValidatingAdmissionPolicy{
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec: admissionv1.ValidatingAdmissionPolicySpec{
			FailurePolicy: &onFailure,
			ParamKind:     &admissionv1.ParamKind{APIVersion: "v1", Kind: "LimitRange"},
			MatchConstraints: &admissionv1.MatchResources{
				MatchPolicy: new(admissionv1.Equivalent), NamespaceSelector: &metav1.LabelSelector{},
				ObjectSelector: &file.ObjectSelector, ResourceRules: file.Rules,
			},
			MatchConditions: file.MatchConditions,
			Variables:       variablesUsedBy(file.Validations, slices.Concat(file.Variables, common)),
			Validations:     file.Validations,
		},
	}
}

var variableReference = regexp.MustCompile(`\bvariables\.(\w+)`)

// variablesUsedBy returns the variables that validations need, each after those that it uses.
func variablesUsedBy(validations []admissionv1.Validation, known []admissionv1.Variable) []admissionv1.Variable {
	var used []admissionv1.Variable
	var visit func(expression string)
	visit = func(expression string) {
		for _, reference := range variableReference.FindAllStringSubmatch(expression, -1) {
			isNamed := func(variable admissionv1.Variable) bool { return variable.Name == reference[1] }
			if !slices.ContainsFunc(used, isNamed) {
				variable := known[slices.IndexFunc(known, isNamed)]
				visit(variable.Expression)
				used = append(used, variable)
			}
		}
	}
	for _, validation := range validations {
		visit(validation.Expression + " " + validation.MessageExpression)
	}
	return used
}

// guardrailBindings applies a policy to the Namespaces that have our label. If someone else owns some of the
// tenants' Namespaces, a second binding applies it wherever it finds our LimitRange. That includes a Namespace that
// was ours and still has the label, whose parameters no sync updates any more.
func guardrailBindings(resolved *fleet.Fleet, policy string) []*admissionv1.ValidatingAdmissionPolicyBinding {
	actions := []admissionv1.ValidationAction{admissionv1.Deny}
	if resolved.Spec.Guardrails.Mode == v1alpha1.WarnOfGuardrails {
		actions = []admissionv1.ValidationAction{admissionv1.Warn, admissionv1.Audit}
	}
	bind := func(name string, namespaces *metav1.LabelSelector) *admissionv1.ValidatingAdmissionPolicyBinding {
		return &admissionv1.ValidatingAdmissionPolicyBinding{
			ObjectMeta: metav1.ObjectMeta{Name: name},
			Spec: admissionv1.ValidatingAdmissionPolicyBindingSpec{
				PolicyName: policy, ValidationActions: actions,
				MatchResources: &admissionv1.MatchResources{
					MatchPolicy: new(admissionv1.Equivalent), NamespaceSelector: namespaces,
					ObjectSelector: &metav1.LabelSelector{},
				},
			},
		}
	}
	labelled := &metav1.LabelSelector{MatchLabels: map[string]string{guardrailLabel: resolved.Name}}
	bindings := []*admissionv1.ValidatingAdmissionPolicyBinding{bind(policy, labelled)}
	if !ownsEveryNamespace(resolved) {
		others := bind(policy+".external", &metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{
			{Key: corev1.LabelMetadataName, Operator: metav1.LabelSelectorOpNotIn, Values: []string{metav1.NamespaceSystem}},
		}})
		others.Spec.ParamRef = &admissionv1.ParamRef{
			Selector: labelled, ParameterNotFoundAction: new(admissionv1.AllowAction),
		}
		bindings = append(bindings, others)
	}
	return bindings
}

func ownsEveryNamespace(resolved *fleet.Fleet) bool {
	for namespace := range resolved.Namespaces() {
		if namespace.Owner != v1alpha1.OwnedByTenantSet {
			return false
		}
	}
	return true
}
