package status

import (
	"encoding/json"
	"io"
	"slices"
)

// Result is the verdict on a unit, or on the whole set.
type Result string

// The results. CannotTell is the whole set's as soon as one request has failed.
const (
	Ready      Result = "Ready"
	NotReady   Result = "NotReady"
	CannotTell Result = "CannotTell"
)

// Report is what one look at a cluster showed. Scripts read its JSON, so fields are only ever added.
type Report struct {
	Set string `json:"set"`
	// Cluster is empty unless the set lists clusters.
	Cluster       string         `json:"cluster,omitempty"`
	Server        string         `json:"server"`
	Result        Result         `json:"result"`
	Tenants       int            `json:"tenants"`
	ReadyTenants  int            `json:"readyTenants"`
	Objects       int            `json:"objects"`
	Prerequisites []Prerequisite `json:"prerequisites"`
	Units         []Unit         `json:"units"`
	Failures      []Failure      `json:"failures"`

	// isRefused says that one of the failures is a lack of rights.
	isRefused bool
}

// State is what is known of a prerequisite.
type State string

// The states.
const (
	Met   State = "Met"
	Unmet State = "Unmet"
	// Unknown means that a request failed.
	Unknown State = "CannotTell"
	// NotChecked is for what the API server does not show. It does not change the result.
	NotChecked State = "NotChecked"
)

// Prerequisite is something that the cluster must have, and that the set does not bring.
type Prerequisite struct {
	Name    string `json:"name"`
	State   State  `json:"state"`
	Message string `json:"message,omitempty"`
	Remedy  string `json:"remedy,omitempty"`
	// Namespaces is where it is unmet, for one that several namespaces need.
	Namespaces []string `json:"namespaces,omitempty"`
}

// Unit is a tenant, or the shared or the delivery unit.
type Unit struct {
	Name   string `json:"name"`
	Result Result `json:"result"`
	// Removed marks a tenant that only the labels of its left-over objects still name.
	Removed  bool      `json:"removed,omitempty"`
	Objects  int       `json:"objects"`
	Troubles []Finding `json:"troubles"`
	// Notes do not change the result.
	Notes []Finding `json:"notes"`

	isTenant   bool
	namespaces []string
}

// Type is what a finding says of its object.
type Type string

// The types of troubles.
const (
	NotApplied Type = "NotApplied"
	Missing    Type = "Missing"
	Changed    Type = "Changed"
	Unready    Type = "NotReady"
	LeftOver   Type = "LeftOver"
)

// The types of notes.
const (
	// Kept is left over, and marked so that no GitOps tool deletes it.
	Kept Type = "Kept"
	// Awaited is for the tenant to create.
	Awaited Type = "Awaited"
	// Access, Workload and Volume are what a retired namespace still has.
	Access   Type = "Access"
	Workload Type = "Workload"
	Volume   Type = "Volume"
)

func (t Type) isTrouble() bool {
	return slices.Contains([]Type{NotApplied, Missing, Changed, Unready, LeftOver}, t)
}

// Finding is one trouble or note.
type Finding struct {
	Type    Type   `json:"type"`
	Object  string `json:"object,omitempty"`
	Message string `json:"message,omitempty"`
	// Field, Expected and Found are a change's. A value that is absent is nil.
	Field    string          `json:"field,omitempty"`
	Expected json.RawMessage `json:"expected,omitempty"`
	Found    json.RawMessage `json:"found,omitempty"`
	// Causes leads from the object to where the cause is stated, which is last.
	Causes []Cause `json:"causes,omitempty"`
}

// Cause is one step on the way from an object that is not ready to the reason.
type Cause struct {
	Object  string `json:"object"`
	Message string `json:"message"`
}

// Failure is a request that failed, or several that were forbidden.
type Failure struct {
	Message string `json:"message"`
	Remedy  string `json:"remedy"`
}

// WriteJSON writes all of the report.
func (r *Report) WriteJSON(out io.Writer) error {
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(r)
}

func (r *Report) prerequisitesIn(state State) []Prerequisite {
	return slices.DeleteFunc(slices.Clone(r.Prerequisites), func(p Prerequisite) bool { return p.State != state })
}
