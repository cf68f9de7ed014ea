package validate_test

import "testing"

func TestATenantMayNotOwnThePlatformsNamespaces(t *testing.T) {
	const argo = "delivery: {argocd: {path: p, "
	checkExamples(t, map[string]example{
		"Flux's source": {
			spec:    "delivery: {flux: {path: p, sourceRef: {name: f, namespace: red}}}",
			refusal: "spec.delivery.flux.sourceRef.namespace: red belongs to tenant red",
		},
		"Argo CD's, by the cluster's name": {
			spec:    argo + `repoURL: "https://g.example.com/r", namespace: red, destination: {name: in-cluster}}}`,
			refusal: "spec.delivery.argocd.namespace: red belongs to tenant red",
		},
		"Argo CD's on another cluster": {
			spec: argo + `repoURL: "https://g.example.com/r", namespace: red, destination: {name: prod}}}`,
		},
		"the Git server's": {spec: argo + `repoURL: "git@git.red.svc:fleet.git"}}`, refusal: "repoURL: red belongs"},
		"etcd's": {
			operators: modelMesh, spec: onEtcd("https://etcd.red.svc.cluster.local:2379"),
			refusal: "endpoints[0]: is in a namespace of tenant red",
		},
		"etcd's, in short": {operators: modelMesh, spec: onEtcd("https://etcd.red:2379"), refusal: "of tenant red"},
		"the gateway's":    {spec: "mesh: {ingressGateway: {namespace: red}}", refusal: "red belongs to tenant red"},
		"KServe's": {
			operators: "{name: kserve}", tenant: "namespaces: [{name: kserve}]", refusal: "kserve belongs to tenant red",
		},
		"KServe's, where it runs elsewhere": {
			operators: "{name: kserve, externalController: {namespace: serving}}", tenant: "namespaces: [{name: kserve}]",
		},
	})
}

func TestATeamsPatchKeepsToWhatIsDelegated(t *testing.T) {
	const limited = "delegate: [patches], quota: {requests.cpu: 4}, admins: [{kind: Group, name: platform}]"
	const byDefault = "defaults: {quota: {requests.cpu: 4}}"
	lift := patchOf("ResourceQuota", "spec: {hard: {requests.cpu: 9000}}")
	examples := map[string]example{
		"the platform's own patch": {tenant: "quota: {requests.cpu: 4}, " + lift},
		"a delegated quota":        {spec: byDefault, tenant: "delegate: [patches, quota]", team: lift},
		"a delegated quota that the entry sets": {
			tenant: "delegate: [patches, quota], quota: {requests.cpu: 4}", team: lift, refusal: "the quota is not delegated",
		},
		"a copy's patch": {
			tenant: "delegate: [operators]", refusal: "spec.operators[0].patches[0]: ...access rights are not delegated",
			team: "operators: [{name: seldon-core, " + patchOf("Role",
				`[{op: add, path: /rules/-, value: {apiGroups: [""], resources: [resourcequotas], verbs: [delete]}}]`) + "}]",
		},
		"its etcd": {
			operators: modelMesh, tenant: limited, team: patchOf("StatefulSet", "spec: {replicas: 0}"), refusal: "not delegated",
		},
	}
	for name, c := range map[string]struct{ team, refusal string }{
		"raising the quota":  {lift, "spec.patches[0]: changes ResourceQuota red/tenantset, but the quota is not delegated"},
		"deleting the quota": {patchOf("ResourceQuota", "$patch: delete"), "deletes ResourceQuota"},
		"scoping the quota":  {patchOf("ResourceQuota", "spec: {scopes: [Terminating]}"), "the quota is not"},
		"skipping the quota": {
			patchOf("ResourceQuota", "metadata: {annotations: {kustomize.toolkit.fluxcd.io/reconcile: disabled}}"),
			"the quota is not",
		},
		"removing admins": {
			patchOf("RoleBinding, name: tenantset-admin", "[{op: remove, path: /subjects/0}]"), "access rights are not",
		},
		"deleting a controller": {patchOf("Deployment", "$patch: delete"), "the choice of operators is not"},
		"changing a controller": {team: patchOf("Deployment", "spec: {replicas: 2}")},
		"labelling everything":  {team: patchOf(`".*"`, "metadata: {labels: {cost-center: ml}}")},
	} {
		examples[name] = example{tenant: limited, team: c.team, refusal: c.refusal}
	}
	checkExamples(t, examples)
}
