package live

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	_ "k8s.io/client-go/plugin/pkg/client/auth/oidc" // The one provider that kubectl still has built in.
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"tenantset.dev/tenantset/internal/diag"
)

// loadConfig reads --kubeconfig, or else KUBECONFIG, or else ~/.kube/config, or else a pod's ServiceAccount.
// Unlike kubectl it never guesses localhost:8080, and never passes over a file that the user named.
func loadConfig(options Options) (*rest.Config, error) {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	// A migration would write to the user's files, and the warning would repeat our error.
	rules.ExplicitPath, rules.MigrationRules, rules.WarnIfAllMissing = options.Kubeconfig, nil, false
	fail := func(remedy, format string, args ...any) (*rest.Config, error) {
		return nil, diag.Problem{Field: "kubeconfig", Message: fmt.Sprintf(format, args...), Remedy: remedy}
	}
	loaded, err := rules.Load()
	if err != nil {
		return fail("give a readable kubeconfig with --kubeconfig or KUBECONFIG", "%v", err)
	}
	name, contexts := cmp.Or(options.Context, loaded.CurrentContext), slices.Sorted(maps.Keys(loaded.Contexts))
	files := strings.Join(rules.GetLoadingPrecedence(), ", ")
	isChosen := options.Kubeconfig+options.Context+os.Getenv(clientcmd.RecommendedConfigPathEnvVar) != ""
	switch {
	case len(contexts) == 0 && !isChosen && os.Getenv("KUBERNETES_SERVICE_HOST") != "":
		return rest.InClusterConfig()
	case len(contexts) == 0:
		return fail("name a kubeconfig with --kubeconfig or KUBECONFIG", "found no context in %s", files)
	case name == "":
		return fail("choose one with --context, such as "+contexts[0], "there is no current context in %s", files)
	case loaded.Contexts[name] == nil:
		return fail(diag.Suggest(name, contexts, "choose one with --context"), "there is no context %q in %s", name, files)
	case loaded.Clusters[loaded.Contexts[name].Cluster] == nil:
		return fail("correct the context", "the context %q names the cluster %q, which is not in %s",
			name, loaded.Contexts[name].Cluster, files)
	}
	chosen := clientcmd.NewNonInteractiveClientConfig(*loaded, name, &clientcmd.ConfigOverrides{}, rules)
	config, err := chosen.ClientConfig()
	if err != nil {
		return fail("correct the context "+name, "%v", err)
	}
	return config, nil
}
