// Package fn is tenantset as a KRM function: a ResourceList in, a ResourceList
// out. It is the one supported way to call tenantset from Go.
//
// The TenantSet is the functionConfig, or else one of the items. Tenant
// documents and operators' installs may be among the items too. The function's
// own earlier output is replaced, and all other items pass through.
//
// Where the items are the files of a package, as under kpt, the output has the
// paths and records of a tree, and a change that would lose a tenant is refused.
package fn

import (
	"io"
	"slices"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/fleet"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/render"
	"tenantset.dev/tenantset/internal/tree"
)

// Options are what a run can be told besides its input. The zero value is ready to use.
type Options struct {
	// Only names the units wanted: shared, delivery or tenants. Empty means shared and every tenant.
	Only []string
	// Cluster chooses one of spec.clusters, as the TenantSet's annotation tenantset.dev/cluster does.
	// A set with several needs one of the two.
	Cluster string
	// Warn is called for each warning. They are among the results too, which kustomize never shows.
	Warn func(warning error)
}

// Run reads a ResourceList and writes one, a unit at a time. If the input is
// wrong, it writes a list with results and no items, and returns all errors as
// one. A caller must discard what was written whenever there is an error.
func Run(in io.Reader, out io.Writer, options Options) error {
	request, err := readResourceList(in)
	if err != nil {
		return err
	}
	response, problems := request.answer(options)
	list := newWriter(out)
	list.openList()
	if problems.Err() == nil {
		if err := response.write(list.listItem); err != nil {
			return err
		}
	}
	if err := list.closeList(request.results(problems)); err != nil {
		return err
	}
	return problems.Err()
}

// RunLegacyPlugin is Run under the contract of kustomize's legacy exec plugins:
// the TenantSet comes apart, and the items are plain YAML, in and out.
func RunLegacyPlugin(config, in io.Reader, out io.Writer, options Options) error {
	request, err := readPluginInput(config, in)
	if err != nil {
		return err
	}
	response, problems := request.answer(options)
	if err := problems.Err(); err != nil {
		return err
	}
	stream := newWriter(out)
	if err := response.write(stream.document); err != nil {
		return err
	}
	return stream.Flush()
}

// answer finds every problem, so that writing the response cannot fail on the input.
func (r *request) answer(options Options) (*response, diag.Problems) {
	answer, problems := r.plan(options.Only, options.Cluster)
	for i := range problems {
		// A line of the ResourceList is no line of the user's file.
		problems[i].Line = 0
	}
	if problems.Err() == nil && options.Warn != nil {
		for _, warning := range problems {
			options.Warn(warning)
		}
	}
	return answer, problems
}

func (r *request) plan(only []string, cluster string) (*response, diag.Problems) {
	documents, err := r.inputDocuments()
	if err != nil {
		return nil, diag.ProblemsOf(err)
	}
	sources := r.sources()
	choice := fleet.Choice{Name: cluster, Way: "TENANTSET_CLUSTER", Annotated: true}
	plan, err := render.Prepare(render.Input{Documents: documents, Sources: sources, Only: only, Cluster: choice})
	if err != nil {
		return nil, diag.ProblemsOf(err)
	}
	records := plan.Fleet.Records()
	earlier, problems := r.earlierOutput(plan.Fleet)
	problems = plan.Fleet.Locate(append(problems, earlier.guard(tree.Side{Records: records, Unit: plan.Unit}, only)...))
	// The delivery unit is made only when asked for, but once it is there it must not go stale.
	if len(only) == 0 && earlier.holds(manifest.DeliveryUnit) {
		plan.Selected = plan.UnitNames()
	}
	answer := &response{request: r, plan: plan, records: records}
	problems = append(problems, answer.chooseItems(earlier, sources, len(only) > 0)...)
	return answer, slices.Concat(plan.Warnings, problems, r.warnSlowKustomizeBuild(plan))
}

// slowBuildTenants is where a build takes some ten seconds. Twice as many take four times as long.
const slowBuildTenants = 40

func (r *request) warnSlowKustomizeBuild(plan *render.Plan) diag.Problems {
	tenants := 0
	for _, name := range plan.Selected {
		if plan.Fleet.Tenant(name) != nil {
			tenants++
		}
	}
	if r.inPackage || tenants <= slowBuildTenants {
		return nil
	}
	return diag.Problems{diag.Warningf(diag.Spec("tenants"),
		"select some with TENANTSET_ONLY, or commit a tree with `tenantset render --out`",
		"one build holds %d tenants, and kustomize will be slow: its time grows with the square of the objects", tenants)}
}
