package validate_test

import "testing"

func TestATeamDropsNoPatchOfThePlatformsInSilence(t *testing.T) {
	hardened := patchOf("Deployment", inManager("securityContext: {readOnlyRootFilesystem: true}"))
	own := patchOf("Deployment", "spec: {replicas: 2}")
	const delegated = "delegate: [patches, operators]"
	byDefault, ofChoice := "defaults: {"+hardened+"}", "defaults: {operators: [{name: seldon-core, "+hardened+"}]}"
	checkExamples(t, map[string]example{
		"its own list": {
			spec: byDefault, tenant: delegated, team: own, warning: "spec.patches: ...spec.defaults.patches[0] is no longer",
		},
		"an empty list": {spec: byDefault, tenant: delegated, team: "patches: []", warning: "spec.defaults.patches[0]"},
		"a class's": {
			spec: "classes: [{name: c, " + hardened + "}]", tenant: "class: c, " + delegated, team: own,
			warning: "spec.classes[0].patches[0]",
		},
		"a choice's": {
			spec: ofChoice, tenant: delegated, team: "operators: [{name: seldon-core}]",
			warning: "spec.operators[0]: ...spec.defaults.operators[0].patches[0]",
		},
		"repeated":                 {spec: byDefault, tenant: delegated, team: hardened},
		"moved to the release":     {release: hardened, tenant: delegated, team: own},
		"an operator that it left": {spec: ofChoice, tenant: delegated, team: "operators: []"},
		"the platform's own entry": {spec: byDefault, tenant: own},
	})
}
