package operator

import (
	"maps"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/kinds"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// Variation is all that may differ between copies of a release, their namespaces apart.
type Variation struct {
	Tuning     v1alpha1.Tuning
	Conditions []v1alpha1.Condition
	Images     v1alpha1.Images
}

// tuner is the state of one Tune. It works on a copy of the template.
type tuner struct {
	*Template
	Variation
	path *diag.Path
	diag.Collector
}

// Tune returns the template as a variation has it. Problems are reported at path.
func (t *Template) Tune(variation Variation, path *diag.Path) (*Template, diag.Problems) {
	tuned := *t
	tuned.objects = slices.Clone(t.objects)
	for i, entry := range tuned.objects {
		tuned.objects[i].object = manifest.CloneObject(entry.object)
	}
	u := tuner{Template: &tuned, Variation: variation, path: path}
	// The version comes first, so that an image which the tenant names keeps its tag.
	u.setVersion()
	for _, option := range t.Release.Options {
		if slices.Contains(variation.Conditions, option.When) {
			u.applyOption(option)
		}
	}
	u.setEnv(variation.Tuning.Env)
	for _, option := range t.Release.Options {
		if option.WhenEnv != "" && u.envIsTrue(option.WhenEnv) {
			u.applyOption(option)
		}
	}
	u.setPullSecrets()
	u.mergeSettings(variation.Tuning.Settings)
	u.checkSettingsSize()
	u.chooseRuntimes()
	u.eachController(u.size)
	u.eachController(u.checkResources)
	for _, entry := range tuned.objects {
		u.schedule(kinds.PodSpec(entry.object))
		if slices.Contains(variation.Conditions, v1alpha1.OnOpenShift) {
			dropFixedIDs(entry.object)
		}
		UseImages(entry.object, variation.Images)
	}
	tuned.shareConstantParts()
	tuned.prepareCopiers()
	return &tuned, u.Problems
}

func (t *Template) find(want ref) *yaml.RNode {
	for _, entry := range t.objects {
		if refOf(entry.object) == want {
			return entry.object
		}
	}
	return nil
}

func (u *tuner) eachController(visit func(object *yaml.RNode, container *yaml.Node)) {
	for _, workload := range u.workloads {
		if object := u.find(workload.ref); workload.container != "" {
			visit(object, mainContainer(object, workload.container))
		}
	}
}

func (u *tuner) setVersion() {
	version, current := u.Tuning.Version, ""
	if version == "" {
		return
	}
	u.eachController(func(_ *yaml.RNode, container *yaml.Node) {
		if current == "" {
			_, current = manifest.SplitImage(manifest.Text(container, "image"))
		}
	})
	if current == "" {
		u.Fail(u.path.Child("version"), "set the image with a patch", "the controller's image has no tag to replace")
		return
	}
	// "1.2" and "v1.2" are one version, spelt as upstream spells its tags.
	number, currentNumber := strings.TrimPrefix(version, "v"), strings.TrimPrefix(current, "v")
	if startsWithDigit(number) && startsWithDigit(currentNumber) {
		version = strings.TrimSuffix(current, currentNumber) + number
	}
	for _, entry := range u.objects {
		rewriteImages(entry.object, func(image string) string {
			if name, tag := manifest.SplitImage(image); tag == current && version != current {
				return name + ":" + version
			}
			return image
		})
	}
}

func startsWithDigit(text string) bool { return text != "" && '0' <= text[0] && text[0] <= '9' }

func (u *tuner) setEnv(variables map[string]string) {
	u.eachController(func(_ *yaml.RNode, container *yaml.Node) {
		for _, name := range slices.Sorted(maps.Keys(variables)) {
			setEnv(container, name, variables[name])
		}
	})
}

func (u *tuner) envIsTrue(name string) (found bool) {
	u.eachController(func(_ *yaml.RNode, container *yaml.Node) {
		found = found || manifest.Text(firstNamed(manifest.Items(container, "env"), name), "value") == "true"
	})
	return found
}

func (u *tuner) applyOption(option v1alpha1.Option) {
	u.setEnv(option.Env)
	u.mergeSettings(option.Settings)
	u.eachController(func(object *yaml.RNode, container *yaml.Node) {
		for _, name := range option.RemoveEnv {
			removeItems(container, named(name), "env")
		}
		mergeInto(kinds.PodTemplate(object), option.PodLabels, "metadata", "labels")
		mergeInto(object.YNode(), option.Annotations, "metadata", "annotations")
	})
	if len(option.Rules) > 0 {
		u.grant(option.Rules)
	}
}

// grant adds rules to the Role that holds all of a copy's optional rights.
func (u *tuner) grant(rules []v1alpha1.Rule) {
	meta := metav1.ObjectMeta{Name: operatorName(u.Release) + "-options", Namespace: herePlaceholder}
	role := u.find(ref{"Role", meta.Name})
	if role == nil {
		var subjects []rbacv1.Subject
		u.eachController(func(object *yaml.RNode, _ *yaml.Node) {
			subjects = append(subjects,
				rbacv1.Subject{Kind: rbacv1.ServiceAccountKind, Name: serviceAccountOf(object), Namespace: namespacePlaceholder})
		})
		role = kinds.Object(&rbacv1.Role{ObjectMeta: meta})
		binding := kinds.Object(&rbacv1.RoleBinding{
			ObjectMeta: meta, Subjects: subjects, RoleRef: kinds.RoleRef("Role", meta.Name),
		})
		u.objects = append(u.objects, objectTemplate{role, inEachWatched}, objectTemplate{binding, inEachWatched})
	}
	manifest.Add(role.YNode(), manifest.Value(rules).Content, "rules")
}

// mergeInto merges a map into the mapping at path, by key.
func mergeInto[M ~map[K]V, K comparable, V any](node *yaml.Node, entries M, path ...string) {
	if len(entries) > 0 {
		manifest.Set(node, manifest.Merge(manifest.Get(node, path...), manifest.Value(entries)), path...)
	}
}

func (u *tuner) size(object *yaml.RNode, container *yaml.Node) {
	if u.Tuning.Replicas != nil {
		manifest.Set(object.YNode(), manifest.Value(u.Tuning.Replicas), "spec", "replicas")
	}
	mergeInto(container, u.Tuning.Resources.Requests, "resources", "requests")
	mergeInto(container, u.Tuning.Resources.Limits, "resources", "limits")
	for name, value := range manifest.Fields(container, "resources", "requests") {
		request, errRequest := resource.ParseQuantity(value.Value)
		limit, errLimit := resource.ParseQuantity(manifest.Text(container, "resources", "limits", name))
		if errRequest == nil && errLimit == nil && request.Cmp(limit) > 0 {
			u.Fail(u.resourcesAt(), "set both the request and the limit",
				"%s would request %s of %s, above its limit of %s", refOf(object), &request, name, &limit)
		}
	}
}

func (u *tuner) schedule(pod *yaml.Node) {
	scheduling := u.Tuning.Scheduling
	if pod == nil {
		return
	}
	mergeInto(pod, scheduling.NodeSelector, "nodeSelector")
	if scheduling.Tolerations != nil {
		manifest.Set(pod, manifest.Value(scheduling.Tolerations), "tolerations")
	}
	if scheduling.Affinity != nil {
		manifest.Set(pod, manifest.Value(scheduling.Affinity), "affinity")
	}
	if scheduling.PriorityClassName != "" {
		manifest.SetText(pod, scheduling.PriorityClassName, "priorityClassName")
	}
}

// dropFixedIDs leaves user and group ids to OpenShift, which refuses any outside the namespace's range.
func dropFixedIDs(object *yaml.RNode) {
	for _, holder := range append(containers(object), kinds.PodSpec(object)) {
		deleteKeys(manifest.Get(holder, "securityContext"), "runAsUser", "runAsGroup", "fsGroup", "supplementalGroups")
	}
}
