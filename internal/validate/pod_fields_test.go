package validate_test

import "testing"

func TestFieldsThatDependOnTheWholePod(t *testing.T) {
	pod := func(ofPod, ofContainer string) string {
		return "objects: [{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [{name: a, image: a, " +
			"resources: {requests: {cpu: 500m}, limits: {cpu: '1'}}, " + ofContainer + "}], " + ofPod + "}}]"
	}
	const unmasked = "securityContext: {procMount: Unmasked}"
	const restarts = "resizePolicy: [{resourceName: cpu, restartPolicy: RestartContainer}]"
	checkExamples(t, map[string]example{
		"enough for all":    {tenant: pod("resources: {requests: {cpu: 500m}, limits: {cpu: '1'}}", restarts)},
		"a low request":     {tenant: pod("resources: {requests: {cpu: 499m}}", ""), refusal: "raise it to 500m"},
		"a low limit":       {tenant: pod("resources: {limits: {cpu: 999m}}", ""), refusal: "raise it to 1"},
		"a GPU for the pod": {tenant: pod("resources: {limits: {a.org/gpu: 1}}", ""), refusal: "set it on a container"},
		"no restart":        {tenant: pod("restartPolicy: Never", restarts), refusal: "restartPolicy: Never"},
		"the node's users":  {tenant: pod("", unmasked), refusal: "without hostUsers: false"},
		"its own users":     {tenant: pod("hostUsers: false", "securityContext: {procMount: Default}")},
	})
}
