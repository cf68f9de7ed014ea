package cli

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"tenantset.dev/tenantset/internal/audit/cluster"
	"tenantset.dev/tenantset/internal/audit/format"
	"tenantset.dev/tenantset/internal/audit/reach"
	"tenantset.dev/tenantset/internal/diag"
)

// question is the flags of reach.
type question struct {
	call              reach.Call
	from, to          endpoint
	account, protocol string
	headers, claims   []string
	format            *string
	namespace         string
	mesh              reach.Mesh
}

// endpoint is a caller or a target as the command line gives it.
type endpoint struct {
	flag, name, ip string
	labels         map[string]string
}

func newReachCommand() *cobra.Command {
	q := question{from: endpoint{flag: "--from"}, to: endpoint{flag: "--to"}}
	cmd := &cobra.Command{
		Use:   "reach PATH... --from NAMESPACE[/WORKLOAD] --to NAMESPACE[/WORKLOAD] --port PORT",
		Short: "Say whether one workload can call another, and which rule decides",
		Long: "Reach reads what audit reads, and follows one call through NetworkPolicy, PeerAuthentication and AuthorizationPolicy.\n" +
			"It exits with 0 if the call is allowed, and with 1 if it is denied or the input does not decide it.",
		Args: needsPaths,
		RunE: q.answer,
	}
	flags := cmd.Flags()
	flags.StringVar(&q.from.name, "from", "", "the caller: any pod of a namespace, or the pods of a workload or Service in the input")
	flags.StringVar(&q.to.name, "to", "", "the target, in the same form")
	flags.IntVar(&q.call.Port, "port", 0, "the target pod's port, not its Service's")
	flags.StringVar(&q.call.Path, "path", "/", "the request's path")
	flags.StringVar(&q.call.Method, "method", "GET", "the request's method")
	flags.StringVar(&q.call.Host, "host", "", "the request's Host")
	flags.StringArrayVar(&q.headers, "header", nil, "a header, as NAME=VALUE; may be repeated")
	flags.StringArrayVar(&q.claims, "claim", nil, "a claim of a valid JWT, as NAME=VALUE; may be repeated")
	flags.StringVar(&q.protocol, "protocol", "HTTP", "HTTP, which includes gRPC, or TCP, UDP or SCTP")
	flags.StringToStringVar(&q.from.labels, "from-labels", nil, "labels of the caller's pod")
	flags.StringToStringVar(&q.to.labels, "to-labels", nil, "labels of the target pod, for one that an operator will make")
	flags.StringVar(&q.from.ip, "from-ip", "", "the caller's address, for rules on addresses")
	flags.StringVar(&q.account, "from-service-account", "", "the caller's ServiceAccount")
	flags.BoolVar(&q.call.Plaintext, "plaintext", false, "the caller presents no mesh identity, as when it dials a pod's address")
	q.format = choiceFlag(cmd, "format", "json suits a script", "text", "json")
	addClusterFlags(cmd, &q.namespace, &q.mesh)
	return cmd
}

func (q *question) answer(cmd *cobra.Command, paths []string) error {
	if err := q.complete().Err(); err != nil {
		return err
	}
	documents, err := readCluster(cmd, paths, &q.mesh)
	if err != nil {
		return err
	}
	index, err := cluster.New(documents, q.namespace)
	if err != nil {
		return err
	}
	evaluator, err := reach.New(index, q.mesh)
	if err != nil {
		return err
	}
	if q.call.From, err = q.from.pod(index); err != nil {
		return err
	}
	if q.call.To, err = q.to.pod(index); err != nil {
		return err
	}
	// A mistyped target would have no policies, and so admit everyone.
	if !index.HasNamespace(q.call.To.Namespace) {
		return diag.Problem{Field: "--to", Message: fmt.Sprintf("the input holds nothing of namespace %q", q.call.To.Namespace), Remedy: "check the name, and give that namespace's manifests"}
	}
	if !index.HasNamespace(q.call.From.Namespace) {
		printProblems(cmd.ErrOrStderr(), diag.Problems{{Warning: true, Field: "--from", Message: fmt.Sprintf("the input holds nothing of namespace %q", q.call.From.Namespace)}})
	}
	q.call.From.ServiceAccount = cmp.Or(q.account, q.call.From.ServiceAccount)
	verdict := evaluator.Evaluate(q.call)
	if err := q.write(cmd.OutOrStdout(), verdict); err != nil || verdict.Allowed() {
		return err
	}
	return errFindings
}

// complete checks the flags, and moves those that need reading into the call.
func (q *question) complete() (problems diag.Problems) {
	require := func(holds bool, flag, remedy string) {
		if !holds {
			problems = append(problems, diag.Problem{Field: flag, Message: "is missing or invalid", Remedy: remedy})
		}
	}
	q.call.Protocol, q.call.Headers, q.call.Claims = reach.Protocol(strings.ToUpper(q.protocol)), map[string]string{}, map[string][]string{}
	require(q.from.name != "", "--from", "give NAMESPACE or NAMESPACE/WORKLOAD")
	require(q.to.name != "", "--to", "give NAMESPACE or NAMESPACE/WORKLOAD")
	require(q.call.Port > 0 && q.call.Port < 1<<16, "--port", "give the target pod's port, from 1 to 65535")
	require(strings.HasPrefix(q.call.Path, "/"), "--path", "begin it with a slash")
	require(slices.Contains([]reach.Protocol{reach.HTTP, reach.TCP, reach.UDP, reach.SCTP}, q.call.Protocol), "--protocol", "use HTTP, TCP, UDP or SCTP")
	for _, header := range q.headers {
		name, value, ok := strings.Cut(header, "=")
		require(ok, "--header", "write NAME=VALUE")
		q.call.Headers[name] = value
	}
	for _, claim := range q.claims {
		name, value, ok := strings.Cut(claim, "=")
		require(ok, "--claim", "write NAME=VALUE")
		q.call.Claims[name] = append(q.call.Claims[name], value)
	}
	return problems
}

func (e endpoint) pod(index *cluster.Index) (cluster.Pod, error) {
	namespace, workload, named := strings.Cut(e.name, "/")
	pod := cluster.Pod{Namespace: namespace}
	if named {
		var found bool
		if pod, found = index.Workload(namespace, workload); !found {
			return pod, diag.Problem{
				Field: e.flag, Message: fmt.Sprintf("the input has no workload or Service with pods named %s", e.name),
				Remedy: fmt.Sprintf("check the name, or give the namespace alone and %s-labels", e.flag),
			}
		}
	}
	pod.Labels, pod.IP = maps.Collect(maps.All(pod.Labels)), cmp.Or(e.ip, pod.IP)
	maps.Copy(pod.Labels, e.labels)
	return pod, nil
}

type layerAnswer struct {
	Layer   reach.Layer `json:"layer"`
	Outcome string      `json:"outcome"`
	Reason  string      `json:"reason"`
	Object  string      `json:"object,omitempty"`
	Rule    int         `json:"rule,omitempty"`
	File    string      `json:"file,omitempty"`
	Line    int         `json:"line,omitempty"`
}

func answerOf(decision reach.Decision) layerAnswer {
	answer := layerAnswer{Layer: decision.Layer, Outcome: decision.Outcome.String(), Reason: decision.Reason, Rule: decision.Rule, Line: decision.Line}
	if decision.Object != nil {
		answer.Object, answer.File = decision.Object.String(), decision.Object.File
	}
	return answer
}

func (q *question) write(out io.Writer, verdict reach.Verdict) error {
	answer := struct {
		Outcome  string        `json:"outcome"`
		Deciding layerAnswer   `json:"deciding"`
		Layers   []layerAnswer `json:"layers"`
	}{Outcome: verdict.Outcome.String(), Deciding: answerOf(verdict.Deciding())}
	// Other words than the verdict's, so that a search for "allowed" cannot find a denied call.
	words := map[reach.Outcome]string{reach.Denied: "stops", reach.Unknown: "unsure", reach.Allowed: "passes"}
	text := fmt.Appendf(nil, "%s: %s from %s to %s\n%s%s\n\n", answer.Outcome, q.call, q.call.From, q.call.To,
		format.Position(answer.Deciding.File, answer.Deciding.Line), answer.Deciding.Reason)
	for _, decision := range verdict.Layers {
		answer.Layers = append(answer.Layers, answerOf(decision))
		text = fmt.Appendf(text, "  %-13s  %-6s  %s\n", decision.Layer, words[decision.Outcome], decision.Reason)
	}
	if *q.format == "json" {
		return format.Indented(out, answer)
	}
	_, err := out.Write(text)
	return err
}
