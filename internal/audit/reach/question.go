package reach

import (
	"cmp"
	"fmt"
	"maps"
	"net/netip"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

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
	// Name is NAMESPACE for any pod in it, or NAMESPACE/WORKLOAD. A target outside the cluster is an address, or a host
	// name with a dot.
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
	if question.To.isOutside() {
		call.To, call.Outside, err = question.To.outside(index)
	} else {
		call.To, err = question.To.pod(index, "--to")
	}
	if err != nil {
		return answer, err
	}
	absent := func(pod cluster.Pod) string {
		return fmt.Sprintf("the input holds nothing of namespace %q", pod.Namespace)
	}
	// A mistyped end would have no policies, and so let everything pass.
	const remedy = "check the name, and give that namespace's manifests"
	hasCaller := index.HasNamespace(call.From.Namespace)
	switch {
	case call.To.Namespace == "" && !hasCaller:
		return answer, diag.Problem{Field: "--from", Message: absent(call.From), Remedy: remedy}
	case call.To.Namespace == "" || index.HasNamespace(call.To.Namespace):
	case evaluator.IsolatesEgress(call.From):
		message := absent(call.To) + ", so only the caller's egress is judged"
		answer.Warnings = diag.Problems{{Warning: true, Field: "--to", Message: message}}
	default:
		return answer, diag.Problem{Field: "--to", Message: absent(call.To), Remedy: remedy}
	}
	if !hasCaller {
		answer.Warnings = diag.Problems{{Warning: true, Field: "--from", Message: absent(call.From)}}
	}
	answer.Call, answer.Verdict = call, evaluator.Evaluate(call)
	return answer, nil
}

// isOutside relies on a namespace's name having no dot or colon.
func (e Endpoint) isOutside() bool {
	namespace, _, _ := strings.Cut(e.Name, "/")
	return namespace == "" || strings.ContainsAny(namespace, ".:")
}

// outside takes a host name to have a public address, unless the endpoint gives one.
func (e Endpoint) outside(index *cluster.Index) (cluster.Pod, Outside, error) {
	host := strings.ToLower(strings.TrimSuffix(e.Name, "."))
	problem := diag.Problem{Field: "--to", Message: fmt.Sprintf("%.80q is not a namespace, host name or address", e.Name)}
	// A pod looks a name up in the cluster first, unless it ends with a dot.
	_, namespace, _ := strings.Cut(strings.ToLower(e.Name), ".")
	switch address, err := netip.ParseAddr(cmp.Or(e.Name, e.IP)); {
	case err == nil:
		return cluster.Pod{IP: address.Unmap().WithZone("").String()}, Outside{}, nil
	case len(validation.IsDNS1123Subdomain(host)) > 0 || strings.Trim(host, "0123456789.") == "":
		problem.Remedy = "write it like huggingface.co or 203.0.113.7, and give the port with --port"
	case strings.Contains(host+".", ".svc."):
		problem.Message, problem.Remedy = e.Name+" is a Service of the cluster", "write it as NAMESPACE/SERVICE"
	case index.HasNamespace(namespace):
		problem.Message = e.Name + " is a Service in namespace " + namespace
		problem.Remedy = "write it as NAMESPACE/SERVICE, or give the namespace and --to-labels; " +
			"end a host outside the cluster with a dot"
	default:
		return cluster.Pod{IP: e.IP}, Outside{Host: host, Public: true}, nil
	}
	return cluster.Pod{}, Outside{}, problem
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
