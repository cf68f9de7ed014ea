package main

import (
	"errors"
	"fmt"
)

// target is the most that a row may cost: in times another row's wall time, or else in megabytes.
type target struct {
	row, against string
	most         float64
}

func targets() []target {
	return []target{
		{"render-1000", "helm-1000", 0.05},
		{"generator-1000", "helm-1000", 0.2},
		{"render-100", "kustomize-100", 1},
		{"render-10000", "render-1000", 12},
		{"render-only-10000", "decode-10000", 2},
		{"one-patch-1000", "render-1000", 2},
		{"own-patches-1000", "render-1000", 5},
		{"five-trees-1000", "tree-1000", 6},
		// Linear, with the same margin of a fifth that render has.
		{"audit-3000", "audit-1000", 3.6},
		{"diff-1000", "helm-1000", 0.4},
		{row: "render-1000", most: 100},
		{row: "generator-1000", most: 100},
		{row: "render-10000", most: 300},
		{row: "five-trees-1000", most: 200},
		{row: "audit-1000", most: 250},
		{row: "audit-set-1000", most: 250},
	}
}

func (t target) name() string {
	if t.against == "" {
		return t.row + ", MB"
	}
	return t.row + " / " + t.against
}

// value returns the target's figure, if its rows were measured.
func (t target) value(costs map[string]cost) (float64, bool) {
	ours, measured := costs[t.row]
	if t.against == "" {
		return ours.megabytes, measured
	}
	other, otherMeasured := costs[t.against]
	return ours.seconds / other.seconds, measured && otherMeasured
}

// reportTargets prints each target that was measured, and returns those missed.
func reportTargets(costs map[string]cost) error {
	var missed error
	fmt.Printf("\n%-36s %9s %9s\n", "target", "measured", "at most")
	for _, t := range targets() {
		value, measured := t.value(costs)
		if !measured {
			continue
		}
		fmt.Printf("%-36s %9.3g %9g\n", t.name(), value, t.most)
		if value > t.most {
			missed = errors.Join(missed, fmt.Errorf("missed: %s", t.name()))
		}
	}
	return missed
}
