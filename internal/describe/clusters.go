package describe

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"tenantset.dev/tenantset/internal/fleet"
	"tenantset.dev/tenantset/internal/render"
)

// Clusters is a report for each cluster of a set that lists clusters.
type Clusters struct {
	Name     string    `json:"name"`
	Clusters []*Report `json:"clusters"`
}

// Plans describes each cluster.
func Plans(plans render.Plans) (*Clusters, error) {
	all := &Clusters{Name: plans[0].Fleet.Name}
	for _, plan := range plans {
		report, err := Plan(plan)
		if err != nil {
			return nil, err
		}
		all.Clusters = append(all.Clusters, report)
	}
	return all, nil
}

// Text returns the clusters' reports, one after another.
func (c *Clusters) Text(emphasize func(string) string) string {
	var pages []string
	for _, report := range c.Clusters {
		pages = append(pages, report.Text(emphasize))
	}
	return strings.Join(pages, "\n")
}

// Mermaid draws each cluster in a box of its own.
func (c *Clusters) Mermaid() string {
	var diagram strings.Builder
	for i, report := range c.Clusters {
		prefix := fmt.Sprintf("c%d_", i)
		fmt.Fprintf(&diagram, "  subgraph %sall[\"%s\"]\n%s  end\n", prefix, report.Cluster, report.nodes(prefix))
	}
	return flowchart + diagram.String()
}

// WriteJSON writes the reports as one object.
func (c *Clusters) WriteJSON(out io.Writer) error { return writeJSON(out, c) }

func writeJSON(out io.Writer, value any) error {
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// onCluster follows a name in a heading.
func onCluster(name string) string {
	if name == "" {
		return ""
	}
	return " on cluster " + name
}

// Rollout is an entry of spec.rollouts that holds on the cluster.
type Rollout struct {
	From     string `json:"from"`
	To       string `json:"to"`
	Selector string `json:"selector,omitempty"`
	Percent  *int32 `json:"percent,omitempty"`
	// Tenants is those that it moves. One that several rollouts reach counts for the first.
	Tenants []Tenant `json:"tenants"`
}

func rolloutsOf(resolved *fleet.Fleet) (rollouts []Rollout) {
	for _, rollout := range resolved.Rollouts {
		isMoved := func(operator *fleet.ResolvedOperator) bool { return slices.Contains(operator.Rollouts, rollout) }
		described := Rollout{
			From: rollout.From, To: rollout.To, Percent: rollout.Percent,
			Tenants: users(resolved, func(n *fleet.ResolvedNamespace) bool { return slices.ContainsFunc(n.Operators, isMoved) }),
		}
		if rollout.Selector != nil {
			described.Selector = metav1.FormatLabelSelector(rollout.Selector)
		}
		rollouts = append(rollouts, described)
	}
	return rollouts
}

func (r Rollout) conditions() string {
	var conditions []string
	if r.Selector != "" {
		conditions = append(conditions, r.Selector)
	}
	if r.Percent != nil {
		conditions = append(conditions, fmt.Sprint(*r.Percent, " percent"))
	}
	if conditions == nil {
		return "everyone"
	}
	return strings.Join(conditions, ", ")
}

func classesOf(resolved *fleet.Fleet) map[string][]string {
	classes := map[string][]string{}
	for _, tenant := range resolved.Tenants {
		for _, layer := range tenant.Layers {
			if layer.Level == fleet.ClassLevel {
				classes[layer.Settings.Name] = append(classes[layer.Settings.Name], tenant.Name)
			}
		}
	}
	return classes
}

func (r *Report) writeClasses(p *page) {
	if len(r.Classes) > 0 {
		p.heading("Tenants by class")
	}
	for _, name := range slices.Sorted(maps.Keys(r.Classes)) {
		fmt.Fprintf(p, "  %s: %s\n", name, count(len(r.Classes[name]), "tenant"))
		p.wrapped("    ", strings.Join(r.Classes[name], ", "))
	}
}
