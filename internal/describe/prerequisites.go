package describe

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"tenantset.dev/tenantset/internal/fleet"
	"tenantset.dev/tenantset/internal/render"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// checklist is what a cluster must have, each said once.
type checklist []string

func (c *checklist) add(needed bool, format string, args ...any) {
	if line := fmt.Sprintf(format, args...); needed && !slices.Contains(*c, line) {
		*c = append(*c, line)
	}
}

func prerequisites(plan *render.Plan, found *inventory) []string {
	var list checklist
	list.addPlatform(plan.Fleet, found)
	for _, release := range plan.Fleet.Releases {
		if len(usersOfRelease(plan.Fleet, release)) > 0 {
			list.addRelease(plan, release, found)
		}
	}
	list.addGuardrails(plan.Fleet)
	list.addEtcd(plan.Fleet)
	list.addNamespaces(plan.Fleet)
	list.addNamed(plan.Fleet, found)
	list.addListedKinds(plan.Fleet, found.listedKinds.UnsortedList())
	list.addApps(plan.Fleet)
	return list
}

func (s *inventory) usesGroup(suffix string) bool {
	hasSuffix := func(kind schema.GroupKind) bool { return strings.HasSuffix(kind.Group, suffix) }
	return slices.ContainsFunc(s.kinds.UnsortedList(), hasSuffix)
}

func (c *checklist) addPlatform(resolved *fleet.Fleet, found *inventory) {
	admits := found.usesGroup("admissionregistration.k8s.io")
	mesh, delivery := resolved.Spec.Mesh, resolved.Spec.Delivery
	c.add(admits, "Kubernetes 1.30 or later, for admission policies and webhooks' match conditions")
	c.add(resolved.Spec.Platform == v1alpha1.OpenShift, "OpenShift, which gives the pods their user ids")
	c.add(found.kinds.Has(schema.GroupKind{Group: "networking.k8s.io", Kind: "NetworkPolicy"}),
		"a network plugin that enforces NetworkPolicy")
	c.add(found.usesGroup("cilium.io"), "Cilium, with its DNS proxy for egress by host name")
	c.add(found.usesGroup("k8s.ovn.org"),
		"OVN-Kubernetes, with EgressFirewall and, for a host with a star, DNSNameResolver")
	c.add(found.usesGroup("cert-manager.io"), "cert-manager, with its CA injector")
	c.add(found.usesGroup("external-secrets.io"), "External Secrets Operator")
	c.add(found.usesGroup("monitoring.coreos.com"), "Prometheus Operator's CRDs")
	c.add(resolved.Mesh().Sidecars, "Istio with sidecars, in the trust domain %s", mesh.TrustDomain)
	if mesh.Knative != nil {
		c.add(true, "Knative Serving in the namespace %s, used by no other TenantSet", mesh.Knative.Namespace)
		c.add(*mesh.Knative.Meshed,
			"sidecars on Knative's pods, and mesh-compatibility-mode: enabled in its ConfigMap config-network")
	}
	switch {
	case delivery == nil:
	case delivery.Flux != nil:
		c.add(true, "Flux, with the %s %s", delivery.Flux.SourceRef.Kind, delivery.Flux.SourceRef.Name)
		c.add(true, "kustomize-plugin/flux in Flux's install, so that it applies fences before workloads")
	default:
		c.add(true, "Argo CD 3.2 or later, with a repository Secret of type git for %s", delivery.ArgoCD.RepoURL)
		c.add(delivery.ArgoCD.Plugin, "the tenantset plugin in Argo CD's repo-server")
	}
}

func (c *checklist) addRelease(plan *render.Plan, release *fleet.Release, found *inventory) {
	if release.Install == v1alpha1.External {
		c.add(true, "a cluster-wide %s operator, with its CRDs", release.ProfileName)
		return
	}
	template := plan.Template(release)
	var missing []string
	for _, resource := range template.CustomResources {
		if !found.crds.Has(resource.String()) {
			missing = append(missing, resource.String())
		}
	}
	c.add(len(missing) > 0, "upstream's CRDs for %s: %s", release.ProfileName, strings.Join(missing, ", "))
	c.add(release.Exclusive,
		"no cluster-wide %s controller once a tenant is Active, since it would delete the tenant's objects",
		release.ProfileName)
	for _, secret := range template.NeededSecrets {
		c.add(true, "the Secret %s in each namespace that runs %s", secret, release.Name)
	}
	for _, id := range plan.LeftToTenants(release) {
		c.add(true, "the %s %s in each namespace that runs %s, which its tenant creates", id.Kind, id.Name, release.Name)
	}
	if service := release.ConversionService; service != nil {
		c.add(true, "the conversion webhook of %s: the Service %s/%s and its Certificate %s",
			release.Name, service.Namespace, service.Name, service.Certificate)
	}
}

func (c *checklist) addEtcd(resolved *fleet.Fleet) {
	for _, etcd := range resolved.ManagedEtcds {
		settings := etcd.Cluster.Managed
		account := settings.CertManager.ServiceAccount
		c.add(true, "cert-manager running as %s/%s, and reading the Secrets of ClusterIssuers from the namespace %s",
			account.Namespace, account.Name, settings.CertManager.ClusterResourceNamespace)
		if settings.Snapshots != nil {
			c.add(true, "the PersistentVolumeClaim %s/%s, for snapshots", etcd.Namespace, settings.Snapshots.ClaimName)
		}
	}
	seen := map[string]bool{}
	for namespace := range resolved.Namespaces() {
		if namespace.Etcd == nil || seen[namespace.Etcd.Cluster.Name] {
			continue
		}
		cluster := namespace.Etcd.Cluster
		seen[cluster.Name] = true
		c.add(namespace.Etcd.RestartsByReloader(),
			"Stakater Reloader, which restarts ModelMesh when its etcd credentials change")
		if cluster.Dedicated != nil || cluster.Managed != nil {
			continue
		}
		c.add(true,
			"etcd %s at %s, in version %s", cluster.Name, strings.Join(cluster.Endpoints, ", "), fleet.SafeEtcdVersions)
		c.add(cluster.HasJobs() && !cluster.EnableAuth, "authentication turned on in etcd %s", cluster.Name)
		c.add(!cluster.HasJobs(), "a user in etcd %s for each of its namespaces, made by the etcd's owner", cluster.Name)
		if cluster.HasJobs() {
			c.add(true, "the Secret %s/%s with root's credentials for etcd %s",
				resolved.Spec.AdminNamespace, cluster.AdminSecretRef.Name, cluster.Name)
		}
		if settings := cluster.CertManager(); settings != nil {
			c.add(true, "the %s %s, trusted by etcd %s and used for nothing else",
				settings.IssuerRef.Kind, settings.IssuerRef.Name, cluster.Name)
		}
		if existing := cluster.Credentials.ExistingSecret; existing != nil {
			c.add(true, "the Secret %s in each namespace on etcd %s", fleet.EtcdSecretName, cluster.Name)
			if password := existing.PasswordSecretRef; password != nil {
				c.add(true, "the Secret %s/%s with the password of each namespace on etcd %s",
					resolved.Spec.AdminNamespace, password.Name, cluster.Name)
			}
		}
	}
}

func (c *checklist) addNamespaces(resolved *fleet.Fleet) {
	owned, labelled := map[v1alpha1.NamespaceOwner][]string{}, map[string][]string{}
	var toInject []string
	for namespace := range resolved.Namespaces() {
		owned[namespace.Owner] = append(owned[namespace.Owner], namespace.Name)
		if resolved.Mesh().Sidecars && namespace.Owner == v1alpha1.OwnedExternally && namespace.Fenced() {
			toInject = append(toInject, namespace.Name)
		}
		for _, label := range namespace.FenceLabels() {
			if namespace.Owner != v1alpha1.OwnedByTenantSet {
				labelled[label] = append(labelled[label], namespace.Name)
			}
		}
	}
	external, profiles := owned[v1alpha1.OwnedExternally], owned[v1alpha1.OwnedByKubeflow]
	c.add(len(external) > 0, "namespaces that someone else creates: %s", strings.Join(external, ", "))
	c.add(len(toInject) > 0,
		"sidecar injection, without which no mesh policy holds, in the namespaces %s", strings.Join(toInject, ", "))
	c.add(len(profiles) > 0, "Kubeflow Profiles: %s", strings.Join(profiles, ", "))
	for _, label := range slices.Sorted(maps.Keys(labelled)) {
		c.add(true, "the label %s on the namespaces %s", label, strings.Join(labelled[label], ", "))
	}
}

// addNamed adds the objects that the output names and does not hold.
func (c *checklist) addNamed(resolved *fleet.Fleet, found *inventory) {
	for _, store := range sets.List(found.secretStores) {
		c.add(true, "the %s, in reach of each namespace that reads from it", store)
	}
	for _, class := range sets.List(found.storageClasses) {
		c.add(class == "", "a default StorageClass")
		c.add(class != "", "the StorageClass %s", class)
	}
	for _, class := range sets.List(found.priorityClasses) {
		c.add(true, "the PriorityClass %s", class)
	}
	for _, secret := range resolved.Spec.Images.PullSecrets {
		c.add(true, "the pull Secret %s in each namespace", secret.Name)
	}
}
