package validate

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/distribution/reference"
	"k8s.io/apimachinery/pkg/util/sets"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/operator"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// checkMirrors warns of a mirror that no image is from. It looks at the input and not at the units,
// so that the answer does not depend on which are selected.
func (v Validator) checkMirrors() diag.Problems {
	mirrors := v.fleet.Spec.Images.Mirrors
	if len(mirrors) == 0 {
		return nil
	}
	names := v.installedImages()
	matches := func(prefix string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return strings.HasPrefix(name+"/", prefix+"/") })
	}
	if !slices.ContainsFunc(mirrors, func(mirror v1alpha1.Mirror) bool { return !matches(mirror.From) }) {
		return nil
	}
	registries := sets.New[string]()
	for _, name := range names {
		registry, _, _ := strings.Cut(name, "/")
		registries.Insert(registry)
	}
	names = append(names, v.tunedImages()...)
	var found diag.Collector
	for i, mirror := range mirrors {
		if matches(mirror.From) {
			continue
		}
		remedy := diag.Suggest(mirror.From, sets.List(registries), "remove the entry")
		spellings := spellingsOf(mirror.From)
		if meant := slices.IndexFunc(spellings, matches); meant >= 0 {
			remedy = "write it as " + spellings[meant]
		}
		found.WarnUnused(diag.Spec("images", "mirrors").Index(i).Child("from"), remedy,
			"has no effect, since no image begins with %s", mirror.From)
	}
	return found.Problems
}

// spellingsOf returns how a prefix is written in a full image name, if it means a place on Docker Hub.
func spellingsOf(prefix string) []string {
	host, path, _ := strings.Cut(prefix, "/")
	if strings.HasSuffix(host, ".docker.io") || strings.HasSuffix(host, "hub.docker.com") {
		return []string{strings.TrimSuffix("docker.io/"+path, "/")}
	}
	return []string{"docker.io/" + prefix, "docker.io/library/" + strings.TrimPrefix(prefix, "docker.io/")}
}

// installedImages returns the full names of the releases' and the etcds' images.
func (v Validator) installedImages() []string {
	images := sets.New(v.fleet.Spec.Images.TenantSet)
	for _, template := range v.releases.Templates {
		for _, object := range template.Instantiate(operator.Instance{Watches: []string{"any"}}).Objects {
			images.Insert(operator.Images(object)...)
		}
	}
	for _, cluster := range v.fleet.Spec.Etcd {
		if cluster.Dedicated != nil {
			images.Insert(cluster.Dedicated.Image)
		}
	}
	for namespace := range v.fleet.Namespaces() {
		if etcd := namespace.Etcd; etcd != nil && etcd.Cluster.Dedicated != nil {
			images.Insert(etcd.Cluster.Dedicated.Image)
		}
	}
	return fullNames(images)
}

var possibleImage = regexp.MustCompile(`[\w][\w./:@-]*`)

// tunedImages returns every word of the tunings that could be an image's name.
func (v Validator) tunedImages() []string {
	words := sets.New[string]()
	add := func(values ...any) {
		text, _ := json.Marshal(values) // They were decoded from JSON.
		words.Insert(possibleImage.FindAllString(string(text), -1)...)
	}
	for _, release := range v.fleet.Releases {
		add(release.Env, release.Settings, release.Runtimes, release.Options)
	}
	for namespace := range v.fleet.Namespaces() {
		for _, choice := range namespace.Operators {
			add(choice.Tuning.Env, choice.Tuning.Settings, choice.Tuning.Runtimes)
		}
	}
	for word := range words {
		if !strings.ContainsAny(word, "/:") {
			words.Delete(word)
		}
	}
	return fullNames(words)
}

func fullNames(images sets.Set[string]) []string {
	var names []string
	for image := range images {
		if parsed, err := reference.ParseNormalizedNamed(image); err == nil {
			names = append(names, parsed.Name())
		}
	}
	return names
}
