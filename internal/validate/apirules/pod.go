package apirules

import (
	"math"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"tenantset.dev/tenantset/internal/diag"
)

// podScope is what a pod's containers may refer to.
type podScope struct {
	spec                *corev1.PodSpec
	volumes, containers []string
}

// pod checks a pod's spec. claims is the volumes that a StatefulSet adds.
func (c *checker) pod(at *diag.Path, spec *corev1.PodSpec, claims []string) {
	scope := podScope{spec: spec, volumes: slices.Concat(claims, c.volumes(at.Child("volumes"), spec.Volumes))}
	for _, container := range slices.Concat(spec.Containers, spec.InitContainers) {
		if container.Image != "" {
			scope.containers = append(scope.containers, container.Name)
		}
	}
	c.required(at.Child("containers"), len(spec.Containers) > 0)
	names := seen{}
	for at, container := range each(at.Child("containers"), spec.Containers) {
		c.unique(at.Child("name"), names, container.Name)
		c.container(at, container, scope)
	}
	for at, container := range each(at.Child("initContainers"), spec.InitContainers) {
		c.unique(at.Child("name"), names, container.Name)
		c.container(at, container, scope)
		c.initContainer(at, container)
	}
	c.forbidden(at.Child("ephemeralContainers"), len(spec.EphemeralContainers) > 0, "in a new pod")
	oneOf(c, at.Child("restartPolicy"), spec.RestartPolicy, "Always", "OnFailure", "Never")
	between(c, at.Child("activeDeadlineSeconds"), spec.ActiveDeadlineSeconds, 1, math.MaxInt32)
	c.textIfGiven(at.Child("serviceAccountName"), subdomain, spec.ServiceAccountName)
	c.podResources(at.Child("resources"), spec)
	c.hostNamespaces(at, spec)
	c.placement(at, spec)
	c.podDNS(at, spec)
	c.podSecurityContext(at.Child("securityContext"), spec.SecurityContext)
	for at, gate := range each(at.Child("readinessGates"), spec.ReadinessGates) {
		c.text(at.Child("conditionType"), labelKey, string(gate.ConditionType))
	}
	secrets := seen{}
	for at, secret := range each(at.Child("imagePullSecrets"), spec.ImagePullSecrets) {
		c.unique(at.Child("name"), secrets, secret.Name)
	}
	if spec.OS != nil {
		mustBeOneOf(c, at.Child("os", "name"), &spec.OS.Name, "linux", "windows")
	}
}

func hasOwnUsers(spec *corev1.PodSpec) bool { return spec.HostUsers != nil && !*spec.HostUsers }

func (c *checker) hostNamespaces(at *diag.Path, spec *corev1.PodSpec) {
	const when = "with hostUsers: false"
	c.forbidden(at.Child("hostNetwork"), spec.HostNetwork && hasOwnUsers(spec), when)
	c.forbidden(at.Child("hostPID"), spec.HostPID && hasOwnUsers(spec), when)
	c.forbidden(at.Child("hostIPC"), spec.HostIPC && hasOwnUsers(spec), when)
	c.forbidden(at.Child("shareProcessNamespace"),
		spec.HostPID && spec.ShareProcessNamespace != nil && *spec.ShareProcessNamespace, "with hostPID")
}

func (c *checker) placement(at *diag.Path, spec *corev1.PodSpec) {
	c.labels(at.Child("nodeSelector"), spec.NodeSelector)
	c.textIfGiven(at.Child("nodeName"), subdomain, spec.NodeName)
	c.textIfGiven(at.Child("priorityClassName"), subdomain, spec.PriorityClassName)
	if spec.RuntimeClassName != nil {
		c.text(at.Child("runtimeClassName"), subdomain, *spec.RuntimeClassName)
	}
	mustBeOneOf(c, at.Child("preemptionPolicy"), spec.PreemptionPolicy, "PreemptLowerPriority", "Never")
	c.scheduling(at, spec.Tolerations, spec.Affinity)
	c.topologySpread(at.Child("topologySpreadConstraints"), spec.TopologySpreadConstraints)
	gates := seen{}
	for at, gate := range each(at.Child("schedulingGates"), spec.SchedulingGates) {
		c.unique(at.Child("name"), gates, gate.Name)
		c.text(at.Child("name"), labelKey, gate.Name)
	}
}

func (c *checker) podDNS(at *diag.Path, spec *corev1.PodSpec) {
	c.textIfGiven(at.Child("hostname"), dnsLabel, spec.Hostname)
	c.textIfGiven(at.Child("subdomain"), dnsLabel, spec.Subdomain)
	oneOf(c, at.Child("dnsPolicy"), spec.DNSPolicy, "ClusterFirst", "ClusterFirstWithHostNet", "Default", "None")
	addresses := seen{}
	for at, alias := range each(at.Child("hostAliases"), spec.HostAliases) {
		c.unique(at.Child("ip"), addresses, alias.IP)
		c.ip(at.Child("ip"), alias.IP)
		for at, name := range each(at.Child("hostnames"), alias.Hostnames) {
			c.text(at, subdomain, *name)
		}
	}
	config, at := spec.DNSConfig, at.Child("dnsConfig")
	if spec.DNSPolicy == corev1.DNSNone {
		c.required(at.Child("nameservers"), config != nil && len(config.Nameservers) > 0)
	}
	if config == nil {
		return
	}
	if len(config.Nameservers) > 3 {
		c.Fail(at.Child("nameservers"), "list at most 3", "has %d entries", len(config.Nameservers))
	}
	for at, server := range each(at.Child("nameservers"), config.Nameservers) {
		c.ip(at, *server)
	}
	domain := format{validation.IsDNS1123SubdomainWithUnderscore, "a domain", subdomain.remedy}
	for at, search := range each(at.Child("searches"), config.Searches) {
		if *search != "." {
			c.text(at, domain, strings.TrimSuffix(*search, "."))
		}
	}
	for at, option := range each(at.Child("options"), config.Options) {
		c.required(at.Child("name"), option.Name != "")
	}
}

func (c *checker) podSecurityContext(at *diag.Path, context *corev1.PodSecurityContext) {
	if context == nil {
		return
	}
	c.id(at.Child("runAsUser"), context.RunAsUser)
	c.id(at.Child("runAsGroup"), context.RunAsGroup)
	c.id(at.Child("fsGroup"), context.FSGroup)
	for at, group := range each(at.Child("supplementalGroups"), context.SupplementalGroups) {
		c.id(at, group)
	}
	mustBeOneOf(c, at.Child("fsGroupChangePolicy"), context.FSGroupChangePolicy, "OnRootMismatch", "Always")
	mustBeOneOf(c, at.Child("supplementalGroupsPolicy"), context.SupplementalGroupsPolicy, "Merge", "Strict")
	c.profiles(at, context.SeccompProfile, context.AppArmorProfile)
	names := seen{}
	for at, sysctl := range each(at.Child("sysctls"), context.Sysctls) {
		if c.unique(at.Child("name"), names, sysctl.Name); !sysctlName.MatchString(sysctl.Name) {
			c.Fail(at.Child("name"), "write it like net.core.somaxconn", "%.80q is not a sysctl's name", sysctl.Name)
		}
	}
}

var sysctlName = regexp.MustCompile(`^[a-z0-9]([-_a-z0-9]*[a-z0-9])?([./][a-z0-9]([-_a-z0-9]*[a-z0-9])?)*$`)

func (c *checker) securityContext(at *diag.Path, context *corev1.SecurityContext, pod podScope) {
	if context == nil {
		return
	}
	c.id(at.Child("runAsUser"), context.RunAsUser)
	c.id(at.Child("runAsGroup"), context.RunAsGroup)
	mustBeOneOf(c, at.Child("procMount"), context.ProcMount, "Default", "Unmasked")
	isUnmasked := context.ProcMount != nil && *context.ProcMount == corev1.UnmaskedProcMount
	c.forbidden(at.Child("procMount"), isUnmasked && !hasOwnUsers(pod.spec), "to Unmasked without hostUsers: false")
	c.profiles(at, context.SeccompProfile, context.AppArmorProfile)
	if escalates := context.AllowPrivilegeEscalation; escalates != nil && !*escalates {
		c.forbidden(at.Child("privileged"), context.Privileged != nil && *context.Privileged,
			"with allowPrivilegeEscalation: false")
	}
}

// id checks a user or group id.
func (c *checker) id(at *diag.Path, id *int64) { between(c, at, id, 0, math.MaxInt32) }

func (c *checker) profiles(at *diag.Path, seccomp *corev1.SeccompProfile, appArmor *corev1.AppArmorProfile) {
	check := func(at *diag.Path, kind string, file *string) {
		mustBeOneOf(c, at.Child("type"), &kind, "RuntimeDefault", "Localhost", "Unconfined")
		if kind == "Localhost" {
			c.required(at.Child("localhostProfile"), file != nil)
		} else {
			c.forbidden(at.Child("localhostProfile"), file != nil, "without type: Localhost")
		}
	}
	if seccomp != nil {
		check(at.Child("seccompProfile"), string(seccomp.Type), seccomp.LocalhostProfile)
		if file := seccomp.LocalhostProfile; file != nil {
			c.relativePath(at.Child("seccompProfile", "localhostProfile"), *file)
		}
	}
	if appArmor != nil {
		check(at.Child("appArmorProfile"), string(appArmor.Type), appArmor.LocalhostProfile)
	}
}
