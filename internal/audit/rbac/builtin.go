package rbac

import (
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"

	"tenantset.dev/tenantset/internal/audit/cluster"
)

const (
	read  = "get list watch"
	write = "create update patch delete deletecollection"

	aggregateTo = "rbac.authorization.k8s.io/aggregate-to-"
)

func grant(verbs, group, resources string) rbacv1.PolicyRule {
	return rbacv1.PolicyRule{
		Verbs: strings.Fields(verbs), APIGroups: []string{group}, Resources: strings.Fields(resources),
	}
}

func grantPaths(verbs, paths string) rbacv1.PolicyRule {
	return rbacv1.PolicyRule{Verbs: strings.Fields(verbs), NonResourceURLs: strings.Fields(paths)}
}

func aggregatedInto(role string) map[string]string {
	return map[string]string{aggregateTo + role: "true"}
}

// builtInRoles are those of Kubernetes 1.34's roles that people bind. The originals are in k8s.io/kubernetes, which
// is not meant to be imported, so a test compares these with a real API server's.
func builtInRoles() map[string]*Role {
	plain := func(labels map[string]string, rules ...rbacv1.PolicyRule) *Role {
		return &Role{Rules: rules, labels: labels}
	}
	aggregating := func(name string, labels map[string]string) *Role {
		return &Role{Aggregates: true, labels: labels, selectors: []cluster.Selector{cluster.Equals(aggregatedInto(name))}}
	}
	const health = "/healthz /livez /readyz /version /version/"
	return map[string]*Role{
		"cluster-admin": plain(nil, grant("*", "*", "*"), grantPaths("*", "*")),
		"admin":         aggregating("admin", nil),
		"edit":          aggregating("edit", aggregatedInto("admin")),
		"view":          aggregating("view", aggregatedInto("edit")),
		"system:aggregate-to-admin": plain(aggregatedInto("admin"),
			grant(read+" "+write, rbacv1.GroupName, "roles rolebindings"),
			grant("create", "authorization.k8s.io", "localsubjectaccessreviews")),
		"system:aggregate-to-edit": plain(aggregatedInto("edit"), editRules()...),
		"system:aggregate-to-view": plain(aggregatedInto("view"), viewRules()...),
		"system:auth-delegator": plain(nil,
			grant("create", "authentication.k8s.io", "tokenreviews"),
			grant("create", "authorization.k8s.io", "subjectaccessreviews")),
		"system:basic-user": plain(nil,
			grant("create", "authentication.k8s.io", "selfsubjectreviews"),
			grant("create", "authorization.k8s.io", "selfsubjectaccessreviews selfsubjectrulesreviews")),
		"system:discovery":          plain(nil, grantPaths("get", health+" /api /api/* /apis /apis/* /openapi /openapi/*")),
		"system:public-info-viewer": plain(nil, grantPaths("get", health)),
		"system:service-account-issuer-discovery": plain(nil,
			grantPaths("get",
				"/openid/v1/jwks /openid/v1/jwks/ /.well-known/openid-configuration /.well-known/openid-configuration/")),
	}
}

func editRules() []rbacv1.PolicyRule {
	const workloads = "daemonsets deployments deployments/rollback deployments/scale replicasets replicasets/scale "
	return []rbacv1.PolicyRule{
		grant(read+" "+write, "", "secrets pods/attach pods/exec pods/portforward pods/proxy services/proxy"),
		grant(write, "",
			"pods configmaps events persistentvolumeclaims replicationcontrollers replicationcontrollers/scale "+
				"serviceaccounts services"),
		grant("create", "", "pods/eviction serviceaccounts/token"),
		grant("impersonate", "", "serviceaccounts"),
		grant(write, "apps", workloads+"statefulsets statefulsets/scale"),
		grant(write, "autoscaling", "horizontalpodautoscalers"),
		grant(write, "batch", "cronjobs jobs"),
		grant(read+" "+write, "coordination.k8s.io", "leases"),
		grant(write, "extensions", workloads+"ingresses networkpolicies replicationcontrollers/scale"),
		grant(write, "networking.k8s.io", "ingresses networkpolicies"),
		grant(write, "policy", "poddisruptionbudgets"),
		grant(write, "resource.k8s.io", "resourceclaims resourceclaimtemplates"),
	}
}

func viewRules() []rbacv1.PolicyRule {
	withStatus := func(resources string) string {
		return resources + " " + strings.ReplaceAll(resources, " ", "/status ") + "/status "
	}
	const scales = "deployments/scale replicasets/scale "
	return []rbacv1.PolicyRule{
		grant(read, "", withStatus("pods namespaces persistentvolumeclaims replicationcontrollers resourcequotas services")+
			"bindings configmaps endpoints events limitranges pods/log replicationcontrollers/scale serviceaccounts"),
		grant(read, "apps",
			withStatus("daemonsets deployments replicasets statefulsets")+scales+"statefulsets/scale controllerrevisions"),
		grant(read, "autoscaling", withStatus("horizontalpodautoscalers")),
		grant(read, "batch", withStatus("cronjobs jobs")),
		grant(read, "discovery.k8s.io", "endpointslices"),
		grant(read, "extensions",
			withStatus("daemonsets deployments ingresses replicasets")+scales+"networkpolicies replicationcontrollers/scale"),
		grant(read, "networking.k8s.io", withStatus("ingresses")+"networkpolicies"),
		grant(read, "policy", withStatus("poddisruptionbudgets")),
		grant(read, "resource.k8s.io", withStatus("resourceclaims")+"resourceclaimtemplates"),
	}
}

// Public returns what Kubernetes lets every ServiceAccount do.
func Public() *Role {
	public := &Role{Rules: []rbacv1.PolicyRule{grant(read, "certificates.k8s.io", "clustertrustbundles")}}
	roles := builtInRoles()
	for _, name := range [...]string{"system:basic-user", "system:discovery", "system:service-account-issuer-discovery"} {
		public.Rules = append(public.Rules, roles[name].Rules...)
	}
	return public
}
