package audit_test

import (
	"strconv"
	"strings"
	"testing"

	"tenantset.dev/tenantset/internal/manifest"
)

// rewrite changes the expression of one of the guard's validations. The format's EXPR is the old one.
func rewrite(validation int, format string) mutation {
	return func(t *testing.T, documents []manifest.Document) []manifest.Document {
		item := manifest.Items(documents[find(t, documents, guard)].Object.YNode(), "spec", "validations")[validation]
		manifest.SetText(item, strings.ReplaceAll(format, "EXPR", manifest.Text(item, "expression")), "expression")
		return documents
	}
}

func onlyIf(expression string) mutation {
	return set(guard, "spec matchConditions +", "{name: narrow, expression: "+strconv.Quote(expression)+"}")
}

func TestAWeakenedGuardIsReported(t *testing.T) {
	const requests, name, usages, lifetime, fields = 0, 1, 2, 3, 4
	fleet := isolatedFleet(t)
	for title, test := range map[string]struct {
		mutate mutation
		want   string
	}{
		"true or the name":     {rewrite(name, "true || EXPR"), "commonName"},
		"the name or true":     {rewrite(name, "(EXPR) || 1 == 1"), "commonName"},
		"true or the writer":   {rewrite(requests, "true || EXPR"), "CertificateRequest"},
		"true or the fields":   {rewrite(fields, "true || EXPR"), "literalSubject"},
		"true or the usages":   {rewrite(usages, "true || EXPR"), "server auth"},
		"true or the lifetime": {rewrite(lifetime, "true || EXPR"), "ten years"},
		"negated":              {rewrite(name, "!(EXPR)"), "commonName"},
		"in a comment":         {rewrite(name, "true // EXPR"), "commonName"},
		"in a string":          {rewrite(name, `"EXPR" != ''`), "commonName"},
		"on a branch": {rewrite(name, "has(object.spec.duration) ? true : (EXPR)"),
			"commonName"},
		"a back door":  {rewrite(name, "object.metadata.name == 'x' || EXPR"), "commonName"},
		"root as well": {rewrite(name, "EXPR || object.spec.commonName == 'root'"), "commonName"},
		"a second prefix": {rewrite(name,
			"EXPR || object.spec.commonName == '_a' + request.namespace"), "commonName"},
		"a prefix of the name": {rewrite(name,
			"object.spec.commonName.startsWith('_' + request.namespace)"), "commonName"},
		"updates are free": {rewrite(name, "request.operation == 'UPDATE' || EXPR"), "an UPDATE"},
		"a tenant is exempt": {rewrite(name, "'c' == object.metadata.namespace || EXPR"),
			"namespace c"},
		"a tenant may request": {rewrite(requests,
			"EXPR || request.userInfo.username == 'system:serviceaccount:b:x'"), "CertificateRequest"},
		"a group may request": {rewrite(requests, "EXPR || 'ml' in request.userInfo.groups"),
			"CertificateRequest"},
		"a CA is allowed": {rewrite(fields, "dyn(object.spec).all(f, f in ['commonName', 'isCA'])"),
			"isCA"},
		"no CEL": {rewrite(name, "EXPR )"), "no valid CEL in validations[1]"},
		"a circle of variables": {all(set(guard, "spec variables",
			"[{name: v, expression: 'variables.v || variables.v'}]"), rewrite(name, "variables.v")), "commonName"},
		"never matched":        {onlyIf("false"), `"narrow" may skip`},
		"matched by a label":   {onlyIf("!has(object.metadata.labels)"), `"narrow" may skip`},
		"matched on create":    {onlyIf("oldObject == null"), "an UPDATE"},
		"matched for one kind": {onlyIf("request.kind.kind == 'Certificate'"), "CertificateRequest"},
		"matched for some":     {onlyIf("request.namespace in ['a', 'b', 'c']"), "of any tenant"},
		"matched for no real one": {onlyIf("request.namespace in ['of any tenant', '']"),
			`"narrow" may skip`},
		"matched by a kind that may be missing": {onlyIf("has(object.spec.issuerRef.kind)"), `"narrow" may skip`},
		"matched by an optional, which is no text": {onlyIf("object.spec.issuerRef.?name == 'etcd-clients'"),
			`"narrow" may skip`},
		"matched by a prefix": {onlyIf("!request.namespace.startsWith('b')"), `"narrow" may skip`},
		"another issuer": {set(guard, "spec matchConditions 0 expression",
			`"object.spec.issuerRef.name != 'etcd-clients'"`), "may skip"},
		"an old version": {set(guard, "spec matchConstraints resourceRules 0 apiVersions",
			"[v1alpha2]"), "misses CREATE"},
		"cluster scope": {set(guard, "spec matchConstraints resourceRules 0 scope", "Cluster"),
			"misses CREATE"},
		"parameters": {set(guard, "spec paramKind", "{apiVersion: v1, kind: ConfigMap}"),
			"parameters"},
		"audited and warned": {set(guardBinding, "spec validationActions", "[Audit, Warn]"),
			"no binding that denies"},
		"bound by a label": {set(guardBinding, "spec matchResources",
			"{namespaceSelector: {matchExpressions: [{key: skip, operator: DoesNotExist}]}}"), "by a label"},
	} {
		t.Run(title, func(t *testing.T) {
			expect(t, run(t, test.mutate(t, parse(t, fleet))), "error etcd-unguarded-issuer: "+test.want)
		})
	}
}

func TestARewordedGuardPasses(t *testing.T) {
	const name = 1
	fleet := isolatedFleet(t)
	for title, mutate := range map[string]mutation{
		"has before the issuer's name": onlyIf("has(object.spec) && has(object.spec.issuerRef) && " +
			"has(object.spec.issuerRef.name)"),
		"a chain of optionals": onlyIf("object.?spec.?issuerRef.name.orValue('') == 'etcd-clients'"),
		"the prefix in a variable": all(set(guard, "spec variables", `[{name: prefix, expression: "'_'"}]`),
			rewrite(name,
				"request.kind.kind != 'Certificate' || object.spec.commonName == variables.prefix + request.namespace")),
	} {
		t.Run(title, func(t *testing.T) {
			if report := run(t, mutate(t, parse(t, fleet))); strings.Contains(textOf(report), "etcd-unguarded-issuer") {
				t.Error(textOf(report))
			}
		})
	}
}

func TestOtherPeoplesGuards(t *testing.T) {
	policy := func(name string, expressions ...string) string {
		for i, expression := range expressions {
			expressions[i] = "{expression: " + strconv.Quote(expression) + "}"
		}
		const head = "---\n{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicy"
		return head + ", metadata: {name: " + name + `}, spec: {
			matchConstraints: {resourceRules: [
				{apiGroups: [cert-manager.io], apiVersions: [v1], operations: ['*'], resources: ['*']}]},
			variables: [{name: ours, expression: 'object.spec.issuerRef.name == "etcd"'}, {name: spec, expression: object.spec},
				{name: free, expression: "!variables.ours || object.kind != 'Certificate'"}],
			validations: [` + strings.Join(expressions, ", ") + "]}}\n" +
			head + "Binding, metadata: {name: " + name + "}, spec: {policyName: " + name + ", validationActions: [Deny]}}\n"
	}
	certificate := func(namespace, name string) string {
		return object("Certificate", namespace+"/etcd",
			"spec: {commonName: "+name+", secretName: etcd, issuerRef: {kind: ClusterIssuer, name: etcd}}")
	}
	requests := policy("requests",
		"variables.ours && request.resource.resource == 'certificaterequests' ? request.userInfo.username in "+
			"['system:serviceaccount:pki:cm'] : true")
	named := func(prefix string) string {
		return "variables.free || " + prefix +
			"request.namespace == variables.spec.commonName && !has(object.spec.literalSubject) && " +
			"!object.spec.?isCA.orValue(false)"
	}
	const strict = "variables.free || object.spec.all(f, f in ['commonName', 'usages']) && object.spec.usages.all(u, " +
		"u in ['client auth']) && object.spec.usages.exists(u, true)"
	for title, test := range map[string]struct{ objects, want string }{
		"correct, in two policies": {requests + policy("names", named("'mm-' + "), strict), ""},
		"names alone": {requests + policy("names", named("'mm-' + ")),
			"warning etcd-unguarded-issuer: dnsNames"},
		"a tenant named root": {requests + policy("names", named(""), strict) + isolated("root"),
			"error etcd-unguarded-issuer: root"},
		"a neighbour's name": {policy("names", named("'mm-a' + "), strict) + isolated("ab") + certificate("ab", "mm-ab"),
			"error etcd-unguarded-issuer: to the namespace b"},
	} {
		t.Run(title, func(t *testing.T) {
			report := apartFromGuardrails(run(t, parse(t, networkPair+certificate("a", "mm-a")+test.objects), "*"))
			if test.want != "" {
				expect(t, report, test.want)
			} else if len(report.Findings) > 0 {
				t.Error(textOf(report))
			}
		})
	}
}
