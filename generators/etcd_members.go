package generators

import (
	"fmt"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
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
	etcdPeerPort    = 2380
	etcdMetricsPort = 2381

	etcdProgram  = "/usr/local/bin/etcd"
	etcdTLSMount = "/var/run/etcd/tls"

	// largestDatabase is the most that etcd recommends.
	largestDatabase = 8 << 30
)

// etcdMembers is what a dedicated and a managed etcd have in common: a StatefulSet of members, and what goes with it.
type etcdMembers struct {
	fleet           *fleet.Fleet
	name, namespace string
	labels          map[string]string
	settings        *v1alpha1.DedicatedEtcd
}

func (e etcdMembers) meta(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Name: name, Namespace: e.namespace}
}

func (e etcdMembers) selector() *metav1.LabelSelector {
	return &metav1.LabelSelector{MatchLabels: e.labels}
}

func (e etcdMembers) podName(ordinal int32) string { return fmt.Sprintf("%s-%d", e.name, ordinal) }

func (e etcdMembers) host(pod string) string { return fleet.EtcdMemberHost(pod, e.name, e.namespace) }

func (e etcdMembers) hosts() []string {
	var hosts []string
	for i := range e.settings.Replicas {
		hosts = append(hosts, e.host(e.podName(i)))
	}
	return hosts
}

func httpsURL(host string, port int) string { return fmt.Sprintf("https://%s:%d", host, port) }

// selfSignedCA returns a CA in the Secret of its name, and the Issuer that signs it.
func selfSignedCA(meta metav1.ObjectMeta, commonName, issuer string) []*yaml.RNode {
	return []*yaml.RNode{
		certmanager.SelfSignedIssuer(metav1.ObjectMeta{Name: issuer, Namespace: meta.Namespace}),
		certmanager.Certificate(meta, certmanager.CertificateSpec{
			SecretName: meta.Name, CommonName: commonName, IsCA: true, Duration: metav1.Duration{Duration: caLifetime},
			// With the same key, a renewed CA still verifies what it signed before.
			PrivateKey: rsaKey("Never"), IssuerRef: certmanager.LocalIssuer(issuer),
		}),
	}
}

// disruptionBudget keeps the quorum of several members, and does not let a single one block a drain.
func (e etcdMembers) disruptionBudget() *yaml.RNode {
	return kinds.Object(&policyv1.PodDisruptionBudget{
		ObjectMeta: e.meta(e.name),
		Spec: policyv1.PodDisruptionBudgetSpec{
			MaxUnavailable: new(intstr.FromInt32(1)), Selector: e.selector(),
			UnhealthyPodEvictionPolicy: new(policyv1.AlwaysAllow),
		},
	})
}

func servicePort(name string, port int32) corev1.ServicePort {
	return corev1.ServicePort{Name: name, Port: port, TargetPort: intstr.FromInt32(port)}
}

func (e etcdMembers) service() *corev1.Service {
	return &corev1.Service{
		ObjectMeta: e.meta(e.name),
		Spec: corev1.ServiceSpec{
			ClusterIP: corev1.ClusterIPNone, Selector: e.labels,
			// No member is ready before it has found the others.
			PublishNotReadyAddresses: true,
			Ports: []corev1.ServicePort{
				servicePort("tcp-client", fleet.EtcdClientPort), servicePort("tcp-peer", etcdPeerPort),
			},
		},
	}
}

func (e etcdMembers) statefulSet(pod corev1.PodSpec) *appsv1.StatefulSet {
	members := map[string]string{manifest.MarkPrefix + "etcd-members": strconv.Itoa(int(e.settings.Replicas))}
	claim := corev1.PersistentVolumeClaim{
		TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "PersistentVolumeClaim"},
		// Other members could start a second, empty etcd, or leave this one without a quorum. The
		// API server refuses any change to this template, and so refuses a change of their number.
		ObjectMeta: metav1.ObjectMeta{Name: "data", Annotations: members},
		Spec: corev1.PersistentVolumeClaimSpec{
			AccessModes: []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
			VolumeMode:  new(corev1.PersistentVolumeFilesystem),
			Resources:   corev1.VolumeResourceRequirements{Requests: corev1.ResourceList{"storage": *e.settings.Storage.Size}},
		},
	}
	if e.settings.Storage.ClassName != "" {
		claim.Spec.StorageClassName = &e.settings.Storage.ClassName
	}
	return &appsv1.StatefulSet{
		ObjectMeta: e.meta(e.name),
		Spec: appsv1.StatefulSetSpec{
			Replicas: &e.settings.Replicas, ServiceName: e.name, Selector: e.selector(),
			PodManagementPolicy:  appsv1.ParallelPodManagement,
			UpdateStrategy:       appsv1.StatefulSetUpdateStrategy{Type: appsv1.RollingUpdateStatefulSetStrategyType},
			Template:             withoutSidecar(e.labels, pod),
			VolumeClaimTemplates: []corev1.PersistentVolumeClaim{claim},
		},
	}
}

// finish turns a StatefulSet into an object, and returns its claim template too.
func (e etcdMembers) finish(statefulSet *appsv1.StatefulSet) (object, claim *yaml.RNode) {
	object = kinds.Object(statefulSet)
	template := manifest.Items(object.YNode(), "spec", "volumeClaimTemplates")[0]
	manifest.Tidy(template)
	operator.UseImages(object, e.fleet.Spec.Images)
	return object, yaml.NewRNode(template)
}

// healthProbe lets a full database neither restart the member nor stop a rollout.
func healthProbe(query string, failures int32) *corev1.Probe {
	health := corev1.HTTPGetAction{Path: "/health?exclude=NOSPACE" + query, Port: intstr.FromInt32(etcdMetricsPort)}
	return &corev1.Probe{
		ProbeHandler: corev1.ProbeHandler{HTTPGet: &health}, PeriodSeconds: 10, TimeoutSeconds: 5, FailureThreshold: failures,
	}
}

// withoutQuorum asks only whether the member itself is alive: restarting it would not bring a quorum.
const withoutQuorum = "&serializable=true"

func (e etcdMembers) pod(args []string, serverSecret string) corev1.PodSpec {
	resources := computeResources("50m", "128Mi", "1", "1Gi")
	if given := e.settings.Resources; given != nil {
		resources = corev1.ResourceRequirements{Requests: given.Requests, Limits: given.Limits}
	}
	podName := corev1.EnvVarSource{FieldRef: &corev1.ObjectFieldSelector{APIVersion: "v1", FieldPath: "metadata.name"}}
	pod := hardenedPod(e.fleet, corev1.Container{
		Name: "etcd", Image: e.settings.Image, Command: []string{etcdProgram}, Args: args,
		Env: []corev1.EnvVar{{Name: "POD_NAME", ValueFrom: &podName}}, Resources: resources,
		Ports: []corev1.ContainerPort{
			{Name: "client", ContainerPort: fleet.EtcdClientPort},
			{Name: "peer", ContainerPort: etcdPeerPort},
			{Name: "metrics", ContainerPort: etcdMetricsPort},
		},
		ReadinessProbe: healthProbe("", 3),
		LivenessProbe:  healthProbe(withoutQuorum, 12),
		VolumeMounts:   []corev1.VolumeMount{{Name: "data", MountPath: fleet.EtcdDataMount}},
	})
	mountSecret(&pod, "tls", etcdTLSMount, serverSecret)
	if e.settings.Replicas > 1 {
		apart := func(topology string) corev1.PodAffinityTerm {
			return corev1.PodAffinityTerm{LabelSelector: e.selector(), TopologyKey: topology}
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

// args returns etcd's flags. bootstrap is the one that says how a cluster begins.
func (e etcdMembers) args(bootstrap, peerMount, peerName string) []string {
	var members []string
	for i := range e.settings.Replicas {
		members = append(members, e.podName(i)+"="+httpsURL(e.host(e.podName(i)), etcdPeerPort))
	}
	self := e.host("$(POD_NAME)")
	args := []string{
		"--name=$(POD_NAME)",
		// A folder of its own, since etcd wants mode 0700 and the volume's root has another.
		"--data-dir=" + fleet.EtcdDataMount + "/data",
		"--listen-client-urls=" + httpsURL("0.0.0.0", fleet.EtcdClientPort),
		"--advertise-client-urls=" + httpsURL(self, fleet.EtcdClientPort),
		"--listen-peer-urls=" + httpsURL("0.0.0.0", etcdPeerPort),
		"--initial-advertise-peer-urls=" + httpsURL(self, etcdPeerPort),
		fmt.Sprintf("--listen-metrics-urls=http://0.0.0.0:%d", etcdMetricsPort),
		"--initial-cluster=" + strings.Join(members, ","),
		bootstrap,
		"--enable-grpc-gateway=false",
		// ModelMesh never compacts.
		"--auto-compaction-mode=periodic",
		"--auto-compaction-retention=" + e.settings.CompactionRetention,
		// The rest of the volume is for the log, snapshots, and a second copy while defragmenting.
		fmt.Sprintf("--quota-backend-bytes=%d", min(e.settings.Storage.Size.Value()/4, largestDatabase)),
	}
	args = append(args, tlsFlags("--", etcdTLSMount)...)
	return append(append(args, tlsFlags("--peer-", peerMount)...), "--peer-cert-allowed-cn="+peerName)
}

func tlsFlags(side, mount string) []string {
	return []string{
		side + "client-cert-auth=true",
		side + "trusted-ca-file=" + mount + "/" + caKey,
		side + "cert-file=" + mount + "/" + corev1.TLSCertKey,
		side + "key-file=" + mount + "/" + corev1.TLSPrivateKeyKey,
	}
}
