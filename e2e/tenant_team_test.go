package e2e

import (
	"regexp"
	"strings"
	"testing"

	"tenantset.dev/tenantset/e2e/harness"
	"tenantset.dev/tenantset/internal/testenv"
)

// TestTenantTeamPage follows docs/how-to/tenant-team.md with the rights of a tenant's admin, and no more.
func TestTenantTeamPage(t *testing.T) {
	t.Parallel()
	const namespace, admin, viewer = "team-page", "team-page-admin", "team-page-viewer"
	cluster := suite.Cluster(t)
	cluster.InstallCRDs(t, seldonGroup, kserveGroup, "cert-manager.io")
	// Nothing serves the operators' webhooks here.
	cluster.Apply(t, suite.Render(t, tenantSetOf(namespace, `
operators: [{name: modelmesh}, {name: seldon, profile: seldon-core}]
tenants:
  - name: `+namespace+`
    operators: [{name: modelmesh}, {name: seldon}]
    admins: [{kind: User, name: `+admin+`}]
    viewers: [{kind: User, name: `+viewer+`}]
    quota: {requests.cpu: "8"}
`)).Except("ValidatingWebhookConfiguration")...)
	for _, who := range []string{admin, viewer} {
		for _, access := range []harness.Access{{Resource: "pods"}, {Group: kserveGroup, Resource: "inferenceservices"}} {
			access.Verb, access.Namespace = "list", namespace
			awaitAllowed(t, cluster, harness.User(who), access, true)
		}
	}

	page := strings.ReplaceAll(testenv.ManualPage(t, "tenant-team.md"), "fraud", namespace)
	marked := regexp.MustCompile("(?s)<!-- run by " + t.Name() + " -->\n```(sh|yaml)\n(.*?)```")
	var output strings.Builder
	for _, block := range marked.FindAllStringSubmatch(page, -1) {
		shell, script := harness.Command{Env: []string{"KUBECONFIG=" + cluster.Kubeconfig}}, block[2]
		if block[1] == "yaml" {
			shell.Stdin, script = block[2], "kubectl apply --validate=strict --filename -"
		}
		result := runBlock(t, shell, `kubectl() { command kubectl --as `+admin+` "$@"; }`+"\n"+script)
		if err := result.Err(); err != nil {
			t.Errorf("%s%v", block[2], err)
		}
		output.WriteString(result.Stdout)
	}
	for _, want := range []string{
		"Used  Hard", "deployment.apps/modelmesh-controller", "deployment.apps/seldon-controller-manager",
		"secret/storage-config created", "inferenceservice.serving.kserve.io/iris created",
		"seldondeployment.machinelearning.seldon.io/iris created",
	} {
		if !strings.Contains(output.String(), want) {
			t.Errorf("the page's commands do not print %q:\n%s", want, &output)
		}
	}

	for who, accesses := range map[string][]harness.Access{
		admin: {
			{Verb: "list", Resource: "namespaces"}, {Verb: "create", Resource: "namespaces"},
			{Verb: "list", Resource: "pods", Namespace: "default"},
		},
		viewer: {
			{Verb: "get", Resource: "secrets", Namespace: namespace},
			{Verb: "get", Group: "rbac.authorization.k8s.io", Resource: "rolebindings", Namespace: namespace},
		},
	} {
		if granted := cluster.Granted(t, harness.User(who), accesses); len(granted) > 0 {
			t.Errorf("the page says that %s may not %+v", who, granted)
		}
	}
}
