package cli

import (
	"cmp"
	"net/netip"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"tenantset.dev/tenantset/internal/audit/format"
	"tenantset.dev/tenantset/internal/audit/reach"
	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/fleet"
)

// reachFlags is the flags of reach, of which parse moves those that need it into the question.
type reachFlags struct {
	reach.Question
	protocol        string
	headers, claims []string
	format          *string
	cluster         *fleet.Choice
	live            *liveFlags
}

func newReachCommand() *cobra.Command {
	var q reachFlags
	cmd := &cobra.Command{
		Use:   "reach PATH... --from NAMESPACE[/WORKLOAD] --to NAMESPACE[/WORKLOAD] --port PORT",
		Short: "Check whether one pod can call another, and show the rule that decides",
		Long: `Check one connection against the NetworkPolicies, PeerAuthentications and AuthorizationPolicies in the input.
The input is the same as for audit, and no traffic is sent. If the target is outside the cluster, only the
caller's egress policies are checked, including Cilium's and OVN's.

The exit code is 0 if the connection is allowed, and 1 if it is denied or the input is not enough to tell.`,
		Example: `  tenantset reach tenantset.yaml --from search --to fraud --to-labels app=scorer --port 8000
  tenantset reach tenantset.yaml --from fraud --to huggingface.co --port 443`,
		Args: needsPaths,
		RunE: q.run,
	}
	flags := cmd.Flags()
	flags.StringVar(&q.From.Name, "from", "",
		"the caller: NAMESPACE for a pod without labels, or NAMESPACE/NAME for a workload or Service in the input")
	flags.StringVar(&q.To.Name, "to", "",
		"the target: written like --from, or an IP address or host name outside the cluster")
	flags.IntVar(&q.Call.Port, "port", 0, "the target pod's port, not its Service's")
	flags.StringVar(&q.Call.Path, "path", "/", "the request's path")
	flags.StringVar(&q.Call.Method, "method", "GET", "the request's method")
	flags.StringVar(&q.Call.Host, "host", "", "the request's Host")
	flags.StringArrayVar(&q.headers, "header", nil, "a header, as NAME=VALUE; may be repeated")
	flags.StringArrayVar(&q.claims, "claim", nil, "a claim of a valid JWT, as NAME=VALUE; may be repeated")
	flags.StringVar(&q.protocol, "protocol", "HTTP", "HTTP, TCP, UDP or SCTP; use HTTP for gRPC")
	flags.StringToStringVar(&q.From.Labels, "from-labels", nil, "labels of the caller's pod")
	flags.StringToStringVar(&q.To.Labels, "to-labels", nil,
		"labels of the target pod; use this for a pod that an operator creates")
	flags.StringVar(&q.From.IP, "from-ip", "", "the caller's IP address, for rules that match on addresses")
	flags.StringVar(&q.To.IP, "to-ip", "", "the target's IP address, for rules that match on addresses")
	flags.StringVar(&q.From.ServiceAccount, "from-service-account", "", "the caller's ServiceAccount")
	flags.BoolVar(&q.Call.Plaintext, "plaintext", false,
		"the caller does not use mutual TLS, as when it connects to a pod IP directly")
	q.format = choiceFlag(cmd, "format", "the output format", "text", "json")
	q.cluster = clusterFlag(cmd, "the `name` of the cluster to check, if the input has several")
	q.cluster.One = true
	addClusterFlags(cmd, &q.Namespace, &q.Mesh)
	q.live = addLiveFlags(cmd)
	return cmd
}

func (q *reachFlags) run(cmd *cobra.Command, paths []string) error {
	if err := q.parse().Err(); err != nil {
		return err
	}
	applied, err := q.live.readApplied(cmd, paths, *q.cluster, readApplied)
	if err != nil {
		return err
	}
	format.Unseen(cmd.ErrOrStderr(), applied[0].Unseen)
	q.Mesh.TrustDomain = cmp.Or(q.Mesh.TrustDomain, applied[0].TrustDomain)
	answer, err := reach.Ask(applied[0].Documents, q.Question)
	if err != nil {
		return err
	}
	printProblems(cmd.ErrOrStderr(), answer.Warnings)
	write := format.AnswerText
	if *q.format == "json" {
		write = format.AnswerJSON
	}
	if err := write(cmd.OutOrStdout(), answer); err != nil || answer.Allowed() {
		return err
	}
	return errFindings
}

func (q *reachFlags) parse() (problems diag.Problems) {
	require := func(holds bool, flag, remedy string) {
		if !holds {
			problems = append(problems, diag.Problem{Field: flag, Message: "is missing or invalid", Remedy: remedy})
		}
	}
	q.Call.Protocol = reach.Protocol(strings.ToUpper(q.protocol))
	q.Call.Headers, q.Call.Claims = map[string]string{}, map[string][]string{}
	require(q.From.Name != "", "--from", "give NAMESPACE or NAMESPACE/WORKLOAD")
	require(q.To.Name+q.To.IP != "", "--to", "give NAMESPACE, NAMESPACE/WORKLOAD, a host name or an address")
	_, err := netip.ParseAddr(q.To.IP)
	require(q.To.IP == "" || err == nil, "--to-ip", "write it like 10.244.0.7")
	require(q.Call.Port > 0 && q.Call.Port < 1<<16, "--port", "give the target pod's port, from 1 to 65535")
	require(strings.HasPrefix(q.Call.Path, "/"), "--path", "begin it with a slash")
	require(slices.Contains([]reach.Protocol{reach.HTTP, reach.TCP, reach.UDP, reach.SCTP}, q.Call.Protocol),
		"--protocol", "use HTTP, TCP, UDP or SCTP")
	for _, header := range q.headers {
		name, value, ok := strings.Cut(header, "=")
		require(ok, "--header", "write NAME=VALUE")
		q.Call.Headers[name] = value
	}
	for _, claim := range q.claims {
		name, value, ok := strings.Cut(claim, "=")
		require(ok, "--claim", "write NAME=VALUE")
		q.Call.Claims[name] = append(q.Call.Claims[name], value)
	}
	return problems
}
