package harness

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// ProgramsVariable names the folder that scripts/install-programs.sh installs into.
const ProgramsVariable = "TENANTSET_PROGRAMS"

// Program returns the path of a program: the pinned one if it is installed, or else the one on PATH.
func Program(t testing.TB, name string) string {
	t.Helper()
	prefix := os.Getenv(ProgramsVariable)
	if prefix == "" {
		cache, err := os.UserCacheDir()
		Must(t, err)
		prefix = filepath.Join(cache, "tenantset", "programs")
	}
	if path, err := exec.LookPath(filepath.Join(prefix, "bin", name)); err == nil {
		return path
	}
	path, err := exec.LookPath(name)
	if err != nil {
		t.Fatalf("%v; `make e2e` installs the programs that these tests need", err)
	}
	return path
}

// Command is how a program is run. The zero value runs it here with no input.
type Command struct {
	Dir string
	// Env is added to the test's own environment.
	Env   []string
	Stdin string
}

// Result is what a program that ran to its end left behind.
type Result struct {
	Stdout, Stderr string
	Code           int
}

// Run runs a program, given by its path or its name, whatever its exit code turns out to be.
func (c Command) Run(t testing.TB, program string, args ...string) Result {
	t.Helper()
	var stdout, stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), Program(t, program), args...)
	cmd.Dir, cmd.Env = c.Dir, append(os.Environ(), c.Env...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(c.Stdin), &stdout, &stderr
	if err := cmd.Run(); !errors.As(err, new(*exec.ExitError)) {
		Must(t, err)
	}
	return Result{Stdout: stdout.String(), Stderr: stderr.String(), Code: cmd.ProcessState.ExitCode()}
}

// Output runs a program that must succeed and returns its standard output.
func (c Command) Output(t testing.TB, program string, args ...string) string {
	t.Helper()
	result := c.Run(t, program, args...)
	if result.Code != 0 {
		t.Fatalf("%s %s: exit %d\n%s\n%s", program, strings.Join(args, " "), result.Code, tail(result.Stdout), tail(result.Stderr))
	}
	return result.Stdout
}

// startServer starts cmd with its output in a file, and returns what kills it.
func startServer(cmd *exec.Cmd, logPath string) (stop func() error, err error) {
	output, err := os.Create(logPath)
	if err != nil {
		return nil, err
	}
	defer output.Close()
	cmd.Stdout, cmd.Stderr = output, output
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	// A test binary that panics or times out runs no clean-up.
	cmd.SysProcAttr.Pdeathsig = syscall.SIGKILL
	return func() error {
		err := cmd.Process.Kill()
		_ = cmd.Wait() // This reports only the kill.
		return err
	}, cmd.Start()
}

func tail(text string) string {
	return text[max(0, len(text)-8000):]
}
