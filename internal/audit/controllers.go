package audit

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/audit/cluster"
	"tenantset.dev/tenantset/internal/audit/rbac"
	"tenantset.dev/tenantset/internal/manifest"
)

// The programs whose settings audit knows. Any other is known by its image and command.
const (
	modelMesh = "ModelMesh"
	seldon    = "Seldon"

	seldonIDLabel = "seldon.io/controller-id"
)

// controller is a container that reconciles custom resources.
type controller struct {
	*cluster.Object
	program string
	// instance tells apart controllers that share a namespace's objects by label.
	instance string
	// watched is nil for a controller that watches every namespace.
	watched []string
	env     map[string]string
	args    []string
	// presumed marks one that only its name makes a controller: the input has neither its roles nor a watch setting.
	presumed bool
}

func (a *auditor) findControllers() []*controller {
	var controllers []*controller
	for _, namespace := range a.index.Namespaces() {
		for _, pod := range namespace.Pods {
			if !a.isRunningWorkload(pod.Object) {
				continue
			}
			for _, container := range manifest.Items(pod.Spec, "containers") {
				if c := a.newController(pod, container); c != nil {
					controllers = append(controllers, c)
					break
				}
			}
		}
	}
	return controllers
}

// isRunningWorkload leaves out Jobs, what is scaled to zero, and the parts of another workload.
func (a *auditor) isRunningWorkload(object *cluster.Object) bool {
	return !a.isOwnedWorkload(object) && object.Group != "batch" && object.Text("spec", "replicas") != "0"
}

// isOwnedWorkload reports a ReplicaSet or a Pod that its owner in the input stands for.
func (a *auditor) isOwnedWorkload(object *cluster.Object) bool {
	return slices.ContainsFunc(object.Items("metadata", "ownerReferences"), func(owner *yaml.Node) bool {
		return strings.HasPrefix(manifest.Text(owner, "apiVersion"), "apps/") &&
			a.index.Has(cluster.Kind{Group: "apps", Kind: "Deployment"})
	})
}

func (a *auditor) newController(pod cluster.Pod, container *yaml.Node) *controller {
	env := a.environment(pod, container)
	c := &controller{Object: pod.Object, env: env, args: commandLine(container, env)}
	image := programOf(manifest.Text(container, "image"))
	hasModelMeshEnv := env["ETCD_SECRET_NAME"] != "" && env["NAMESPACE_SCOPE"]+env["POD_NAME"] != ""
	switch {
	case strings.Contains(image, "modelmesh-controller") || hasModelMeshEnv:
		c.program = modelMesh
		if c.env["NAMESPACE_SCOPE"] == "true" {
			c.watched = []string{cmp.Or(c.env["NAMESPACE"], pod.Namespace)}
		}
	case strings.Contains(image, "seldon-core-operator") || c.env["EXECUTOR_CONTAINER_IMAGE_AND_VERSION"] != "":
		c.program, c.instance = seldon, c.env["CONTROLLER_ID"]
		if namespace := cmp.Or(c.env["WATCH_NAMESPACE"], c.flag("namespace")); namespace != "" {
			c.watched = []string{namespace}
		}
	case !a.recognize(c, pod, image):
		return nil
	}
	return c
}

// commandLine returns a container's command and arguments, with a variable at the end of each expanded.
func commandLine(container *yaml.Node, env map[string]string) []string {
	args := slices.Concat(manifest.Texts(container, "command"), manifest.Texts(container, "args"))
	for i, arg := range args {
		before, name, hasVariable := strings.Cut(strings.TrimSuffix(arg, ")"), "$(")
		if value, defined := env[name]; hasVariable && defined {
			args[i] = before + value
		}
	}
	return args
}

// programOf names an image without its version and registry. A name of one word, such as "operator", keeps its path,
// since many programs have it.
func programOf(image string) string {
	image, _, _ = strings.Cut(image, "@")
	folder, name := path.Split(image)
	if name, _, _ = strings.Cut(name, ":"); strings.Contains(name, "-") {
		return name
	}
	return folder + name
}

// recognize takes for a controller whatever is named as one and may write a
// custom resource, or whose rights the input leaves out.
func (a *auditor) recognize(c *controller, pod cluster.Pod, image string) bool {
	if name := image + " " + c.Name; !strings.Contains(name, "operator") && !strings.Contains(name, "controller") {
		return false
	}
	var granted []string
	bindings := a.rbac.BindingsOf(rbac.AccountUser(pod.Namespace, pod.Account()))
	for _, binding := range bindings {
		if reconciles(binding.Role) {
			granted = append(granted, binding.Namespace)
		}
	}
	words := c.args
	if i := slices.IndexFunc(words, func(arg string) bool { return strings.HasPrefix(arg, "-") }); i >= 0 {
		words = words[:i]
	}
	c.program = strings.Join(append([]string{image}, words...), " ")
	c.instance = cmp.Or(c.env["CONTROLLER_ID"], c.flag("instanceid"))
	if c.watched = c.watchSetting(); len(bindings) == 0 {
		c.presumed = c.watched == nil
		return !c.presumed || !a.tenancy.has(pod.Namespace)
	}
	if c.watched == nil && !slices.Contains(granted, "") {
		c.watched = slices.Compact(slices.Sorted(slices.Values(granted)))
	}
	return len(granted) > 0
}

func reconciles(role *rbac.Role) bool {
	if role == nil {
		return false
	}
	writes := func(verb string) bool { return verb == "*" || verb == "update" || verb == "patch" }
	for _, rule := range role.Rules {
		custom := slices.ContainsFunc(rule.APIGroups, func(group string) bool {
			return group == "*" || strings.Contains(group, ".") && !strings.HasSuffix(group, ".k8s.io")
		})
		if custom && slices.ContainsFunc(rule.Verbs, writes) {
			return true
		}
	}
	return false
}

// watchSetting reads the usual switches. It returns nil if none limits the controller.
func (c *controller) watchSetting() []string {
	list := cmp.Or(
		c.flag("watch-namespace"), c.flag("watch-namespaces"), c.flag("namespaces"), c.flag("managed-namespace"),
		c.env["WATCH_NAMESPACE"], c.env["WATCH_NAMESPACES"], c.env["WATCHED_NAMESPACE"], c.env["STRIMZI_NAMESPACE"])
	if list == "" && (slices.Contains(c.args, "--namespaced") || c.flag("namespaced") == "true") {
		list = c.Namespace
	}
	if list = strings.Trim(list, `"'`); list == "" || list == "*" || strings.Contains(list, "$(") {
		return nil
	}
	return strings.Split(strings.ReplaceAll(list, " ", ""), ",")
}

// flag returns the last value of a flag, written with one dash or two, and with "=" or a space.
func (c *controller) flag(name string) string {
	value := ""
	for i, arg := range c.args {
		key, given, joined := strings.Cut(strings.TrimLeft(arg, "-"), "=")
		switch {
		case key != name || !strings.HasPrefix(arg, "-"):
		case joined:
			value = given
		case i+1 < len(c.args) && !strings.HasPrefix(c.args[i+1], "-"):
			value = c.args[i+1]
		}
	}
	return value
}

// environment resolves what a container's variables get from the manifests, Secrets apart.
func (a *auditor) environment(pod cluster.Pod, container *yaml.Node) map[string]string {
	configData := func(reference *yaml.Node) map[string]string {
		if configMap := a.index.Get(cluster.ConfigMaps, pod.Namespace, manifest.Text(reference, "name")); configMap != nil {
			return manifest.TextMap(configMap.Node, "data")
		}
		return nil
	}
	env := map[string]string{}
	for _, source := range manifest.Items(container, "envFrom") {
		for key, value := range configData(manifest.Get(source, "configMapRef")) {
			env[manifest.Text(source, "prefix")+key] = value
		}
	}
	for _, variable := range manifest.Items(container, "env") {
		field := manifest.Text(variable, "valueFrom", "fieldRef", "fieldPath")
		reference := manifest.Get(variable, "valueFrom", "configMapKeyRef")
		value := cmp.Or(manifest.Text(variable, "value"), configData(reference)[manifest.Text(reference, "key")])
		if annotation, ok := strings.CutPrefix(field, "metadata.annotations['"); ok {
			value = pod.Annotations[strings.TrimSuffix(annotation, "']")] // as OLM passes the target namespaces
		} else if field != "" {
			value = map[string]string{"metadata.namespace": pod.Namespace, "metadata.name": pod.Object.Name}[field]
		}
		env[manifest.Text(variable, "name")] = value
	}
	return env
}
