package gitops

import (
	"cmp"
	"net/url"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/audit"
	"tenantset.dev/tenantset/internal/audit/cluster"
	"tenantset.dev/tenantset/internal/manifest"
)

// inCluster is Argo CD's name for the cluster that it runs on.
const inCluster = "in-cluster"

// argoApplications returns one application for each source of an Application's spec.
func argoApplications(o object, id manifest.ID, spec *yaml.Node) (applications []application, gaps []audit.Gap) {
	sources := manifest.Items(spec, "sources")
	if single := manifest.Get(spec, "source"); len(sources) == 0 && single != nil {
		sources = []*yaml.Node{single}
	}
	for _, from := range sources {
		switch {
		case manifest.Get(from, "chart") != nil:
			gaps = append(gaps, gapAt(o, audit.GapHelm, "installs the Helm chart "+manifest.Text(from, "chart")))
		case manifest.Get(from, "plugin") != nil:
			gaps = append(gaps, gapAt(o, audit.GapPlugin, "runs a plugin on "+manifest.Text(from, "path")))
		case manifest.Get(from, "ref") != nil && manifest.Get(from, "path") == nil: // It only lends values to a chart.
		default:
			applications = append(applications, application{
				object: o, id: id, spec: spec, url: manifest.Text(from, "repoURL"), path: manifest.Text(from, "path"),
				revision: manifest.Text(from, "targetRevision"), changes: argoChanges(manifest.Get(from, "kustomize")),
				cluster: destinationOf(spec), namespace: manifest.Text(spec, "destination", "namespace"),
				recurse: manifest.IsTrue(from, "directory", "recurse"),
				include: manifest.Text(from, "directory", "include"), exclude: manifest.Text(from, "directory", "exclude"),
			})
		}
	}
	return applications, gaps
}

func argoChanges(kustomize *yaml.Node) types.Kustomization {
	changes := types.Kustomization{
		Namespace: manifest.Text(kustomize, "namespace"), Components: manifest.Texts(kustomize, "components"),
		NamePrefix: manifest.Text(kustomize, "namePrefix"), NameSuffix: manifest.Text(kustomize, "nameSuffix"),
		Patches:           patchesOf(manifest.Items(kustomize, "patches")),
		CommonAnnotations: textMapOrNil(kustomize, "commonAnnotations"),
	}
	if labels := textMapOrNil(kustomize, "commonLabels"); labels != nil {
		changes.Labels = []types.Label{{Pairs: labels, IncludeSelectors: !manifest.IsTrue(kustomize, "labelWithoutSelector")}}
	}
	return changes
}

// destinationOf names an Application's cluster by its name or its server's host. It is "" for Argo CD's own.
func destinationOf(spec *yaml.Node) string {
	name := manifest.Text(spec, "destination", "name")
	if server, err := url.Parse(manifest.Text(spec, "destination", "server")); err == nil {
		name = cmp.Or(name, strings.TrimSuffix(server.Host, ":443"))
	}
	if name == inCluster || strings.HasPrefix(name, "kubernetes.default") {
		return ""
	}
	return name
}

// selects applies the globs of an Application's directory to a path in it.
func (app application) selects(name string) bool {
	return (app.include == "" || matchesArgoGlob(app.include, name)) && !matchesArgoGlob(app.exclude, name)
}

// matchesArgoGlob reads {A,B} as either, and lets a star match a slash too, as Argo CD does.
func matchesArgoGlob(pattern, name string) bool {
	before, rest, opens := strings.Cut(pattern, "{")
	if choices, after, closes := strings.Cut(rest, "}"); opens && closes {
		return slices.ContainsFunc(strings.Split(choices, ","), func(choice string) bool {
			return matchesArgoGlob(before+choice+after, name)
		})
	}
	noSlash := strings.NewReplacer("/", "\x00")
	matches, _ := path.Match(noSlash.Replace(pattern), noSlash.Replace(name)) // a malformed glob matches nothing
	return matches
}

// placed returns an object in the Application's namespace, or nil if it has its own or needs none.
func (app application) placed(o *yaml.RNode) *yaml.RNode {
	if id := manifest.IDOf(o); app.namespace == "" || id.Namespace != "" || cluster.IsClusterScoped(id) {
		return nil
	}
	moved := manifest.CloneObject(o)
	manifest.SetText(moved.YNode(), app.namespace, "metadata", "namespace")
	return moved
}

// managedNamespace returns the Namespace that Argo CD makes and labels for an Application, or nil.
func (app application) managedNamespace() *yaml.RNode {
	metadata := manifest.Get(app.spec, "syncPolicy", "managedNamespaceMetadata")
	options := manifest.Texts(app.spec, "syncPolicy", "syncOptions")
	if metadata == nil || app.namespace == "" || !slices.Contains(options, "CreateNamespace=true") {
		return nil
	}
	node := manifest.Map()
	manifest.SetText(node, "v1", "apiVersion")
	manifest.SetText(node, "Namespace", "kind")
	manifest.Set(node, manifest.Clone(metadata), "metadata")
	manifest.SetText(node, app.namespace, "metadata", "name")
	return yaml.NewRNode(node)
}
