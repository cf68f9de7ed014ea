package main

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"sigs.k8s.io/yaml"
)

// outputFile takes the standard output of the command that is being measured.
const outputFile = "output.yaml"

// command runs in the workspace's folder, and must end with exitCode.
type command struct {
	args     []string
	stdin    string
	exitCode int
	// fresh is a folder to remove before each run.
	fresh string
}

func (c command) String() string {
	if c.stdin != "" {
		return strings.Join(c.args, " ") + " < " + c.stdin
	}
	return strings.Join(c.args, " ")
}

type cost struct{ seconds, cpuSeconds, megabytes float64 }

// measureRows prints each row's cost as soon as it is known, and returns them by name.
func measureRows(w *workspace, rows []row) (map[string]cost, error) {
	machine := fmt.Sprintf("%s/%s, %d cores", runtime.GOOS, runtime.GOARCH, runtime.NumCPU())
	fmt.Printf("%-26s %9s %9s %9s\n", machine, "seconds", "CPU", "peak MB")
	costs := map[string]cost{}
	for _, r := range rows {
		c := measureRow(w, r)
		if w.err != nil {
			return nil, fmt.Errorf("%s: %w", r.name, w.err)
		}
		costs[r.name] = c
		fmt.Printf("%-26s %9.2f %9.2f %9.0f\n", r.name, c.seconds, c.cpuSeconds, c.megabytes)
	}
	return costs, nil
}

// measureRow returns the times of the run with the median wall time, and the highest peak of memory.
func measureRow(w *workspace, r row) cost {
	c := r.prepare()
	costs := make([]cost, r.runs)
	peak := 0.0
	for i := range costs {
		costs[i] = w.run(c, outputFile)
		peak = max(peak, costs[i].megabytes)
	}
	if r.verify != nil {
		r.verify()
	}
	slices.SortFunc(costs, func(a, b cost) int { return cmp.Compare(a.seconds, b.seconds) })
	median := costs[r.runs/2]
	median.megabytes = peak
	return median
}

func (c command) run(dir, output string) (cost, error) {
	if c.fresh != "" {
		if err := os.RemoveAll(filepath.Join(dir, c.fresh)); err != nil {
			return cost{}, err
		}
	}
	stdout, err := os.Create(filepath.Join(dir, output))
	if err != nil {
		return cost{}, err
	}
	defer func() { _ = stdout.Close() }()
	var stderr bytes.Buffer
	process := exec.CommandContext(context.Background(), c.args[0], c.args[1:]...)
	process.Dir, process.Stdout, process.Stderr = dir, stdout, &stderr
	if c.stdin != "" {
		text, err := os.ReadFile(filepath.Join(dir, c.stdin))
		if err != nil {
			return cost{}, err
		}
		process.Stdin = bytes.NewReader(text)
	}
	start := time.Now()
	if err := process.Run(); process.ProcessState == nil {
		return cost{}, err
	}
	if state := process.ProcessState; state.ExitCode() != c.exitCode {
		return cost{}, fmt.Errorf("%s: %s, and %d was expected\n%s", c, state, c.exitCode, &stderr)
	}
	return costOf(process.ProcessState, time.Since(start)), nil
}

func costOf(state *os.ProcessState, wall time.Duration) cost {
	peak := float64(state.SysUsage().(*syscall.Rusage).Maxrss)
	if runtime.GOOS == "linux" {
		peak *= 1024
	}
	return cost{wall.Seconds(), (state.UserTime() + state.SystemTime()).Seconds(), peak / 1e6}
}

// decodeYAML decodes a file as Kubernetes' tools do.
func decodeYAML(path string) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	var values any
	return yaml.UnmarshalStrict(text, &values)
}
