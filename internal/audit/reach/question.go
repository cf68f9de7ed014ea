package reach

import (
	"cmp"
	"fmt"
	"maps"
	"strings"

	"tenantset.dev/tenantset/internal/audit/cluster"
	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/manifest"
)

// Question is one call, with its ends named as a user names them.
type Question struct {
	From, To Endpoint
	// Call is all but the ends.
	Call Call
	// Namespace takes the objects that name none.
	Namespace string
	Mesh      Mesh
}

// Endpoint is a caller or a target. The fields after Name override what the input says.
type Endpoint struct {
	// Name is NAMESPACE for any pod in it, or NAMESPACE/WORKLOAD.
	Name               string
	Labels             map[string]string
	IP, ServiceAccount string
}

// Answer is the verdict on a Question.
type Answer struct {
	Verdict
	// Call has the pods that were found for its ends.
	Call     Call
	Warnings diag.Problems
}

// Ask answers a question from documents. An error is diag.Problems.
func Ask(documents []manifest.Document, question Question) (answer Answer, err error) {
	index, err := cluster.New(documents, question.Namespace)
	if err != nil {
		return answer, err
	}
	evaluator, err := New(index, question.Mesh)
	if err != nil {
		return answer, err
	}
	call := question.Call
	if call.From, err = question.From.pod(index, "--from"); err != nil {
		return answer, err
	}
	if call.To, err = question.To.pod(index, "--to"); err != nil {
		return answer, err
	}
	absent := func(pod cluster.Pod) string {
		return fmt.Sprintf("the input holds nothing of namespace %q", pod.Namespace)
	}
	// A mistyped target would have no policies, and so admit everyone.
	if !index.HasNamespace(call.To.Namespace) {
		const remedy = "check the name, and give that namespace's manifests"
		return answer, diag.Problem{Field: "--to", Message: absent(call.To), Remedy: remedy}
	}
	if !index.HasNamespace(call.From.Namespace) {
		answer.Warnings = diag.Problems{{Warning: true, Field: "--from", Message: absent(call.From)}}
	}
	answer.Call, answer.Verdict = call, evaluator.Evaluate(call)
	return answer, nil
}

func (e Endpoint) pod(index *cluster.Index, flag string) (cluster.Pod, error) {
	namespace, workload, named := strings.Cut(e.Name, "/")
	pod, found := cluster.Pod{Namespace: namespace}, true
	if named {
		pod, found = index.Workload(namespace, workload)
	}
	if !found {
		return pod, diag.Problem{
			Field: flag, Message: "the input has no workload or Service with pods named " + e.Name,
			Remedy: "check the name, or give the namespace alone and " + flag + "-labels",
		}
	}
	pod.IP, pod.ServiceAccount = cmp.Or(e.IP, pod.IP), cmp.Or(e.ServiceAccount, pod.ServiceAccount)
	pod.Labels = maps.Collect(maps.All(pod.Labels))
	maps.Copy(pod.Labels, e.Labels)
	return pod, nil
}
