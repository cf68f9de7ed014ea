package importer

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/operator/profiles"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// builtin is the install that a profile brings. What a cluster has in common with it need not be written down.
type builtin struct {
	dump
	controller controller
}

func builtinOf(profile, image string) (builtin, error) {
	documents, err := profiles.Install(profile)
	if err != nil {
		return builtin{}, err
	}
	install := newDump(documents)
	return builtin{install, install.controllers(image, "")[0]}, nil
}

// tuningOf returns how a controller's Deployment differs from ours, and its version in any case.
func (m *importer) tuningOf(theirs, ours controller) v1alpha1.Tuning {
	note := func(format string, args ...any) { m.notes.addFor(theirs.Namespace, notCarried, format, args...) }
	image, version := manifest.SplitImage(manifest.Text(theirs.container, "image"))
	tuning := v1alpha1.Tuning{Version: version}
	usual, _ := manifest.SplitImage(manifest.Text(ours.container, "image"))
	if strings.TrimPrefix(image, "docker.io/") != strings.TrimPrefix(usual, "docker.io/") {
		note("the image name %s. The release uses %s; set spec.images.mirrors, or patch it.", image, usual)
	} else if tuning.Version == "" {
		note("the version of %s, whose image has no tag. Set the release's version.", theirs.Name)
	}
	pod := manifest.Get(theirs.node, "spec", "template", "spec")
	carry := func(what string, node *yaml.Node, into any) {
		if node != nil && manifest.Decode(node, into) != nil {
			note("the %s of %s, which cannot be read.", what, theirs.Name)
		}
	}
	resources := manifest.Get(theirs.container, "resources")
	if !sameValue(resources, manifest.Get(ours.container, "resources")) {
		carry("resources", resources, &tuning.Resources)
	}
	// A controller that was scaled to zero for the move is meant to run again.
	replicas := manifest.Get(theirs.node, "spec", "replicas")
	if !slices.Contains([]string{"0", "1"}, manifest.Text(replicas)) {
		carry("replicas", replicas, &tuning.Replicas)
	}
	carry("nodeSelector", manifest.Get(pod, "nodeSelector"), &tuning.Scheduling.NodeSelector)
	carry("tolerations", manifest.Get(pod, "tolerations"), &tuning.Scheduling.Tolerations)
	tuning.Scheduling.PriorityClassName = manifest.Text(pod, "priorityClassName")
	if manifest.Get(pod, "affinity", "nodeAffinity") != nil {
		note("the node affinity of %s. Set the release's scheduling.affinity.", theirs.Name)
	}
	for _, secret := range manifest.Items(pod, "imagePullSecrets") {
		note("the pull Secret %s. Set spec.images.pullSecrets once every namespace has it.", manifest.Text(secret, "name"))
	}
	return tuning
}

func sameValue(a, b *yaml.Node) bool {
	var first, second any
	return a != nil && b != nil && manifest.Decode(a, &first) == nil &&
		manifest.Decode(b, &second) == nil && reflect.DeepEqual(first, second)
}

// raw returns a mapping as free-form JSON with sorted keys, or nil if it has nothing.
func raw(mapping *yaml.Node) *runtime.RawExtension {
	var value map[string]any
	if mapping == nil || manifest.Decode(mapping, &value) != nil || len(value) == 0 {
		return nil
	}
	data, _ := json.Marshal(value) // It was decoded from JSON.
	return &runtime.RawExtension{Raw: data}
}
