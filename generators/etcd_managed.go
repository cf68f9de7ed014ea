package generators

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/certmanager"
	"tenantset.dev/tenantset/internal/fleet"
	"tenantset.dev/tenantset/internal/kinds"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

const (
	managedEtcdLabel = manifest.MarkPrefix + "etcd"

	etcdPeerMount = "/var/run/etcd/peer"
	// programMount holds tenantset inside etcd's container.
	programMount = "/tenantset"
	programCopy  = programMount + "/tenantset"

	// dnsCacheSeconds is how long CoreDNS may give out a pod's former address.
	dnsCacheSeconds = 30
)

// managedEtcd makes the objects of a shared etcd that the set runs. None of them names a tenant.
type managedEtcd struct {
	etcdMembers
	cluster *v1alpha1.EtcdCluster
}

func managedLabels(cluster *v1alpha1.EtcdCluster) map[string]string {
	return map[string]string{appNameLabel: "etcd", managedEtcdLabel: cluster.Name}
}

func managedEtcdObjects(resolved *fleet.Fleet, etcd *fleet.ManagedEtcd) []*yaml.RNode {
	e := managedEtcd{cluster: etcd.Cluster, etcdMembers: etcdMembers{
		fleet: resolved, name: etcd.Name, namespace: etcd.Namespace,
		labels: managedLabels(etcd.Cluster), settings: etcd.Cluster.Managed.Members(),
	}}
	service := e.service()
	service.Labels = e.labels
	service.Spec.Ports = append(service.Spec.Ports, servicePort("http-metrics", etcdMetricsPort))
	return slices.Concat(e.authorities(), e.certificates(),
		[]*yaml.RNode{e.fence(etcd), kinds.Object(service), e.workload(), e.disruptionBudget()}, e.cronJobs())
}

func (e managedEtcd) issuer() v1alpha1.IssuerReference { return e.cluster.CertManager().IssuerRef }
func (e managedEtcd) serverName() string               { return e.name + "-server" }
func (e managedEtcd) peerName() string                 { return e.name + "-peer" }
func (e managedEtcd) peerCAName() string               { return e.name + "-peer-ca" }

// authorities returns two CAs. Any namespace can order from the clients', so the members have one of their own.
func (e managedEtcd) authorities() []*yaml.RNode {
	name := e.issuer().Name
	clientCA := metav1.ObjectMeta{Name: name, Namespace: e.cluster.Managed.CertManager.ClusterResourceNamespace}
	objects := slices.Concat(
		selfSignedCA(clientCA, e.name+"-ca", name+"-selfsigned"),
		selfSignedCA(e.meta(e.peerCAName()), e.peerCAName(), e.name+"-selfsigned"),
		[]*yaml.RNode{certmanager.CAClusterIssuer(name, name), certmanager.CAIssuer(e.meta(e.peerCAName()), e.peerCAName())},
	)
	preventPruning(objects...)
	return objects
}

// certificates need no restart when they renew, since etcd reads its own at each handshake.
func (e managedEtcd) certificates() []*yaml.RNode {
	certificate := func(name string, spec certmanager.CertificateSpec) *yaml.RNode {
		spec.SecretName, spec.PrivateKey, spec.Duration.Duration = name, rsaKey("Always"), clientLifetime
		spec.Usages = append([]string{"digital signature", "key encipherment"}, spec.Usages...)
		return certmanager.Certificate(e.meta(name), spec)
	}
	return []*yaml.RNode{
		certificate(e.serverName(), certmanager.CertificateSpec{
			// localhost is for kubectl exec and port-forward.
			DNSNames: append(e.hosts(), "localhost"), Usages: []string{"server auth"}, IssuerRef: e.issuer(),
		}),
		certificate(e.peerName(), certmanager.CertificateSpec{
			CommonName: e.peerName(), DNSNames: e.hosts(), Usages: []string{"server auth", "client auth"},
			IssuerRef: certmanager.LocalIssuer(e.peerCAName()),
		}),
		certificate(e.cluster.AdminSecretRef.Name, certmanager.CertificateSpec{
			CommonName: "root", Usages: []string{"client auth"}, IssuerRef: e.issuer(),
		}),
	}
}

// fence admits no tenant. Each namespace's own unit opens the client port to it, with managedEtcdAccess.
func (e managedEtcd) fence(etcd *fleet.ManagedEtcd) *yaml.RNode {
	members := networkingv1.NetworkPolicyPeer{PodSelector: e.selector()}
	jobs := networkingv1.NetworkPolicyPeer{
		PodSelector: &metav1.LabelSelector{MatchLabels: map[string]string{appNameLabel: etcdJobName}},
	}
	rules := []networkRule{
		ingressRule([]v1alpha1.Port{fleet.EtcdClientPort}, members, jobs),
		ingressRule([]v1alpha1.Port{etcdPeerPort, fleet.EtcdWaitingPort}, members),
	}
	if scrapers, _ := networkPeers(etcd.Scrapers); len(scrapers) > 0 {
		rules = append(rules, ingressRule([]v1alpha1.Port{etcdMetricsPort}, scrapers...))
	}
	policy := networkPolicy(e.meta(e.name), *e.selector(), rules...)
	preventPruning(policy)
	return policy
}

// managedEtcdAccess lets one namespace reach its etcd's client port. Its name leaves the etcd out, so that a move to
// another one closes the first even where nothing is pruned.
func managedEtcdAccess(s namespaceScope) *yaml.RNode {
	meta := metav1.ObjectMeta{Name: "etcd-client." + s.namespace.Name, Namespace: s.fleet.Spec.AdminNamespace}
	return networkPolicy(meta, metav1.LabelSelector{MatchLabels: managedLabels(s.namespace.Etcd.Cluster)},
		ingressRule([]v1alpha1.Port{fleet.EtcdClientPort}, namespacesNamed(s.namespace.Name)))
}

func (e managedEtcd) workload() *yaml.RNode {
	statefulSet := e.statefulSet(e.memberPod())
	// A rollout that outran DNS would leave clients with only addresses that are gone.
	statefulSet.Spec.MinReadySeconds = dnsCacheSeconds
	statefulSet.Spec.PersistentVolumeClaimRetentionPolicy = &appsv1.StatefulSetPersistentVolumeClaimRetentionPolicy{
		WhenDeleted: appsv1.RetainPersistentVolumeClaimRetentionPolicyType,
		WhenScaled:  appsv1.RetainPersistentVolumeClaimRetentionPolicyType,
	}
	object, claim := e.finish(statefulSet)
	preventPruning(claim)
	return object
}

// memberPod starts etcd through `tenantset etcd member start`, which an init container brings into etcd's image.
func (e managedEtcd) memberPod() corev1.PodSpec {
	// Only that command may begin a cluster.
	pod := e.pod(e.args("--initial-cluster-state=existing", etcdPeerMount, e.peerName()), e.serverName())
	mountSecret(&pod, "peer", etcdPeerMount, e.peerName())
	mountSecret(&pod, "admin", fleet.EtcdAdminMount, e.cluster.AdminSecretRef.Name)
	pod.Volumes = append(pod.Volumes,
		corev1.Volume{Name: "tenantset", VolumeSource: corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}}})

	etcd := &pod.Containers[0]
	etcd.Command = []string{programCopy, "etcd", "member", "start", "--", etcdProgram}
	etcd.Ports = append(etcd.Ports, corev1.ContainerPort{Name: "waiting", ContainerPort: fleet.EtcdWaitingPort})
	etcd.VolumeMounts = append(etcd.VolumeMounts,
		corev1.VolumeMount{Name: "tenantset", MountPath: programMount, ReadOnly: true})
	// A member may wait an hour for the others, and then begins its wait again.
	etcd.StartupProbe = healthProbe(withoutQuorum, 1800)
	etcd.StartupProbe.PeriodSeconds = 2

	install := tenantsetPod(e.fleet, "etcd", "member", "install", programCopy).Containers[0]
	install.VolumeMounts = []corev1.VolumeMount{{Name: "tenantset", MountPath: programMount}}
	pod.InitContainers = []corev1.Container{install}
	return pod
}
