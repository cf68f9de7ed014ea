package status

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/manifest"
)

// addOn is a program that the cluster's owner installs. Its namespace is theirs to choose, and its image may be
// mirrored, so it is known by the last part of the image's name, or by the name in its labels.
type addOn struct {
	name string
	// group is the API group whose use makes it a prerequisite.
	group    string
	programs []string
}

func addOns() []addOn {
	return []addOn{
		{"cert-manager", certManagerGroup, []string{"cert-manager-controller", "cert-manager"}},
		{"External Secrets Operator", secretsGroup, []string{"external-secrets"}},
		{"Istio's istiod", istioGroup, []string{"pilot", "istiod"}},
		{"Kueue", kueueGroup, []string{"kueue"}},
		{"Flux's kustomize-controller", fluxGroup, []string{"kustomize-controller"}},
	}
}

func (c *checker) checkAddOns() (all []Prerequisite) {
	needed := c.expected.needs
	for _, addOn := range addOns() {
		if !needed.usesGroup(addOn.group) {
			continue
		}
		p, found := c.checkRunning(addOn.name, addOn.programs...)
		if served, known := c.resources(addOn.group); !found && known && len(served) == 0 {
			p.State, p.Message, p.Remedy = Unmet, "is not installed", "install "+projectOf(addOn.group)
		} else if !found {
			// A provider may run it outside the cluster. If nobody does, its objects will not become ready.
			p.State, p.Message = NotChecked, "no Deployment of it was found"
		}
		all = append(all, p)
	}
	if needed.usesGroup(kueueGroup) {
		all = append(all, c.checkKueueVersion())
	}
	if needed.usesGroup(istioGroup) {
		all = append(all, c.checkInjector())
	}
	if needed.reloader {
		p, found := c.checkRunning("Stakater Reloader", "reloader", "reloader-reloader")
		if !found {
			p.State, p.Message = Unmet, "no Deployment of it was found"
			p.Remedy = "install it, or set the etcd's restart to None and restart ModelMesh yourself after each renewal"
		}
		all = append(all, p)
	}
	if needed.argoNamespace != "" {
		all = append(all, c.checkArgoCD(needed.argoNamespace))
	}
	return all
}

// checkRunning is met if one Deployment of a program is ready. If the list fails, found is true and the state Unknown.
func (c *checker) checkRunning(name string, programs ...string) (_ Prerequisite, found bool) {
	p := Prerequisite{Name: name, State: Unknown}
	others, known := c.othersDeployments()
	for _, deployment := range others {
		if !sets.New(programs...).HasAny(deployment.programs...) {
			continue
		}
		if p = c.checkWorkload(name, liveObject{deployment.Object, deployment.Node()}); p.State == Met {
			break
		}
	}
	return p, !known || p.State != Unknown
}

// checkWorkload takes one available pod for enough, so that an add-on's own rollout fails no check.
func (c *checker) checkWorkload(name string, workload liveObject) Prerequisite {
	p := Prerequisite{Name: name, State: Met, Message: workload.String()}
	if cmp.Or(workload.text("status", "availableReplicas"), "0") == "0" {
		p.State, p.Remedy = Unmet, "get it running"
		p.Message += " has no available pod" + lastCause(c.causesOf(workload))
	}
	return p
}

// programOf returns the last part of an image's name.
func programOf(image string) string {
	name, _ := manifest.SplitImage(image)
	return path.Base(name)
}

// tagOf returns the tag of a workload's image of a program, or "". Other makers' images have versions of their own.
func tagOf(workload *yaml.Node, program string) (tag string) {
	for _, container := range manifest.Items(workload, "spec", "template", "spec", "containers") {
		if image := manifest.Text(container, "image"); programOf(image) == program {
			_, tag = manifest.SplitImage(image)
		}
	}
	return tag
}

func (c *checker) checkKueueVersion() Prerequisite {
	var tag string
	others, _ := c.othersDeployments()
	for _, deployment := range others {
		if slices.Contains(deployment.programs, "kueue") {
			tag = cmp.Or(tag, tagOf(deployment.Node(), "kueue"))
		}
	}
	return checkVersion("Kueue", tag, oldestKueue, "upgrade it")
}

func (c *checker) checkInjector() Prerequisite {
	p := Prerequisite{Name: "Istio's sidecar injector", State: Unknown}
	list, known := c.all(mutatingWebhooks)
	for _, configuration := range parsed(list.Objects) {
		for _, webhook := range manifest.Items(configuration.node, "webhooks") {
			if strings.HasSuffix(manifest.Text(webhook, "name"), "sidecar-injector.istio.io") {
				p.State, p.Message = Met, configuration.String()
				return p
			}
		}
	}
	if known {
		p.State, p.Message = Unmet, "no MutatingWebhookConfiguration has it"
		p.Remedy = "install Istio with sidecar injection, without which no mesh policy holds"
	}
	return p
}

func (c *checker) checkArgoCD(namespace string) Prerequisite {
	p := Prerequisite{Name: "Argo CD " + oldestArgoCD + " or later", State: NotChecked}
	p.Message = "no application controller was found in the namespace " + namespace
	for _, kind := range []schema.GroupKind{statefulSets, deployments} {
		list, known := c.all(kind)
		if !known {
			p.State, p.Message = Unknown, ""
		}
		for _, workload := range parsed(list.In(namespace)) {
			if !strings.HasSuffix(workload.Name, "application-controller") {
				continue
			}
			if running := c.checkWorkload(p.Name, workload); running.State != Met {
				return running
			}
			return checkVersion("Argo CD", tagOf(workload.node, "argocd"), oldestArgoCD,
				"upgrade it, or a failing sync will hold up the commit that fixes it")
		}
	}
	return p
}
