package audit

import (
	"slices"
	"strings"

	"tenantset.dev/tenantset/internal/audit/rbac"
)

// power is what a right lets its holder do to others. A greater one is worse.
type power int

const (
	reads power = iota
	writesNotes
	writes
	changesFences
	grantsRights
	readsSecrets
	runsPods
	becomesAnyone
	doesAnything
)

// powerfulRights has the rights above an ordinary write, the worst first.
var powerfulRights = []struct {
	power
	verbs, group, resources string
}{
	{becomesAnyone, "impersonate", "", "users groups"},
	{becomesAnyone, "escalate bind", "rbac.authorization.k8s.io", "clusterroles roles"},
	{runsPods, "create", "", "pods pods/exec pods/attach nodes/proxy serviceaccounts/token replicationcontrollers"},
	{runsPods, "get", "", "pods/exec nodes/proxy"},
	{runsPods, "impersonate", "", "serviceaccounts"},
	{runsPods, "update patch", "", "pods pods/ephemeralcontainers"},
	{runsPods, "create update patch", "apps", "deployments daemonsets statefulsets replicasets"},
	{runsPods, "create update patch", "batch", "jobs cronjobs"},
	{readsSecrets, "get list watch create update patch", "", "secrets"},
	{grantsRights, "create update patch", "rbac.authorization.k8s.io",
		"clusterrolebindings rolebindings clusterroles roles"},
	{grantsRights, "create update patch", "admissionregistration.k8s.io",
		"mutatingwebhookconfigurations validatingwebhookconfigurations"},
	{changesFences, "create update patch delete", "", "namespaces nodes persistentvolumes services"},
	{changesFences, "delete deletecollection", "", "secrets pods persistentvolumeclaims"},
	{changesFences, "create update patch delete", "networking.k8s.io", "networkpolicies"},
	{changesFences, "create update patch delete", "security.istio.io", "authorizationpolicies"},
	{changesFences, "create update patch delete", "apiextensions.k8s.io", "customresourcedefinitions"},
}

func powerOf(request rbac.Request) power {
	isAmong := func(word, words string) bool { return word == "*" || slices.Contains(strings.Fields(words), word) }
	switch {
	case request.IsRead():
		return reads
	case request.Verb == "*" && request.Group == "*" && request.Resource == "*":
		return doesAnything
	case request.Resource == "leases" || request.Resource == "events" || request.Path != "":
		return writesNotes
	}
	for _, right := range powerfulRights {
		if (request.Group == right.group || request.Group == "*") && isAmong(request.Verb, right.verbs) &&
			isAmong(request.Resource, right.resources) {
			if request.Name != "" {
				return min(right.power, changesFences)
			}
			return right.power
		}
	}
	return writes
}

// risk ranks requests by their power, and then by how much they cover. Each trait outweighs all of those after it.
func risk(request rbac.Request) int {
	rank := int(powerOf(request))
	for _, hasTrait := range [...]bool{
		request.Resource == "*", request.Name == "", request.Verb == "*", request.Resource == "pods",
		request.Verb == "get" && !strings.Contains(request.Resource, "/"), request.Verb == "create",
	} {
		if rank *= 2; hasTrait {
			rank++
		}
	}
	return rank
}

// harmOf puts a finding on the scale of power, so that findings of all rules can be ordered. A right counts for what
// it is, and a little more where it holds everywhere.
func harmOf(rule *Rule, right *rbac.Request) int {
	level, isWide := writes, false
	switch family, _, _ := strings.Cut(rule.ID, "-"); {
	case right != nil:
		level, isWide = powerOf(*right), rule == rbacCluster
	case strings.HasSuffix(rule.ID, "-unjudged"), rule == rbacUnknownRole, family == "collision", family == "secret":
		level = writesNotes
	case rule == podNodeAccess, rule == podSecurityOff, rule == networkHost:
		level, isWide = runsPods, true
	case rule == webhookOtherTenant, rule == webhookClusterScoped, rule == webhookSelfRegistered,
		rule == webhookSharedIntoTenant, family == "etcd":
		level = readsSecrets
	case family == "mesh", family == "network", family == "route", rule == rbacNamespaceLabels:
		level = changesFences
	}
	if isWide {
		return 2*int(level) + 1
	}
	return 2 * int(level)
}
