package generators

import (
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/certmanager"
	"tenantset.dev/tenantset/internal/fleet"
	"tenantset.dev/tenantset/internal/kinds"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

const (
	dedicatedName       = fleet.EtcdSecretName
	dedicatedSelfSigned = dedicatedName + "-selfsigned"
	dedicatedCA         = dedicatedName + "-ca"
	dedicatedServer     = dedicatedName + "-server"

	// Without Reloader nothing restarts ModelMesh, so nothing that it has read may expire.
	longLifetime = 10 * 365 * day
	caLifetime   = 3 * longLifetime
)

// dedicatedEtcd needs no users and no Job: only this namespace's CA opens it.
func dedicatedEtcd(s namespaceScope) []*yaml.RNode {
	placement := s.namespace.Etcd
	members := etcdMembers{
		fleet: s.fleet, name: dedicatedName, namespace: s.namespace.Name,
		labels: map[string]string{appNameLabel: dedicatedName}, settings: placement.Cluster.Dedicated,
	}
	var endpoints []string
	for _, host := range members.hosts() {
		endpoints = append(endpoints, httpsURL(host, fleet.EtcdClientPort))
	}
	lifetime := longLifetime
	if placement.RestartsByReloader() {
		lifetime = clientLifetime
	}
	args := members.args("--initial-cluster-token="+s.namespace.Name, etcdTLSMount, dedicatedServer)
	statefulSet, _ := members.finish(members.statefulSet(members.pod(args, dedicatedServer)))
	return append(dedicatedCertificates(s, members.hosts()),
		etcdSecret(s, etcdSecretKeys(placement, endpoints, secretContents{ca: true, certificate: true})),
		clientCertificate(s, certmanager.LocalIssuer(dedicatedCA), lifetime),
		kinds.Object(members.service()), statefulSet, dedicatedNetworkPolicy(members), members.disruptionBudget(),
	)
}

func dedicatedCertificates(s namespaceScope, hosts []string) []*yaml.RNode {
	return append(selfSignedCA(s.meta(dedicatedCA), dedicatedCA, dedicatedSelfSigned),
		certmanager.CAIssuer(s.meta(dedicatedCA), dedicatedCA),
		newCertificate(s, certmanager.CertificateSpec{
			SecretName: dedicatedServer, CommonName: dedicatedServer, DNSNames: hosts,
			Duration:   metav1.Duration{Duration: longLifetime},
			Usages:     []string{"digital signature", "key encipherment", "server auth", "client auth"},
			PrivateKey: rsaKey("Always"), IssuerRef: certmanager.LocalIssuer(dedicatedCA),
		}),
	)
}

func dedicatedNetworkPolicy(members etcdMembers) *yaml.RNode {
	anyPod := networkingv1.NetworkPolicyPeer{PodSelector: &metav1.LabelSelector{}}
	return networkPolicy(members.meta(dedicatedName), *members.selector(),
		ingressRule([]v1alpha1.Port{fleet.EtcdClientPort}, anyPod),
		ingressRule([]v1alpha1.Port{etcdPeerPort}, networkingv1.NetworkPolicyPeer{PodSelector: members.selector()}))
}
