package audit

import (
	"slices"
	"strings"

	"tenantset.dev/tenantset/internal/audit/cluster"
	"tenantset.dev/tenantset/internal/manifest"
)

func (a *auditor) checkControllers(controllers []*controller) {
	type scope struct{ program, instance, namespace string }
	reconciledBy := map[scope]*controller{}
	for _, c := range controllers {
		if c.watched == nil {
			a.checkConflict(c, reconciledBy[scope{c.program, c.instance, ""}], "every namespace")
			reconciledBy[scope{c.program, c.instance, ""}] = c
		}
	}
	for _, c := range controllers {
		a.checkWatchScope(c)
		for _, name := range c.watched {
			if !a.tenancy.has(name) {
				continue
			}
			a.checkConflict(c, reconciledBy[scope{c.program, c.instance, name}], name)
			reconciledBy[scope{c.program, c.instance, name}] = c
			if central := reconciledBy[scope{c.program, c.instance, ""}]; c.program == seldon {
				a.checkSeldonLabel(c, central, a.index.Namespace(name))
			} else {
				a.checkConflict(c, central, name)
			}
		}
	}
}

func (a *auditor) checkConflict(c, other *controller, where string) {
	if other == nil || workloadOf(other.Object) == workloadOf(c.Object) {
		return
	}
	if c.watched != nil || !c.presumed && !other.presumed {
		// The platform may divide an unknown program's work by a setting that audit cannot read.
		warnOnly := c.program != modelMesh && c.program != seldon && c.watched == nil
		a.record(draft{rule: controllerConflict, at: c.At(nil), warnOnly: warnOnly},
			"%s is reconciled by both %s and %s (%s), and each undoes the other's work", where, c, other, location(other.Object))
	}
}

// workloadOf names what a Pod or a ReplicaSet is a replica of, for a dump that lacks the owner.
func workloadOf(object *cluster.Object) manifest.ID {
	for _, owner := range object.Items("metadata", "ownerReferences") {
		kind, name := manifest.Text(owner, "kind"), manifest.Text(owner, "name")
		if i := strings.LastIndex(name, "-"); kind == "ReplicaSet" && i > 0 {
			kind, name = "Deployment", name[:i]
		}
		if object.Kind == "Pod" || object.Kind == "ReplicaSet" {
			return manifest.ID{Group: "apps", Kind: kind, Namespace: object.Namespace, Name: name}
		}
	}
	return object.ID
}

func (a *auditor) checkSeldonLabel(c, central *controller, namespace *cluster.Namespace) {
	switch {
	case namespace.Labels[seldonIDLabel] != "":
	case central != nil:
		a.report(controllerConflict, c.At(nil),
			"%s is reconciled by both %s and the cluster-wide %s (%s), "+
				"since the input gives the Namespace no label %s with a value",
			namespace.Name, c, central, location(central.Object), seldonIDLabel)
	case namespace.Object != nil:
		a.record(draft{rule: controllerUnfenced, at: namespace.Object.At(nil), warnOnly: namespace.Object.Set() == ""},
			"%s has its own Seldon operator but no label %s with a value, so a cluster-wide operator would reconcile it too",
			namespace.Object, seldonIDLabel)
	}
}

func (a *auditor) checkWatchScope(c *controller) {
	owner := a.tenancy.of[c.Namespace]
	if c.program == modelMesh && c.watched == nil {
		a.report(controllerClusterScope, c.At(nil),
			"%s is a cluster-scope ModelMesh: it reconciles every namespace, such as %s, "+
				"and overwrites or deletes the etcd Secret there",
			c, a.tenancy.namespaces[0].Name)
	}
	if !owner.exists() {
		return
	}
	if i := slices.IndexFunc(c.watched, func(name string) bool { return a.tenancy.of[name] != owner }); i >= 0 {
		a.report(controllerWatchScope, c.At(nil), "%s runs in tenant %s but watches %s", c, owner.name, c.watched[i])
	} else if c.watched == nil {
		a.report(controllerWatchScope, c.At(nil), "%s runs in tenant %s but watches every namespace", c, owner.name)
	}
	registers := slices.Contains(c.args, "--create-resources") || strings.EqualFold(c.flag("create-resources"), "true")
	if c.program == seldon && registers {
		a.report(webhookSelfRegistered, c.At(nil),
			"%s runs with --create-resources, so at each start it registers a webhook that matches every namespace", c)
	}
}
