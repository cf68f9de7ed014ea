package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"tenantset.dev/tenantset/e2e/harness"
	"tenantset.dev/tenantset/internal/testenv"
)

// reader runs tenantset as a ServiceAccount that has one of the manual's ClusterRoles, and no other right.
type reader struct {
	cluster *harness.Cluster
	// name is also that of its ClusterRole and its binding.
	name, kubeconfig string
}

func newReader(t *testing.T, cluster *harness.Cluster, name, roleInManual string) *reader {
	t.Helper()
	var role *harness.Object
	page := testenv.ManualPage(t, "cluster-access.md")
	for _, block := range regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllStringSubmatch(page, -1) {
		if named := harness.Parse(t, block[1]).Kind("ClusterRole").Named(roleInManual); len(named) > 0 {
			role = named.One(t)
		}
	}
	if role == nil {
		t.Fatalf("the manual has no ClusterRole %s", roleInManual)
	}
	role.SetName(name)
	cluster.Apply(t, role)
	cluster.Apply(t, harness.Parse(t, strings.ReplaceAll(`
{apiVersion: v1, kind: ServiceAccount, metadata: {name: NAME, namespace: kube-public}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: NAME}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: NAME}
subjects: [{kind: ServiceAccount, name: NAME, namespace: kube-public}]`, "NAME", name))...)
	account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: "kube-public", Name: name}}
	token := &authenticationv1.TokenRequest{}
	harness.Must(t, cluster.Client.SubResource("token").Create(t.Context(), account, token))
	config, err := clientcmd.LoadFromFile(cluster.Kubeconfig)
	harness.Must(t, err)
	config.AuthInfos[config.Contexts[config.CurrentContext].AuthInfo] = &clientcmdapi.AuthInfo{Token: token.Status.Token}
	r := &reader{cluster: cluster, name: name, kubeconfig: filepath.Join(t.TempDir(), "kubeconfig")}
	harness.Must(t, clientcmd.WriteToFile(*config, r.kubeconfig))
	awaitAllowed(t, cluster, r.identity(), harness.Access{Verb: "list", Resource: "namespaces"}, true)
	return r
}

func (r *reader) identity() harness.Identity { return harness.ServiceAccount("kube-public", r.name) }

func (r *reader) run(t *testing.T, args ...string) harness.Result {
	t.Helper()
	return harness.Command{}.Run(t, suite.Binary(t), append(args, "--kubeconfig", r.kubeconfig)...)
}

// awaitStatus runs status until it exits with a code, and prints texts that match some patterns in order.
func (r *reader) awaitStatus(t *testing.T, args []string, code int, patterns ...string) (result harness.Result) {
	t.Helper()
	wanted := regexp.MustCompile("(?s)" + strings.ReplaceAll(strings.Join(patterns, ".*"), " ", `\s+`))
	harness.Eventually(t, fmt.Sprintf("status exits with %d and says %q", code, patterns), func() error {
		result = r.run(t, append([]string{"status"}, args...)...)
		if result.Code == code && wanted.MatchString(result.Stdout+result.Stderr) {
			return nil
		}
		err := fmt.Errorf("exit %d\n%s%s", result.Code, result.Stdout, result.Stderr)
		if result.Code == 2 && code != 2 {
			t.Fatal(err)
		}
		return err
	})
	t.Log(result.Stdout)
	return result
}

// checkOnlyReads reads the API server's audit log.
func (r *reader) checkOnlyReads(t *testing.T) {
	t.Helper()
	lists := 0
	for _, request := range r.cluster.Requests(t) {
		switch {
		case request.User.Username != r.identity().Name:
		case request.Verb == "list":
			lists++
		case request.Verb != "get" || request.ObjectRef.Resource != "":
			t.Errorf("want only lists and discovery, got a %s of %s", request.Verb, request.RequestURI)
		}
	}
	if lists == 0 {
		t.Error("the audit log has no list by " + r.name)
	}
}

// changesOn returns the changes that status finds, and an error for any missing object.
func changesOn(t *testing.T, kubeconfig string, args ...string) (changes []string, err error) {
	t.Helper()
	args = append([]string{"status", "--format=json", "--kubeconfig", kubeconfig}, args...)
	result := harness.Command{}.Run(t, suite.Binary(t), args...)
	var report struct {
		Objects int
		Units   []struct {
			Troubles []struct {
				Type, Object, Field string
				Expected, Found     json.RawMessage
			}
		}
	}
	if result.Code == 2 || json.Unmarshal([]byte(result.Stdout), &report) != nil || report.Objects == 0 {
		t.Fatalf("status %s: %+v", args, result)
	}
	for _, unit := range report.Units {
		for _, trouble := range unit.Troubles {
			switch trouble.Type {
			case "Changed":
				changes = append(changes,
					fmt.Sprintf("%s %s: %s, not %s", trouble.Object, trouble.Field, trouble.Found, trouble.Expected))
			case "Missing", "NotApplied":
				err = errors.Join(err, errors.New(trouble.Type+" "+trouble.Object))
			}
		}
	}
	return changes, err
}

func checkNoChange(t *testing.T, kubeconfig string, args ...string) {
	t.Helper()
	if changes, err := changesOn(t, kubeconfig, args...); len(changes) > 0 || err != nil {
		t.Errorf("status finds what is not so:\n%s\n%v", strings.Join(changes, "\n"), err)
	}
}
