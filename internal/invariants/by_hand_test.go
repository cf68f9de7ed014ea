package invariants_test

import (
	"crypto/sha256"
	"encoding/json"
	"maps"
	"math/big"
	"reflect"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"pgregory.net/rapid"

	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// This file writes a set out as a person would from the manual. It works on plain JSON, and shares no code with the
// product.

type fields = map[string]any

func convert[T any](t *rapid.T, value any) (converted T) {
	text, err := json.Marshal(value)
	must(t, err)
	must(t, json.Unmarshal(text, &converted))
	return converted
}

func mapping(value any) fields {
	found, _ := value.(fields)
	return found
}

func items(value any) []any {
	found, _ := value.([]any)
	return found
}

func entryNamed(list, name any) fields {
	for _, entry := range items(list) {
		if mapping(entry)["name"] == name {
			return mapping(entry)
		}
	}
	return nil
}

// byHand returns one cluster's set with no clusters, classes, rollouts or Tenant documents.
func byHand(t *rapid.T, set *v1alpha1.TenantSet, cluster string) *v1alpha1.TenantSet {
	spec := convert[fields](t, set.Spec)
	for key, value := range entryNamed(spec["clusters"], cluster) {
		spec[key] = overrideSpecField(key, spec[key], value)
	}
	defaults := mapping(spec["defaults"])
	var tenants []any
	for _, written := range items(spec["tenants"]) {
		tenant := mapping(written)
		classOf := func(layers ...fields) fields { return entryNamed(spec["classes"], layered(layers...)["class"]) }
		listed, isListed := layered(defaults, classOf(defaults, tenant), tenant)["clusters"]
		entry := entryNamed(listed, cluster)
		if !isListed || entry != nil {
			whole := layered(classOf(defaults, tenant, entry), tenant, entry, fields{"name": tenant["name"]})
			tenants = append(tenants, omit(whole, "class", "clusters", "delegate", "file"))
		}
	}
	spec["clusterID"], spec["tenants"], spec["defaults"] = cluster, tenants, omit(defaults, "class", "clusters")
	plain := *set
	plain.Spec = convert[v1alpha1.TenantSetSpec](t, omit(spec, "name", "clusters", "classes", "delegate"))
	rollOutByHand(t, &plain.Spec)
	return &plain
}

func omit(from fields, keys ...string) fields {
	kept := maps.Clone(from)
	maps.DeleteFunc(kept, func(key string, _ any) bool { return slices.Contains(keys, key) })
	return kept
}

func overrideSpecField(key string, base, over any) any {
	if key == "defaults" {
		return layered(mapping(base), mapping(over))
	}
	if len(items(over)) == 0 || mapping(items(over)[0])["name"] == nil {
		return merged(base, over, nil)
	}
	var list []any
	for _, entry := range items(base) {
		list = append(list, merged(entry, entryNamed(over, mapping(entry)["name"]), nil))
	}
	for _, entry := range items(over) {
		if entryNamed(base, mapping(entry)["name"]) == nil {
			list = append(list, entry)
		}
	}
	return list
}

func layered(layers ...fields) fields {
	all := fields{}
	for _, layer := range layers {
		all = mapping(merged(all, layer, listsThatAddUp(reflect.TypeFor[v1alpha1.TenantSettings]())))
	}
	return all
}

// merged merges mappings by key. addUp has true for the lists that add up, and a mapping where such lists lie deeper.
func merged(base, over any, addUp any) any {
	if addUp == true {
		return addedUp(items(base), items(over))
	}
	if _, isMapping := over.(fields); !isMapping {
		return over
	}
	all := fields{}
	maps.Copy(all, mapping(base))
	for key, value := range mapping(over) {
		all[key] = merged(all[key], value, mapping(addUp)[key])
	}
	return all
}

// addedUp keeps the nearer of two objects with one kind and name, and writes any other entry once.
func addedUp(far, near []any) []any {
	all := slices.Clone(far)
	for _, entry := range near {
		if metadata := mapping(mapping(entry)["metadata"]); metadata != nil {
			all = slices.DeleteFunc(all, func(other any) bool {
				return mapping(other)["kind"] == mapping(entry)["kind"] &&
					mapping(mapping(other)["metadata"])["name"] == metadata["name"]
			})
		}
		if !slices.ContainsFunc(all, func(other any) bool { return reflect.DeepEqual(other, entry) }) {
			all = append(all, entry)
		}
	}
	return all
}

func listsThatAddUp(of reflect.Type) any {
	if of.Kind() == reflect.Pointer {
		of = of.Elem()
	}
	if of.Kind() != reflect.Struct {
		return nil
	}
	found := fields{}
	for _, field := range reflect.VisibleFields(of) {
		switch name, _, _ := strings.Cut(field.Tag.Get("json"), ","); {
		case field.Tag.Get("layers") == "add":
			found[name] = true
		case name != "":
			found[name] = listsThatAddUp(field.Type)
		}
	}
	return found
}

// rollOutByHand gives each tenant and namespace the releases that the rollouts lead to, and removes the rollouts.
func rollOutByHand(t *rapid.T, spec *v1alpha1.TenantSetSpec) {
	for i := range spec.Tenants {
		tenant := &spec.Tenants[i]
		reaching := slices.DeleteFunc(slices.Clone(spec.Rollouts), func(rollout v1alpha1.Rollout) bool {
			return !reaches(t, rollout, spec, tenant)
		})
		if tenant.Operators == nil {
			tenant.Operators = slices.Clone(spec.Defaults.Operators)
		}
		upgrade(tenant.Operators, reaching)
		for _, namespace := range tenant.Namespaces {
			upgrade(namespace.Operators, reaching)
		}
	}
	spec.Rollouts = nil
}

func upgrade(choices []v1alpha1.OperatorChoice, rollouts []v1alpha1.Rollout) {
	// No way through the rollouts is longer than their number.
	for range rollouts {
		for _, rollout := range rollouts {
			for i := range choices {
				if choices[i].Name == rollout.From {
					choices[i].Name = rollout.To
				}
			}
		}
	}
}

func reaches(t *rapid.T, rollout v1alpha1.Rollout, spec *v1alpha1.TenantSetSpec, tenant *v1alpha1.Tenant) bool {
	if rollout.Selector != nil {
		selector, err := metav1.LabelSelectorAsSelector(rollout.Selector)
		must(t, err)
		if !selector.Matches(labels.Merge(spec.Defaults.Labels, tenant.Labels)) {
			return false
		}
	}
	sum := sha256.Sum256([]byte(tenant.Name))
	return (rollout.Clusters == nil || slices.Contains(rollout.Clusters, spec.ClusterID)) &&
		(rollout.Percent == nil || new(big.Int).SetBytes(sum[:5]).Int64()%100 < int64(*rollout.Percent))
}
