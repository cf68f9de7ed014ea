package operator

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/kinds"
	"tenantset.dev/tenantset/internal/manifest"
)

// serviceAccountOf returns the ServiceAccount that a workload runs as, or "" for any other object.
func serviceAccountOf(object *yaml.RNode) string {
	pod := kinds.PodSpec(object)
	if pod == nil {
		return ""
	}
	return cmp.Or(manifest.Text(pod, "serviceAccountName"), manifest.Text(pod, "serviceAccount"), "default")
}

func containers(object *yaml.RNode) []*yaml.Node { return kinds.Containers(kinds.PodSpec(object)) }

// mainContainer returns the named container, or without a name the one that is most likely the operator.
func mainContainer(object *yaml.RNode, name string) *yaml.Node {
	all := manifest.Items(kinds.PodSpec(object), "containers")
	if name != "" {
		return firstNamed(containers(object), name)
	}
	const annotation = "kubectl.kubernetes.io/default-container"
	preferred := manifest.Text(kinds.PodTemplate(object), "metadata", "annotations", annotation)
	for _, name := range []string{preferred, "manager"} {
		if container := firstNamed(all, name); container != nil && name != "" {
			return container
		}
	}
	for i, container := range all {
		if !strings.Contains(manifest.Text(container, "name"), "proxy") || i == len(all)-1 {
			return container
		}
	}
	return nil
}

// labelsMatch reports whether a selector that is not empty selects a workload's pods.
func labelsMatch(selector labels.Set, object *yaml.RNode) bool {
	podLabels := labels.Set(manifest.TextMap(kinds.PodTemplate(object), "metadata", "labels"))
	return len(selector) > 0 && labels.SelectorFromValidatedSet(selector).Matches(podLabels)
}

func serviceSelects(service, object *yaml.RNode) bool {
	return labelsMatch(manifest.TextMap(service.YNode(), "spec", "selector"), object)
}

func setEnv(container *yaml.Node, name, value string) {
	variable := manifest.Map()
	manifest.SetText(variable, name, "name")
	manifest.SetText(variable, value, "value")
	// It keeps its place, since later variables may refer to it.
	found := false
	for _, existing := range manifest.Items(container, "env") {
		if named(name)(existing) {
			*existing, found = *manifest.Clone(variable), true
		}
	}
	if !found {
		manifest.Add(container, []*yaml.Node{variable}, "env")
	}
}

// flagWidth returns how many arguments, from the first on, are the flag and its value.
func flagWidth(arguments []*yaml.Node, flag string) int {
	text := arguments[0].Value
	name, _, joined := strings.Cut(text, "=")
	if !strings.HasPrefix(text, "-") || strings.TrimLeft(name, "-") != strings.TrimLeft(flag, "-") {
		return 0
	}
	if joined || len(arguments) == 1 || strings.HasPrefix(arguments[1].Value, "-") {
		return 1
	}
	return 2
}

// setFlag sets a flag where it stands, or adds it. Without a value it is written bare.
func setFlag(container *yaml.Node, flag, value string) {
	argument := manifest.String(flag)
	if value != "" {
		argument.Value += "=" + value
	}
	takesValue := value != "" && value != "true" && value != "false"
	if replaceFlag(container, flag, []*yaml.Node{argument}, takesValue) {
		return
	}
	// Go's flag parsers stop at "--" and at the empty argument that some charts leave.
	arguments := manifest.Items(container, "args")
	end := slices.IndexFunc(arguments, func(a *yaml.Node) bool { return a.Value == "" || a.Value == "--" })
	if end < 0 {
		end = len(arguments)
	} else if end > 0 && isBareFlag(arguments[end-1].Value) {
		end-- // the empty argument may be that flag's value
	}
	manifest.Set(container, manifest.List(slices.Insert(slices.Clone(arguments), end, argument)...), "args")
}

func isBareFlag(argument string) bool {
	return strings.HasPrefix(argument, "-") && !strings.Contains(argument, "=")
}

// replaceFlag replaces a flag in both its "--a=b" and "--a b" forms. With nothing in its place, it removes it.
func replaceFlag(container *yaml.Node, flag string, with []*yaml.Node, takesValue bool) (found bool) {
	for _, key := range []string{"command", "args"} {
		arguments := manifest.Items(container, key)
		for i := 0; i < len(arguments); i++ {
			width := flagWidth(arguments[i:], flag)
			if width == 0 {
				continue
			}
			if !takesValue {
				width = 1
			}
			arguments = slices.Concat(arguments[:i], with, arguments[i+width:])
			i += len(with) - 1
			manifest.Set(container, manifest.List(arguments...), key)
			found, with = true, nil
		}
	}
	return found
}

var shellCommandFlag = regexp.MustCompile(`^-[a-z]*c[a-z]*$`)

// runsScript reports whether a container's flags are inside a shell script, where they cannot be edited.
func runsScript(container *yaml.Node) bool {
	line := slices.Concat(manifest.Texts(container, "command"), manifest.Texts(container, "args"))
	return len(line) > 1 && strings.HasSuffix(line[0], "sh") && !strings.HasSuffix(line[0], ".sh") &&
		slices.ContainsFunc(line[1:], shellCommandFlag.MatchString)
}

// setting is a flag's or a variable's value in a container.
type setting struct {
	// name is empty for an argument that belongs to no flag.
	name string
	// node holds prefix followed by the value.
	node   *yaml.Node
	prefix string
}

func (s setting) value() string { return s.node.Value[len(s.prefix):] }

func (s setting) set(value string) { *s.node = *manifest.String(s.prefix + value) }

// settingsOf returns the values of a container's flags, arguments and variables.
func settingsOf(container *yaml.Node) []setting {
	var settings []setting
	flag := ""
	for _, argument := range slices.Concat(manifest.Items(container, "command"), manifest.Items(container, "args")) {
		switch name, _, _ := strings.Cut(argument.Value, "="); {
		case isBareFlag(argument.Value):
			flag = name
			continue
		case strings.HasPrefix(name, "-"):
			settings = append(settings, setting{name: name, node: argument, prefix: name + "="})
		default:
			settings = append(settings, setting{name: flag, node: argument})
		}
		flag = ""
	}
	for _, variable := range manifest.Items(container, "env") {
		if value := manifest.Get(variable, "value"); value != nil {
			settings = append(settings, setting{name: manifest.Text(variable, "name"), node: value})
		}
	}
	return settings
}

func allSettings(object *yaml.RNode) []setting {
	var settings []setting
	for _, container := range containers(object) {
		settings = append(settings, settingsOf(container)...)
	}
	return settings
}
