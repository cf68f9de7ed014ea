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
	"syscall"
	"time"

	"go.yaml.in/yaml/v3"
	kubernetesyaml "sigs.k8s.io/yaml"
)

// job is a command, with files of the bench's folder as its input and output.
type job struct {
	what          string
	args          []string
	stdin, stdout string
	runs          int
}

type cost struct{ seconds, megabytes float64 }

// measure returns the median wall time of a job's runs, and their highest peak of memory.
func (b *bench) measure(j job) cost {
	costs := make([]cost, j.runs)
	peak := 0.0
	for i := range costs {
		if b.err == nil {
			costs[i], b.err = j.run(b.dir)
		}
		peak = max(peak, costs[i].megabytes)
	}
	slices.SortFunc(costs, func(a, b cost) int { return cmp.Compare(a.seconds, b.seconds) })
	result := cost{costs[j.runs/2].seconds, peak}
	fmt.Fprintf(b.table, "%s\t%.2f\t%.0f\n", j.what, result.seconds, result.megabytes)
	return result
}

func (j job) run(dir string) (cost, error) {
	var stderr bytes.Buffer
	command := exec.CommandContext(context.Background(), j.args[0], j.args[1:]...)
	command.Dir, command.Stderr = dir, &stderr
	stdout, err := os.Create(filepath.Join(dir, j.stdout))
	if err != nil {
		return cost{}, err
	}
	defer func() { _ = stdout.Close() }()
	command.Stdout = stdout
	if j.stdin != "" {
		text, err := os.ReadFile(filepath.Join(dir, j.stdin))
		if err != nil {
			return cost{}, err
		}
		command.Stdin = bytes.NewReader(text)
	}
	start := time.Now()
	if err := command.Run(); err != nil {
		return cost{}, fmt.Errorf("%s: %w\n%s", j.what, err, &stderr)
	}
	peak := float64(command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
	if runtime.GOOS == "linux" {
		peak *= 1024
	}
	return cost{time.Since(start).Seconds(), peak / 1e6}, nil
}

func parseYAML(path string, decode bool) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if decode {
		var values any
		return kubernetesyaml.UnmarshalStrict(text, &values)
	}
	return yaml.Unmarshal(text, &yaml.Node{})
}
