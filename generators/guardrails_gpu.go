package generators

import (
	"maps"
	"slices"
	"strings"
)

// gpuTopicPrefix begins the names of the guardrails that only a set with GPU pools gets.
const gpuTopicPrefix = "gpu-"

func (n guardedNamespace) gpuResources() (names []string) {
	for _, name := range n.generator.fleet.GPUResources() {
		names = append(names, string(name))
	}
	return names
}

// gpuPools returns RESOURCE,KEY=VALUE,... for each pool that the namespace may use.
func (n guardedNamespace) gpuPools() (pools []string) {
	for _, quota := range n.GPUs() {
		parts := []string{string(quota.Pool.Resource)}
		for _, key := range slices.Sorted(maps.Keys(quota.Pool.NodeLabels)) {
			parts = append(parts, key+"="+quota.Pool.NodeLabels[key])
		}
		pools = append(pools, strings.Join(parts, ","))
	}
	return pools
}
