package harness

import (
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/intstr"
)

const (
	// BusyboxImage is on every node. It has busybox's programs and etcdctl, and by itself waits until it is stopped.
	BusyboxImage = "localhost/busybox:1"
	// TenantsetImage is a name for spec.images.tenantset.
	TenantsetImage = "localhost/tenantset:e2e"

	nobody = "65534:65534"
)

// ImportImages imports an image for each container of the objects, under the name that the container gives.
// An image named etcd is etcd 3.7 with etcdutl, and one named tenantset is this working tree's. Every other gets
// the stand-in of cmd/standin, or for an init container a program that exits at once, unless Import has given it
// other contents.
func (n *Node) ImportImages(t testing.TB, objects ...*Object) {
	t.Helper()
	for _, object := range objects {
		pod := podSpecOf(t, object)
		for _, container := range pod.InitContainers {
			if repositoryOf(container) == "tenantset" {
				n.importTenantset(t, container.Image)
			} else if !n.hasImage(t, container.Image) {
				n.Import(t, ProgramContents("/bin/true", debianPath(t, "bin/busybox")), container.Image)
			}
		}
		for _, container := range pod.Containers {
			switch repository := repositoryOf(container); {
			case n.hasImage(t, container.Image):
			case repository == "etcd":
				contents := EtcdContents(n.suite.EtcdPrograms(t)["3.7"])
				contents.Programs["/usr/local/bin/etcdutl"] = goCommand(t, "e2e", "tool", "-n", "go.etcd.io/etcd/etcdutl/v3")
				n.Import(t, contents, container.Image)
			case repository == "tenantset":
				n.importTenantset(t, container.Image)
			default:
				t.Logf("a stand-in, which reconciles nothing, fills the image %s", container.Image)
				n.Import(t, n.standInContents(t, container), container.Image)
			}
		}
	}
}

func repositoryOf(container corev1.Container) string {
	repository, _, _ := strings.Cut(path.Base(container.Image), ":")
	return repository
}

func (n *Node) importTenantset(t testing.TB, image string) {
	t.Helper()
	n.Import(t, ProgramContents("/usr/local/bin/tenantset", n.suite.Binary(t)), image)
}

// podSpecOf returns the spec of a Pod or of a workload's pods, and an empty one for any other object.
func podSpecOf(t testing.TB, object *Object) corev1.PodSpec {
	t.Helper()
	pod := object
	if object.GetKind() != "Pod" {
		// Other kinds have a spec.template too, which is not a map, or has no containers.
		template, _, _ := unstructured.NestedMap(object.Object, "spec", "template")
		pod = &Object{Object: template}
	}
	return As[struct {
		Spec corev1.PodSpec `json:"spec"`
	}](t, pod).Spec
}

// EtcdContents returns an image with an etcd where the official image has it.
func EtcdContents(program string) Contents {
	return ProgramContents("/usr/local/bin/etcd", program)
}

// ProgramContents returns an image that holds one program at a path, and runs it as a user other than root.
func ProgramContents(pathInImage, program string) Contents {
	return Contents{
		Programs: map[string]string{pathInImage: program},
		Config: ImageConfig{
			Entrypoint: []string{pathInImage},
			Env:        []string{"PATH=" + path.Dir(pathInImage)},
			User:       nobody,
		},
	}
}

func pauseContents(t testing.TB) Contents {
	t.Helper()
	contents := ProgramContents("/bin/sleep", debianPath(t, "bin/busybox"))
	contents.Config.Entrypoint = []string{"/bin/sleep", "2147483647"}
	return contents
}

// ImportBusybox imports a stand-in for the official busybox image.
func (n *Node) ImportBusybox(t testing.TB, name string) {
	t.Helper()
	contents := busyboxContents(t)
	// The official image runs a pod's arguments as its command.
	contents.Config.Entrypoint = []string{"/bin/busybox"}
	n.Import(t, contents, name)
}

func busyboxContents(t testing.TB) Contents {
	t.Helper()
	busybox := debianPath(t, "bin/busybox")
	contents := ProgramContents("/bin/busybox", busybox)
	contents.Programs["/bin/etcdctl"] = Program(t, "etcdctl")
	contents.Config.Entrypoint = []string{"/bin/sh", "-c", "trap exit TERM; sleep 2147483647 & wait"}
	contents.Links = map[string]string{}
	for name := range strings.FieldsSeq(Command{}.Output(t, busybox, "--list")) {
		if name != "busybox" {
			contents.Links["/bin/"+name] = "busybox"
		}
	}
	return contents
}

// standInContents puts the stand-in where a container's command is, and has it listen on the container's ports.
func (n *Node) standInContents(t testing.TB, container corev1.Container) Contents {
	t.Helper()
	command := "standin"
	if len(container.Command) > 0 {
		command = container.Command[0]
	}
	usesTLS := map[int32]bool{}
	for _, port := range container.Ports {
		usesTLS[port.ContainerPort] = strings.Contains(port.Name, "webhook")
	}
	for _, probe := range []*corev1.Probe{container.StartupProbe, container.ReadinessProbe, container.LivenessProbe} {
		if probe != nil && probe.HTTPGet != nil && probe.HTTPGet.Port.Type == intstr.Int {
			usesTLS[probe.HTTPGet.Port.IntVal] = probe.HTTPGet.Scheme == corev1.URISchemeHTTPS
		}
	}
	ports := map[bool]string{}
	for _, port := range slices.Sorted(maps.Keys(usesTLS)) {
		ports[usesTLS[port]] += " " + strconv.Itoa(int(port))
	}
	contents := ProgramContents(path.Join("/", command), n.suite.nodeHelpers(t).standIn)
	contents.Config.Env = append(contents.Config.Env, "STANDIN_TLS_PORTS="+ports[true], "STANDIN_HTTP_PORTS="+ports[false])
	return contents
}
