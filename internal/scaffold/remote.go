package scaffold

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"tenantset.dev/tenantset/internal/diag"
)

// placeholderURL lets a repository render before it has an address.
const placeholderURL = "https://git.example.com/fleet.git"

// remote is where the GitOps tool reads the repository.
type remote struct {
	url string
	// branch is for Flux, which unlike Argo CD cannot follow a repository's default branch.
	branch string
}

func (r remote) isSSH() bool { return !strings.HasPrefix(r.url, "http") }

// findRemote takes what the options do not say from the clone in their folder, if there is one.
func findRemote(ctx context.Context, options Options) (remote, diag.Problems, error) {
	git := func(args ...string) string { return askGit(ctx, options.Dir, args...) }
	found := remote{branch: cmp.Or(
		strings.TrimPrefix(git("symbolic-ref", "--short", "refs/remotes/origin/HEAD"), "origin/"),
		git("symbolic-ref", "--short", "HEAD"), "main")}

	var warnings diag.Problems
	warn := func(message, remedy string) {
		warnings = append(warnings, diag.Problem{Warning: true, Message: message, Remedy: remedy})
	}
	if root := enclosingClone(options.Dir); root != "" {
		warn("the new files are inside the repository "+root+", and work only at a repository's root",
			"run `git init` in their folder, or move them to the root")
	}
	var hadCredentials bool
	given := cmp.Or(options.URL, git("config", "--get", "remote.origin.url"))
	found.url, hadCredentials = cleanURL(given, options.Delivery)
	switch {
	case found.url == "" && options.URL != "":
		// The value is not shown, since it may hold a password.
		return remote{}, nil, errors.New("--repo-url is not an address that a cluster can read a repository from; " +
			"write it like " + placeholderURL + " or ssh://git@git.example.com/fleet.git")
	case found.url == "":
		found.url = placeholderURL
		remedy := "replace it in " + bootstrapFile
		if options.Delivery == ArgoCD {
			remedy += " and " + setFile + ", and run `tenantset render " + setFolder + " --out " + treeFolder + "`"
		}
		warn("there is no --repo-url and no remote `origin` on a server, so the files have the placeholder "+
			placeholderURL, remedy)
	case hadCredentials:
		warn("the credentials in the repository's URL were left out, so that they are not committed",
			"give them to the GitOps tool as "+bootstrapFile+" describes")
	}
	return found, warnings, nil
}

// scpLike is Git's short form for SSH, as in git@example.com:fleet.git.
var scpLike = regexp.MustCompile(`^([\w.-]+@[\w.-]+):/?(.+)$`)

// cleanURL returns a URL without credentials and in a form that the tool takes, or "" if it names no server.
func cleanURL(given, delivery string) (clean string, hadCredentials bool) {
	if strings.ContainsAny(given, " \t\r\n{}*?[]\\#") {
		return "", false
	}
	if match := scpLike.FindStringSubmatch(given); match != nil {
		if delivery == Flux {
			return "ssh://" + match[1] + "/" + match[2], false
		}
		return given, false
	}
	parsed, err := url.Parse(given)
	if err != nil || parsed.Host == "" || !slices.Contains([]string{"http", "https", "ssh"}, parsed.Scheme) {
		return "", false
	}
	// Over HTTP a user's name alone can be a token.
	if parsed.Scheme != "ssh" {
		hadCredentials, parsed.User = parsed.User != nil, nil
	} else if _, hadCredentials = parsed.User.Password(); hadCredentials {
		parsed.User = url.User(parsed.User.Username())
	}
	return parsed.String(), hadCredentials
}

// askGit returns what a command prints in the clone whose root is dir. Without one, or without Git, it returns "".
func askGit(ctx context.Context, dir string, args ...string) string {
	if !isClone(dir) {
		return ""
	}
	command := exec.CommandContext(ctx, "git", args...)
	command.Dir = dir
	output, err := command.Output()
	if err != nil {
		return ""
	}
	return strings.TrimSpace(string(output))
}

// enclosingClone returns the root of the clone that dir lies below, or "" if it is itself a root or in no clone.
func enclosingClone(dir string) string {
	dir, err := filepath.Abs(dir)
	if err != nil || isClone(dir) {
		return ""
	}
	for parent := filepath.Dir(dir); parent != dir; dir, parent = parent, filepath.Dir(parent) {
		if isClone(parent) {
			return parent
		}
	}
	return ""
}

func isClone(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, ".git"))
	return err == nil
}
