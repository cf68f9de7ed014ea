package e2e

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"tenantset.dev/tenantset/e2e/harness"
	"tenantset.dev/tenantset/internal/testenv"
)

const tutorialPage = "first-tenants.md"

// tutorialModel stands in for what Seldon's controller makes of the tutorial's model. Its container requests
// nothing, as the real one does not, so the starter's quota and guardrails must let that through.
const tutorialModel = `
apiVersion: apps/v1
kind: Deployment
metadata: {name: iris-default-0-classifier, namespace: team-a}
spec:
  selector: {matchLabels: {seldon-app: iris-default}}
  template:
    metadata: {labels: {seldon-app: iris-default}}
    spec:
      containers:
        - name: classifier
          image: seldonio/sklearnserver:1.17.1
          ports: [{containerPort: 8000}]
          readinessProbe: {httpGet: {port: 8000, path: /ready}, periodSeconds: 1}
---
apiVersion: v1
kind: Service
metadata: {name: iris-default, namespace: team-a}
spec: {selector: {seldon-app: iris-default}, ports: [{port: 8000}]}
`

// followTutorial runs the page's own commands. It is part of TestArgoCDLifecycle, since the node can have only one
// Argo CD. The node and that Argo CD take the place of the steps that the page marks as not tested.
func followTutorial(t *testing.T, node *harness.Node, argo *harness.ArgoCD) {
	blocks := blocksRunBy(t, "TestArgoCDLifecycle", tutorialPage, 5)
	create, serve, callFromHome, callFromNeighbour, moveToGit := blocks[0], blocks[1], blocks[2], blocks[3], blocks[4]
	shell := harness.Command{Dir: t.TempDir(), Env: append(gitEnvironment(), "KUBECONFIG="+node.Kubeconfig)}
	follow := func(block string) {
		t.Helper()
		result := runBlock(t, shell, block)
		harness.Must(t, result.Err())
		if shown := outputShownAfter(t, block); !strings.Contains(result.Stdout, shown) {
			t.Errorf("the page shows\n%s\nand the commands print\n%s", shown, result.Stdout)
		}
	}

	if !strings.Contains(harness.ReadFile(t, filepath.Join(testenv.Root(t), "README.md")), create) {
		t.Error("the README's commands are no longer the tutorial's")
	}
	node.InstallCRDs(t, seldonGroup)
	objects := suite.Render(t, harness.Command{}.Output(t, suite.Binary(t), "init"))
	node.ImportImages(t, objects...)
	node.ImportBusybox(t, "busybox:1.37")
	node.RemoveAtEnd(t, objects...)
	follow(create)

	follow(serve)
	awaitDenied(t, node.Cluster, sampleSeldonDeployment(t, "team-a", "invalid"))
	model := harness.Parse(t, tutorialModel)
	node.Deploy(t, model...)
	node.AwaitReady(t, model...)

	// Debian builds busybox without wget's timeout, and it crashes on the flag. The node refuses a call at once.
	withoutTimeout := strings.NewReplacer(" -T 5", "")
	callFromHome, callFromNeighbour = withoutTimeout.Replace(callFromHome), withoutTimeout.Replace(callFromNeighbour)
	// The network plugin learns of a new Service and pod a moment after they are ready.
	harness.Eventually(t, "team-a can call its model", func() error {
		if result := runBlock(t, shell, callFromHome); result.Code != 0 || !strings.Contains(result.Stdout, "predicts") {
			return fmt.Errorf("got %+v", result)
		}
		return nil
	})
	denied := runBlock(t, shell, callFromNeighbour)
	if !regexp.MustCompile(`wget: .*(timed out|refused)`).MatchString(denied.Stdout+denied.Stderr) || denied.Code != 1 {
		t.Errorf("team-b's call: got %+v", denied)
	}

	pods := func() (ids []string) {
		for _, pod := range slices.Concat(node.List(t, "v1", "Pod", "team-a"), node.List(t, "v1", "Pod", "team-b")) {
			if pod.GetName() != "call" {
				ids = append(ids, pod.GetName()+" "+string(pod.GetUID()))
			}
		}
		return ids
	}
	before := pods()
	repository := argo.NewRepository(t, "ml-platform")
	// bootstrap.yaml must bring its own.
	node.Delete(t, node.List(t, "v1", "Secret", harness.ArgoNamespace).Named(repository.Name)...)
	// Only Argo CD can reach the Git server, so the user's Git goes to its folder.
	git(t, repository.Dir, "config", "receive.denyCurrentBranch", "updateInstead")
	shell.Env = append(shell.Env, "GIT_CONFIG_COUNT=1",
		"GIT_CONFIG_KEY_0=url."+repository.Dir+".insteadOf", "GIT_CONFIG_VALUE_0="+repository.URL)
	const exampleURL = "https://git.example.com/tenants.git"
	if !strings.Contains(moveToGit, exampleURL) {
		t.Fatalf("the page no longer clones %s", exampleURL)
	}
	follow(strings.ReplaceAll(moveToGit, exampleURL, repository.URL))
	for _, unit := range []string{"shared", "team-a", "team-b"} {
		application := "application/" + repository.Name + "." + unit
		harness.Eventually(t, application+" has synced", func() error {
			return node.Kubectl(t, "wait", "--namespace", harness.ArgoNamespace, "--timeout=20s",
				"--for=jsonpath={.status.operationState.phase}=Succeeded", application).Err()
		})
	}
	for _, owner := range node.List(t, "v1", "ResourceQuota", "team-a").One(t).GetManagedFields() {
		if owner.Subresource == "" && owner.Manager != "argocd-controller" {
			t.Errorf("%s still owns fields of the quota, so a commit could not remove them", owner.Manager)
		}
	}
	if after := pods(); !slices.Equal(before, after) {
		t.Errorf("the move to Git replaced the pods %q with %q", before, after)
	}
}

// outputShownAfter returns the text block that follows a block of the tutorial, if one does, up to any "...".
func outputShownAfter(t *testing.T, block string) string {
	_, rest, _ := strings.Cut(testenv.ManualPage(t, tutorialPage), block+"```\n```text\n")
	shown, _, _ := strings.Cut(rest, "```")
	shown, _, _ = strings.Cut(shown, "...")
	return shown
}
