package reach

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"sigs.k8s.io/kustomize/kyaml/yaml"
	sigsyaml "sigs.k8s.io/yaml"

	"tenantset.dev/tenantset/internal/audit/cluster"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/testenv"
)

// goldenMeshes are the trust domains with which Istio's tests made the files.
var goldenMeshes = map[string]Mesh{
	"simple-policy-td-aliases": {TrustDomain: "td1", TrustDomainAliases: []string{"cluster.local"}},
	"simple-policy-multiple-td-aliases": {
		TrustDomain: "td1", TrustDomainAliases: []string{"cluster.local", "some-td"},
	},
	"simple-policy-principal-with-wildcard": {TrustDomain: "td1", TrustDomainAliases: []string{"foobar"}},
	"td-aliases-source-principal": {
		TrustDomain: "new-td", TrustDomainAliases: []string{"old-td", "some-trustdomain"},
	},
}

// comparison draws requests from the literals of some policies, and gives them to both readings.
type comparison struct {
	*testing.T
	random          *rand.Rand
	allowed, denied int
}

func (c *comparison) check(err error) {
	if c.Helper(); err != nil {
		c.Fatal(err)
	}
}

func (c *comparison) read(path string) (objects []any) {
	text, err := os.ReadFile(path)
	c.check(err)
	for document := range strings.SplitSeq(string(text), "\n---") {
		var object any
		if c.check(sigsyaml.Unmarshal([]byte(document), &object)); object != nil {
			objects = append(objects, object)
		}
	}
	return objects
}

func TestAgreesWithEnvoyOnIstiosGoldenFiles(t *testing.T) {
	c := &comparison{T: t, random: rand.New(rand.NewPCG(5, 5))}
	inputs, err := filepath.Glob(filepath.Join(testenv.Upstream(t, "istio-authz-golden"), "*", "*-in.yaml"))
	c.check(err)
	for _, input := range inputs {
		stem := strings.TrimSuffix(input, "-in.yaml")
		name, protocol := filepath.Base(stem), Protocol(strings.ToUpper(filepath.Base(filepath.Dir(stem))))
		// A CUSTOM policy has no verdict, and Istio no longer tests the other file.
		if strings.HasPrefix(name, "custom-") || name == "allow-host-before-111" {
			continue
		}
		outputs, err := filepath.Glob(stem + "-out*.yaml")
		c.check(err)
		var filters []any
		for _, output := range outputs {
			filters = append(filters, c.read(output)...)
		}
		policies := c.read(input)
		c.compare(name, goldenMeshes[name], protocol, policies, 100, func(r envoyRequest) bool {
			return !slices.ContainsFunc(filters, func(filter any) bool { return !r.passes(filter) })
		})
		if name == "allow-full-rule" || name == "single-policy" {
			c.compareEachValue(policies[0], filters[0])
		}
	}
	if t.Logf("%d allowed, %d denied", c.allowed, c.denied); min(c.allowed, c.denied) < 1000 {
		t.Error("too few requests of one outcome were compared")
	}
}

// compareEachValue takes apart the rules that test everything at once, which no request can meet.
func (c *comparison) compareEachValue(policy, filter any) {
	for i, rule := range listAt(policy, "spec", "rules") {
		compiled := at(filter, "typedConfig", "rules", "policies",
			fmt.Sprintf("ns[foo]-policy[%s]-rule[%d]", at(policy, "metadata", "name"), i))
		// Istio puts a source's or an operation's fields first, in this order, and then the conditions.
		for _, side := range []struct{ list, item, fields, compiled, and, terms string }{
			{"from", "source", "principals requestPrincipals serviceAccounts namespaces remoteIpBlocks ipBlocks", "principals",
				"andIds", "ids"},
			{"to", "operation", "hosts methods paths ports", "permissions", "andRules", "rules"},
		} {
			for j, entry := range listAt(rule, side.list) {
				terms := listAt(listAt(compiled, side.compiled)[j], side.and, side.terms)
				for field := range strings.FieldsSeq(side.fields) {
					for _, name := range []string{field, "not" + strings.ToUpper(field[:1]) + field[1:]} {
						terms = c.compareTerm(listAt(entry, side.item, name), terms, func(values []any) config {
							return config{side.list: []any{config{side.item: config{name: values}}}}
						})
					}
				}
				c.compareConditions(listAt(rule, "when"), terms, side.list == "to")
			}
		}
	}
}

func (c *comparison) compareConditions(conditions, terms []any, ofOperation bool) {
	for _, condition := range conditions {
		key := at(condition, "key").(string)
		// Filter metadata is always last, and the evaluator calls it unknown.
		if strings.HasPrefix(key, "experimental.") ||
			ofOperation != (strings.HasPrefix(key, "destination.") || key == "connection.sni") {
			continue
		}
		for _, name := range []string{"values", "notValues"} {
			terms = c.compareTerm(listAt(condition, name), terms, func(values []any) config {
				return config{"when": []any{config{"key": key, name: values}}}
			})
		}
	}
}

// compareTerm compares each value with its alternative in the first term, and returns the other terms.
func (c *comparison) compareTerm(values, terms []any, ruleOf func([]any) config) []any {
	if len(values) == 0 {
		return terms
	}
	for i := range values {
		rule := ruleOf(values[i : i+1])
		policy := config{"apiVersion": "security.istio.io/v1", "kind": "AuthorizationPolicy", "metadata": config{
			"name": "p", "namespace": "foo",
		}, "spec": config{"rules": []any{rule}}}
		term := alternative(terms[0], i, len(values))
		c.compare(fmt.Sprint(rule), Mesh{}, HTTP, []any{policy}, 25, func(r envoyRequest) bool { return r.matches(term) })
	}
	return terms[1:]
}

// alternative keeps the i-th of each list of n alternatives.
func alternative(value any, i, n int) any {
	mapping, isMapping := value.(config)
	if !isMapping {
		return value
	}
	kept := config{}
	for key, child := range mapping {
		list, isList := child.([]any)
		switch {
		case !isList || key == "path":
			kept[key] = alternative(child, i, n)
		case len(list) == n:
			kept[key] = list[i : i+1]
		default:
			for _, item := range list {
				kept[key] = append(listAt(kept, key), alternative(item, i, n))
			}
		}
	}
	return kept
}

func (c *comparison) compare(
	name string, mesh Mesh, protocol Protocol, policies []any, requests int, envoy func(envoyRequest) bool,
) {
	var documents []manifest.Document
	for _, policy := range policies {
		documents = append(documents, manifest.Document{Object: manifest.From(policy)})
	}
	evaluator, err := Load(documents, mesh)
	c.check(err)
	literals := literalsOf(policies)
	for range requests {
		call, request := c.draw(literals, evaluator.mesh.TrustDomain, protocol)
		got, want := evaluator.authorize(evaluator.newRequest(call, request.principal)).Outcome, envoy(request)
		switch {
		case got == Unknown && strings.Contains(fmt.Sprint(policies), "experimental."):
			continue
		case got != outcomeOf(want):
			c.Errorf("%s: the evaluator says %s, and Envoy %s, for %+v", name, got, outcomeOf(want), request)
			return
		case want:
			c.allowed++
		default:
			c.denied++
		}
	}
}

// literalsOf returns the strings in lists, in a fixed order.
func literalsOf(value any) []string {
	var literals []string
	manifest.Walk(manifest.Value(value), func(node *yaml.Node) { literals = append(literals, manifest.Texts(node)...) })
	return slices.DeleteFunc(append(literals, "other"), func(text string) bool { return text == "" })
}

func (c *comparison) pick(from ...string) string { return from[c.random.IntN(len(from))] }

// near returns a value that a literal matches, or nearly does.
func (c *comparison) near(literals []string) string {
	text := strings.NewReplacer("{**}", c.pick("x", "x/y"), "{*}", c.pick("x", "x/y"), "*",
		c.pick("", "x")).Replace(c.pick(literals...))
	return cmp.Or(c.pick(text, text, text, text, text+"x", "x"+text, strings.ToUpper(text)), "x")
}

func (c *comparison) address(literals []string) string {
	text, _, _ := strings.Cut(c.pick(literals...), "/")
	address, err := netip.ParseAddr(text)
	if err != nil {
		return "203.0.113.1"
	}
	return c.pick(text, address.Next().String(), address.Prev().String())
}

func (c *comparison) draw(literals []string, trustDomain string, protocol Protocol) (Call, envoyRequest) {
	near := func() string { return c.near(literals) }
	r := envoyRequest{
		sourceIP: c.address(literals), remoteIP: c.address(literals), destinationIP: c.address(literals),
		sni: c.pick(near(), near(), ""),
	}
	r.port, _ = strconv.Atoi(c.pick(literals...))
	r.port = cmp.Or(r.port, 1234)
	call := Call{
		From: cluster.Pod{IP: r.sourceIP},
		To: cluster.Pod{
			Namespace: "foo", Labels: map[string]string{"app": "httpbin", "version": "v1"}, IP: r.destinationIP,
		},
		Port: r.port, Protocol: protocol, SNI: r.sni, RemoteIP: r.remoteIP,
	}
	switch parts := strings.Split(near(), "/"); {
	case c.random.IntN(8) == 0:
	case len(parts) == 1 && slices.ContainsFunc(literals, isOddPrincipal):
		r.principal = parts[0]
	case len(parts) == 1:
		call.From.Namespace, call.From.ServiceAccount = c.pick(parts[0], parts[0], "foo"), parts[0]
	case len(parts) == 2:
		call.From.Namespace, call.From.ServiceAccount = cmp.Or(parts[0], "x"), cmp.Or(parts[1], "x")
	case len(parts) == 5:
		call.From.Namespace, call.From.ServiceAccount = parts[2], parts[4]
	}
	if call.From.Namespace != "" {
		r.principal = trustDomain + "/ns/" + call.From.Namespace + "/sa/" + call.From.Account()
	}
	if protocol == HTTP {
		call.Method, call.Path, call.Host = near(), "/"+strings.TrimPrefix(near(), "/"), near()
		call.Headers = map[string]string{c.pick("x-header", "x-header", "x-abc", "x-other"): near()}
		r.path, r.headers = call.Path, map[string]string{":method": call.Method, ":authority": call.Host}
		maps.Copy(r.headers, call.Headers)
		if subject := c.pick("user", "x", strings.ReplaceAll(near(), "/", ""), ""); subject != "" {
			r.claims = map[string][]string{"iss": {strings.TrimSuffix(near(), "/x")}, "sub": {subject}, "aud": {near(),
				near()}, "azp": {near()}, "nested1.nested2": {near()}}
			call.Claims = r.claims
		}
	}
	return call, r
}

// isOddPrincipal reports the golden files' principals that are no SPIFFE identity, such as "allow".
func isOddPrincipal(text string) bool {
	return !strings.Contains(text, "/") && (strings.Contains(text, "principal") || text == "allow" || text == "deny")
}
