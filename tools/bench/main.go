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
	"regexp"
)

type options struct {
	binary, rows, inputs string
	shrink               int
	slow                 bool
}

func main() {
	var o options
	flag.StringVar(&o.binary, "tenantset", "../bin/tenantset", "the path of the binary to measure")
	flag.StringVar(&o.rows, "rows", "", "measure only the rows and targets whose names match this regular expression")
	flag.BoolVar(&o.slow, "slow", false, "also measure kustomize, which takes a minute")
	flag.IntVar(&o.shrink, "shrink", 1, "divide every fleet's size by this, to try the rows; no target is judged")
	flag.StringVar(&o.inputs, "inputs", "", "only write the inputs to this folder, and print each row's command")
	decode := flag.String("decode", "", "only decode this YAML file, as the measure of what that costs")
	flag.Parse()
	var err error
	if *decode != "" {
		err = decodeYAML(*decode)
	} else {
		err = run(o)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(o options) error {
	pattern, patternErr := regexp.Compile(o.rows)
	binary, binaryErr := filepath.Abs(o.binary)
	self, selfErr := os.Executable()
	if err := errors.Join(patternErr, binaryErr, selfErr); err != nil {
		return err
	}
	w := &workspace{dir: o.inputs, binary: binary, self: self, shrink: max(o.shrink, 1), made: map[string]bool{}}
	chosen := chooseRows(w.rows(), pattern, o.slow)
	if len(chosen) == 0 {
		return fmt.Errorf("no row or target matches %q", o.rows)
	}
	if o.inputs != "" {
		return writeInputs(w, chosen)
	}
	dir, err := os.MkdirTemp("", "tenantset-bench")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	w.dir = dir
	costs, err := measureRows(w, chosen)
	if err != nil {
		return err
	}
	if missed := reportTargets(costs); w.shrink == 1 {
		return missed
	}
	return nil
}

// chooseRows keeps the rows that match, and those that a matching target compares.
func chooseRows(all []row, pattern *regexp.Regexp, slow bool) []row {
	needed := map[string]bool{}
	for _, t := range targets() {
		if pattern.MatchString(t.name()) {
			needed[t.row], needed[t.against] = true, true
		}
	}
	var chosen []row
	for _, r := range all {
		if (needed[r.name] || pattern.MatchString(r.name)) && (slow || !r.slow) {
			chosen = append(chosen, r)
		}
	}
	return chosen
}

func writeInputs(w *workspace, rows []row) error {
	for _, r := range rows {
		command := r.prepare()
		if w.err != nil {
			return w.err
		}
		fmt.Printf("%-24s %s\n", r.name, command)
	}
	return nil
}
