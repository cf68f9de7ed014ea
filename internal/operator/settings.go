package operator

import (
	"cmp"
	"encoding/json"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/kinds"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// setPullSecrets passes the pull Secrets on to the pods that the operator creates.
func (u *tuner) setPullSecrets() {
	if place := u.Release.SettingsIn; place != nil && place.PullSecrets != "" && len(u.Images.PullSecrets) > 0 {
		settings := manifest.Map()
		manifest.Set(settings, manifest.Value(u.Images.PullSecrets), place.PullSecrets)
		u.mergeSettingNodes(settings)
	}
}

func (u *tuner) mergeSettings(settings *runtime.RawExtension) {
	if settings != nil && u.Release.SettingsIn != nil {
		u.mergeSettingNodes(manifest.Value(settings))
	}
}

func (u *tuner) settingsMap() ref {
	name := u.Release.SettingsIn.ConfigMap
	return ref{"ConfigMap", cmp.Or(u.renamed[ref{"ConfigMap", name}], name)}
}

func (u *tuner) mergeSettingNodes(settings *yaml.Node) {
	place, wanted := u.Release.SettingsIn, u.settingsMap()
	configMap := u.find(wanted)
	switch {
	case configMap == nil:
		u.Fail(u.Release.At.Child("settingsIn"), "name a ConfigMap of the install", "the install has no %s", wanted)
	case place.File != "":
		u.mergeFile(configMap, place.File, settings, false)
	default:
		for key, value := range manifest.Fields(settings) {
			old := []byte(manifest.Text(configMap.YNode(), "data", key))
			switch {
			case manifest.IsNull(value):
				manifest.Delete(configMap.YNode(), "data", key)
			case len(validation.IsConfigMapKey(key)) > 0:
				u.Fail(u.path.Child("settings"), "use letters, digits, '-', '_' and '.'",
					"%.80q cannot be a key of a ConfigMap", key)
			case value.Kind == yaml.ScalarNode && json.Valid(old) && isJSON(string(old)) && !json.Valid([]byte(value.Value)):
				u.Fail(u.path.Child("settings", key), "write it as a mapping, which is merged",
					"is not JSON, as the operator expects")
			case value.Kind == yaml.ScalarNode:
				manifest.SetText(configMap.YNode(), value.Value, "data", key)
			default:
				u.mergeFile(configMap, key, value, true)
			}
		}
	}
}

func (u *tuner) mergeFile(configMap *yaml.RNode, file string, settings *yaml.Node, newAsJSON bool) {
	old := manifest.Text(configMap.YNode(), "data", file)
	content, err := manifest.ParseValue(old)
	if err != nil {
		u.Fail(u.path.Child("settings"), "change it with a patch",
			"%s of %s is neither YAML nor JSON: %v", file, refOf(configMap), err)
		return
	}
	text := manifest.String(old)
	writeFile(text, manifest.Merge(content, settings), isJSON(old) || old == "" && newAsJSON)
	manifest.Set(configMap.YNode(), text, "data", file)
}

// chooseRuntimes keeps the runtimes that the tuning lists, and merges or adds those with a spec.
func (u *tuner) chooseRuntimes() {
	kind := u.Release.RuntimeKind
	if u.Tuning.Runtimes == nil || kind == nil {
		return
	}
	var known []string
	own := map[string]*yaml.RNode{}
	u.objects = slices.DeleteFunc(u.objects, func(s objectTemplate) bool {
		isRuntime := kinds.Of(s.object) == kind.Kind
		if isRuntime {
			known, own[nameOf(s.object)] = append(known, nameOf(s.object)), s.object
		}
		return isRuntime
	})
	for i, entry := range u.Tuning.Runtimes {
		object, path := own[entry.Name], u.writtenAt("runtimes", u.Tuning.Runtimes, u.Release.Runtimes).Index(i)
		switch {
		case u.find(ref{kind.Kind, entry.Name}) != nil:
			u.Fail(path.Child("name"), "keep one entry", "%s is listed twice", entry.Name)
			continue
		case object == nil && entry.Spec == nil:
			u.Fail(path.Child("name"), diag.Suggest(entry.Name, known, "give it a spec"),
				"%s has no runtime %s", u.Release.ProfileName, entry.Name)
			continue
		case object == nil:
			object = newRuntime(kind, entry.Name)
		}
		if entry.Spec != nil {
			spec := manifest.Merge(manifest.Get(object.YNode(), "spec"), manifest.Value(entry.Spec))
			removeNullFields(spec, nil)
			manifest.Set(object.YNode(), spec, "spec")
			u.checkRuntime(path, object)
		}
		if access := kinds.NodeAccess(object); access != "" {
			u.Fail(path.Child("spec"), "remove that", "would give the tenant access to the node, through %s", access)
		}
		u.objects = append(u.objects, objectTemplate{object: object})
	}
}

func newRuntime(kind *v1alpha1.RuntimeKind, name string) *yaml.RNode {
	return kinds.CustomObject(kind.APIVersion, kind.Kind, metav1.ObjectMeta{Name: name, Namespace: herePlaceholder}, nil)
}
