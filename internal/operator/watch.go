package operator

import (
	"cmp"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/kinds"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// isController reports whether the watch switch and a tenant's tuning apply to a workload.
func (c *compiler) isController(object *yaml.RNode) bool {
	if wanted := c.release.Watch.Workloads; len(wanted) > 0 {
		return kinds.PodSpec(object) != nil && slices.Contains(wanted, c.origins[object].name)
	}
	return kinds.PodSpec(object) != nil && (kinds.Of(object) == "Deployment" || kinds.Of(object) == "StatefulSet")
}

// editControllers applies the profile's flags and variables, and last the watch switch.
func (c *compiler) editControllers() {
	release, builtin := c.release, c.release.Builtin
	controllers := c.controllerContainers()
	for i, flag := range release.RemoveFlags {
		removed := false
		for _, container := range controllers {
			removed = replaceFlag(container, flag, nil, true) || removed
		}
		if !removed && i >= len(builtin.RemoveFlags) {
			c.Fail(c.entryPath("removeFlags", i, len(builtin.RemoveFlags)), "remove the entry",
				"no controller has the flag %s", flag)
		}
	}
	for i, flag := range release.SetFlags {
		path := c.entryPath("setFlags", i, len(builtin.SetFlags))
		c.setFlags(c.containersFor(flag, path), flag.Name, flag.Value, path)
	}
	for i, variable := range release.SetEnv {
		for _, container := range c.containersFor(variable, c.entryPath("setEnv", i, len(builtin.SetEnv))) {
			setEnv(container, variable.Name, variable.Value)
		}
	}
	c.setWatch(controllers)
	c.setInstanceID(controllers)
}

func (c *compiler) controllerContainers() []*yaml.Node {
	watch, path := c.release.Watch, c.release.At.Child("watch")
	var found []*yaml.Node
	var workloads []string
	for _, object := range c.objects {
		if kinds.PodSpec(object) != nil {
			workloads = append(workloads, nameOf(object))
		}
		if !c.isController(object) {
			continue
		}
		if container := mainContainer(object, watch.Container); container != nil {
			found = append(found, container)
			c.record(object, Narrowed, "watches only its tenant's namespaces")
		} else {
			c.Fail(path.Child("container"), "name a container that every controller has",
				"%s has no container %q", c.describe(object), watch.Container)
		}
	}
	for i, name := range watch.Workloads {
		if !slices.Contains(workloads, name) {
			c.Fail(path.Child("workloads").Index(i), diag.Suggest(name, workloads, "remove the entry"),
				"the install has no workload %s", name)
		}
	}
	if len(watch.Workloads) == 0 && !slices.ContainsFunc(c.objects, c.isController) {
		c.Fail(c.sourceAt(), "give the operator's whole install",
			"%s has no Deployment or StatefulSet to confine", c.release.Source)
	}
	return found
}

// containersFor finds the containers that a profile's flag or variable is for.
func (c *compiler) containersFor(assignment v1alpha1.Assignment, path *diag.Path) []*yaml.Node {
	var found []*yaml.Node
	for _, object := range c.objects {
		if nameOf(object) != assignment.Workload && (assignment.Workload != "" || !c.isController(object)) {
			continue
		}
		name := assignment.Container
		if c.isController(object) {
			name = cmp.Or(name, c.release.Watch.Container)
		}
		if container := mainContainer(object, name); container != nil {
			found = append(found, container)
		}
	}
	if len(found) == 0 && !assignment.Optional {
		c.Fail(path, "name a workload and a container that the install has", "%s matches no container", assignment.Name)
	}
	return found
}

func (c *compiler) setFlags(containers []*yaml.Node, flag, value string, path *diag.Path) {
	for _, container := range containers {
		if runsScript(container) {
			c.Fail(path, "use a variable, or patch the container to run the program directly",
				"container %s runs a shell script, which would not pass %s on", manifest.Text(container, "name"), flag)
		}
		setFlag(container, flag, value)
	}
}

func (c *compiler) setWatch(controllers []*yaml.Node) {
	watch, path := c.release.Watch, c.release.At.Child("watch")
	switch {
	case watch.Flag != "":
		c.setFlags(controllers, watch.Flag, watchedPlaceholder, path)
	case watch.BooleanFlag != "":
		c.setFlags(controllers, watch.BooleanFlag, "", path)
	case watch.Env != "":
		for _, container := range controllers {
			setEnv(container, watch.Env, watchedPlaceholder)
		}
	default:
		c.setWatchLine(watch.ConfigMap, path.Child("configMap"))
	}
}

// setInstanceID gives the controller the release's id, or none whatever the install had.
func (c *compiler) setInstanceID(controllers []*yaml.Node) {
	instances, id := c.release.Instances, c.release.InstanceID
	if instances == nil {
		return
	}
	for _, container := range controllers {
		if id != "" || firstNamed(manifest.Items(container, "env"), instances.Env) != nil {
			setEnv(container, instances.Env, id)
		}
	}
	if id != "" && instances.LockFlag != "" {
		c.setFlags(controllers, instances.LockFlag, id+"."+c.release.ProfileName, c.release.At.Child("instanceID"))
	}
}
