// Package scaffold is what `init` gives a new user: a starter TenantSet, and a Git repository around it.
package scaffold

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"text/template"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/render"
)

// The GitOps tools.
const (
	ArgoCD = "argocd"
	Flux   = "flux"
)

// The paths in a repository. The files in files/ name them too.
const (
	setFolder     = "fleet"
	setFile       = setFolder + "/tenantset.yaml"
	treeFolder    = "rendered"
	bootstrapFile = "bootstrap.yaml"
)

//go:embed files
var files embed.FS

// Starter returns a commented TenantSet that renders as it is.
func Starter() string { return embedded("tenantset.yaml") }

// Options say which repository is wanted.
type Options struct {
	// Dir is the repository's root. It need not exist.
	Dir string
	// Delivery is ArgoCD or Flux.
	Delivery string
	// URL is where the GitOps tool will read the repository. Empty means Dir's remote `origin`.
	URL string
	// From is a file with the TenantSet to begin with. Empty means the starter.
	From string
}

// Result is what Write did.
type Result struct {
	// Created is the new files, and the tree's folder, as paths in the repository.
	Created  []string
	Warnings diag.Problems
}

// Write lays out a repository. It changes no file that exists, and after an error it leaves nothing behind.
func Write(ctx context.Context, options Options) (Result, error) {
	remote, warnings, err := findRemote(ctx, options)
	if err != nil {
		return Result{}, err
	}
	set, err := readSet(options.From)
	if err != nil {
		return Result{}, err
	}
	wanted, err := layOut(options.Delivery, set, remote)
	if err != nil {
		return Result{}, err
	}
	if err := checkFree(options.Dir); err != nil {
		return Result{}, err
	}
	w := writer{dir: options.Dir, Result: Result{Warnings: append(warnings, set.warnings...)}}
	if err := w.writeAll(ctx, wanted); err != nil {
		return Result{}, errors.Join(err, w.undo())
	}
	return w.Result, nil
}

type file struct {
	path, text string
	mode       fs.FileMode
}

// layOut returns all files but the tree.
func layOut(delivery string, set tenantSet, remote remote) ([]file, error) {
	values := struct {
		Set, Name, Tool, URL, Branch string
		SSH                          bool
	}{Set: set.name, Name: set.name, Tool: "Flux", URL: remote.url, Branch: remote.branch, SSH: remote.isSSH()}
	if delivery == ArgoCD {
		values.Tool = "Argo CD"
		// As with the generated Applications, several clusters can then share one Argo CD.
		if set.clusterID != "" {
			values.Name = set.clusterID + "." + set.name
		}
	}
	text, setErr := set.withDelivery(delivery, remote.url)
	bootstrap, bootstrapErr := fill(delivery+".yaml.tmpl", values)
	readme, readmeErr := fill("README.md.tmpl", values)
	return []file{
		{setFile, text, 0o666},
		{bootstrapFile, bootstrap, 0o666},
		{"README.md", readme, 0o666},
		{".githooks/pre-commit", embedded("pre-commit"), 0o777},
		{".github/workflows/tenantset.yaml", embedded("github.yaml"), 0o666},
		{".gitlab-ci.yml", embedded("gitlab.yaml"), 0o666},
	}, cmp.Or(setErr, bootstrapErr, readmeErr)
}

// checkFree refuses a folder that has one of the paths that must agree with each other.
// A README or a pipeline that is there already can simply stay.
func checkFree(dir string) error {
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		return diag.InFile(dir, 0, "name the repository's folder, and give a TenantSet to --from", "is not a folder")
	}
	var problems diag.Problems
	for _, path := range []string{setFile, treeFolder, bootstrapFile} {
		path = filepath.Join(dir, filepath.FromSlash(path))
		if _, err := os.Lstat(path); err == nil {
			problems = append(problems,
				diag.InFile(path, 0, "move it away, or name another folder", "exists, and init overwrites nothing"))
		}
	}
	return problems.Err()
}

func (w *writer) writeAll(ctx context.Context, wanted []file) error {
	for _, f := range wanted {
		if err := w.create(f); err != nil {
			return err
		}
	}
	// This is the command that the repository's checks run, so it also sees what else is in that folder.
	plans, err := render.PrepareAt(filepath.Join(w.dir, setFolder), nil, render.Input{})
	if err != nil {
		return err
	}
	w.Warnings = append(w.Warnings, plans.Warnings()...)
	w.Created = append(w.Created, treeFolder)
	tree := filepath.Join(w.dir, treeFolder)
	if err := w.makeFolder(tree); err != nil {
		return err
	}
	_, err = plans.WriteTrees(ctx, render.Out{Dir: tree})
	return err
}

func fill(name string, values any) (string, error) {
	// YAML's double quotes have Go's escapes.
	quote := func(parts ...string) string { return strconv.Quote(strings.Join(parts, "")) }
	parsed, err := template.New(name).Funcs(template.FuncMap{"quote": quote}).Parse(embedded(name))
	if err != nil {
		return "", err
	}
	var text strings.Builder
	err = parsed.Execute(&text, values)
	return text.String(), err
}

func embedded(name string) string {
	data, err := files.ReadFile("files/" + name)
	if err != nil {
		// No input can cause this.
		panic(err)
	}
	return string(data)
}
