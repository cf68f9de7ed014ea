package generators

import (
	"fmt"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/certmanager"
	"tenantset.dev/tenantset/internal/fleet"
	"tenantset.dev/tenantset/internal/kinds"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/operator"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

const (
	dedicatedName       = fleet.EtcdSecretName
	dedicatedSelfSigned = dedicatedName + "-selfsigned"
	dedicatedCA         = dedicatedName + "-ca"
	dedicatedServer     = dedicatedName + "-server"

	etcdClientPort  = 2379
	etcdPeerPort    = 2380
	etcdMetricsPort = 2381

	etcdDataMount = "/var/lib/etcd"
	etcdTLSMount  = "/var/run/etcd/tls"

	// Without Reloader nothing restarts ModelMesh, so nothing that it has read may expire.
	longLifetime = 10 * 365 * day
	caLifetime   = 3 * longLifetime
	// largestDatabase is the most that etcd recommends.
	largestDatabase = 8 << 30
)

// dedicatedEtcd needs no users and no Job: only this namespace's CA opens it.
func dedicatedEtcd(s namespaceScope) []*yaml.RNode {
	placement := s.namespace.Etcd
	var hosts, endpoints []string
	for i := range placement.Cluster.Dedicated.Replicas {
		host := memberHost(s, memberName(i))
		hosts, endpoints = append(hosts, host), append(endpoints, httpsURL(host, etcdClientPort))
	}
	lifetime := longLifetime
	if placement.RestartsByReloader() {
		lifetime = clientLifetime
	}
	return append(dedicatedCertificates(s, hosts),
		etcdSecret(s, etcdSecretKeys(placement, endpoints, secretContents{ca: true, certificate: true})),
		clientCertificate(s, certmanager.LocalIssuer(dedicatedCA), lifetime),
		dedicatedService(s), dedicatedStatefulSet(s), dedicatedNetworkPolicy(s), dedicatedDisruptionBudget(s),
	)
}

// dedicatedDisruptionBudget keeps three members' quorum, and does not let a single one block a drain.
func dedicatedDisruptionBudget(s namespaceScope) *yaml.RNode {
	return kinds.Object(&policyv1.PodDisruptionBudget{
		ObjectMeta: s.meta(dedicatedName),
		Spec: policyv1.PodDisruptionBudgetSpec{
			MaxUnavailable: new(intstr.FromInt32(1)), Selector: dedicatedSelector(),
			UnhealthyPodEvictionPolicy: new(policyv1.AlwaysAllow),
		},
	})
}

func memberName(ordinal int32) string { return fmt.Sprintf("%s-%d", dedicatedName, ordinal) }

func memberHost(s namespaceScope, member string) string {
	return member + "." + dedicatedName + "." + s.namespace.Name + ".svc"
}

func httpsURL(host string, port int) string { return fmt.Sprintf("https://%s:%d", host, port) }

func dedicatedSelector() *metav1.LabelSelector {
	return &metav1.LabelSelector{MatchLabels: map[string]string{"app.kubernetes.io/name": dedicatedName}}
}

func dedicatedCertificates(s namespaceScope, hosts []string) []*yaml.RNode {
	return []*yaml.RNode{
		certmanager.SelfSignedIssuer(s.meta(dedicatedSelfSigned)),
		newCertificate(s, certmanager.CertificateSpec{
			SecretName: dedicatedCA, CommonName: dedicatedCA, IsCA: true, Duration: metav1.Duration{Duration: caLifetime},
			// With the same key, a renewed CA still verifies what it signed before.
			PrivateKey: rsaKey("Never"), IssuerRef: certmanager.LocalIssuer(dedicatedSelfSigned),
		}),
		certmanager.CAIssuer(s.meta(dedicatedCA), dedicatedCA),
		newCertificate(s, certmanager.CertificateSpec{
			SecretName: dedicatedServer, CommonName: dedicatedServer, DNSNames: hosts,
			Duration:   metav1.Duration{Duration: longLifetime},
			Usages:     []string{"digital signature", "key encipherment", "server auth", "client auth"},
			PrivateKey: rsaKey("Always"), IssuerRef: certmanager.LocalIssuer(dedicatedCA),
		}),
	}
}

func dedicatedService(s namespaceScope) *yaml.RNode {
	return kinds.Object(&corev1.Service{
		ObjectMeta: s.meta(dedicatedName),
		Spec: corev1.ServiceSpec{
			ClusterIP: corev1.ClusterIPNone, Selector: dedicatedSelector().MatchLabels,
			// No member is ready before it has found the others.
			PublishNotReadyAddresses: true,
			Ports: []corev1.ServicePort{
				{Name: "tcp-client", Port: etcdClientPort, TargetPort: intstr.FromInt32(etcdClientPort)},
				{Name: "tcp-peer", Port: etcdPeerPort, TargetPort: intstr.FromInt32(etcdPeerPort)},
			},
		},
	})
}

func dedicatedNetworkPolicy(s namespaceScope) *yaml.RNode {
	return networkPolicy(s.meta(dedicatedName), *dedicatedSelector(),
		ingressRule([]v1alpha1.Port{etcdClientPort}, networkingv1.NetworkPolicyPeer{PodSelector: &metav1.LabelSelector{}}),
		ingressRule([]v1alpha1.Port{etcdPeerPort}, networkingv1.NetworkPolicyPeer{PodSelector: dedicatedSelector()}))
}

func dedicatedStatefulSet(s namespaceScope) *yaml.RNode {
	settings := s.namespace.Etcd.Cluster.Dedicated
	members := map[string]string{manifest.MarkPrefix + "etcd-members": strconv.Itoa(int(settings.Replicas))}
	claim := corev1.PersistentVolumeClaim{
		TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "PersistentVolumeClaim"},
		// New members would start a second, empty etcd beside the first. The API server
		// refuses any change to this template, and so refuses a change of their number.
		ObjectMeta: metav1.ObjectMeta{Name: "data", Annotations: members},
		Spec: corev1.PersistentVolumeClaimSpec{
			AccessModes: []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
			VolumeMode:  new(corev1.PersistentVolumeFilesystem),
			Resources:   corev1.VolumeResourceRequirements{Requests: corev1.ResourceList{"storage": *settings.Storage.Size}},
		},
	}
	if settings.Storage.ClassName != "" {
		claim.Spec.StorageClassName = &settings.Storage.ClassName
	}
	object := kinds.Object(&appsv1.StatefulSet{
		ObjectMeta: s.meta(dedicatedName),
		Spec: appsv1.StatefulSetSpec{
			Replicas: &settings.Replicas, ServiceName: dedicatedName, Selector: dedicatedSelector(),
			PodManagementPolicy:  appsv1.ParallelPodManagement,
			UpdateStrategy:       appsv1.StatefulSetUpdateStrategy{Type: appsv1.RollingUpdateStatefulSetStrategyType},
			Template:             withoutSidecar(dedicatedSelector().MatchLabels, dedicatedPod(s)),
			VolumeClaimTemplates: []corev1.PersistentVolumeClaim{claim},
		},
	})
	manifest.Tidy(manifest.Items(object.YNode(), "spec", "volumeClaimTemplates")[0])
	operator.UseImages(object, s.fleet.Spec.Images)
	return object
}

func dedicatedPod(s namespaceScope) corev1.PodSpec {
	settings := s.namespace.Etcd.Cluster.Dedicated
	resources := computeResources("50m", "128Mi", "1", "1Gi")
	if settings.Resources != nil {
		resources = corev1.ResourceRequirements{Requests: settings.Resources.Requests, Limits: settings.Resources.Limits}
	}
	probe := func(query string, failures int32) *corev1.Probe {
		// A full database must not restart the member, nor stop a rollout.
		health := corev1.HTTPGetAction{Path: "/health?exclude=NOSPACE" + query, Port: intstr.FromInt32(etcdMetricsPort)}
		return &corev1.Probe{
			ProbeHandler: corev1.ProbeHandler{HTTPGet: &health}, PeriodSeconds: 10, TimeoutSeconds: 5,
			FailureThreshold: failures,
		}
	}
	podName := corev1.EnvVarSource{FieldRef: &corev1.ObjectFieldSelector{APIVersion: "v1", FieldPath: "metadata.name"}}
	pod := hardenedPod(s.fleet, corev1.Container{
		Name: "etcd", Image: settings.Image, Command: []string{"/usr/local/bin/etcd"}, Args: dedicatedArgs(s),
		Env: []corev1.EnvVar{{Name: "POD_NAME", ValueFrom: &podName}}, Resources: resources,
		Ports: []corev1.ContainerPort{
			{Name: "client", ContainerPort: etcdClientPort},
			{Name: "peer", ContainerPort: etcdPeerPort},
			{Name: "metrics", ContainerPort: etcdMetricsPort},
		},
		ReadinessProbe: probe("", 3),
		// A member without a quorum is alive: restarting it would not bring one.
		LivenessProbe: probe("&serializable=true", 12),
		VolumeMounts:  []corev1.VolumeMount{{Name: "data", MountPath: etcdDataMount}},
	})
	mountSecret(&pod, "tls", etcdTLSMount, dedicatedServer)
	if settings.Replicas > 1 {
		apart := func(topology string) corev1.PodAffinityTerm {
			return corev1.PodAffinityTerm{LabelSelector: dedicatedSelector(), TopologyKey: topology}
		}
		pod.Affinity = &corev1.Affinity{PodAntiAffinity: &corev1.PodAntiAffinity{
			PreferredDuringSchedulingIgnoredDuringExecution: []corev1.WeightedPodAffinityTerm{
				{Weight: 100, PodAffinityTerm: apart(corev1.LabelHostname)},
				{Weight: 50, PodAffinityTerm: apart(corev1.LabelTopologyZone)},
			},
		}}
	}
	return pod
}

func dedicatedArgs(s namespaceScope) []string {
	settings := s.namespace.Etcd.Cluster.Dedicated
	var members []string
	for i := range settings.Replicas {
		members = append(members, memberName(i)+"="+httpsURL(memberHost(s, memberName(i)), etcdPeerPort))
	}
	self := memberHost(s, "$(POD_NAME)")
	args := []string{
		"--name=$(POD_NAME)",
		// A folder of its own, since etcd wants mode 0700 and the volume's root has another.
		"--data-dir=" + etcdDataMount + "/data",
		"--listen-client-urls=" + httpsURL("0.0.0.0", etcdClientPort),
		"--advertise-client-urls=" + httpsURL(self, etcdClientPort),
		"--listen-peer-urls=" + httpsURL("0.0.0.0", etcdPeerPort),
		"--initial-advertise-peer-urls=" + httpsURL(self, etcdPeerPort),
		fmt.Sprintf("--listen-metrics-urls=http://0.0.0.0:%d", etcdMetricsPort),
		"--initial-cluster=" + strings.Join(members, ","),
		"--initial-cluster-token=" + s.namespace.Name,
		"--enable-grpc-gateway=false",
		// ModelMesh never compacts.
		"--auto-compaction-mode=periodic",
		"--auto-compaction-retention=" + settings.CompactionRetention,
		// The rest of the volume is for the log, snapshots, and a second copy while defragmenting.
		fmt.Sprintf("--quota-backend-bytes=%d", min(settings.Storage.Size.Value()/4, largestDatabase)),
	}
	for _, side := range []string{"--", "--peer-"} {
		args = append(args,
			side+"client-cert-auth=true",
			side+"trusted-ca-file="+etcdTLSMount+"/"+caKey,
			side+"cert-file="+etcdTLSMount+"/"+corev1.TLSCertKey,
			side+"key-file="+etcdTLSMount+"/"+corev1.TLSPrivateKeyKey,
		)
	}
	return append(args, "--peer-cert-allowed-cn="+dedicatedServer)
}
