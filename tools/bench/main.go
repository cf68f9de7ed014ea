// Command bench measures tenantset beside helm and kustomize, which must be on PATH.
//
// It runs whole processes, since the targets are for wall time and peak memory. It
// exits 1 if one is missed.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"text/tabwriter"
)

func main() {
	binary := flag.String("tenantset", "tenantset", "the binary to measure")
	parse := flag.String("parse", "", "only parse this YAML file, as the measure of what that costs")
	decode := flag.Bool("decode", false, "with -parse, decode it as Kubernetes tools do")
	flag.Parse()
	var err error
	if *parse != "" {
		err = parseYAML(*parse, *decode)
	} else {
		err = compare(*binary)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

// target is a figure and the most that it may be.
type target struct {
	what        string
	value, most float64
}

func compare(binary string) error {
	dir, err := os.MkdirTemp("", "tenantset-bench")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	self, err := os.Executable()
	if err != nil {
		return err
	}
	b := &bench{dir: dir, table: tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)}
	fmt.Fprintf(b.table, "%s/%s, %d cores\tseconds\tpeak MB\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU())
	for _, tenants := range []int{100, 1000, 10_000} {
		b.write(fmt.Sprint(tenants, ".yaml"), fleet(tenants))
	}
	b.write("list.yaml", resourceList(fleet(1000)))

	hundred := b.measure(job{what: "render, 100 tenants", args: []string{binary, "render", "100.yaml"}, stdout: "100.out", runs: 5})
	thousand := b.measure(job{what: "render, 1,000 tenants", args: []string{binary, "render", "1000.yaml"}, stdout: "1000.out", runs: 5})
	function := b.measure(job{what: "KRM generator, 1,000 tenants", args: []string{binary}, stdin: "list.yaml", stdout: "list.out", runs: 5})
	fleet := b.measure(job{what: "render, 10,000 tenants", args: []string{binary, "render", "10000.yaml"}, stdout: "10000.out", runs: 3})
	one := b.measure(job{what: "render --only, 1 of 10,000", args: []string{binary, "render", "10000.yaml", "--only", tenantName(5000)}, stdout: "one.out", runs: 5})
	b.measure(job{what: "that input into YAML nodes", args: []string{self, "-parse", "10000.yaml"}, stdout: "none.out", runs: 5})
	parsing := b.measure(job{what: "that input through sigs.k8s.io/yaml", args: []string{self, "-decode", "-parse", "10000.yaml"}, stdout: "none.out", runs: 5})

	// The peak of a child includes this process's own, so the large texts are read only now.
	b.writeChart("chart", "1000.out")
	helm := b.measure(job{what: "helm template, 1,000 tenants", args: []string{"helm", "template", "bench", "chart"}, stdout: "helm.out", runs: 3})
	b.checkSameObjects("1000.out", "helm.out")
	b.writeOverlays("overlays", "100.out")
	overlays := b.measure(job{what: "kustomize overlays, 100 tenants", args: []string{"kustomize", "build", "overlays"}, stdout: "overlays.out", runs: 1})
	if b.err != nil {
		return b.err
	}
	return b.report([]target{
		{"render / helm, 1,000 tenants", thousand.seconds / helm.seconds, 0.2},
		{"KRM generator / helm, 1,000 tenants", function.seconds / helm.seconds, 0.2},
		{"render / kustomize, 100 tenants", hundred.seconds / overlays.seconds, 1},
		{"10,000 / 1,000 tenants", fleet.seconds / thousand.seconds, 12},
		{"--only / sigs.k8s.io/yaml", one.seconds / parsing.seconds, 2},
		{"MB, render of 1,000", thousand.megabytes, 100},
		{"MB, KRM generator of 1,000", function.megabytes, 100},
		{"MB, render of 10,000", fleet.megabytes, 300},
	})
}

// bench is one run's folder and table. After an error its steps do nothing.
type bench struct {
	dir   string
	table *tabwriter.Writer
	err   error
}

func (b *bench) write(name, text string) {
	path := filepath.Join(b.dir, name)
	b.err = errors.Join(b.err, os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644))
}

func (b *bench) read(name string) string {
	text, err := os.ReadFile(filepath.Join(b.dir, name))
	b.err = errors.Join(b.err, err)
	return string(text)
}

func (b *bench) report(targets []target) error {
	var missed error
	fmt.Fprintln(b.table, "\t\t\ntarget\tmeasured\tat most")
	for _, t := range targets {
		fmt.Fprintf(b.table, "%s\t%.3g\t%g\n", t.what, t.value, t.most)
		if t.value > t.most {
			missed = errors.Join(missed, fmt.Errorf("missed: %s", t.what))
		}
	}
	return errors.Join(b.table.Flush(), missed)
}
