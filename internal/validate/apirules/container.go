package apirules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"tenantset.dev/tenantset/internal/diag"
)

func (c *checker) container(at *diag.Path, container *corev1.Container, pod podScope) {
	c.text(at.Child("name"), dnsLabel, container.Name)
	if container.Image == "" {
		// A patch that misspells a container's name adds one.
		remedy := "give it one"
		if len(pod.containers) > 0 {
			remedy += ", or name a container that exists: " + strings.Join(pod.containers, ", ")
		}
		c.Fail(at.Child("image"), remedy, "container %.80q has no image", container.Name)
	}
	oneOf(c, at.Child("imagePullPolicy"), container.ImagePullPolicy, "Always", "IfNotPresent", "Never")
	oneOf(c, at.Child("terminationMessagePolicy"), container.TerminationMessagePolicy, "File", "FallbackToLogsOnError")
	mustBeOneOf(c, at.Child("restartPolicy"), container.RestartPolicy, "Always", "OnFailure", "Never")
	c.containerPorts(at.Child("ports"), container.Ports)
	c.environment(at, container)
	c.resources(at.Child("resources"), container.Resources)
	for at, claim := range each(at.Child("resources", "claims"), container.Resources.Claims) {
		isIt := func(declared corev1.PodResourceClaim) bool { return declared.Name == claim.Name }
		if !slices.ContainsFunc(pod.spec.ResourceClaims, isIt) {
			c.Fail(at.Child("name"), "add it to the pod's resourceClaims", "the pod has no claim %.80q", claim.Name)
		}
	}
	c.resizePolicies(at.Child("resizePolicy"), container.ResizePolicy, pod)
	c.mounts(at.Child("volumeMounts"), container.VolumeMounts, pod)
	c.securityContext(at.Child("securityContext"), container.SecurityContext, pod)
	c.probe(at.Child("livenessProbe"), container.LivenessProbe, false)
	c.probe(at.Child("startupProbe"), container.StartupProbe, false)
	c.probe(at.Child("readinessProbe"), container.ReadinessProbe, true)
	if lifecycle := container.Lifecycle; lifecycle != nil {
		c.hook(at.Child("lifecycle", "postStart"), lifecycle.PostStart, pod)
		c.hook(at.Child("lifecycle", "preStop"), lifecycle.PreStop, pod)
	}
}

func (c *checker) initContainer(at *diag.Path, container *corev1.Container) {
	if policy := container.RestartPolicy; policy != nil && *policy == corev1.ContainerRestartPolicyAlways {
		return
	}
	const when = "in an init container without restartPolicy: Always"
	c.forbidden(at.Child("lifecycle"), container.Lifecycle != nil, when)
	c.forbidden(at.Child("livenessProbe"), container.LivenessProbe != nil, when)
	c.forbidden(at.Child("readinessProbe"), container.ReadinessProbe != nil, when)
	c.forbidden(at.Child("startupProbe"), container.StartupProbe != nil, when)
}

func (c *checker) containerPorts(at *diag.Path, ports []corev1.ContainerPort) {
	names, numbers := seen{}, seen{}
	for at, port := range each(at, ports) {
		if port.Name != "" && c.text(at.Child("name"), portName, port.Name) {
			c.unique(at.Child("name"), names, port.Name)
		}
		c.port(at.Child("containerPort"), port.ContainerPort)
		if port.HostPort != 0 {
			c.port(at.Child("hostPort"), port.HostPort)
		}
		c.protocol(at, numbers, port.ContainerPort, port.Protocol)
	}
}

// protocol also checks that a port is listed once for it, which server-side apply requires.
func (c *checker) protocol(at *diag.Path, numbers seen, port int32, protocol corev1.Protocol) {
	oneOf(c, at.Child("protocol"), protocol, "TCP", "UDP", "SCTP")
	c.unique(at, numbers, fmt.Sprint(port, "/", cmp.Or(protocol, corev1.ProtocolTCP)))
}

func (c *checker) environment(at *diag.Path, container *corev1.Container) {
	names := seen{}
	for at, variable := range each(at.Child("env"), container.Env) {
		c.text(at.Child("name"), envName, variable.Name)
		c.unique(at.Child("name"), names, variable.Name)
		if variable.ValueFrom == nil {
			continue
		}
		if variable.Value != "" {
			c.Fail(at, "keep one; in a patch, set the other to null", "%.80q has both value and valueFrom", variable.Name)
		}
		c.variableSource(at.Child("valueFrom"), variable.ValueFrom)
	}
	for at, source := range each(at.Child("envFrom"), container.EnvFrom) {
		c.exactlyOne(at, *source)
		c.textIfGiven(at.Child("prefix"), envName, source.Prefix)
		if source.ConfigMapRef != nil {
			c.text(at.Child("configMapRef", "name"), subdomain, source.ConfigMapRef.Name)
		}
		if source.SecretRef != nil {
			c.text(at.Child("secretRef", "name"), subdomain, source.SecretRef.Name)
		}
	}
}

func (c *checker) variableSource(at *diag.Path, source *corev1.EnvVarSource) {
	c.exactlyOne(at, *source)
	c.fieldRef(at.Child("fieldRef"), source.FieldRef, "spec.nodeName", "spec.serviceAccountName",
		"status.hostIP", "status.hostIPs", "status.podIP", "status.podIPs")
	c.resourceFieldRef(at.Child("resourceFieldRef"), source.ResourceFieldRef)
	if ref := source.ConfigMapKeyRef; ref != nil {
		c.text(at.Child("configMapKeyRef", "name"), subdomain, ref.Name)
		c.text(at.Child("configMapKeyRef", "key"), dataKey, ref.Key)
	}
	if ref := source.SecretKeyRef; ref != nil {
		c.text(at.Child("secretKeyRef", "name"), subdomain, ref.Name)
		c.text(at.Child("secretKeyRef", "key"), dataKey, ref.Key)
	}
}

// fieldRef allows a pod's name, namespace, uid, one label or annotation, and the fields given.
func (c *checker) fieldRef(at *diag.Path, ref *corev1.ObjectFieldSelector, more ...string) {
	if ref == nil {
		return
	}
	oneOf(c, at.Child("apiVersion"), ref.APIVersion, "v1")
	section, key, _ := strings.Cut(ref.FieldPath, "['")
	switch key, closed := strings.CutSuffix(key, "']"); {
	case closed && section == "metadata.labels":
		c.text(at.Child("fieldPath"), labelKey, key)
	case closed && section == "metadata.annotations":
		c.text(at.Child("fieldPath"), labelKey, strings.ToLower(key))
	default:
		mustBeOneOf(c, at.Child("fieldPath"), &ref.FieldPath,
			append(more, "metadata.name", "metadata.namespace", "metadata.uid")...)
	}
}

func (c *checker) resourceFieldRef(at *diag.Path, ref *corev1.ResourceFieldSelector) {
	if ref == nil || strings.Contains(ref.Resource, "."+corev1.ResourceHugePagesPrefix) {
		return
	}
	mustBeOneOf(c, at.Child("resource"), &ref.Resource, "limits.cpu", "limits.memory", "limits.ephemeral-storage",
		"requests.cpu", "requests.memory", "requests.ephemeral-storage")
	switch divisor := ref.Divisor.String(); {
	case ref.Divisor.IsZero():
	case strings.HasSuffix(ref.Resource, ".cpu"):
		oneOf(c, at.Child("divisor"), divisor, "1", "1m")
	default:
		oneOf(c, at.Child("divisor"), divisor, strings.Fields("1 1k 1M 1G 1T 1P 1E 1Ki 1Mi 1Gi 1Ti 1Pi 1Ei")...)
	}
}

func (c *checker) probe(at *diag.Path, probe *corev1.Probe, isReadiness bool) {
	if probe == nil {
		return
	}
	c.exactlyOne(at, probe.ProbeHandler)
	c.action(at, probe.Exec, probe.HTTPGet, probe.TCPSocket)
	if probe.GRPC != nil {
		c.port(at.Child("grpc", "port"), probe.GRPC.Port)
	}
	atLeast(c, at.Child("initialDelaySeconds"), &probe.InitialDelaySeconds, 0)
	atLeast(c, at.Child("timeoutSeconds"), &probe.TimeoutSeconds, 0)
	atLeast(c, at.Child("periodSeconds"), &probe.PeriodSeconds, 0)
	atLeast(c, at.Child("failureThreshold"), &probe.FailureThreshold, 0)
	if grace := at.Child("terminationGracePeriodSeconds"); isReadiness {
		atLeast(c, at.Child("successThreshold"), &probe.SuccessThreshold, 0)
		c.forbidden(grace, probe.TerminationGracePeriodSeconds != nil, "in a readiness probe")
	} else {
		between(c, at.Child("successThreshold"), &probe.SuccessThreshold, 0, 1)
		atLeast(c, grace, probe.TerminationGracePeriodSeconds, 1)
	}
}

func (c *checker) hook(at *diag.Path, hook *corev1.LifecycleHandler, pod podScope) {
	if hook == nil {
		return
	}
	c.exactlyOne(at, *hook)
	c.action(at, hook.Exec, hook.HTTPGet, hook.TCPSocket)
	if hook.Sleep != nil {
		grace := cmp.Or(pod.spec.TerminationGracePeriodSeconds, new(int64(corev1.DefaultTerminationGracePeriodSeconds)))
		between(c, at.Child("sleep", "seconds"), &hook.Sleep.Seconds, 0, *grace)
	}
}

func (c *checker) action(
	at *diag.Path, exec *corev1.ExecAction, get *corev1.HTTPGetAction, tcp *corev1.TCPSocketAction,
) {
	if exec != nil {
		c.required(at.Child("exec", "command"), len(exec.Command) > 0)
	}
	if tcp != nil {
		c.portOrName(at.Child("tcpSocket", "port"), tcp.Port)
	}
	if get != nil {
		c.portOrName(at.Child("httpGet", "port"), get.Port)
		oneOf(c, at.Child("httpGet", "scheme"), get.Scheme, "HTTP", "HTTPS")
		for at, header := range each(at.Child("httpGet", "httpHeaders"), get.HTTPHeaders) {
			c.text(at.Child("name"), headerName, header.Name)
		}
	}
}
