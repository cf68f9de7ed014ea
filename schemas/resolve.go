package schemas

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/distribution/reference"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/manifest"
)

// resolver defaults and validates a decoded TenantSet in one pass, since most
// checks need the resolved value. It goes on after an error.
type resolver struct {
	fleet    *Fleet
	builtins map[string]BuiltinProfile
	problems diag.Problems
	// reported is the field and message of each problem that is to be given only once.
	reported map[[2]string]bool
	// owners is filled in by resolveTenants.
	owners tenantsByNamespace
	// podOpenings is what openPods has worked out, by all that it depends on.
	podOpenings map[string][]Opening
}

func resolve(fleet *Fleet, builtins map[string]BuiltinProfile) diag.Problems {
	r := &resolver{fleet: fleet, builtins: builtins, reported: map[[2]string]bool{}, podOpenings: map[string][]Opening{}}
	r.resolveSet()
	r.resolveReleases()
	r.resolveEtcdClusters()
	r.resolveTenants()
	r.resolveMesh()
	r.checkSubjects()
	r.checkSharedCluster()
	r.checkEtcdPlacements()
	r.checkMoves()
	r.resolveDelivery()
	return r.problems
}

func (r *resolver) fail(path *field.Path, remedy, format string, args ...any) {
	r.problems = append(r.problems, diag.Problem{Field: path.String(), Message: fmt.Sprintf(format, args...), Remedy: remedy})
}

func (r *resolver) warn(path *field.Path, remedy, format string, args ...any) {
	r.fail(path, remedy, format, args...)
	r.problems[len(r.problems)-1].Warning = true
}

func (r *resolver) resolveSet() {
	spec := &r.fleet.Spec
	r.checkLabel(field.NewPath("metadata", "name"), r.fleet.Name)
	for name, value := range sortedEntries(map[string]string{
		"adminNamespace": spec.AdminNamespace, "clusterID": spec.ClusterID, "renamedFrom": spec.RenamedFrom,
	}) {
		if value != "" {
			r.checkLabel(specPath(name), value)
		}
	}
	spec.Platform = cmp.Or(spec.Platform, Kubernetes)
	spec.Mesh.Mode = cmp.Or(spec.Mesh.Mode, NoMesh)
	spec.AdminNamespace = cmp.Or(spec.AdminNamespace, manifest.Fit("tenantset-"+r.fleet.Name, manifest.MaxLabelLength))
	if isPlatformNamespace(spec.AdminNamespace) {
		r.fail(specPath("adminNamespace"), "give it a namespace of its own", "%s belongs to the platform", spec.AdminNamespace)
	}
	r.checkImages(spec.Images, specPath("images"))
}

func (r *resolver) checkImages(images Images, path *field.Path) {
	if images.TenantSet != "" {
		r.checkImage(path.Child("tenantset"), images.TenantSet)
	}
	mirrored := map[string]bool{}
	for i, mirror := range images.Mirrors {
		entry := path.Child("mirrors").Index(i)
		r.checkImagePrefix(entry.Child("from"), mirror.From)
		r.checkImagePrefix(entry.Child("to"), mirror.To)
		if mirrored[mirror.From] {
			r.fail(entry.Child("from"), "keep one entry", "%s has two mirrors", mirror.From)
		}
		mirrored[mirror.From] = true
	}
	for i, secret := range images.PullSecrets {
		r.checkObjectName(path.Child("pullSecrets").Index(i).Child("name"), secret.Name)
	}
}

func (r *resolver) checkImage(path *field.Path, image string) {
	if _, err := reference.ParseNormalizedNamed(image); err != nil {
		r.fail(path, "write it as registry.example.com/name:tag", "%.80q is not an image name", image)
	}
}

func (r *resolver) checkImagePrefix(path *field.Path, prefix string) {
	if _, err := reference.WithName(prefix + "/image"); err != nil {
		r.fail(path, "write it as registry.example.com/path, with no scheme, tag or trailing slash", "%.80q is not the beginning of an image name", prefix)
	}
}

// checkLabel checks a name that becomes a namespace, a label value or a folder.
func (r *resolver) checkLabel(path *field.Path, name string) bool {
	if len(validation.IsDNS1123Label(name)) == 0 {
		return true
	}
	r.fail(path, "use 1 to 63 lower-case letters, digits and '-', with a letter or digit at each end", "%.80q is not a valid name", name)
	return false
}

// checkObjectName checks the name of a Kubernetes object, which may have dots.
func (r *resolver) checkObjectName(path *field.Path, name string) {
	if len(validation.IsDNS1123Subdomain(name)) > 0 {
		r.fail(path, "use lower-case letters, digits, '-' and '.'", "%.80q is not a valid object name", name)
	}
}

// checkKey checks a label or annotation key, and keeps our own marks from being forged.
func (r *resolver) checkKey(path *field.Path, key string) {
	if len(validation.IsQualifiedName(key)) > 0 {
		r.fail(path, "write it as name or example.com/name", "%.80q is not a valid key", key)
	} else if strings.HasPrefix(key, manifest.MarkPrefix) {
		r.fail(path, "use a key of your own", "keys that begin with %s are reserved", manifest.MarkPrefix)
	}
}

func (r *resolver) checkLabels(path *field.Path, labels map[string]string) {
	for key, value := range sortedEntries(labels) {
		r.checkKey(childPath(path, key), key)
		if len(validation.IsValidLabelValue(value)) > 0 {
			r.fail(childPath(path, key), "use at most 63 letters, digits, '-', '_' and '.'", "%.80q is not a valid label value", value)
		}
	}
}

func (r *resolver) checkPattern(path *field.Path, value string, pattern *regexp.Regexp, what, example string) {
	if !pattern.MatchString(value) {
		r.fail(path, "write it like "+example, "%.80q is not %s", value, what)
	}
}

// names checks that a list's names are valid and distinct.
type names struct {
	resolver *resolver
	what     string
	first    map[string]*field.Path
}

func (r *resolver) newNames(what string) names {
	return names{resolver: r, what: what, first: map[string]*field.Path{}}
}

func (n names) claim(path *field.Path, name string) bool {
	if !n.resolver.checkLabel(path, name) {
		return false
	}
	if first, taken := n.first[name]; taken {
		n.resolver.fail(path, "give each its own name", "%s %s is already declared at %s", n.what, name, first)
		return false
	}
	n.first[name] = path
	return true
}
