package harness

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"tenantset.dev/tenantset/internal/testenv"
)

// ProgramsVariable names the folder that scripts/install-programs.sh installs into.
const ProgramsVariable = "TENANTSET_PROGRAMS"

func programsFolder(t testing.TB) string {
	t.Helper()
	if prefix := os.Getenv(ProgramsVariable); prefix != "" {
		return prefix
	}
	cache, err := os.UserCacheDir()
	Must(t, err)
	return filepath.Join(cache, "tenantset", "programs")
}

// Program returns the path of a program: the pinned one if it is installed, or else the one on PATH.
func Program(t testing.TB, name string) string {
	t.Helper()
	if path, err := exec.LookPath(filepath.Join(programsFolder(t), "bin", name)); err == nil {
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

// Err returns an error with the program's output, unless the program succeeded.
func (r Result) Err() error {
	if r.Code == 0 {
		return nil
	}
	return fmt.Errorf("exit %d\n%s\n%s", r.Code, tail(r.Stdout), tail(r.Stderr))
}

// Run runs a program, given by its path or its name, whatever its exit code turns out to be.
func (c Command) Run(t testing.TB, program string, args ...string) Result {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), Program(t, program), args...)
	cmd.Dir, cmd.Env, cmd.Stdin = c.Dir, append(os.Environ(), c.Env...), strings.NewReader(c.Stdin)
	return resultOf(t, cmd)
}

func resultOf(t testing.TB, cmd *exec.Cmd) Result {
	t.Helper()
	var stdout, stderr strings.Builder
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); !errors.As(err, new(*exec.ExitError)) {
		Must(t, err)
	}
	return Result{Stdout: stdout.String(), Stderr: stderr.String(), Code: cmd.ProcessState.ExitCode()}
}

// Output runs a program that must succeed and returns its standard output.
func (c Command) Output(t testing.TB, program string, args ...string) string {
	t.Helper()
	result := c.Run(t, program, args...)
	if err := result.Err(); err != nil {
		t.Fatalf("%s %s: %v", program, strings.Join(args, " "), err)
	}
	return result.Stdout
}

// goCommand runs Go in a folder of the repository. It links statically, so that a program can be all of an image.
func goCommand(t testing.TB, folder string, args ...string) string {
	t.Helper()
	command := Command{Dir: filepath.Join(testenv.Root(t), folder), Env: []string{"CGO_ENABLED=0"}}
	return strings.TrimSpace(command.Output(t, "go", args...))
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
