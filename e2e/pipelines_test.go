package e2e

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"tenantset.dev/tenantset/e2e/harness"
)

// Neither GitHub nor GitLab runs here. These tests take the commands from the files that `init` writes, and run
// them in a checkout like the one that each service documents.

// pipeline runs one service's job for the branch `change` of a repository, and returns the report that it keeps.
// Without install it leaves out the download, and the caller has put tenantset on PATH.
type pipeline func(t *testing.T, repository string, env []string, install bool) (harness.Result, string)

const crossingBinding = `{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding,
  metadata: {name: own, namespace: team-b}, subjects: [{kind: ServiceAccount, name: default, namespace: team-a}],
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: admin}}`

func checkPipelines(t *testing.T, release release) {
	archive := release.native(".tar.gz")
	server := httptest.NewServer(http.FileServer(http.Dir(filepath.Dir(archive))))
	defer server.Close()
	download := []string{
		"TENANTSET_URL=" + server.URL + "/" + filepath.Base(archive),
		fmt.Sprintf("TENANTSET_SHA256=%x", sha256.Sum256([]byte(harness.ReadFile(t, archive)))),
	}
	installed := []string{"PATH=" + filepath.Dir(suite.Binary(t)) + ":" + os.Getenv("PATH")}
	repository := t.TempDir()
	edit := func(t *testing.T, commands string) {
		t.Helper()
		harness.Command{Dir: repository, Env: append(gitEnvironment(), installed...)}.Output(t, "bash", "-ec", commands)
	}
	// The job must fail with a message, or else pass with a report.
	expect := func(t *testing.T, env []string, install bool, failure, report string) {
		t.Helper()
		for service, run := range map[string]pipeline{"GitHub": runGitHubJob, "GitLab": runGitLabJob} {
			result, got := run(t, repository, append(env, "TMPDIR="+t.TempDir()), install)
			output := result.Stdout + result.Stderr
			if (result.Code == 0) != (failure == "") || !strings.Contains(output, failure) || !strings.Contains(got, report) {
				t.Errorf("%s: want the failure %q and a report with %q, got exit %d\n%s\nreport: %s",
					service, failure, report, result.Code, output, got)
			}
		}
	}

	edit(t, `git init -b main; git commit --allow-empty -m empty; git switch -c change
		tenantset init --delivery argocd; git add .; git commit -m init`)
	harness.Command{Dir: repository}.Output(t, "actionlint")
	t.Run("the first request", func(t *testing.T) { expect(t, download, true, "", "team-a") })
	t.Run("a wrong checksum", func(t *testing.T) {
		expect(t, []string{download[0], "TENANTSET_SHA256=" + strings.Repeat("0", 64)}, true, "did NOT match", "")
	})

	edit(t, "git branch --force main")
	const set, render = " fleet/tenantset.yaml; ", "tenantset render fleet --out rendered"
	for _, c := range []struct{ name, commands, failure, report string }{
		{"a new tenant", "echo '    - name: ads' >>" + set + render, "", "ads"},
		{"not rendered", "echo '    - name: ads' >>" + set, "rendered is not current", ""},
		{"a warning", "echo '      quota: {nvidia.com/gpu: 1}' >>" + set + render, "--strict does not allow", ""},
		{"a manifest that crosses tenants", "echo '" + crossingBinding + "' > rendered/own.yaml", "error [rbac-", ""},
		{
			"a tenant deleted with its folder", "sed -i '/- name: team-b/,$d'" + set + "rm -r rendered/tenants/team-b",
			"is gone and was not retired", "Refused",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			edit(t, "git reset --hard main\n"+c.commands+"\ngit add .; git commit -m change")
			expect(t, installed, false, c.failure, c.report)
		})
	}
}

func runGitHubJob(t *testing.T, repository string, env []string, install bool) (result harness.Result, report string) {
	var workflow struct {
		Jobs map[string]struct {
			Steps []struct {
				Name, Run string
				With      struct {
					Depth int `json:"fetch-depth"`
				}
			}
		}
	}
	file := filepath.Join(repository, ".github", "workflows", "tenantset.yaml")
	harness.Must(t, yaml.Unmarshal([]byte(harness.ReadFile(t, file)), &workflow))
	steps := workflow.Jobs["tenantset"].Steps

	// actions/checkout makes a shallow clone of the merge of the request into its target.
	merged, checkout := t.TempDir(), t.TempDir()
	git(t, repository, "clone", "--branch=main", ".", merged)
	git(t, merged, "merge", "--no-ff", "--no-edit", "origin/change")
	git(t, merged, "clone", fmt.Sprint("--depth=", max(steps[0].With.Depth, 1)), "file://"+merged, checkout)

	summary, paths := harness.WriteFile(t, t.TempDir(), "summary", ""), harness.WriteFile(t, t.TempDir(), "path", "")
	for _, step := range steps[1:] {
		if step.Name == "Install tenantset" && !install {
			continue
		}
		shell := harness.Command{Dir: checkout}
		shell.Env = slices.Concat(env, []string{"GITHUB_STEP_SUMMARY=" + summary, "GITHUB_PATH=" + paths})
		if added := strings.TrimSpace(harness.ReadFile(t, paths)); added != "" {
			shell.Env = append(shell.Env, "PATH="+added+":"+os.Getenv("PATH"))
		}
		if result = shell.Run(t, "bash", "-eo", "pipefail", "-c", step.Run); result.Code != 0 {
			break
		}
	}
	return result, harness.ReadFile(t, summary)
}

func runGitLabJob(t *testing.T, repository string, env []string, install bool) (harness.Result, string) {
	var jobs map[string]struct {
		Before    []string `json:"before_script"`
		Script    []string
		Artifacts struct{ Paths []string }
	}
	harness.Must(t, yaml.Unmarshal([]byte(harness.ReadFile(t, filepath.Join(repository, ".gitlab-ci.yml"))), &jobs))
	job := jobs["tenantset"]
	if install {
		job.Script = append(job.Before, job.Script...)
	}

	// A runner checks out the request's own branch, and runs all lines in one shell.
	shell := harness.Command{Dir: t.TempDir(), Env: slices.Concat(env, []string{
		"CI_MERGE_REQUEST_TARGET_BRANCH_SHA=",
		"CI_MERGE_REQUEST_DIFF_BASE_SHA=" + git(t, repository, "merge-base", "main", "change"),
	})}
	git(t, repository, "clone", "--branch=change", ".", shell.Dir)
	result := shell.Run(t, "sh", "-ec", strings.Join(job.Script, "\n"))
	// A job that fails early leaves no report.
	report, _ := os.ReadFile(filepath.Join(shell.Dir, job.Artifacts.Paths[0]))
	return result, string(report)
}
