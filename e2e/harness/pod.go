package harness

import (
	"cmp"
	"crypto/tls"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"syscall"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// imageUser stands for the user of an image, where a pod names none.
const imageUser = 65532

// Image stands in for a controller's image.
type Image struct {
	// Binary is the path of the statically linked controller.
	Binary string
	// Folders maps a path in the image to a folder to copy there.
	Folders map[string]string
}

// Pod is a process that runs as the one container of a Deployment would.
type Pod struct {
	// Stop kills the process.
	Stop func() error

	template  corev1.PodTemplateSpec
	container corev1.Container
	network   *network
	logPath   string
}

// RunPod does for a live Deployment what the kubelet and kube-proxy would. The
// process gets the container's arguments, variables, volumes, user and
// ServiceAccount token, a root folder of its own, and a network in which it can
// reach the API server alone. Services that select it lead to it. RunPod returns
// once its readiness probe passes, and needs root.
func (c *Cluster) RunPod(t testing.TB, namespace, name string, image Image) *Pod {
	t.Helper()
	var deployment appsv1.Deployment
	Must(t, c.Client.Get(t.Context(), client.ObjectKey{Namespace: namespace, Name: name}, &deployment))
	template := deployment.Spec.Template
	template.Namespace, template.Name = namespace, name+"-5d4f8b7c9-x2x2x"
	if len(template.Spec.Containers) != 1 || len(template.Spec.InitContainers) > 0 || len(template.Spec.Containers[0].Command) == 0 {
		t.Fatalf("Deployment %s/%s: can run only one container, with a command", namespace, name)
	}
	dir := t.TempDir()
	p := &Pod{template: template, container: template.Spec.Containers[0], network: newNetwork(t), logPath: filepath.Join(dir, "log")}

	root := filepath.Join(dir, "root")
	WriteFile(t, root, p.container.Command[0], ReadFile(t, image.Binary))
	Must(t, os.Chmod(filepath.Join(root, p.container.Command[0]), 0o755))
	for path, folder := range image.Folders {
		Must(t, os.CopyFS(filepath.Join(root, path), os.DirFS(folder)))
	}
	c.mountVolumes(t, template, root)

	server, err := url.Parse(c.Config.Host)
	Must(t, err)
	p.network.admit(t, server.Host)
	p.start(t, root, server)
	c.routeServices(t, p)
	Eventually(t, "the pod of "+name+" is ready", func() error { return p.probe(t) })
	return p
}

func (p *Pod) start(t testing.TB, root string, server *url.URL) {
	t.Helper()
	env, args := commandLine(t, p.template)
	user := *cmp.Or(p.containerUser(), p.template.Spec.SecurityContext.RunAsUser, new(int64(imageUser)))
	cmd := &exec.Cmd{
		Path: args[0], Args: args, Dir: cmp.Or(p.container.WorkingDir, "/"),
		Env:         append(env, "KUBERNETES_SERVICE_HOST="+server.Hostname(), "KUBERNETES_SERVICE_PORT="+server.Port()),
		SysProcAttr: &syscall.SysProcAttr{Chroot: root, Credential: &syscall.Credential{Uid: uint32(user), Gid: uint32(user)}},
	}
	Must(t, p.network.inside(func() error {
		stop, err := startServer(cmd, p.logPath)
		p.Stop = sync.OnceValue(stop)
		return err
	}))
	t.Cleanup(func() {
		if err := p.Stop(); err != nil || t.Failed() {
			t.Logf("pod %s/%s (%v):\n%s", p.template.Namespace, p.template.Name, err, tail(p.Log(t)))
		}
	})
}

func (p *Pod) containerUser() *int64 {
	if p.container.SecurityContext == nil {
		return nil
	}
	return p.container.SecurityContext.RunAsUser
}

// Log returns all that the process has printed.
func (p *Pod) Log(t testing.TB) string {
	t.Helper()
	return ReadFile(t, p.logPath)
}

// Get fetches a URL, such as that of its metrics, from the pod's own loopback.
func (p *Pod) Get(t testing.TB, address string) (string, error) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, address, nil)
	Must(t, err)
	// The kubelet does not verify a probe's certificate either.
	transport := &http.Transport{DialContext: p.network.dial, DisableKeepAlives: true, TLSClientConfig: &tls.Config{InsecureSkipVerify: true}}
	response, err := transport.RoundTrip(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("GET %s: %s", address, response.Status)
	}
	return string(body), err
}

// probe runs the readiness and liveness probes once.
func (p *Pod) probe(t testing.TB) error {
	t.Helper()
	for _, probe := range []*corev1.Probe{p.container.ReadinessProbe, p.container.LivenessProbe} {
		switch {
		case probe == nil:
		case probe.HTTPGet != nil:
			if _, err := p.Get(t, string(probe.HTTPGet.Scheme)+"://"+p.address(t, probe.HTTPGet.Port)+probe.HTTPGet.Path); err != nil {
				return err
			}
		case probe.TCPSocket != nil:
			connection, err := p.network.dial(t.Context(), "tcp", p.address(t, probe.TCPSocket.Port))
			if err != nil {
				return err
			}
			Must(t, connection.Close())
		default:
			t.Fatalf("cannot run the probe %v", probe)
		}
	}
	return nil
}

func (p *Pod) address(t testing.TB, port intstr.IntOrString) string {
	t.Helper()
	number := port.IntVal
	for _, declared := range p.container.Ports {
		if port.Type == intstr.String && declared.Name == port.StrVal {
			number = declared.ContainerPort
		}
	}
	if number == 0 {
		t.Fatalf("pod %s has no port %q", p.template.Name, port.StrVal)
	}
	return fmt.Sprintf("127.0.0.1:%d", number)
}

// routeServices gives a Service to the last pod that it selects, so a selector
// that is too wide sends calls to the wrong operator, as it would in a cluster.
func (c *Cluster) routeServices(t testing.TB, p *Pod) {
	t.Helper()
	var services corev1.ServiceList
	Must(t, c.Client.List(t.Context(), &services, client.InNamespace(p.template.Namespace)))
	for _, service := range services.Items {
		if len(service.Spec.Selector) == 0 || !labels.SelectorFromSet(service.Spec.Selector).Matches(labels.Set(p.template.Labels)) {
			continue
		}
		for _, port := range service.Spec.Ports {
			c.Route(t, fmt.Sprintf("%s.%s.svc:%d", service.Name, service.Namespace, port.Port), p.network.publish(t, p.address(t, port.TargetPort)))
		}
	}
}
