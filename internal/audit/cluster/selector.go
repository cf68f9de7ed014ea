package cluster

import (
	"fmt"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Selector is a label selector that can also name labels which satisfy it. The
// empty one selects everything.
//
// apimachinery's labels.Selector searches a list of values linearly, which is quadratic in a fleet whose policies list
// every tenant. It also refuses values that Istio's selectors may have.
type Selector []Requirement

// Requirement is one condition on one label.
type Requirement struct {
	Key      string
	Operator metav1.LabelSelectorOperator
	// Values are sorted, since a shared workload's policy may list every tenant.
	Values []string
}

// NewSelector compiles a selector of the API. A nil one selects everything.
func NewSelector(from *metav1.LabelSelector) (Selector, error) {
	if from == nil {
		return nil, nil
	}
	selector := Equals(from.MatchLabels)
	for _, expression := range from.MatchExpressions {
		operator, values := expression.Operator, slices.Sorted(slices.Values(expression.Values))
		takesValues := operator == metav1.LabelSelectorOpIn || operator == metav1.LabelSelectorOpNotIn
		takesNone := operator == metav1.LabelSelectorOpExists || operator == metav1.LabelSelectorOpDoesNotExist
		if len(values) > 0 && !takesValues || len(values) == 0 && !takesNone {
			return nil, fmt.Errorf("has a selector with operator %q and %d values", operator, len(values))
		}
		selector = append(selector, Requirement{expression.Key, operator, values})
	}
	return selector, nil
}

// SelectorRemedy goes with an error of NewSelector.
const SelectorRemedy = "use In or NotIn with values, or Exists or DoesNotExist without"

// Equals selects what has all of the given labels.
func Equals(labels map[string]string) Selector {
	var selector Selector
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		selector = append(selector, Requirement{key, metav1.LabelSelectorOpIn, []string{labels[key]}})
	}
	return selector
}

func (r Requirement) admits(value string, present bool) bool {
	_, listed := slices.BinarySearch(r.Values, value)
	switch r.Operator {
	case metav1.LabelSelectorOpIn:
		return present && listed
	case metav1.LabelSelectorOpNotIn:
		return !present || !listed
	case metav1.LabelSelectorOpExists:
		return present
	}
	return !present
}

// Matches reports whether labels meet every requirement.
func (s Selector) Matches(labels map[string]string) bool {
	for _, requirement := range s {
		if value, present := labels[requirement.Key]; !requirement.admits(value, present) {
			return false
		}
	}
	return true
}

// Admits reports whether the selector lets one label have the given value.
func (s Selector) Admits(key, value string) bool {
	return !slices.ContainsFunc(s, func(r Requirement) bool { return r.Key == key && !r.admits(value, true) })
}

// ListedValues returns the only values that the selector lets a label have, if it lists them.
func (s Selector) ListedValues(key string) (values []string, listed bool) {
	for _, requirement := range s {
		if requirement.Key == key && requirement.Operator == metav1.LabelSelectorOpIn {
			isExcluded := func(value string) bool { return !s.Admits(key, value) }
			return slices.DeleteFunc(slices.Clone(requirement.Values), isExcluded), true
		}
	}
	return nil, false
}

// Example returns the fewest labels that the selector matches, if any do.
func (s Selector) Example() (labels map[string]string, possible bool) {
	labels = map[string]string{}
	for _, requirement := range s {
		if values, _ := s.ListedValues(requirement.Key); len(values) > 0 {
			labels[requirement.Key] = values[0]
		} else if requirement.Operator == metav1.LabelSelectorOpExists {
			value := "any"
			for tries := 0; !s.Admits(requirement.Key, value) && tries < 60; tries++ {
				value += "x"
			}
			labels[requirement.Key] = value
		}
	}
	return labels, s.Matches(labels)
}

// EditableKey returns a label that the selector tests and that someone could
// edit on a Namespace, or "".
func (s Selector) EditableKey() string {
	for _, requirement := range s {
		if requirement.Key != NameLabel {
			return requirement.Key
		}
	}
	return ""
}
