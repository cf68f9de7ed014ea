package operator_test

import "testing"

func TestCertificatesHaveWhatCertManagerAsksFor(t *testing.T) {
	const (
		certificate = "Certificate a/widgets-serving-cert"
		commonName  = "commonName: widgets-webhook.widgets-system.svc"
		newKey      = "rotationPolicy:Always"
	)
	instead := func(field string) []string { return []string{commonName, field} }
	has := func(texts ...string) wants { return wants{certificate: texts} }
	runAll(t, map[string]scenario{
		"a name that holds the namespace": {want: has("commonName:widgets,", newKey)},
		"an empty subject":                {edits: instead("subject: {}"), want: has("commonName:widgets,")},
		"a name of its own":               {edits: instead("commonName: own"), want: has("commonName:own")},
		"a subject":                       {edits: instead("subject: {organizations: [own]}"), want: has("!commonName")},
		"a literal subject":               {edits: instead("literalSubject: O=own"), want: has("!commonName")},
		"a key that is kept": {
			edits: instead("privateKey: {rotationPolicy: Never}"), want: has("Never", "!"+newKey),
		},
		"an issuer with a name of its own": {
			edits: []string{"selfSigned: {}", "ca: {secretName: authority}"}, want: has("!commonName", newKey),
		},
		"one that the engine adds": {
			profile: "drop: [{kind: Certificate, name: serving-cert}], webhookCertificate: {secretName: webhook-server-cert}",
			want:    wants{"Certificate a/widgets-webhook": {"commonName:widgets,", newKey}},
		},
		"the built-in installs": {
			spec: "operators: [{name: modelmesh}, {name: seldon-core}], " +
				"tenants: [{name: a, operators: [{name: modelmesh}, {name: seldon-core}]}]",
			want: wants{
				"Certificate a/modelmesh-webhook-server-cert": {"commonName:modelmesh,", newKey},
				"Certificate a/seldon-serving-cert":           {"commonName:seldon-core,", newKey},
			},
		},
	})
}
