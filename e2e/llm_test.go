package e2e

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"tenantset.dev/tenantset/e2e/harness"
	"tenantset.dev/tenantset/internal/testenv"
)

// These tests only ask the API server whether it admits a request, in a dry run. KServe's controller does not run: a
// ServiceAccount with its right to write routes sends what its presets and its source say that it would.

const llmSet = `
guardrails: {mode: Enforce}
operators: [{name: kserve-llm}]
defaults:
  allow: {hosts: ["*.$(tenantset.tenant).example.com"]}
  shares: [{name: public, operator: kserve-llm, with: [{gateway: true}]}]
tenants:
  - name: llm-chat
    admins: [{kind: User, name: chat-admin}]
    viewers: [{kind: User, name: chat-viewer}]
    namespaces:
      - {name: llm-chat, allow: {capabilities: [IPC_LOCK, NET_RAW, SYS_RAWIO]}}
      - {name: llm-chat-dev, allow: {capabilities: [IPC_LOCK]}}
  - name: llm-code
    admins: [{kind: User, name: code-admin}]
`

const llmController = `
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: llm-controller},
 rules: [{apiGroups: [gateway.networking.k8s.io], resources: [httproutes], verbs: ["*"]}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: llm-controller},
 roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: llm-controller},
 subjects: [{kind: ServiceAccount, name: llm-controller, namespace: kserve}]}
`

func TestLanguageModelTenants(t *testing.T) {
	t.Parallel()
	cluster := suite.Cluster(t)
	cluster.Apply(t,
		harness.Upstream(t, "serving-crds/httproutes.yaml", "serving-crds/llminferenceservices-minimal.yaml")...)
	cluster.Apply(t, harness.Parse(t, llmController)...)
	objects := suite.Render(t, tenantSetOf("llm", llmSet))
	cluster.Apply(t, objects.Except("ValidatingAdmissionPolicyBinding")...)
	controller := harness.ServiceAccount("kserve", "llm-controller")
	awaitAllowed(t, cluster, harness.User("code-admin"),
		harness.Access{Verb: "create", Resource: "pods", Namespace: "llm-code"}, true)
	check := func(t *testing.T, who harness.Identity, namespace string, attempts ...attempt) {
		t.Helper()
		sender := cluster.As(t, who)
		for _, a := range attempts {
			if err := endsAsSaid(a, a.send(t, sender, namespace)); err != nil {
				t.Errorf("%s, in %s: %v", a.name, namespace, err)
			}
		}
	}
	t.Run("without guardrails, any route is admitted", func(t *testing.T) {
		for _, a := range routesOfOthers() {
			a.says = ""
			check(t, controller, "llm-chat", a)
		}
	})

	cluster.Apply(t, objects.Kind("ValidatingAdmissionPolicyBinding")...)
	admin := harness.User("chat-admin")
	harness.Eventually(t, "the guardrails hold", func() error {
		// The bindings were applied in the order of their names, and this request meets one of the last.
		last := create("", "allow.serviceTypes", service("type: NodePort"))
		return endsAsSaid(last, last.send(t, cluster.As(t, admin), "llm-chat"))
	})
	t.Run("rights", func(t *testing.T) { checkRightsOnLanguageModels(t, cluster) })
	t.Run("routes", func(t *testing.T) {
		check(t, controller, "llm-chat", slices.Concat(ownModelRoutes(), routesOfOthers())...)
		check(t, controller, "llm-code", ownModelRoutes()...)
	})
	t.Run("the manual's services", func(t *testing.T) {
		services, routes := servicesIn(t, testenv.ManualPage(t, "kserve-llm.md")+testenv.ManualPage(t, "llm-gpus.md"))
		check(t, admin, "llm-chat", services...)
		check(t, controller, "llm-chat", routes...)
		if len(services) != 4 || len(routes) != 1 {
			t.Errorf("found %d services and %d routes", len(services), len(routes))
		}
	})
	t.Run("capabilities", func(t *testing.T) {
		const refusal = "allow.capabilities"
		check(t, admin, "llm-chat", capablePods()...)
		check(t, admin, "llm-chat-dev",
			create("what is listed", "", capablePod("IPC_LOCK", "")),
			create("what another namespace lists", refusal, capablePod("IPC_LOCK, NET_RAW", "")),
			create("a user namespace alone", refusal, capablePod("SYS_RAWIO", "hostUsers: false")))
		check(t, harness.User("code-admin"), "llm-code",
			create("none", "", capablePod("", "")),
			create("a neighbour's", "violates PodSecurity", capablePod("IPC_LOCK", "")))
	})
}

// endsAsSaid wants a request admitted, unless the attempt has a part of its refusal.
func endsAsSaid(a attempt, err error) error {
	if a.says == "" {
		return err
	}
	if err == nil || !strings.Contains(err.Error(), a.says) {
		return fmt.Errorf("want a refusal that says %q, got %w", a.says, err)
	}
	return nil
}

func checkRightsOnLanguageModels(t *testing.T, cluster *harness.Cluster) {
	admin, viewer := harness.User("chat-admin"), harness.User("chat-viewer")
	reads := []string{"get", "list", "watch"}
	for _, resource := range []string{"llminferenceservices", "llminferenceserviceconfigs"} {
		for _, verb := range append([]string{"create", "update", "patch", "delete"}, reads...) {
			for _, namespace := range []string{"llm-chat", "llm-chat-dev", "llm-code", "kserve", ""} {
				access := harness.Access{Verb: verb, Group: "serving.kserve.io", Resource: resource, Namespace: namespace}
				atHome := strings.HasPrefix(namespace, "llm-chat")
				if got := cluster.Allowed(t, admin, access); got != atHome {
					t.Errorf("allowed is %v for an admin to %+v", got, access)
				}
				if got := cluster.Allowed(t, viewer, access); got != (atHome && slices.Contains(reads, verb)) {
					t.Errorf("allowed is %v for a viewer to %+v", got, access)
				}
			}
		}
	}
}

// servicesIn returns the pages' LLMInferenceServices, and the routes that KServe makes of those that have rules.
func servicesIn(t *testing.T, pages string) (services, routes []attempt) {
	t.Helper()
	blocks := regexp.MustCompile("(?s)```yaml\n(apiVersion: serving.kserve.io/.*?)```")
	for _, block := range blocks.FindAllStringSubmatch(pages, -1) {
		text := strings.ReplaceAll(block[1], "value: /chat/", "value: /NS/")
		service := harness.ParseOne(t, text)
		services = append(services, create(service.GetName(), "", text))
		rules, _, _ := unstructured.NestedSlice(service.Object, "spec", "router", "route", "http", "spec", "rules")
		if len(rules) > 0 {
			list, err := json.Marshal(rules)
			harness.Must(t, err)
			routes = append(routes, create(service.GetName(), "", gatewayRoute("HTTPRoute", "rules: "+string(list))))
		}
	}
	return services, routes
}

func modelHeader(namespace, model string) string {
	return "headers: [{type: Exact, name: X-Gateway-Model-Name, value: publishers/" + namespace + "/models/" + model + "}]"
}

// defaultModelRoute has every rule of KServe v0.20's route, for the models of a namespace. All but the first are LoRA
// adapters, which repeat the matches by header.
func defaultModelRoute(namespace string, models ...string) string {
	rule := func(matches ...string) string {
		return "{matches: [{" + strings.Join(matches, "}, {") + "}], " +
			"backendRefs: [{group: inference.networking.k8s.io, kind: InferencePool, name: pool, port: 8000}]}"
	}
	apis := []string{"/v1/completions", "/v1/chat/completions", "/v1/responses", "/v1/messages"}
	var rules, byHeader, anyPath []string
	for _, prefix := range []string{"/" + namespace + "/llama", "/publishers/" + namespace + "/models/" + models[0]} {
		for _, path := range append([]string{""}, apis...) {
			rules = append(rules, rule("path: {type: PathPrefix, value: "+prefix+path+"}"))
		}
	}
	for _, model := range models {
		anyPath = append(anyPath, modelHeader(namespace, model))
		for _, path := range apis {
			byHeader = append(byHeader, "path: {type: Exact, value: "+path+"}, "+modelHeader(namespace, model),
				"path: {type: Exact, value: "+path+"/}, "+modelHeader(namespace, model))
		}
	}
	return gatewayRoute("HTTPRoute",
		"rules: ["+strings.Join(append(rules, rule(byHeader...), rule(anyPath...)), ", ")+"]")
}

func ownModelRoutes() []attempt {
	return []attempt{
		create("KServe's default", "", defaultModelRoute("NS", "meta-llama/Llama-3.1-8B")),
		// One more would pass the 64 matches that the CRD lets a rule have.
		create("with seven adapters", "", defaultModelRoute("NS", strings.Fields("base a b c d e f g")...)),
		create("an own host", "", gatewayRoute("HTTPRoute", "hostnames: [api.NS.example.com]")),
		create("only the APIs", "", hostlessRoute("{path: {value: /NS/llama/v1}}")),
	}
}

// routesOfOthers is what llm-chat could put in a service's spec.router.route to take llm-code's requests.
func routesOfOthers() []attempt {
	const hosts, paths, header = "is not allowed. Allowed hosts", "only plain paths under /", "begin with publishers/"
	own, others := modelHeader("NS", "m"), modelHeader("llm-code", "m")
	withHost := func(host string) string {
		return strings.Replace(defaultModelRoute("NS", "m"), "rules:", "hostnames: ['"+host+"'], rules:", 1)
	}
	return []attempt{
		create("the neighbour's whole route", paths, defaultModelRoute("llm-code", "m")),
		create("its host", hosts, withHost("api.llm-code.example.com")),
		create("the gateway's host", hosts, withHost("llm.example.com")),
		create("a wildcard over it", hosts, withHost("*.example.com")),
		create("its path", paths, hostlessRoute("{path: {type: Exact, value: /llm-code/llama/v1/completions}}")),
		create("its publisher's path", paths, hostlessRoute("{path: {value: /publishers/llm-code/models/m}}")),
		create("all publishers", paths, hostlessRoute("{path: {value: /publishers}}")),
		create("a name that begins alike", paths, hostlessRoute("{path: {value: /NS-2/llama}}")),
		create("the API without a header", paths, hostlessRoute("{path: {type: Exact, value: /v1/completions}}")),
		create("its path with an own header", paths, hostlessRoute("{path: {value: /llm-code/llama}, "+own+"}")),
		create("a pattern with an own header", paths,
			hostlessRoute("{path: {type: RegularExpression, value: '/v1/|.*'}, "+own+"}")),
		create("a rule with no match", paths, gatewayRoute("HTTPRoute", "rules: [{matches: [{path: {value: /NS/m}}]}, {}]")),
		create("its header", header, hostlessRoute("{"+others+"}")),
		create("its header among own matches", header, hostlessRoute("{"+own+"}, {path: {value: /v1}, "+others+"}")),
		create("its header on an own path", header, hostlessRoute("{path: {value: /NS/m}, "+others+"}")),
		create("its header in lower case", header,
			hostlessRoute("{"+strings.Replace(others, "X-Gateway-Model-Name", "x-gateway-model-name", 1)+"}")),
		create("a header that begins alike", header, hostlessRoute("{"+modelHeader("NS-2", "m")+"}")),
		create("a pattern for the header", header,
			hostlessRoute("{"+strings.Replace(modelHeader("NS", "m|.*"), "Exact", "RegularExpression", 1)+"}")),
	}
}

// capablePod has the securityContext of KServe's multi-node presets, with these capabilities.
func capablePod(capabilities, spec string) string {
	return pod("securityContext: {allowPrivilegeEscalation: false, runAsNonRoot: true, "+
		"seccompProfile: {type: RuntimeDefault}, capabilities: {drop: [ALL], add: ["+capabilities+"]}}", spec)
}

// capablePods is for a namespace that lists every capability, and so has no Pod Security level to fall back on.
func capablePods() []attempt {
	const presets, rawIO = "IPC_LOCK, SYS_RAWIO, NET_RAW", "SYS_RAWIO would reach the node"
	attempts := []attempt{
		create("the presets' without SYS_RAWIO", "", capablePod("IPC_LOCK, NET_RAW", "")),
		create("the presets' in a user namespace", "", capablePod(presets, "hostUsers: false")),
		create("the presets' as the node's users", rawIO, capablePod(presets, "")),
		create("the same, spelt out", rawIO, capablePod(presets, "hostUsers: true")),
		create("one more", "only the capabilities", capablePod(presets+", SYS_ADMIN", "hostUsers: false")),
		create("all", "only the capabilities", capablePod("ALL", "")),
	}
	// The one patch among these needs a pod that is there.
	return append(attempts, slices.DeleteFunc(waysToTheNode(), func(a attempt) bool {
		return strings.Contains(a.name, "ephemeral")
	})...)
}
