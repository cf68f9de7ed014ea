package manifest

// The marks by which the egress fence is known.
const (
	// EgressFenceName is the name of the NetworkPolicy that denies a namespace's egress.
	EgressFenceName = "tenantset.egress"
	// APIServerAnnotation, on that policy, lists an ADDRESS:PORT for each of the API server's ranges and ports, with
	// commas between them. No other manifest says where the API server is.
	APIServerAnnotation = MarkPrefix + "api-server"
	// CallerLabelPrefix begins the key of a label on a Namespace that shares something, and a caller's namespace ends it.
	CallerLabelPrefix = MarkPrefix + "caller."
)
