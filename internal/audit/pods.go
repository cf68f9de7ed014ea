package audit

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/audit/cluster"
	"tenantset.dev/tenantset/internal/manifest"
)

const (
	enforceLabel = "pod-security.kubernetes.io/enforce"
	warnLabel    = "pod-security.kubernetes.io/warn"
)

// checkPods finds tenants' pods that reach their node, and namespaces in which nothing keeps a tenant from making one.
func (a *auditor) checkPods() {
	var unenforced []*cluster.Namespace
	for _, namespace := range a.tenancy.audited() {
		for object, spec := range a.podSpecs(namespace) {
			if way, at := wayToNode(spec); way != "" {
				a.reportOnRendered(podNodeAccess, object.At(at),
					"%s has %s, so whoever controls it reaches the node and the other tenants' pods there", object, way)
			}
		}
		a.checkAllowedCapabilities(namespace)
		switch level := namespace.Labels[enforceLabel]; {
		case level == "baseline" || level == "restricted" || namespace.Object == nil || isOnOpenShift(namespace):
		case a.guardrails.keepsOffNode(namespace), !a.tenancy.inInput(namespace):
		case level == "privileged":
			a.reportOnRendered(podSecurityOff, namespace.Object.At(nil),
				"whoever may create a pod in %s can mount the node's /, since its Pod Security level is privileged", namespace.Name)
		default:
			unenforced = append(unenforced, namespace)
		}
	}
	if len(unenforced) > 0 {
		a.warn(podSecurityOff, unenforced[0].Object.At(nil),
			"whoever may create a pod in %s can mount the node's /, since no Pod Security level is enforced there",
			someOf(unenforced))
	}
}

// checkAllowedCapabilities shows an exception that was made on purpose, for each namespace that has it.
func (a *auditor) checkAllowedCapabilities(namespace *cluster.Namespace) {
	holder := guardrailParameters(namespace)
	if holder == nil {
		return
	}
	if allowed := parameter(holder, "capabilities"); len(allowed) > 0 {
		a.record(draft{rule: podCapabilities, at: holder.At(nil), intended: "allow.capabilities"},
			"pods in %s may add %s, which Pod Security's level baseline forbids", namespace.Name, strings.Join(allowed, ", "))
	}
}

// reportOnRendered is report for a rule that is younger than the first release. A tree which that release rendered
// must still pass, so the finding is a warning on a TenantSet's object.
func (a *auditor) reportOnRendered(rule *Rule, at cluster.Place, format string, args ...any) {
	a.record(draft{rule: rule, at: at, warnOnly: at.Object.Set() != ""}, format, args...)
}

// someOf names the first namespace and counts the rest, so that a fleet with one cause gets one finding.
func someOf(namespaces []*cluster.Namespace) string {
	switch len(namespaces) {
	case 1:
		return namespaces[0].Name
	case 2:
		return namespaces[0].Name + " or " + namespaces[1].Name
	}
	return fmt.Sprintf("%s or %d other namespaces", namespaces[0].Name, len(namespaces)-1)
}

// isOnOpenShift reports a namespace whose pods SecurityContextConstraints judge. A TenantSet sets one of the two labels
// on any other platform.
func isOnOpenShift(namespace *cluster.Namespace) bool {
	return namespace.Object.Annotation("openshift.io/sa.scc.uid-range") != "" ||
		namespace.Object.Set() != "" && namespace.Labels[warnLabel]+namespace.Labels[enforceLabel] == ""
}

// podSpecs yields the pod specs of a namespace's workloads, and those that KServe and Seldon copy into pods.
func (a *auditor) podSpecs(namespace *cluster.Namespace) iter.Seq2[*cluster.Object, *yaml.Node] {
	return func(yield func(*cluster.Object, *yaml.Node) bool) {
		for _, pod := range namespace.Pods {
			if pod.Spec != nil && !a.isOwnedWorkload(pod.Object) && !yield(pod.Object, pod.Spec) {
				return
			}
		}
		for _, object := range namespace.Objects {
			for _, spec := range modelPodSpecs(object) {
				if spec != nil && !yield(object, spec) {
					return
				}
			}
		}
	}
}

func modelPodSpecs(object *cluster.Object) (specs []*yaml.Node) {
	switch object.Group + "/" + object.Kind {
	case "serving.kserve.io/ServingRuntime":
		return []*yaml.Node{object.Get("spec")}
	case "serving.kserve.io/InferenceService":
		return []*yaml.Node{
			object.Get("spec", "predictor"), object.Get("spec", "transformer"), object.Get("spec", "explainer"),
		}
	case "serving.kserve.io/LLMInferenceService", "serving.kserve.io/LLMInferenceServiceConfig":
		return []*yaml.Node{
			object.Get("spec", "template"), object.Get("spec", "worker"),
			object.Get("spec", "prefill", "template"), object.Get("spec", "prefill", "worker"),
			object.Get("spec", "router", "scheduler", "template"),
		}
	case "serving.knative.dev/Service":
		return []*yaml.Node{object.Get("spec", "template", "spec")}
	case "machinelearning.seldon.io/SeldonDeployment":
		for _, predictor := range object.Items("spec", "predictors") {
			for _, component := range manifest.Items(predictor, "componentSpecs") {
				specs = append(specs, manifest.Get(component, "spec"))
			}
		}
	}
	return specs
}

// wayToNode returns the first field by which a pod reaches its node, or "". hostNetwork has a rule of its own.
func wayToNode(spec *yaml.Node) (way string, at *yaml.Node) {
	for _, field := range [...]string{"hostPID", "hostIPC"} {
		if node := manifest.Get(spec, field); cluster.IsTrue(manifest.Text(node)) {
			return field, node
		}
	}
	for _, volume := range manifest.Items(spec, "volumes") {
		if manifest.Get(volume, "hostPath") != nil {
			return fmt.Sprintf("the hostPath %q", manifest.Text(volume, "hostPath", "path")), volume
		}
	}
	ownUsers := manifest.Text(spec, "hostUsers") == "false"
	for _, list := range [...]string{"containers", "initContainers", "ephemeralContainers"} {
		for _, container := range manifest.Items(spec, list) {
			if way := containersWayToNode(container, ownUsers); way != "" {
				return way + " in the container " + manifest.Text(container, "name"), container
			}
		}
	}
	return "", nil
}

// containersWayToNode is told whether the pod has a user namespace, in which the kernel does not count SYS_RAWIO.
func containersWayToNode(container *yaml.Node, ownUsers bool) string {
	context := manifest.Get(container, "securityContext")
	if cluster.IsTrue(manifest.Text(context, "privileged")) {
		return "privileged: true"
	}
	for _, port := range manifest.Items(container, "ports") {
		if number := cmp.Or(manifest.Text(port, "hostPort"), "0"); number != "0" {
			return "the hostPort " + number
		}
	}
	for _, capability := range manifest.Texts(context, "capabilities", "add") {
		if reachesNode(capability) && (!ownUsers || capability != "SYS_RAWIO") {
			return "the capability " + capability
		}
	}
	return ""
}

// reachesNode leaves out NET_ADMIN and NET_RAW, which Istio's init container has. They act on the pod's own network.
func reachesNode(capability string) bool {
	return slices.Contains([]string{
		"ALL", "BPF", "DAC_READ_SEARCH", "MAC_ADMIN", "MAC_OVERRIDE", "PERFMON", "SYS_ADMIN", "SYS_BOOT", "SYS_MODULE",
		"SYS_RAWIO", "SYS_TIME",
	}, strings.TrimPrefix(strings.ToUpper(capability), "CAP_"))
}
