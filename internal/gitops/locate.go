package gitops

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/manifest"
)

// repositoryURLs is the evidence for which URL means the repository that is being read.
type repositoryURLs struct {
	// remotes are Git's.
	remotes sets.Set[string]
	// paths has, for each URL, the folders that applications take from it and that exist here.
	paths map[string]sets.Set[string]
	// bootstrap has the URLs of the source that Flux's bootstrap made.
	bootstrap sets.Set[string]
	// sources has Flux's sources by kind and name, for where no build shows them.
	sources map[manifest.ID]manifest.Document
}

var (
	remoteLine  = regexp.MustCompile(`(?m)^\s*url\s*=\s*(\S+)`)
	urlPrefix   = regexp.MustCompile(`^([a-z+]+://)?([^/]*@)?`)
	hostEnd     = regexp.MustCompile(`^([^/:]*):(\d+/)?`)
	credentials = regexp.MustCompile(`://[^/]*@|([?&](?:\w*token|sig\w*|\w*key)=)[^&]*`)
)

// canonical makes the HTTPS and SSH forms of a repository's URL equal.
func canonical(url string) string {
	url = hostEnd.ReplaceAllString(urlPrefix.ReplaceAllString(strings.ToLower(url), ""), "$1/")
	return strings.TrimSuffix(strings.TrimSuffix(url, "/"), ".git")
}

func withoutCredentials(url string) string {
	return credentials.ReplaceAllStringFunc(url, func(secret string) string {
		if name, _, isParameter := strings.Cut(secret, "="); isParameter && secret[0] != ':' {
			return name + "=..."
		}
		return "://"
	})
}

func (r *reader) urlsOf(s *scope) *repositoryURLs {
	if s.ownURLs != nil {
		return s.ownURLs
	}
	u := &repositoryURLs{
		remotes: sets.New[string](), bootstrap: sets.New[string](), paths: map[string]sets.Set[string]{},
		sources: map[manifest.ID]manifest.Document{},
	}
	s.ownURLs = u
	config, _ := os.ReadFile(filepath.Join(s.top, ".git", "config")) // An archive has none.
	for _, match := range remoteLine.FindAllSubmatch(config, -1) {
		u.remotes.Insert(canonical(string(match[1])))
	}
	var applications []application
	for _, f := range r.scanned {
		for _, o := range objectsOf(f) {
			switch id := manifest.IDOf(o.Object); {
			case id.Group == fluxSourceAPI:
				u.sources[manifest.ID{Kind: id.Kind, Name: id.Name}] = o.Document
				if id.Name == bootstrapName {
					u.bootstrap.Insert(canonical(manifest.Text(o.Object.YNode(), "spec", "url")))
				}
			case isApplication(o.Document) && id.Kind != "ApplicationSet":
				found, _ := r.applicationsOf(o, s)
				applications = append(applications, found...)
			}
		}
	}
	for _, app := range applications {
		if app.isFlux {
			from := u.source(sourceID(app.Object))
			app.url, app.revision = manifest.Text(from, "spec", "url"), revisionOf(from)
		}
		if url := canonical(app.url); url != "" && !isTop(app.path) && topFor(app, s) != "" {
			u.paths[url] = u.paths[url].Union(sets.New(path.Clean(app.path)))
		}
	}
	return u
}

func (u *repositoryURLs) source(id manifest.ID) *yaml.Node {
	if found, known := u.sources[manifest.ID{Kind: id.Kind, Name: id.Name}]; known {
		return found.Object.YNode()
	}
	return nil
}

// isOwn reports whether a URL means this repository. A fork or an archive has no remote that says so. Then it is the
// URL that Flux was bootstrapped from, or else the one whose applications name most of the folders here.
func (u *repositoryURLs) isOwn(url string, useRemotes bool) bool {
	if url = canonical(url); u.remotes.Has(url) || u.bootstrap.Has(url) {
		return true
	}
	if useRemotes && u.remotes.Len() > 0 {
		return slices.ContainsFunc(sets.List(u.remotes), func(remote string) bool {
			return path.Base(remote) == path.Base(url)
		})
	}
	for _, paths := range u.paths {
		if paths.Len() > u.paths[url].Len() {
			return false
		}
	}
	return u.bootstrap.Len() == 0
}

func (app application) isOnMainBranch() bool {
	return slices.Contains([]string{"", "HEAD", "main", "master"}, strings.TrimPrefix(app.revision, "refs/heads/"))
}

func isTop(dir string) bool { return path.Clean("/"+dir) == "/" }

// topFor returns the folder from which an application's path leads somewhere, or "". It is the top of the repository,
// unless only one of its folders is published, or a copy of one repository lies in a folder of another.
func topFor(app application, s *scope) string {
	if isTop(app.path) {
		if s.isGit {
			return s.top
		}
		return s.dir
	}
	// An artifact may be made of any folder. A path in Git begins at the top, unless the PATH is in a copy of another
	// repository, or holds archives. Those have no other branches.
	isArtifact := app.isFlux && sourceID(app.Object).Kind != "GitRepository"
	mayBeTop := func(dir string) bool {
		return dir == s.top || !s.isGit && dir == s.dir || isArtifact ||
			app.isOnMainBranch() && (!s.isGit || isWithin(dir, s.dir))
	}
	top := ""
	for dir := filepath.Dir(app.from.path); isWithin(s.top, dir); dir = filepath.Dir(dir) {
		if isFolder(filepath.Join(dir, path.Clean("/"+app.path))) && mayBeTop(dir) {
			top = dir
		}
		if dir == s.top {
			break
		}
	}
	return top
}

// locate returns the top of the repository and the application's folder, or "" if that is not in this repository.
func (r *reader) locate(app application, s *scope) (top, dir string) {
	if top = topFor(app, s); top == "" || app.from.name == manifest.StdinName {
		return "", ""
	}
	urls := r.urlsOf(s)
	isOwn := app.url == "" || urls.isOwn(app.url, top == s.top || !isWithin(top, s.dir))
	if app.isFlux && sourceID(app.Object).Name == bootstrapName {
		isOwn = true
	} else if isTop(app.path) {
		// Every repository and every branch has this path, so it takes more than that to believe in it.
		url := canonical(app.url)
		isOwn = isOwn && (urls.remotes.Has(url) || urls.bootstrap.Has(url) || urls.paths[url].Len() > 0) &&
			app.isOnMainBranch()
	}
	if dir = r.realFolder(filepath.Join(top, path.Clean("/"+app.path))); !isOwn || !isWithin(s.top, dir) {
		return "", ""
	}
	return top, dir
}
